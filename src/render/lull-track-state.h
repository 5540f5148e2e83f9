#pragma once

#include <json-glib/json-glib.h>

/* What the user has done to the tracks: folded, pinned, hidden, moved, resized, filtered. It names tracks by what they
 * are, so it outlives a capture that is still loading, and holds none of the capture's text. */
typedef struct _LullTrackState LullTrackState;

LullTrackState *lull_track_state_new (void);
LullTrackState *lull_track_state_copy (const LullTrackState *self);
void lull_track_state_free (LullTrackState *self);

/* Returns: (transfer full) */
JsonNode *lull_track_state_to_json (const LullTrackState *self);

/* Skips whatever it does not understand. @node may be NULL. */
LullTrackState *lull_track_state_new_from_json (JsonNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullTrackState, lull_track_state_free)
