#include "render/lull-row.h"

#include <glib/gi18n-lib.h>

#include "analysis/findings/lull-summary.h"
#include "model/capture/lull-labels.h"
#include "model/capture/lull-recorded.h"
#include "render/lull-spins.h"

void
lull_row_free (LullRow *self)
{
  g_clear_pointer (&self->children, g_ptr_array_unref);
  g_clear_pointer (&self->summary, g_ptr_array_unref);
  g_clear_pointer (&self->lane_order, g_array_unref);
  g_free (self->key);
  g_free (self->label);
  g_free (self);
}

void
lull_row_foreach (LullRow *self, LullRowFunc func, gpointer data)
{
  func (self, data);
  for (guint i = 0; self->children != NULL && i < self->children->len; i++)
    lull_row_foreach (g_ptr_array_index (self->children, i), func, data);
}

static guint
count_child_tracks (const LullRow *self)
{
  guint count = 0;

  for (guint i = 0; self->children != NULL && i < self->children->len; i++)
    count += ((const LullRow *) g_ptr_array_index (self->children, i))->kind == LULL_ROW_TRACK;
  return count;
}

static char *
make_label (const LullRow *self, const LullCapture *capture, LullNamer *namer)
{
  guint n = self->children != NULL ? self->children->len : 0;

  switch (self->kind)
    {
    case LULL_ROW_GPU:
      return lull_gpu_dup_label (capture, self->gpu, namer);
    case LULL_ROW_PROCESS:
      return lull_process_dup_label (capture, self->process, namer);
    case LULL_ROW_THREAD:
      return lull_thread_dup_label (capture, self->thread, namer);
    case LULL_ROW_MORE_STREAMS:
      return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u more stream", "%u more streams", n), n);
    case LULL_ROW_QUIET_THREADS:
      return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u quiet thread", "%u quiet threads", n), n);
    case LULL_ROW_EMPTY_COUNTERS:
      return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u counter at zero", "%u counters at zero", n), n);
    case LULL_ROW_COUNTERS:
      n = count_child_tracks (self);
      return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u counter", "%u counters", n), n);
    case LULL_ROW_TRACK:
      /* A thread's state is recorded as its absences, and drawn as its presence. */
      return self->track->kind == LULL_TRACK_THREAD_STATE ? g_strdup (_ ("On CPU"))
                                                          : lull_track_dup_label (capture, self->track, namer);
    case LULL_ROW_PROJECTION:
      /* Translators: the row under a stream that shows from which ranges its work was launched. */
      return g_strdup (_ ("Launched in"));
    case LULL_ROW_QUEUE:
      return g_strdup (_ ("Queue depth"));
    default:
      return g_strdup ("");
    }
}

const char *
lull_row_get_label (LullRow *self, const LullCapture *capture, LullNamer *namer)
{
  if (self->label == NULL)
    self->label = make_label (self, capture, namer);
  return self->label;
}

char *
lull_row_dup_path (LullRow *self, const LullCapture *capture, LullNamer *namer)
{
  const char *label = lull_row_get_label (self, capture, namer);
  LullRow *owner = self->parent;

  if (self->kind == LULL_ROW_PROJECTION)
    {
      g_autofree char *stream = lull_track_dup_path (capture, self->track, namer);

      return g_strconcat (stream, " / ", label, NULL);
    }

  while (owner != NULL && (owner->kind == LULL_ROW_MORE_STREAMS || lull_row_holds_counters (owner)))
    owner = owner->parent;
  if (self->kind == LULL_ROW_THREAD || owner == NULL || owner->kind == LULL_ROW_ROOT)
    return g_strdup (label);
  return g_strconcat (lull_row_get_label (owner, capture, namer), " / ", label, NULL);
}

/* A thread is summed up by the track that says most about the GPU's work. */
static const LullTrack *
find_telling_track (const LullThread *thread)
{
  static const LullTrackKind kinds[] = { LULL_TRACK_CALLS, LULL_TRACK_RANGES,   LULL_TRACK_FRAMES, LULL_TRACK_LIBRARY,
                                         LULL_TRACK_OS,    LULL_TRACK_OVERHEAD, LULL_TRACK_SAMPLES };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (lull_thread_get_track (thread, kinds[i]) != NULL)
      return lull_thread_get_track (thread, kinds[i]);
  return NULL;
}

static void
collect_lanes (LullRow *row, gpointer lanes)
{
  const LullTrack *track = NULL;

  if (row->kind == LULL_ROW_THREAD)
    track = find_telling_track (row->thread);
  else if (row->kind == LULL_ROW_TRACK && row->track->kind == LULL_TRACK_STREAM)
    track = row->track;

  if (track != NULL)
    g_ptr_array_add (lanes, (gpointer) track->lanes);
}

const GPtrArray *
lull_row_get_summary (LullRow *self)
{
  if (self->summary != NULL)
    return self->summary;

  self->summary = g_ptr_array_new ();
  if (self->kind == LULL_ROW_GPU && self->gpu->busy != NULL)
    g_ptr_array_add (self->summary, (gpointer) self->gpu->busy->lanes);
  else
    lull_row_foreach (self, collect_lanes, self->summary);
  return self->summary;
}

double
lull_row_get_busy_share (const LullRow *self, const LullCapture *capture, const LullAnalysis *analysis)
{
  const LullTrack *track = self->kind == LULL_ROW_GPU ? self->gpu->busy : self->track;
  gboolean has_run = analysis != NULL && analysis->run_ns > 0;
  LullSpan span = has_run ? lull_summary_steady_span (analysis) : capture->span;

  if (track == NULL)
    return 0;
  if (has_run && self->kind == LULL_ROW_GPU)
    return lull_share (lull_breakdown_get_busy_ns (&analysis->steady_breakdowns[self->gpu->index]), analysis->run_ns);
  return lull_share (lull_lane_summarize (track->lanes, span).total, lull_measure_recorded (capture, track->run, span));
}

double
lull_row_get_spin_share (const LullRow *self, const LullAnalysis *analysis, const GArray *spins)
{
  if (analysis == NULL)
    return 0;
  if (self->kind == LULL_ROW_GPU)
    return lull_measure_spins (spins, analysis, self->gpu, NULL);
  return lull_measure_spins (spins, analysis, self->track->gpu, self->track);
}

const LullTrack *
lull_row_get_derived_track (const LullRow *self, const LullDerived *derived)
{
  return self->kind == LULL_ROW_QUEUE ? lull_derived_get_queue (derived, self->gpu)
                                      : lull_derived_get_projection (derived, self->track);
}
