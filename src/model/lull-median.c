#include "model/lull-median.h"

#include <stdlib.h>

static int
compare_values (gconstpointer left, gconstpointer right)
{
  gint64 a = *(const gint64 *) left;
  gint64 b = *(const gint64 *) right;

  return (a > b) - (a < b);
}

gint64
lull_median (gint64 *values, gsize n_values)
{
  if (n_values == 0)
    return 0;
  qsort (values, n_values, sizeof *values, compare_values);
  return values[n_values / 2];
}

gint64
lull_scatter (gint64 *values, gsize n_values)
{
  gint64 median = lull_median (values, n_values);

  for (gsize i = 0; i < n_values; i++)
    values[i] = ABS (values[i] - median);
  return lull_median (values, n_values);
}
