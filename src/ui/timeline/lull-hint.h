#pragma once

#include "render/lull-hit.h"

/* What the hover card says. Plain text, and any part may be NULL. */
typedef struct
{
  char *title;
  char *facts; /* lines */
} LullHint;

/* What the index alone tells, at once. */
LullHint lull_hint_for_hit (const LullView *view, const LullHit *hit);
void lull_hint_clear (LullHint *self);

/* What takes longer to find out about a hit. */
typedef struct
{
  LullCapture *capture;
  LullAnalysis *analysis; /* nullable */
  LullEventRef event;
  LullTrackId track; /* LULL_NO_TRACK if "why?" makes no sense there */
  gint64 time_ns;
  gboolean is_listed; /* a listed stall lies there, so that the answer is that one's */
  LullWait wait;

  /* The answer */
  char *launch;
  LullCause cause;
  char *cause_text;
  char *explanation;
} LullInquiry;

/* Returns: (transfer full) (nullable): NULL if there is nothing to ask. */
LullInquiry *lull_inquiry_new (const LullView *view, const LullHit *hit);
void lull_inquiry_free (LullInquiry *self);

/* May read the source, so keep it off the main thread. */
void lull_inquiry_answer (LullInquiry *self);

/* Returns: (transfer full): one line, for a screen reader. */
char *lull_describe_event_aloud (const LullCapture *capture, LullEventRef ref);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LullHint, lull_hint_clear)
