#pragma once

/* A priority queue in a GArray of LullHeapItem, with the lowest key first. */

#include <glib.h>

typedef struct
{
  gint64 key;
  guint32 value;
} LullHeapItem;

static inline GArray *
lull_heap_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (LullHeapItem));
}

static inline LullHeapItem
lull_heap_peek (const GArray *heap)
{
  return g_array_index (heap, LullHeapItem, 0);
}

static inline void
lull_heap_push (GArray *heap, LullHeapItem item)
{
  guint at = heap->len;
  LullHeapItem *items = (LullHeapItem *) (gpointer) g_array_append_val (heap, item)->data;

  for (; at > 0 && item.key < items[(at - 1) / 2].key; at = (at - 1) / 2)
    items[at] = items[(at - 1) / 2];
  items[at] = item;
}

/* Removes the item with the lowest key, and inserts @item. */
static inline void
lull_heap_replace (GArray *heap, LullHeapItem item)
{
  LullHeapItem *items = (LullHeapItem *) (gpointer) heap->data;
  guint at = 0;

  for (guint child = 1; child < heap->len; child = 2 * at + 1)
    {
      child += child + 1 < heap->len && items[child + 1].key < items[child].key;
      if (items[child].key >= item.key)
        break;
      items[at] = items[child];
      at = child;
    }
  items[at] = item;
}

static inline LullHeapItem
lull_heap_pop (GArray *heap)
{
  LullHeapItem first = lull_heap_peek (heap);

  heap->len--;
  lull_heap_replace (heap, g_array_index (heap, LullHeapItem, heap->len));
  return first;
}
