#pragma once

/* What the source records of an event beyond the index, as pairs of text: for SQL, the search and columns alike. */

#include "model/privacy/lull-namer.h"

typedef struct
{
  char *key; /* untranslated */
  char *value;
} LullArgument;

/* Reads the source, so keep it off the main thread. Leaves out what @namer withholds.
 * Returns: (transfer full): LullArgument items, a kernel's launch first. */
GArray *lull_list_arguments (const LullCapture *capture, LullEventRef ref, LullNamer *namer);

/* Returns: (transfer none) (nullable): the value of the first argument with this key, whatever its case. */
const char *lull_find_argument (const GArray *arguments, const char *key);
