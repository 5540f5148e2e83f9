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

/* Returns: (transfer full): one line, for a screen reader. */
char *lull_describe_event_aloud (const LullCapture *capture, LullEventRef ref);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LullHint, lull_hint_clear)
