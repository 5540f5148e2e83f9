#pragma once

/* What a communication kernel sends, where the profiler recorded it. */

#include "model/capture/lull-capture.h"

typedef struct
{
  gint64 bytes;
  guint32 group_size; /* how many ranks take part */
} LullMessage;

/* Reads the capture's file. Leaves @message alone if it is not recorded. */
gboolean lull_find_message (const LullCapture *capture, LullEventRef kernel, LullMessage *message);
