#pragma once

/* From the paths that a user gave to the files they mean. */

#include "import/open/lull-opening.h"

/* Returns: (transfer full): a LullInput for every file, unpacked and in order. Those that cannot be used have an error.
 * A container stays in the list, ahead of its members. */
GPtrArray *lull_gather (LullOpening *opening, const char *const *paths, GCancellable *cancellable);

/* For g_ptr_array_sort() on strings: orders "rank2" before "rank10". */
int lull_compare_naturally (gconstpointer a, gconstpointer b);
