#pragma once

/* Collects durations, and prints their median, 99th percentile and maximum. */

#include <glib.h>

typedef struct
{
  const char *name;
  GArray *seconds;
  gint64 start_us;
} Stopwatch;

static inline Stopwatch
stopwatch_make (const char *name)
{
  return (Stopwatch){ name, g_array_new (FALSE, FALSE, sizeof (double)) };
}

static inline void
stopwatch_start (Stopwatch *self)
{
  self->start_us = g_get_monotonic_time ();
}

static inline void
stopwatch_add (Stopwatch *self, double seconds)
{
  g_array_append_val (self->seconds, seconds);
}

static inline void
stopwatch_stop (Stopwatch *self)
{
  stopwatch_add (self, (double) (g_get_monotonic_time () - self->start_us) / G_USEC_PER_SEC);
}

static inline int
compare_seconds (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static inline void
stopwatch_finish (Stopwatch *self)
{
  g_autoptr (GArray) seconds = g_steal_pointer (&self->seconds);
  guint last = seconds->len - 1;

  if (seconds->len == 0)
    return;
  g_array_sort (seconds, compare_seconds);
  g_print ("%s-median %.6f\n", self->name, g_array_index (seconds, double, last / 2));
  g_print ("%s-p99 %.6f\n", self->name, g_array_index (seconds, double, last - last / 100));
  g_print ("%s-max %.6f\n", self->name, g_array_index (seconds, double, last));
}
