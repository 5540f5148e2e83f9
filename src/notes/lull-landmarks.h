#pragma once

/* A few events of a file, kept in the folder of its notes. A Lull that reads more, fewer or other records of that file
 * arrives at another fingerprint, but still finds most of these. */

#include "model/capture/lull-files.h"

/* Does nothing if @folder has them already, or cannot take them. */
void lull_landmarks_store (const char *folder, const LullFile *file);

/* Returns: (transfer full) (nullable): LullSpan items in the file's own timestamps. */
GArray *lull_landmarks_load (const char *folder);

/* @alone is from lull_file_open(). */
gboolean lull_landmarks_match (const GArray *landmarks, const LullCapture *alone);
