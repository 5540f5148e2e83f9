#pragma once

/* Looks up the message size of a communication kernel, where the profiler recorded it. */

#include "model/capture/lull-capture.h"

typedef struct
{
  gint64 bytes;
  guint32 group_size; /* how many ranks take part */
} LullMessage;

/* Reads the capture's file. Returns FALSE, and leaves @message unchanged, if the size was not recorded. */
gboolean lull_find_message (const LullCapture *capture, LullEventRef kernel, LullMessage *message);
