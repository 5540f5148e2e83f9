#include "model/index/lull-stacker.h"

static void
grow (LullStacker *self)
{
  gsize capacity = MAX (1, 2 * (gsize) self->capacity);
  gint64 *ends = g_new0 (gint64, 2 * capacity);

  for (gsize i = 0; i < capacity; i++)
    ends[capacity + i] = i < self->capacity ? self->ends[self->capacity + i] : G_MININT64;
  for (gsize i = capacity - 1; i > 0; i--)
    ends[i] = MIN (ends[2 * i], ends[2 * i + 1]);
  g_free (self->ends);
  self->ends = ends;
  self->capacity = (guint) capacity;
}

static inline guint
place (LullStacker *self, LullSpan span)
{
  gsize leaf = 1;

  if (self->capacity == 0 || self->ends[1] > span.start_ns)
    grow (self);
  while (leaf < self->capacity)
    leaf = 2 * leaf + (self->ends[2 * leaf] > span.start_ns);

  self->ends[leaf] = span.end_ns;
  for (gsize i = leaf / 2; i > 0; i /= 2)
    self->ends[i] = MIN (self->ends[2 * i], self->ends[2 * i + 1]);
  return (guint) (leaf - self->capacity);
}

void
lull_stacker_place_events (LullStacker *self, const LullEvent *events, guint n_events, guint32 *lanes)
{
  for (guint i = 0; i < n_events; i++)
    lanes[i] = place (self, lull_event_span (&events[i]));
}

void
lull_stacker_clear (LullStacker *self)
{
  g_clear_pointer (&self->ends, g_free);
  self->capacity = 0;
}
