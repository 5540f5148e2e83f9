#include "model/capture/lull-links.h"
#include "model/lull-sorted.h"

typedef struct
{
  LullSpan span;
  LullEventRef ref;
} Found;

static int
compare_found (gconstpointer left, gconstpointer right)
{
  const Found *a = left;
  const Found *b = right;

  if (a->span.start_ns != b->span.start_ns)
    return LULL_COMPARE (a->span.start_ns, b->span.start_ns);
  return LULL_COMPARE (b->span.end_ns, a->span.end_ns);
}

static GArray *
to_sorted_refs (GArray *found)
{
  GArray *refs = g_array_sized_new (FALSE, FALSE, sizeof (LullEventRef), found->len);

  g_array_sort (found, compare_found);
  for (guint i = 0; i < found->len; i++)
    g_array_append_val (refs, g_array_index (found, Found, i).ref);
  return refs;
}

/* Tracks come by GPU, then by process, then the rest. Returns the first after those of @n_processes. */
static const LullTrack *
skip_processes (const LullCapture *capture, guint n_processes)
{
  guint low = 0;

  for (guint high = capture->n_tracks; low < high;)
    {
      guint middle = low + (high - low) / 2;
      const LullTrack *track = &capture->tracks[middle];

      if (track->kind != LULL_TRACK_SYNCS
          && (track->gpu != NULL || (track->process != NULL && track->process->index < n_processes)))
        low = middle + 1;
      else
        high = middle;
    }
  return capture->tracks + low;
}

const LullTrack *
lull_find_host_tracks (const LullCapture *capture, const LullProcess *process, const LullTrack **end)
{
  *end = skip_processes (capture, process != NULL ? process->index + 1 : 0);
  return process != NULL ? skip_processes (capture, process->index) : *end;
}

/* Finds the events on tracks of @kind, from @first up to @end, that share a process and a link with @from. */
static GArray *
find_linked (const LullCapture *capture, LullEventRef from, LullTrackKind kind, const LullTrack *first,
             const LullTrack *end)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Found));
  LullEvent origin;

  lull_capture_get_event (capture, from, &origin);
  for (const LullTrack *track = first; track < end && origin.link != 0; track++)
    {
      if (track->kind != kind || track->process != capture->tracks[from.track].process)
        continue;
      for (guint number = 0; number < track->n_lanes; number++)
        {
          const LullLane *lane = &track->lanes[number];

          for (guint64 at = 0; (at = lull_lane_find_link (lane, at, origin.link)) < lane->n_events; at++)
            {
              LullEvent event;

              lull_lane_get (lane, at, &event);
              g_array_append_vals (found, &(Found){ lull_event_span (&event), { track->id, number, at } }, 1);
            }
        }
    }
  return to_sorted_refs (found);
}

LullEventRef
lull_find_launch (const LullCapture *capture, LullEventRef work)
{
  const LullTrack *end;
  const LullTrack *first = lull_find_host_tracks (capture, capture->tracks[work.track].process, &end);
  g_autoptr (GArray) calls = find_linked (capture, work, LULL_TRACK_CALLS, first, end);

  return calls->len > 0 ? g_array_index (calls, LullEventRef, 0) : LULL_NO_EVENT;
}

GArray *
lull_find_launched (const LullCapture *capture, LullEventRef call)
{
  return find_linked (capture, call, LULL_TRACK_STREAM, capture->tracks, skip_processes (capture, 0));
}

static gboolean
find_in_lane (const LullTrack *track, guint number, gint64 time_ns, Found *found)
{
  guint64 position = lull_lane_find (&track->lanes[number], time_ns);
  LullEvent event;

  if (lull_lane_read (&track->lanes[number], position, &event, 1) == 0 || event.start_ns > time_ns)
    return FALSE;
  *found = (Found){ lull_event_span (&event), { track->id, number, position } };
  return TRUE;
}

GArray *
lull_find_enclosing (const LullCapture *capture, const LullThread *thread, LullSpan span)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (Found));

  for (guint i = 0; thread != NULL && i < thread->n_tracks; i++)
    {
      const LullTrack *track = &thread->tracks[i];
      Found found;

      if (!lull_track_kind_encloses (track->kind))
        continue;
      for (guint lane = 0; lane < track->n_lanes; lane++)
        if (find_in_lane (track, lane, span.start_ns, &found) && found.span.end_ns >= span.end_ns
            && lull_span_length (found.span) > 0)
          g_array_append_val (ranges, found);
    }
  return to_sorted_refs (ranges);
}

LullEventRef
lull_find_at (const LullTrack *track, gint64 time_ns)
{
  Found found;

  for (guint lane = track->n_lanes; lane-- > 0;)
    if (find_in_lane (track, lane, time_ns, &found))
      return found.ref;
  return LULL_NO_EVENT;
}

gboolean
lull_find_sync (const LullTrack *track, guint64 link, LullSync *sync)
{
  LullEvent record;

  if (link >= (guint64) LULL_TIME_MAX
      || lull_lane_read (track->lanes, lull_lane_find_start (track->lanes, (gint64) link), &record, 1) == 0
      || record.link != link)
    return FALSE;
  *sync = (LullSync){ track, record.value };
  return TRUE;
}
