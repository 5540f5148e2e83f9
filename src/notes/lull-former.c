#include "notes/lull-former.h"

#include "model/index/lull-merge.h"
#include "model/lull-sorted.h"

/* Lull 0.1 skipped a JSON event that was longer than this, if it also ended far beyond the others. */
#define HANG_NS (600 * LULL_SECOND)

/* Only a report has these records. Lull 0.1 read its export. */
#define UNKNOWN_WORK "Unknown GPU work"

static int
compare_ends (gconstpointer left, gconstpointer right)
{
  const LullSpan *a = left;
  const LullSpan *b = right;

  return LULL_COMPARE (a->end_ns, b->end_ns);
}

static LullExtent
measure_lane_between (const LullLane *lane, guint64 from, guint64 to)
{
  LullEvent first;
  LullEvent last;

  if (from == to)
    return LULL_NO_EXTENT;
  lull_lane_get (lane, from, &first);
  lull_lane_get (lane, to - 1, &last);
  return (LullExtent){ to - from, { first.start_ns, last.end_ns } };
}

/* Adds the spans of the lane's hangs to @hangs, and returns the rest. */
static LullExtent
split_lane (const LullLane *lane, GArray *hangs)
{
  LullExtent rest = LULL_NO_EXTENT;

  for (guint64 from = 0, hang; from < lane->n_events; from = hang + 1)
    {
      LullEvent event;

      hang = lull_lane_find_long (lane, from, HANG_NS + 1);
      rest = lull_extent_join (rest, measure_lane_between (lane, from, hang));
      if (lull_lane_read (lane, hang, &event, 1) == 1)
        g_array_append_vals (hangs, &(LullSpan){ event.start_ns, event.end_ns }, 1);
    }
  return rest;
}

/* Returns whether the kind has only hangs, so that the next kind may have made the fingerprint. */
static gboolean
guess_durations_of (const LullFile *file, const LullCapture *alone, LullTrackKind kind, LullFormerFunc func,
                    gpointer data)
{
  g_autoptr (GArray) hangs = g_array_new (FALSE, FALSE, sizeof (LullSpan));
  LullExtent extent = LULL_NO_EXTENT;
  guint n_overlong;
  const LullSpan *overlong = lull_file_get_overlong (file, &n_overlong);
  gboolean has_only_hangs;

  for (const LullTrack *track = alone->tracks; track < alone->tracks + alone->n_tracks; track++)
    for (guint i = 0; track->kind == kind && i < track->n_lanes; i++)
      extent = lull_extent_join (extent, split_lane (&track->lanes[i], hangs));

  for (guint i = 0; kind == LULL_TRACK_STREAM && i < n_overlong; i++)
    {
      if (lull_span_length (overlong[i]) <= HANG_NS)
        {
          extent.span.end_ns = MAX (extent.span.end_ns, overlong[i].end_ns);
          continue;
        }
      g_array_append_val (hangs, overlong[i]);
      extent.count--;
    }

  has_only_hangs = extent.count == 0;
  if (!has_only_hangs)
    func (lull_fingerprint_extent (extent), data);
  g_array_sort (hangs, compare_ends);
  for (guint i = 0; i < hangs->len; i++)
    {
      extent = lull_extent_join (extent, (LullExtent){ 1, g_array_index (hangs, LullSpan, i) });
      func (lull_fingerprint_extent (extent), data);
    }
  return has_only_hangs;
}

void
lull_guess_former_durations (const LullFile *file, const LullCapture *alone, LullFormerFunc func, gpointer data)
{
  if (guess_durations_of (file, alone, LULL_TRACK_STREAM, func, data)
      && guess_durations_of (file, alone, LULL_TRACK_CALLS, func, data))
    guess_durations_of (file, alone, LULL_TRACK_RANGES, func, data);
}

static LullExtent
measure_kind (const LullCapture *alone, LullTrackKind kind)
{
  LullExtent extent = LULL_NO_EXTENT;

  extent.count = lull_capture_measure_source (alone, alone->sources, kind, &extent.span);
  return extent;
}

static void
guess_without_unknown_work (const LullCapture *alone, LullFormerFunc func, gpointer data)
{
  g_autoptr (LullMerge) work = lull_merge_new ();
  LullExtent extent = LULL_NO_EXTENT;
  LullNameId unknown = 0;
  const LullEvent *event;

  while (unknown < alone->n_names && !g_str_equal (lull_capture_get_name (alone, unknown).text, UNKNOWN_WORK))
    unknown++;
  if (unknown == alone->n_names)
    return;

  for (const LullTrack *track = alone->tracks; track < alone->tracks + alone->n_tracks; track++)
    if (track->kind == LULL_TRACK_STREAM)
      lull_merge_add_track (work, track, -LULL_TIME_MAX);
  while ((event = lull_merge_next (work, NULL)) != NULL)
    if (event->name != unknown)
      extent = lull_extent_join (extent, (LullExtent){ 1, lull_event_span (event) });
  func (lull_fingerprint_extent (extent), data);
}

/* Tries every combination of track kinds: an older version may have merged them, or read only those. An event that
 * never ended lasted until the last of those that were read. */
static void
guess_mixtures (const LullFile *file, const LullCapture *alone, LullFormerFunc func, gpointer data)
{
  gboolean has_unfinished = lull_index_has_notice (file->index, LULL_NOTICE_UNFINISHED);
  LullExtent kinds[LULL_N_TRACK_KINDS];
  guint n_kinds = 0;

  for (LullTrackKind kind = 0; kind < LULL_N_TRACK_KINDS; kind++)
    {
      kinds[n_kinds] = measure_kind (alone, kind);
      n_kinds += kinds[n_kinds].count > 0 && kind != LULL_TRACK_BUSY && kind != LULL_TRACK_SYNCS;
    }

  for (guint choice = 1; choice < 1U << n_kinds; choice++)
    {
      LullExtent extent = LULL_NO_EXTENT;

      for (guint i = 0; i < n_kinds; i++)
        if (choice & 1U << i)
          extent = lull_extent_join (extent, kinds[i]);
      func (lull_fingerprint_extent (extent), data);
      for (guint i = 0; has_unfinished && i < n_kinds; i++)
        {
          extent.span.end_ns = kinds[i].span.end_ns;
          func (lull_fingerprint_extent (extent), data);
        }
    }
}

/* Lull 0.1 read all slices of these formats as ranges. Now some are left out and some calls are inferred, so that only
 * the first start and the last end are known. */
static void
guess_counts (const LullCapture *alone, LullFormerFunc func, gpointer data)
{
  static const char *const formats[] = { "ascend", "proton", "unitrace", NULL };
  static const LullTrackKind slices[] = { LULL_TRACK_GPU_RANGES, LULL_TRACK_STREAM, LULL_TRACK_RANGES,
                                          LULL_TRACK_LIBRARY, LULL_TRACK_CALLS };
  LullExtent extent = LULL_NO_EXTENT;

  if (!g_strv_contains (formats, alone->sources[0].format))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (slices); i++)
    extent = lull_extent_join (extent, measure_kind (alone, slices[i]));
  for (guint64 count = extent.count / 2; count <= 2 * extent.count; count++)
    func (lull_fingerprint_extent ((LullExtent){ count, extent.span }), data);
}

void
lull_guess_former_kinds (const LullFile *file, const LullCapture *alone, LullFormerFunc func, gpointer data)
{
  guess_without_unknown_work (alone, func, data);
  guess_mixtures (file, alone, func, data);
  guess_counts (alone, func, data);
}
