#pragma once

/* Finds an event again by its times, which outlast its place in an index. */

#include "model/capture/lull-capture.h"

/* An event with exactly this span, and this @name unless that is NULL. LULL_NO_EVENT if there is none. */
LullEventRef lull_track_look_up (const LullCapture *capture, const LullTrack *track, LullSpan span, const char *name);
LullEventRef lull_capture_look_up (const LullCapture *capture, LullSpan span, const char *name);
