#pragma once

/* Arrays with an item for each of millions of names. In pages of 4 kB, touching them first takes longer than filling
 * them, so these ask for huge pages. */

#include <glib.h>

/* Like g_new0(), but never NULL. */
#define lull_new_large(type, n_items) ((type *) lull_alloc_large ((n_items), sizeof (type)))
gpointer lull_alloc_large (gsize n_items, gsize item_size);

/* An empty array with room for @n_items. What stays unused takes no memory. */
GArray *lull_array_new_large (guint n_items, guint item_size);
