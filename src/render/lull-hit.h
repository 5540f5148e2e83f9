#pragma once

#include "render/lull-view.h"

typedef enum
{
  LULL_HIT_NOTHING,
  LULL_HIT_OVERVIEW,
  LULL_HIT_RULER,
  LULL_HIT_NOTE,
  LULL_HIT_NAME, /* of a row */
  LULL_HIT_PLOT,
} LullHitArea;

/* What lies at a point of a view. */
typedef struct
{
  LullHitArea area;
  gint64 time_ns; /* in the overview, on its own axis */
  const LullNoteMark *note;

  LullRow *row; /* NULL below the last one */
  LullRect row_rect;
  const LullTrack *track; /* for a GPU, the union of its work; may be a derived one */
  guint lane;

  gboolean is_on_event; /* also on one that cannot be selected */
  LullEventRef event;   /* within two pixels; for a projection, the range that it stands for */
  LullSpan span;        /* of what is drawn for the event, or of the gap that the point lies in; else empty */
  LullRect rect;        /* likewise */
  LullSummary column;   /* what shares the point's pixel */
  const LullWait *wait; /* the shortest listed stall there, or NULL */
} LullHit;

LullHit lull_view_hit (const LullView *self, int x, int y);

/* Whether it lies between the work of a stream or GPU, or between the calls of a thread. */
gboolean lull_hit_is_gap (const LullHit *hit);

/* Returns: (nullable): the stretch between profiling cycles that it lies in. */
const LullSpan *lull_hit_find_pause (const LullHit *hit, const LullCapture *capture);

/* The time at @x, or the edge of an event within a few pixels of it: on the row at @y if it has one, else on any. */
gint64 lull_view_snap (const LullView *self, int x, int y);
