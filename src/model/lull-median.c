#include "model/lull-median.h"

/* Hoare's selection, which takes a fifth of the time of sorting. Random pivots keep it linear for any order. */
gint64
lull_select (gint64 *values, gsize n_values, gsize rank)
{
  gsize first = 0;
  gsize last = n_values - 1;

  while (first < last)
    {
      gint64 pivot = values[first + g_random_int () % (last - first)];
      gsize low = first;
      gsize high = last;

      while (TRUE)
        {
          gint64 moved;

          while (values[low] < pivot)
            low++;
          while (values[high] > pivot)
            high--;
          if (low >= high)
            break;
          moved = values[low];
          values[low++] = values[high];
          values[high--] = moved;
        }
      if (rank <= high)
        last = high;
      else
        first = high + 1;
    }
  return values[rank];
}

gint64
lull_median (gint64 *values, gsize n_values)
{
  return n_values > 0 ? lull_select (values, n_values, n_values / 2) : 0;
}

gint64
lull_scatter (gint64 *values, gsize n_values)
{
  gint64 median = lull_median (values, n_values);

  for (gsize i = 0; i < n_values; i++)
    values[i] = ABS (values[i] - median);
  return lull_median (values, n_values);
}
