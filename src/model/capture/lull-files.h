#pragma once

/* The files behind a capture, each on its own. */

#include "model/capture/lull-capture.h"

typedef struct
{
  LullIndex *index;
  guint source;     /* itself, or the one that it repeats */
  gint64 offset_ns; /* the capture's time minus the file's */
} LullFile;

/* Records a file that is no source because it repeats one. Only for the maker of @self, before sharing it. */
void lull_capture_add_left_out (LullCapture *self, LullFile file);

/* The sources but for logs, in order, and then the files that were left out. They live as long as the capture. */
guint lull_capture_count_files (const LullCapture *self);
LullFile lull_capture_get_file (const LullCapture *self, guint number);

/* Returns: (transfer full): a capture of this file alone, in the file's own timestamps and without details. */
LullCapture *lull_file_open (const LullFile *self);

/* The work whose duration was cut as damaged, as the file has it. */
const LullSpan *lull_file_get_overlong (const LullFile *self, guint *n_spans);
