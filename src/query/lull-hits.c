/* Finds a search's events. */

#include "model/lull-parallel.h"
#include "query/lull-walk.h"

/* The next hit is looked for in ever longer stretches, so the cost grows with the distance to it. */
#define FIRST_STRETCH_PARTS 4096
#define STRETCH_GROWTH 4

typedef struct
{
  const LullSearch *search;
  int direction; /* 1 or -1 */
  LullEventPlace from;
  GMutex lock;
  LullEventPlace nearest;
} Stepper;

static gboolean
is_beyond (const Stepper *stepper, const LullEventPlace *place, const LullEventPlace *other)
{
  return lull_event_place_compare (place, other) == stepper->direction;
}

static void
find_nearest (const LullEventBlock *block, guint worker, gpointer data)
{
  Stepper *stepper = data;

  for (guint n = 0; n < block->n_events; n++)
    {
      guint i = stepper->direction > 0 ? n : block->n_events - 1 - n;
      LullEventPlace place;

      if (!lull_event_block_is_hit (block, i))
        continue;
      place = (LullEventPlace){ block->starts[i], lull_event_block_get_ref (block, i) };
      if (!is_beyond (stepper, &place, &stepper->from))
        continue;

      g_mutex_lock (&stepper->lock);
      if (stepper->nearest.ref.track == LULL_NO_TRACK || is_beyond (stepper, &stepper->nearest, &place))
        stepper->nearest = place;
      g_mutex_unlock (&stepper->lock);
      return;
    }
}

/* Looks from one side of @rest to the other. */
static LullEventRef
step_through (Stepper *stepper, LullSpan rest, GCancellable *cancellable)
{
  LullWalk walk = lull_walk_for_search (stepper->search, LULL_SPAN_ALL);
  gint64 length_ns = lull_span_length (stepper->search->capture->span) / FIRST_STRETCH_PARTS + 1;

  while (lull_span_length (rest) > 0 && stepper->nearest.ref.track == LULL_NO_TRACK)
    {
      length_ns = MIN (length_ns, lull_span_length (rest));
      walk.starts = rest;
      if (stepper->direction > 0)
        {
          rest.start_ns += length_ns;
          walk.starts.end_ns = rest.start_ns;
        }
      else
        {
          rest.end_ns -= length_ns;
          walk.starts.start_ns = rest.end_ns;
        }
      if (!lull_walk_run (&walk, find_nearest, stepper, cancellable, NULL))
        return LULL_NO_EVENT;
      length_ns = MIN (length_ns, G_MAXINT64 / STRETCH_GROWTH) * STRETCH_GROWTH;
    }
  return stepper->nearest.ref;
}

/* Wider than the capture's span where a kernel log reaches beyond it. */
static LullSpan
span_of_starts (const LullCapture *capture)
{
  LullSpan span = capture->span;

  for (guint i = 0; i < capture->n_tracks; i++)
    {
      span.start_ns = MIN (span.start_ns, capture->tracks[i].span.start_ns);
      span.end_ns = MAX (span.end_ns, capture->tracks[i].span.end_ns);
    }
  span.end_ns++;
  return span;
}

/* A place that no event has, which lies just before all that start at @time_ns. */
static LullEventPlace
place_before (gint64 time_ns)
{
  return (LullEventPlace){ time_ns - 1, LULL_NO_EVENT };
}

LullEventRef
lull_search_step (const LullSearch *self, LullEventRef from, gint64 time_ns, gboolean backwards,
                  GCancellable *cancellable)
{
  LullSpan all = span_of_starts (self->capture);
  Stepper stepper = { self, backwards ? -1 : 1, place_before (time_ns), .nearest.ref = LULL_NO_EVENT };
  LullSpan earlier;
  LullSpan later;
  LullEventRef hit;

  if (from.track != LULL_NO_TRACK)
    {
      LullEvent event;

      lull_capture_get_event (self->capture, from, &event);
      stepper.from = (LullEventPlace){ event.start_ns, from };
    }
  earlier = lull_span_intersect (all, (LullSpan){ all.start_ns, stepper.from.start_ns + 1 });
  later = lull_span_intersect (all, (LullSpan){ stepper.from.start_ns, all.end_ns });

  g_mutex_init (&stepper.lock);
  hit = step_through (&stepper, backwards ? earlier : later, cancellable);
  if (hit.track == LULL_NO_TRACK && !g_cancellable_is_cancelled (cancellable))
    {
      stepper.from = place_before (backwards ? all.end_ns : all.start_ns);
      hit = step_through (&stepper, backwards ? later : earlier, cancellable);
    }
  g_mutex_clear (&stepper.lock);
  return hit;
}

typedef struct
{
  const LullSearch *search;
  double bins_per_ns;
  LullHits *parts; /* one for each worker */
} Counter;

static void
count_hits (const LullEventBlock *block, guint worker, gpointer data)
{
  const Counter *counter = data;
  gint64 start_ns = counter->search->capture->span.start_ns;
  guint64 *bins = counter->parts[worker].bins;

  for (guint i = 0; i < block->n_events; i++)
    if (lull_event_block_is_hit (block, i))
      {
        double bin = (double) (block->starts[i] - start_ns) * counter->bins_per_ns;

        bins[(int) CLAMP (bin, 0, LULL_HIT_BINS - 1)]++;
      }
}

LullHits *
lull_search_count (const LullSearch *self, GCancellable *cancellable)
{
  guint n_workers = lull_count_workers ();
  g_autofree LullHits *parts = g_new0 (LullHits, n_workers);
  LullWalk walk = lull_walk_for_search (self, LULL_SPAN_ALL);
  Counter counter = { self, LULL_HIT_BINS / (double) MAX (lull_span_length (self->capture->span), 1), parts };
  LullHits *hits;

  if (!lull_walk_run (&walk, count_hits, &counter, cancellable, NULL))
    return NULL;

  hits = g_atomic_rc_box_new0 (LullHits);
  hits->span = self->capture->span;
  for (guint worker = 0; worker < n_workers; worker++)
    for (guint bin = 0; bin < LULL_HIT_BINS; bin++)
      {
        hits->bins[bin] += parts[worker].bins[bin];
        hits->count += parts[worker].bins[bin];
      }
  return hits;
}

LullHits *
lull_hits_ref (const LullHits *self)
{
  return g_atomic_rc_box_acquire ((LullHits *) self);
}

void
lull_hits_unref (LullHits *self)
{
  g_atomic_rc_box_release (self);
}
