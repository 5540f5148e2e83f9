#pragma once

#include "model/capture/lull-capture.h"

typedef struct
{
  const char *const *paths; /* NULL-terminated: files, folders and archives */
  const char *const *logs;  /* NULL-terminated kernel logs; nullable */
  gboolean has_log_offset;
  gint64 log_offset_ns; /* moves the logs; where their clock cannot be related, the capture time of their first line */
  LullAlignment alignment;
  gboolean has_alignment; /* the user asked for it, even if it is the default */

  /* Both are nullable and called on worker threads, one at a time. @stage is a translated phrase; @fraction is negative
   * while unknown. @partial holds what has arrived: the first comes as early as possible, later ones a few a second. */
  void (*on_progress) (const char *stage, double fraction, gpointer data);
  void (*on_partial) (LullCapture *partial, gpointer data);
  gpointer data;
} LullOpenOptions;

/* Opens the files as one capture, through the cache. Blocks. */
LullCapture *lull_open (const LullOpenOptions *options, GCancellable *cancellable, GError **error);

/* Whether @path is a kernel log, plain or compressed, that could join an open capture. Reads its first bytes. */
gboolean lull_is_kernel_log (const char *path);

/* Whether @path holds a recording that could not be made again: any capture but a crop. Reads its first bytes. */
gboolean lull_is_original_capture (const char *path);
