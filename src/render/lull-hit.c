#include "render/lull-hit.h"

#include "render/lull-overview.h"

/* In logical pixels. */
#define REACH 2
#define SNAP_REACH 6
#define NOTE_REACH 120

static gint64
to_duration (const LullView *view, const LullAxis *axis, double length)
{
  return (gint64) (lull_view_px (view, length) / axis->px_per_ns);
}

static gint64
distance_to (const LullEvent *event, gint64 time_ns)
{
  return MAX (0, MAX (event->start_ns - time_ns, time_ns - event->end_ns));
}

/* Finds the nearest event, and the gap around @time_ns if it lies in none. Returns how far away the event is. */
static gint64
find_nearest (const LullLane *lane, gint64 time_ns, guint64 *position, LullSpan *gap)
{
  guint64 next = lull_lane_find (lane, time_ns);
  LullEvent before = { .start_ns = -LULL_TIME_MAX, .end_ns = -LULL_TIME_MAX };
  LullEvent after = { .start_ns = LULL_TIME_MAX, .end_ns = LULL_TIME_MAX };
  gboolean takes_before;

  if (next > 0)
    lull_lane_get (lane, next - 1, &before);
  if (next < lane->n_events)
    lull_lane_get (lane, next, &after);

  takes_before = next == lane->n_events || (next > 0 && distance_to (&before, time_ns) < distance_to (&after, time_ns));
  *position = takes_before ? next - 1 : next;
  *gap = after.start_ns > time_ns ? (LullSpan){ before.end_ns, after.start_ns } : (LullSpan){ 0 };
  return distance_to (takes_before ? &before : &after, time_ns);
}

static void
hit_lane (const LullView *self, const LullAxis *axis, int x, LullHit *hit)
{
  const LullLane *lane = &hit->track->lanes[hit->lane];
  guint64 position;
  LullSpan gap;
  gint64 distance_ns = find_nearest (lane, hit->time_ns, &position, &gap);
  gint64 start_ns = lull_axis_to_time (axis, x);
  LullEvent event;

  lull_lane_get (lane, position, &event);
  hit->column = lull_lane_summarize (lane, (LullSpan){ start_ns, MAX (lull_axis_to_time (axis, x + 1), start_ns + 1) });

  /* Only an event too thin to aim at takes the pointer from a gap beside it. */
  if (distance_ns > 0
      && (distance_ns > to_duration (self, axis, REACH)
          || event.end_ns - event.start_ns > to_duration (self, axis, 4 * REACH)))
    {
      hit->span = lull_span_intersect (gap, self->layout->capture->span);
      return;
    }

  hit->is_on_event = TRUE;
  hit->span = lull_event_span (&event);
  if (hit->row->kind == LULL_ROW_PROJECTION)
    hit->event = lull_derived_get_origin (&event);
  else if (hit->row->kind == LULL_ROW_TRACK)
    hit->event = (LullEventRef){ hit->track->id, hit->lane, position };
}

static const LullWait *
find_wait (const LullView *self, const LullAxis *axis, const LullHit *hit)
{
  gint64 reach_ns = to_duration (self, axis, 1);
  const LullWait *shortest = NULL;
  guint n_waits;
  const LullWait *waits = lull_analysis_get_waits (self->analysis, hit->track->id, &n_waits);

  for (guint i = 0; i < n_waits && waits[i].span.start_ns <= hit->time_ns + reach_ns; i++)
    if (waits[i].span.end_ns > hit->time_ns - reach_ns
        && (shortest == NULL || lull_span_length (waits[i].span) < lull_span_length (shortest->span)))
      shortest = &waits[i];
  return shortest;
}

static guint
find_lane (const LullView *self, const LullPlacement *placement, int y)
{
  int offset = y - placement->rect.top - lull_slot_lane_top (placement->slot, 0, self->layout->scale);
  guint place = (guint) MAX (0, offset / placement->slot->lane_height);

  return lull_slot_get_lane (placement->slot, place);
}

static void
hit_row (const LullView *self, const LullPlacement *placement, int x, int y, LullHit *hit)
{
  LullAxis axis = lull_view_get_axis (self);
  LullRow *row = placement->slot->row;
  gboolean is_derived = lull_row_is_derived (row);

  hit->row = row;
  hit->row_rect = placement->clip;
  if (hit->area == LULL_HIT_NAME || y >= placement->rect.bottom - placement->slot->callout_height)
    return;

  hit->track = row->kind == LULL_ROW_GPU ? row->gpu->busy : lull_view_get_track (self, row);
  if (hit->track == NULL || lull_row_is_counter (row))
    return;

  hit->lane = MIN (find_lane (self, placement, y),
                   (is_derived ? MIN (placement->slot->n_lanes, hit->track->n_lanes) : hit->track->n_lanes) - 1);
  hit_lane (self, &axis, x, hit);
  hit->rect = lull_rect_intersect (
      lull_axis_to_rect (&axis, hit->span,
                         lull_view_get_lane_rect (self, placement, lull_slot_find_lane (placement->slot, hit->lane)),
                         1),
      lull_rect_between (placement->clip, axis.left, self->area.right));
  if (self->analysis != NULL && !is_derived)
    hit->wait = find_wait (self, &axis, hit);
}

static const LullNoteMark *
find_note (const LullView *self, int x)
{
  LullAxis axis = lull_view_get_axis (self);

  for (guint i = self->n_notes; i-- > 0;)
    {
      const LullNoteMark *note = &self->notes[i];
      int left = lull_axis_to_x (&axis, note->span.start_ns);
      int right = MAX (lull_axis_to_x (&axis, note->span.end_ns),
                       left + lull_view_px (self, *note->text != '\0' ? NOTE_REACH : 12));

      if (x >= left - lull_view_px (self, REACH) && x <= right)
        return note;
    }
  return NULL;
}

LullHit
lull_view_hit (const LullView *self, int x, int y)
{
  LullRegions regions = lull_view_get_regions (self);
  LullAxis axis = lull_view_get_axis (self);
  LullHit hit = { .event = LULL_NO_EVENT };
  g_autoptr (GArray) placements = NULL;

  if (lull_rect_contains (regions.overview, x, y))
    {
      axis = lull_view_get_overview_axis (self);
      hit.area = LULL_HIT_OVERVIEW;
    }
  else if (lull_rect_contains (regions.ruler, x, y) || lull_rect_contains (regions.notes, x, y))
    {
      hit.note = y >= regions.notes.top ? find_note (self, x) : NULL;
      hit.area = hit.note != NULL ? LULL_HIT_NOTE : LULL_HIT_RULER;
    }
  else if (y >= regions.plot.top && y < regions.plot.bottom && lull_rect_contains (self->area, x, y))
    hit.area = x < axis.left ? LULL_HIT_NAME : LULL_HIT_PLOT;
  hit.time_ns = lull_axis_to_time (&axis, x + 0.5);

  placements = lull_view_list_placements (self);
  for (guint i = placements->len; i-- > 0 && hit.row == NULL;)
    if (lull_rect_contains (g_array_index (placements, LullPlacement, i).clip, x, y))
      hit_row (self, &g_array_index (placements, LullPlacement, i), x, y, &hit);
  return hit;
}

typedef struct
{
  gint64 time_ns;
  gint64 edge_ns;
  gint64 distance_ns;
} Snap;

static void
snap_to_lane (Snap *snap, const LullLane *lane)
{
  guint64 position;
  LullSpan gap;
  LullEvent event;
  gint64 edge_ns;

  find_nearest (lane, snap->time_ns, &position, &gap);
  lull_lane_get (lane, position, &event);
  edge_ns = ABS (event.start_ns - snap->time_ns) < ABS (event.end_ns - snap->time_ns) ? event.start_ns : event.end_ns;
  if (ABS (edge_ns - snap->time_ns) < snap->distance_ns)
    *snap = (Snap){ snap->time_ns, edge_ns, ABS (edge_ns - snap->time_ns) };
}

gint64
lull_view_snap (const LullView *self, int x, int y)
{
  LullAxis axis = lull_view_get_axis (self);
  LullHit hit = lull_view_hit (self, x, y);
  gint64 reach_ns = to_duration (self, &axis, SNAP_REACH) + 1;
  Snap snap = { hit.area == LULL_HIT_OVERVIEW ? lull_axis_to_time (&axis, x) : hit.time_ns, 0, reach_ns };
  g_autoptr (GArray) placements = lull_view_list_placements (self);

  if (hit.track != NULL && !lull_row_is_counter (hit.row))
    snap_to_lane (&snap, &hit.track->lanes[hit.lane]);
  if (snap.distance_ns < reach_ns)
    return snap.edge_ns;

  for (guint i = 0; i < placements->len; i++)
    {
      const LullRow *row = g_array_index (placements, LullPlacement, i).slot->row;

      if (row->kind == LULL_ROW_TRACK && !lull_row_is_counter (row))
        snap_to_lane (&snap, row->track->lanes);
    }
  return snap.distance_ns < reach_ns ? snap.edge_ns : snap.time_ns;
}

gboolean
lull_hit_is_gap (const LullHit *hit)
{
  LullTrackKind kind = hit->track != NULL ? hit->track->kind : LULL_N_TRACK_KINDS;

  return !hit->is_on_event && hit->lane == 0 && lull_span_length (hit->span) > 0
         && (kind == LULL_TRACK_STREAM || kind == LULL_TRACK_BUSY || kind == LULL_TRACK_CALLS);
}

const LullSpan *
lull_hit_find_pause (const LullHit *hit, const LullCapture *capture)
{
  for (guint i = 0; hit->area == LULL_HIT_PLOT && !hit->is_on_event && i < capture->n_unrecorded; i++)
    if (hit->time_ns >= capture->unrecorded[i].start_ns && hit->time_ns < capture->unrecorded[i].end_ns)
      return &capture->unrecorded[i];
  return NULL;
}
