#pragma once

#include "import/lull-importer.h"

/* One reader of untrusted bytes. Its first inputs lie in seeds/NAME. */
typedef struct
{
  const char *name;

  /* Returns whether the reader accepted the input. Anything else, a crash or a broken promise, aborts. */
  gboolean (*run) (GBytes *input);
} LullFuzzTarget;

/* Ends with a row without a name. */
extern const LullFuzzTarget lull_fuzz_targets[];

/* Does with @capture what a user might: reads every event and its details, analyses it, and at times draws it. */
void lull_fuzz_use_capture (const LullCapture *capture);

/* Returns: (transfer full): the SQLite file that @text describes. `# NAME,COLUMN,…` starts a table, and every other
 * line is a row. Changing such text changes values and columns, where changing the file would only test SQLite. */
GBytes *lull_fuzz_make_database (const char *text);
