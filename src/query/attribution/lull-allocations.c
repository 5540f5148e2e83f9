#include "query/attribution/lull-allocations.h"

#include <glib/gi18n.h>

#include "model/capture/lull-links.h"
#include "query/attribution/lull-children.h"
#include "query/attribution/lull-operators.h"
#include "query/lull-arguments.h"
#include "query/lull-stems.h"
#include "query/lull-walk.h"

gboolean
lull_track_has_allocations (const LullTrack *track)
{
  gint64 lowest = 0;
  gint64 highest = 0;

  if (track->kind == LULL_TRACK_COUNTER)
    lull_lane_bound_links (track->lanes, &lowest, &highest);
  return highest > 0;
}

const LullTrack *
lull_find_memory_curve (const LullCapture *capture, const LullTrackSet *tracks)
{
  const LullTrack *best = NULL;

  for (const LullTrack *track = capture->tracks; track < capture->tracks + capture->n_tracks; track++)
    if (lull_track_set_has (tracks, track->id) && lull_track_has_allocations (track)
        && (best == NULL || (best->gpu == NULL && track->gpu != NULL)))
      best = track;
  return best;
}

const char *
lull_get_memory_advice (void)
{
  return _ ("Give PyTorch’s profiler profile_memory=True to record each allocation, and with_stack=True for its source "
            "line.");
}

gint64
lull_find_memory_peak (const LullTrack *track, LullSpan span)
{
  LullSummary summary = lull_lane_summarize (track->lanes, span);
  LullEvent readings[LULL_BLOCK_EVENTS];
  guint64 at = lull_lane_find_start (track->lanes, span.start_ns);

  while (summary.count > 0)
    {
      guint n_read = lull_lane_read (track->lanes, at, readings, LULL_BLOCK_EVENTS);

      if (n_read == 0)
        break;
      for (guint i = 0; i < n_read; i++)
        if (readings[i].value == summary.peak)
          return readings[i].start_ns;
      at += n_read;
    }
  return span.start_ns;
}

/* Returns: (transfer full): the positions, before @end, of the readings that allocated a block which none has freed. */
static GArray *
find_survivors (const LullLane *lane, guint64 end, GCancellable *cancellable)
{
  GArray *survivors = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_auto (LullChildren) seen = { 0 };
  guint64 links[LULL_BLOCK_EVENTS];

  while (end > 0 && !g_cancellable_is_cancelled (cancellable))
    {
      guint n_read = MIN (end, LULL_BLOCK_EVENTS);

      end -= n_read;
      lull_lane_read_links (lane, end, links, n_read);
      for (guint i = n_read; i-- > 0;)
        {
          guint64 address = links[i] >> 1;
          guint32 *is_seen = lull_children_find (&seen, (LullChildKey){ (guint32) address, address >> 32 });

          if (!*is_seen && address != 0 && links[i] == lull_block_link (address, FALSE))
            g_array_append_vals (survivors, &(guint64){ end + i }, 1);
          *is_seen = TRUE;
        }
    }
  return survivors;
}

static gint64
get_number (const GArray *arguments, const char *key)
{
  const char *text = lull_find_argument (arguments, key);

  return text != NULL ? g_ascii_strtoll (text, NULL, 10) : LULL_NO_ID;
}

static const LullThread *
find_thread (const LullCapture *capture, const LullProcess *process, gint64 tid)
{
  for (const LullThread *thread = capture->threads; thread < capture->threads + capture->n_threads; thread++)
    if (thread->process == process && thread->tid == tid)
      return thread;
  return NULL;
}

static void
note_enclosing (LullAllocationRow *block, const LullCapture *capture, LullEventRef ref, LullStems *stems)
{
  LullEvent event;
  LullName name;
  LullOperator call;

  lull_capture_get_event (capture, ref, &event);
  name = lull_capture_get_name (capture, event.name);
  call = lull_operator_unpack (event.value | lull_operator_read_name (name));

  /* A backward node lies inside a range of the engine, whose name is only longer. */
  if (block->operator_name != LULL_NO_NAME && !call.is_backward)
    return;
  if (call.is_operator)
    block->operator_name = lull_stems_get (stems, event.name);
  else if (name.role == LULL_ROLE_MODULE)
    block->module = lull_stems_get (stems, event.name);
  else if (capture->tracks[ref.track].kind != LULL_TRACK_FRAMES)
    block->range = lull_stems_get (stems, event.name);
  else if (lull_role_get_base (name.role) == LULL_ROLE_USER_FRAME)
    block->source = lull_stems_get (stems, event.name);
  block->example = ref;
}

static LullAllocationRow
describe_block (const LullCapture *capture, LullEventRef ref, LullStems *stems)
{
  g_autoptr (GArray) arguments = lull_list_arguments (capture, ref, NULL);
  const LullThread *thread =
      find_thread (capture, capture->tracks[ref.track].process, get_number (arguments, "Thread"));
  LullAllocationRow block = { .count = 1, .bytes = MAX (get_number (arguments, "Bytes"), 0), .example = ref };
  g_autoptr (GArray) enclosing = NULL;
  LullEvent reading;

  lull_capture_get_event (capture, ref, &reading);
  enclosing = lull_find_enclosing (capture, thread, lull_event_span (&reading));
  for (guint i = 0; i < enclosing->len; i++)
    note_enclosing (&block, capture, g_array_index (enclosing, LullEventRef, i), stems);
  block.example_bytes = block.bytes;
  return block;
}

static void
add_block (GArray *rows, LullChildren *numbers, const LullAllocationRow *block)
{
  guint32 *number =
      lull_children_find (numbers, (LullChildKey){ block->operator_name, block->module, block->source, block->range });
  LullAllocationRow *row;

  if (*number == 0)
    {
      *number = g_array_append_vals (rows, block, 1)->len;
      return;
    }
  row = &g_array_index (rows, LullAllocationRow, *number - 1);
  row->count++;
  row->bytes = lull_add_saturating (row->bytes, block->bytes);
  if (block->bytes > row->example_bytes)
    {
      row->example = block->example;
      row->example_bytes = block->bytes;
    }
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return LULL_COMPARE (((const LullAllocationRow *) b)->bytes, ((const LullAllocationRow *) a)->bytes);
}

LullAllocations *
lull_allocations_new (const LullCapture *capture, const LullTrack *track, gint64 time_ns, GCancellable *cancellable,
                      GError **error)
{
  guint64 end = lull_lane_find_start (track->lanes, time_ns + 1);
  g_autoptr (GArray) survivors = find_survivors (track->lanes, end, cancellable);
  g_autoptr (LullAllocations) self = g_new (LullAllocations, 1);
  g_autoptr (LullStems) stems = lull_stems_new (capture);
  g_auto (LullChildren) numbers = { 0 };
  LullEvent reading = { 0 };

  if (end > 0)
    lull_lane_get (track->lanes, end - 1, &reading);
  *self = (LullAllocations){ track->id, time_ns, reading.value, MAX (reading.value, 0),
                             g_array_new (FALSE, FALSE, sizeof (LullAllocationRow)) };
  for (guint i = 0; i < survivors->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      LullAllocationRow block =
          describe_block (capture, (LullEventRef){ track->id, 0, g_array_index (survivors, guint64, i) }, stems);

      add_block (self->rows, &numbers, &block);
      self->earlier_bytes -= MIN (block.bytes, self->earlier_bytes);
    }
  g_array_sort (self->rows, compare_rows);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

void
lull_allocations_free (LullAllocations *self)
{
  g_array_unref (self->rows);
  g_free (self);
}

char *
lull_allocations_dup_totals (const LullAllocations *self)
{
  g_autofree char *size = g_format_size ((guint64) MAX (self->bytes, 0));
  g_autofree char *earlier = g_format_size ((guint64) self->earlier_bytes);
  LullShortText time = lull_format_time (self->time_ns, LULL_US);

  if (self->earlier_bytes == 0)
    return g_strdup_printf (_ ("%s in use at %s"), size, time.text);
  return g_strdup_printf (_ ("%s in use at %s, %s of it from before the recording"), size, time.text, earlier);
}
