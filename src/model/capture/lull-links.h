#pragma once

/* From one event to those related to it. */

#include "model/capture/lull-capture.h"

/* The call that launched this GPU work, or LULL_NO_EVENT. */
LullEventRef lull_find_launch (const LullCapture *capture, LullEventRef work);

/* Returns: (transfer full): the LullEventRef of all GPU work that this call launched, by start. */
GArray *lull_find_launched (const LullCapture *capture, LullEventRef call);

/* Returns: the first of the tracks of @process that are not of a GPU. They follow one another up to @end. */
const LullTrack *lull_find_host_tracks (const LullCapture *capture, const LullProcess *process, const LullTrack **end);

/* Returns: (transfer full): the LullEventRef of the thread's ranges, frames and library calls that hold all of @span,
 * outermost first. */
GArray *lull_find_enclosing (const LullCapture *capture, const LullThread *thread, LullSpan span);

/* The innermost event of @track at @time_ns, or LULL_NO_EVENT. */
LullEventRef lull_find_at (const LullTrack *track, gint64 time_ns);

/* What the capture says about a call that records, or waits for, an event or stream. */
typedef struct
{
  const LullTrack *track; /* a SYNCS track, which names the GPU and the stream */
  gint64 event;           /* or LULL_NO_ID */
} LullSync;

/* Looks on one SYNCS track. */
gboolean lull_find_sync (const LullTrack *track, guint64 link, LullSync *sync);
