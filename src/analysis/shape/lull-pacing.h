#pragma once

/* Detects pacing: a thread that waits on purpose to hold a steady period, as in a pipeline that runs at 30 frames a
 * second. Such waiting is not a stall. */

#include "model/capture/lull-capture.h"

typedef struct
{
  gint64 period_ns; /* 0 if the thread is not paced */
  LullNameId wait;  /* the OS call that it waits in */
} LullPace;

LullPace lull_find_pace (const LullCapture *capture, const LullThread *thread);

/* Whether the OS call @wait is one of the pacing waits. A wait that is longer than the period is a real stall. */
static inline gboolean
lull_pace_includes (const LullPace *self, const LullEvent *wait)
{
  return self->period_ns > 0 && wait->name == self->wait
         && wait->end_ns - wait->start_ns <= self->period_ns + self->period_ns / 10;
}
