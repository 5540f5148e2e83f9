#include "export/crop/lull-selection.h"
#include "export/crop/lull-scope.h"
#include "model/lull-links.h"
#include "model/lull-merge.h"

/* How much work is followed across each edge of the stretch on one lane; several times what a launch queue holds. */
#define MAX_IN_FLIGHT 8192

/* In a capture without launches, there is nothing to follow. */
#define MAX_UNLAUNCHED 16

/* Of the calls and work before the stretch, while something that it waits for was in flight. */
#define MAX_LEAD_IN_EVENTS 20000

/* A log's clock is coarse, and a driver reports a fault some time after it. */
#define LOG_MARGIN_NS (2 * LULL_SECOND)

static LullEvent
keep (LullSelection *self, LullEventRef ref, gboolean is_evidence)
{
  LullShare *share = &self->shares[ref.track];
  LullExtra extra = { .ref = ref, .is_evidence = is_evidence };

  lull_capture_get_event (self->capture, ref, &extra.event);
  if (self->capture->tracks[ref.track].kind == LULL_TRACK_BUSY)
    return extra.event;
  if (share->extras == NULL)
    share->extras = g_array_new (FALSE, FALSE, sizeof (LullExtra));
  g_array_append_val (share->extras, extra);
  return extra.event;
}

static void
keep_all (LullSelection *self, GArray *refs)
{
  for (guint i = 0; i < refs->len; i++)
    keep (self, g_array_index (refs, LullEventRef, i), FALSE);
  g_array_unref (refs);
}

/* Returns when the work was launched, or LULL_TIME_MAX if that is not known. */
static gint64
keep_launch (LullSelection *self, LullEventRef work)
{
  LullEventRef call = lull_find_launch (self->capture, work);

  return call.track != LULL_NO_TRACK ? keep (self, call, FALSE).start_ns : LULL_TIME_MAX;
}

/* Keeps an event with its other half, and the ranges that name it. */
static void
keep_related (LullSelection *self, LullEventRef ref, gboolean is_evidence)
{
  const LullTrack *track = &self->capture->tracks[ref.track];
  LullEvent event = keep (self, ref, is_evidence);

  if (lull_span_touches (lull_event_span (&event), self->stretch)
      && lull_span_length (self->shares[ref.track].span) > 0)
    return;
  if (track->kind == LULL_TRACK_STREAM)
    keep_launch (self, ref);
  else if (track->kind == LULL_TRACK_CALLS)
    keep_all (self, lull_find_launched (self->capture, ref));
  keep_all (self, lull_find_enclosing (self->capture, track->thread, lull_event_span (&event)));
}

static void
keep_chains (LullSelection *self, const LullAnalysis *analysis, const guint8 *tracks)
{
  for (const LullFinding *finding = analysis->findings; finding < analysis->findings + analysis->n_findings; finding++)
    for (const LullOccurrence *wait = finding->occurrences; wait < finding->occurrences + finding->n_occurrences;
         wait++)
      {
        gboolean is_held = wait->track != LULL_NO_TRACK && tracks[wait->track];

        for (guint i = 0; i < wait->n_links; i++)
          is_held |= tracks[wait->chain[i].event.track];
        for (guint i = 0; i < wait->n_links && is_held && lull_span_touches (wait->span, self->stretch); i++)
          keep_related (self, wait->chain[i].event, TRUE);
      }
}

/* Keeps the work on a lane that was in flight at @time_ns, and its launches. Returns the earliest of those. */
static gint64
keep_in_flight (LullSelection *self, const LullTrack *track, guint lane, gint64 time_ns)
{
  LullEventRef work = { track->id, lane, lull_lane_find (&track->lanes[lane], time_ns) };
  guint64 end = MIN (work.position + MAX_IN_FLIGHT, track->lanes[lane].n_events);
  gint64 earliest_ns = time_ns, launch_ns = LULL_TIME_MAX;
  guint64 link = 0;

  for (guint n_unlaunched = 0; work.position < end && n_unlaunched < MAX_UNLAUNCHED; work.position++)
    {
      LullEvent event;

      lull_capture_get_event (self->capture, work, &event);
      if (event.link != link)
        {
          LullEventRef call = lull_find_launch (self->capture, work);
          LullEvent launch = { .start_ns = LULL_TIME_MAX };

          if (call.track != LULL_NO_TRACK)
            lull_capture_get_event (self->capture, call, &launch);
          if (call.track != LULL_NO_TRACK && launch.start_ns >= time_ns)
            break;
          if (call.track != LULL_NO_TRACK)
            keep_related (self, call, FALSE);
          launch_ns = launch.start_ns;
          link = event.link;
        }
      if (launch_ns == LULL_TIME_MAX)
        n_unlaunched++;
      else
        keep (self, work, FALSE);
      earliest_ns = MIN (earliest_ns, launch_ns);
    }
  return earliest_ns;
}

static gint64
keep_all_in_flight (LullSelection *self, const guint8 *tracks, gint64 time_ns)
{
  gint64 earliest_ns = time_ns;

  for (const LullTrack *track = self->capture->tracks; track < self->capture->tracks + self->capture->n_tracks; track++)
    for (guint lane = 0; lane < track->n_lanes && tracks[track->id] && track->kind == LULL_TRACK_STREAM; lane++)
      {
        gint64 launch_ns = keep_in_flight (self, track, lane, time_ns);

        earliest_ns = MIN (earliest_ns, launch_ns);
      }
  return earliest_ns;
}

static gboolean
holds_dependencies (const LullTrack *track)
{
  return track->kind == LULL_TRACK_STREAM || track->kind == LULL_TRACK_CALLS;
}

static guint64
count_dependencies (const LullSelection *self, const guint8 *tracks, LullSpan span)
{
  guint64 count = 0;

  for (guint i = 0; i < self->capture->n_tracks; i++)
    if (tracks[i] && holds_dependencies (&self->capture->tracks[i]))
      count += lull_track_count_in (&self->capture->tracks[i], span);
  return count;
}

/* The waits and records that order the work in flight were called between its launches. */
static void
keep_lead_in (LullSelection *self, const LullAnalysis *analysis, const guint8 *tracks)
{
  LullSpan lead_in = { keep_all_in_flight (self, tracks, self->stretch.start_ns), self->stretch.start_ns };

  while (count_dependencies (self, tracks, lead_in) > MAX_LEAD_IN_EVENTS)
    lead_in.start_ns += (lull_span_length (lead_in) + 1) / 2;

  /* Start-up is told from the program's first calls. */
  if (self->stretch.start_ns < analysis->run.start_ns + analysis->startup_ns)
    lead_in.start_ns = MIN (lead_in.start_ns, analysis->run.start_ns);
  if (lull_span_length (lead_in) == 0)
    return;
  for (guint i = 0; i < self->capture->n_tracks; i++)
    if (tracks[i] && holds_dependencies (&self->capture->tracks[i]))
      self->shares[i].span.start_ns = lead_in.start_ns;
  keep_all_in_flight (self, tracks, lead_in.start_ns);
}

/* A quiet stretch of these tracks is evidence too, provided that the track is there. */
static gboolean
tells_by_silence (const LullTrack *track)
{
  if (track->kind == LULL_TRACK_OS || track->kind == LULL_TRACK_THREAD_STATE)
    return track->thread != NULL && lull_thread_get_track (track->thread, LULL_TRACK_CALLS) != NULL;
  return track->kind == LULL_TRACK_CONTEXTS || track->kind == LULL_TRACK_COUNTER;
}

/* A gap at the edge, or a counter's level there, is told by the events on either side. */
static void
keep_neighbours (LullSelection *self, const LullTrack *track)
{
  const LullLane *lane = &track->lanes[0];
  guint64 first = lull_lane_find (lane, self->shares[track->id].span.start_ns);
  guint64 after = lull_lane_find_start (lane, self->stretch.end_ns);

  if (!holds_dependencies (track) && !tells_by_silence (track))
    return;
  if (first > 0)
    keep_related (self, (LullEventRef){ track->id, 0, first - 1 }, FALSE);
  if (after < lane->n_events)
    keep_related (self, (LullEventRef){ track->id, 0, after }, FALSE);
}

static int
compare_kept (const LullEvent *a, LullEventRef a_ref, const LullEvent *b, LullEventRef b_ref)
{
  if (lull_event_precedes (a, b) || lull_event_precedes (b, a))
    return lull_event_precedes (a, b) ? -1 : 1;
  if (a_ref.lane != b_ref.lane)
    return a_ref.lane < b_ref.lane ? -1 : 1;
  return (a_ref.position > b_ref.position) - (a_ref.position < b_ref.position);
}

static int
compare_extras (gconstpointer left, gconstpointer right)
{
  const LullExtra *a = left, *b = right;

  return compare_kept (&a->event, a->ref, &b->event, b->ref);
}

static void
sort_extras (GArray *extras)
{
  LullExtra *all = (LullExtra *) (gpointer) extras->data;
  guint n_distinct = 0;

  g_array_sort (extras, compare_extras);
  for (guint i = 0; i < extras->len; i++)
    {
      if (n_distinct > 0 && lull_event_ref_equal (all[n_distinct - 1].ref, all[i].ref))
        all[n_distinct - 1].is_evidence |= all[i].is_evidence;
      else
        all[n_distinct++] = all[i];
    }
  g_array_set_size (extras, n_distinct);
}

static guint64
count_events (const LullSelection *self)
{
  guint64 count = 0;

  for (guint i = 0; i < self->capture->n_tracks; i++)
    count += lull_track_count_in (&self->capture->tracks[i], self->shares[i].span);
  return count;
}

static void
keep_surroundings (LullSelection *self, const LullAnalysis *analysis, const guint8 *tracks)
{
  keep_lead_in (self, analysis, tracks);
  keep_all_in_flight (self, tracks, self->stretch.end_ns);
  for (const LullTrack *track = self->capture->tracks; track < self->capture->tracks + self->capture->n_tracks; track++)
    {
      if (tracks[track->id] && track->kind == LULL_TRACK_LOG)
        self->shares[track->id].span =
            (LullSpan){ self->stretch.start_ns - LOG_MARGIN_NS, self->stretch.end_ns + LOG_MARGIN_NS };
      else if (tracks[track->id])
        keep_neighbours (self, track);
    }
}

gboolean
lull_selection_init (LullSelection *self, const LullAnalysis *analysis, const LullCropOptions *options)
{
  const LullCapture *capture = analysis->capture;
  g_auto (LullScope) scope = { 0 };

  lull_scope_init (&scope, analysis, options);
  *self = (LullSelection){ capture, scope.stretch, scope.threshold_ns, g_new0 (LullShare, capture->n_tracks) };
  for (guint i = 0; i < capture->n_tracks; i++)
    if (scope.tracks[i])
      self->shares[i].span = scope.stretch;
  if (count_events (self) == 0
      && (memchr (scope.tracks, TRUE, capture->n_tracks) == NULL
          || lull_span_length (lull_span_intersect (scope.stretch, capture->span)) == 0))
    return FALSE;

  keep_chains (self, analysis, scope.tracks);
  keep_surroundings (self, analysis, scope.tracks);
  self->n_events = count_events (self);
  for (guint i = 0; i < capture->n_tracks; i++)
    if (self->shares[i].extras != NULL)
      {
        sort_extras (self->shares[i].extras);
        self->n_events += self->shares[i].extras->len;
      }
  return self->n_events > 0;
}

void
lull_selection_clear (LullSelection *self)
{
  for (guint i = 0; self->shares != NULL && i < self->capture->n_tracks; i++)
    g_clear_pointer (&self->shares[i].extras, g_array_unref);
  g_clear_pointer (&self->shares, g_free);
}

gboolean
lull_selection_has_track (const LullSelection *self, const LullTrack *track)
{
  const LullShare *share = &self->shares[track->id];

  return share->extras != NULL || lull_track_count_in (track, share->span) > 0;
}

/* Visits the extras that lie outside the share's span, up to @before or to their end. */
static gboolean
visit_extras (const LullShare *share, guint *position, const LullEvent *before, LullKeptFunc func, gpointer data)
{
  for (; share->extras != NULL && *position < share->extras->len; (*position)++)
    {
      const LullExtra *extra = &g_array_index (share->extras, LullExtra, *position);

      if (before != NULL && !lull_event_precedes (&extra->event, before))
        break;
      if ((lull_span_length (share->span) == 0 || !lull_span_touches (lull_event_span (&extra->event), share->span))
          && !func (&extra->event, extra->ref, extra->is_evidence, data))
        return FALSE;
    }
  return TRUE;
}

gboolean
lull_selection_foreach (const LullSelection *self, const LullTrack *track, LullKeptFunc func, gpointer data)
{
  const LullShare *share = &self->shares[track->id];
  g_autoptr (LullMerge) merge = lull_merge_new ();
  const LullEvent *event;
  LullEventRef ref;
  guint position = 0;

  if (lull_span_length (share->span) > 0)
    lull_merge_add_track (merge, track, share->span.start_ns);
  while ((event = lull_merge_next (merge, &ref)) != NULL && event->start_ns < share->span.end_ns)
    {
      const LullExtra *next = NULL;

      if (!visit_extras (share, &position, event, func, data))
        return FALSE;
      if (share->extras != NULL && position < share->extras->len)
        next = &g_array_index (share->extras, LullExtra, position);
      if (!func (event, ref, next != NULL && next->is_evidence && lull_event_ref_equal (next->ref, ref), data))
        return FALSE;
    }
  return visit_extras (share, &position, NULL, func, data);
}
