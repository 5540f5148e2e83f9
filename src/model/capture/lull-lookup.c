#include "model/capture/lull-lookup.h"

LullEventRef
lull_track_look_up (const LullCapture *capture, const LullTrack *track, LullSpan span, const char *name)
{
  for (guint32 number = 0; number < track->n_lanes; number++)
    {
      const LullLane *lane = &track->lanes[number];
      LullEvent event;

      for (guint64 position = lull_lane_find_start (lane, span.start_ns);
           lull_lane_read (lane, position, &event, 1) == 1 && event.start_ns == span.start_ns; position++)
        if (event.end_ns == span.end_ns
            && (name == NULL || g_str_equal (lull_capture_get_name (capture, event.name).text, name)))
          return (LullEventRef){ track->id, number, position };
    }
  return LULL_NO_EVENT;
}

LullEventRef
lull_capture_look_up (const LullCapture *capture, LullSpan span, const char *name)
{
  LullEventRef found = LULL_NO_EVENT;

  for (const LullTrack *track = capture->tracks;
       track < capture->tracks + capture->n_tracks && found.track == LULL_NO_TRACK; track++)
    if (track->kind != LULL_TRACK_SYNCS && track->kind != LULL_TRACK_BUSY && track->span.start_ns <= span.start_ns
        && span.end_ns <= track->span.end_ns)
      found = lull_track_look_up (capture, track, span, name);
  return found;
}
