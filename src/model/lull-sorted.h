#pragma once

/* Comparing, and searching sorted arrays. */

#include <glib.h>

#define LULL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A GCompareFunc for gint64 items. */
static inline int
lull_compare_int64 (gconstpointer a, gconstpointer b)
{
  return LULL_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

/* The position of the first item that is not before @wanted, or the length if there is none. */
static inline guint
lull_lower_bound (const GArray *sorted, gconstpointer wanted, GCompareFunc compare)
{
  gsize size = g_array_get_element_size ((GArray *) sorted);
  guint low = 0;
  guint high = sorted->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (compare (sorted->data + middle * size, wanted) < 0)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}
