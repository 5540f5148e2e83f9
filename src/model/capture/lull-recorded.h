#pragma once

#include "model/capture/lull-capture.h"

/* How much of @span was recorded for @run: among several only its own extent, and no pause between cycles. */
gint64 lull_measure_recorded (const LullCapture *capture, guint run, LullSpan span);
