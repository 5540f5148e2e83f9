#include "query/lull-large.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((gsize) 2 << 20)

static gpointer
ask_for_huge_pages (gpointer memory, gsize size)
{
  gsize skipped = -(guintptr) memory % HUGE_PAGE_BYTES;

  if (size >= skipped + HUGE_PAGE_BYTES)
    madvise ((char *) memory + skipped, (size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  return memory;
}

gpointer
lull_alloc_large (gsize n_items, gsize item_size)
{
  return ask_for_huge_pages (g_malloc0_n (n_items + 1, item_size), n_items * item_size);
}

GArray *
lull_array_new_large (guint n_items, guint item_size)
{
  GArray *array = g_array_sized_new (FALSE, FALSE, item_size, n_items);

  ask_for_huge_pages (array->data, (gsize) n_items * item_size);
  return array;
}
