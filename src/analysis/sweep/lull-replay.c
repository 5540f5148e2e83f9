#include "analysis/sweep/lull-replay.h"

#include <string.h>

static void
set_path (LullMoment *self, LullPath *path)
{
  LullPath *old = self->path;

  if (path != NULL)
    path->n_references++;
  self->path = path;
  while (old != NULL && --old->n_references == 0)
    {
      LullPath *before = old->before;

      g_free (old);
      old = before;
    }
}

void
lull_moment_clear (LullMoment *self)
{
  set_path (self, NULL);
}

static void
take_identity (LullMoment *self, const LullMoment *from)
{
  self->time_ns = from->time_ns;
  self->event = from->event;
  self->name = from->name;
  set_path (self, from->path);
}

void
lull_moment_copy (LullMoment *self, const LullMoment *from)
{
  memmove (self->leads, from->leads, sizeof self->leads);
  take_identity (self, from);
}

void
lull_moment_join (LullMoment *self, const LullMoment *other)
{
  gint64 time_ns = MAX (self->time_ns, other->time_ns);
  double own_slack = (double) (time_ns - self->time_ns);
  double other_slack = (double) (time_ns - other->time_ns);

  for (guint i = 0; i < LULL_N_SCENARIOS; i++)
    self->leads[i] = MIN (self->leads[i] + own_slack, other->leads[i] + other_slack);
  if (other->time_ns > self->time_ns)
    take_identity (self, other);
}

static inline gint64
get_slack (const LullDependency *dependency, gint64 time_ns)
{
  gint64 distance_ns = time_ns - dependency->time_ns;

  return distance_ns < 0 ? distance_ns : MAX (0, distance_ns - dependency->latency_ns);
}

static void
extend_path (LullMoment *self, LullTrackId track, const LullDependency *last, gint64 time_ns)
{
  LullPath *path = last->from->path;

  if (path == NULL || path->track != track)
    {
      LullPath *before = path;
      gint64 start_ns = last->time_ns == LULL_NEVER ? time_ns : MIN (last->time_ns, time_ns);

      path = g_new (LullPath, 1);
      *path = (LullPath){ before, start_ns, track };
      if (before != NULL)
        before->n_references++;
    }
  if (path != self->path)
    set_path (self, path);
}

gint64
lull_moment_follow (LullMoment *self, LullTrackId track, gint64 time_ns, const LullDependency *dependencies,
                    guint n_dependencies)
{
  const LullDependency *last = dependencies;
  double leads[LULL_N_SCENARIOS];
  gint64 delay_ns;
  double slack;

  for (guint i = 1; i < n_dependencies; i++)
    if (dependencies[i].time_ns + dependencies[i].latency_ns > last->time_ns + last->latency_ns)
      last = &dependencies[i];
  delay_ns = MAX (0, get_slack (last, time_ns));

  slack = (double) (get_slack (dependencies, time_ns) - delay_ns);
  for (guint i = 0; i < LULL_N_SCENARIOS; i++)
    leads[i] = dependencies->from->leads[i] + slack;
  for (const LullDependency *dependency = dependencies + 1; dependency < dependencies + n_dependencies; dependency++)
    {
      double unbound = leads[dependency->fixed_in];

      slack = (double) (get_slack (dependency, time_ns) - delay_ns);
      for (guint i = 0; i < LULL_N_SCENARIOS; i++)
        leads[i] = MIN (leads[i], dependency->from->leads[i] + slack);
      if (dependency->fixed_in != 0)
        leads[dependency->fixed_in] = unbound;
    }

  extend_path (self, track, last, time_ns);
  memcpy (self->leads, leads, sizeof leads);
  return delay_ns;
}

void
lull_moment_keep_pace (LullMoment *self, const LullMoment *other, gint64 waited_ns, guint fixed_in)
{
  for (guint i = 0; i < LULL_N_SCENARIOS; i++)
    {
      double unbound = self->leads[i] + (double) waited_ns;

      self->leads[i] = i == fixed_in && i != 0 ? unbound : MIN (unbound, other->leads[i]);
    }
}
