/* The memory in use where the user clicked its curve, or else at its peak. */

#include <glib/gi18n.h>

#include "model/capture/lull-labels.h"
#include "query/attribution/lull-allocations.h"
#include "query/lull-stems.h"
#include "ui/pages/lull-figures.h"
#include "ui/pages/lull-pages.h"
#include "ui/pages/lull-tool-page.h"
#include "ui/widgets/lull-grid.h"
#include "ui/widgets/lull-widgets.h"

static const LullGridColumn columns[] = {
  { N_ ("Allocated by"), 24, LULL_GRID_EXPANDS },
  { N_ ("Size"), 8, LULL_GRID_NUMERIC },
  { N_ ("Blocks"), 7, LULL_GRID_NUMERIC },
  { N_ ("Module"), 22, LULL_GRID_EXPANDS },
  { N_ ("Source line or range"), 22, LULL_GRID_EXPANDS },
};

G_DECLARE_FINAL_TYPE (LullMemoryPage, lull_memory_page, LULL, MEMORY_PAGE, LullToolPage)

struct _LullMemoryPage
{
  LullToolPage parent_instance;

  GtkLabel *summary;
  LullGrid *table;
  LullEventRef reading; /* the one last selected, or LULL_NO_EVENT for the peak */
  LullAllocations *allocations;
};

G_DEFINE_FINAL_TYPE (LullMemoryPage, lull_memory_page, LULL_TYPE_TOOL_PAGE)

static const LullCapture *
get_capture (gpointer self)
{
  return lull_document_get_capture (lull_tool_page_get_document (self));
}

static const LullAllocationRow *
get_row (LullMemoryPage *self, guint64 index)
{
  return &g_array_index (self->allocations->rows, LullAllocationRow, index);
}

static void
fill_row (gpointer owner, guint64 index, LullGridRow *row)
{
  const LullCapture *capture = get_capture (owner);
  const LullAllocationRow *blocks = get_row (owner, index);

  row->is_dim = blocks->operator_name == LULL_NO_NAME;
  row->cells[0] =
      row->is_dim ? g_strdup (_ ("No operator")) : lull_stem_dup_label (capture, blocks->operator_name, NULL);
  row->cells[1] = g_format_size ((guint64) blocks->bytes);
  row->cells[2] = lull_dup_count (blocks->count);
  row->cells[3] = lull_stem_dup_label (capture, blocks->module, NULL);
  row->cells[4] = lull_stem_dup_label (capture, blocks->source != LULL_NO_NAME ? blocks->source : blocks->range, NULL);
}

static void
show_allocator (gpointer owner, guint64 index)
{
  LullEventRef example = get_row (owner, index)->example;

  if (example.track != LULL_MEMORY_PAGE (owner)->allocations->track)
    lull_document_show_event (lull_tool_page_get_document (owner), example);
}

typedef struct
{
  LullCapture *capture;
  const LullTrack *track;
  LullSpan span; /* in which to look for the peak */
  LullEventRef reading;
  LullAllocations *allocations;
} Job;

static void
list_blocks (gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  LullEvent reading;

  if (job->reading.track != LULL_NO_TRACK)
    lull_capture_get_event (job->capture, job->reading, &reading);
  else
    reading.start_ns = lull_find_memory_peak (job->track, job->span);
  job->allocations = lull_allocations_new (job->capture, job->track, reading.start_ns, cancellable, NULL);
}

static void
take_blocks (gpointer owner, gpointer data)
{
  LullMemoryPage *self = owner;
  Job *job = data;
  g_autofree char *totals = lull_allocations_dup_totals (job->allocations);
  g_autofree char *path = lull_track_dup_path (job->capture, job->track, NULL);
  const char *hint = job->reading.track == LULL_NO_TRACK ? _ ("the peak; click the curve for another time") : NULL;
  g_autofree char *summary = g_strjoin (LULL_SEPARATOR, path, totals, hint, NULL);

  g_clear_pointer (&self->allocations, lull_allocations_free);
  self->allocations = g_steal_pointer (&job->allocations);
  lull_grid_reset (self->table, self->allocations->rows->len);
  gtk_label_set_text (self->summary, summary);
  lull_tool_page_show_content (self);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->allocations, lull_allocations_free);
  lull_capture_unref (job->capture);
  g_free (job);
}

static gboolean
has_curve_of_bytes (const LullCapture *capture)
{
  for (guint i = 0; i < capture->n_tracks; i++)
    if (capture->tracks[i].kind == LULL_TRACK_COUNTER && g_strcmp0 (capture->tracks[i].unit, "B") == 0)
      return TRUE;
  return FALSE;
}

static void
explain_absence (LullMemoryPage *self)
{
  if (has_curve_of_bytes (get_capture (self)))
    lull_tool_page_show_message (self, _ ("Only Totals Recorded"),
                                 _ ("The counters do not say which blocks were allocated and freed. A recent PyTorch "
                                    "records that with profile_memory=True."));
  else
    lull_tool_page_show_message (self, _ ("No Allocations Recorded"), lull_get_memory_advice ());
}

static void
lull_memory_page_refresh (LullToolPage *page)
{
  static const LullJobKind listing = { list_blocks, take_blocks, job_free };
  LullMemoryPage *self = LULL_MEMORY_PAGE (page);
  const LullCapture *capture = get_capture (self);
  LullScope scope = lull_document_get_scope (lull_tool_page_get_document (self));
  const LullTrack *track = lull_find_memory_curve (capture, scope.tracks);
  Job *job;

  if (self->reading.track != LULL_NO_TRACK)
    track = &capture->tracks[self->reading.track];
  else if (track == NULL)
    track = lull_find_memory_curve (capture, NULL);
  if (track == NULL)
    {
      explain_absence (self);
      return;
    }
  job = g_new (Job, 1);
  *job = (Job){ lull_capture_ref (capture), track, scope.span, self->reading };
  lull_tool_page_start_job (self, &listing, job);
}

static void
lull_memory_page_forget (LullToolPage *page)
{
  LullMemoryPage *self = LULL_MEMORY_PAGE (page);

  lull_grid_reset (self->table, 0);
  g_clear_pointer (&self->allocations, lull_allocations_free);
  self->reading = LULL_NO_EVENT;
}

static void
on_selection_changed (LullMemoryPage *self)
{
  LullEventRef selection = lull_document_get_selection (lull_tool_page_get_document (self));

  if (selection.track == LULL_NO_TRACK || !lull_track_has_allocations (&get_capture (self)->tracks[selection.track]))
    return;
  self->reading = selection;
  lull_tool_page_invalidate (self);
}

static void
on_scope_changed (LullMemoryPage *self)
{
  self->reading = LULL_NO_EVENT;
  lull_tool_page_invalidate (self);
}

static void
lull_memory_page_class_init (LullMemoryPageClass *klass)
{
  klass->parent_class.refresh = lull_memory_page_refresh;
  klass->parent_class.forget = lull_memory_page_forget;
}

static void
lull_memory_page_init (LullMemoryPage *self)
{
  static const LullGridSource source = { fill_row, NULL, show_allocator };

  self->reading = LULL_NO_EVENT;
  self->summary = lull_tool_page_add_summary (self);
  self->table = lull_grid_new (_ ("Memory in use"), columns, G_N_ELEMENTS (columns), &source, self);
  lull_tool_page_set_content (self, GTK_WIDGET (self->table));
}

GtkWidget *
lull_memory_page_new (LullDocument *document)
{
  LullMemoryPage *self = lull_tool_page_new (lull_memory_page_get_type (), document, _ ("Memory"));

  g_signal_connect_object (document, "selection-changed", G_CALLBACK (on_selection_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "scope-changed", G_CALLBACK (on_scope_changed), self, G_CONNECT_SWAPPED);
  on_selection_changed (self);
  return GTK_WIDGET (self);
}
