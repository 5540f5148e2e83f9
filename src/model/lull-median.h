#pragma once

#include <glib.h>

/* The value that would be at @rank if @values were sorted. Reorders them. */
gint64 lull_select (gint64 *values, gsize n_values, gsize rank);

/* Reorders @values. Returns 0 if there are none, and the upper of two middle ones. */
gint64 lull_median (gint64 *values, gsize n_values);

/* The median distance from the median. Overwrites @values. */
gint64 lull_scatter (gint64 *values, gsize n_values);
