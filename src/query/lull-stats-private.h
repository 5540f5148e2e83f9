#pragma once

#include "query/lull-stats.h"
#include "query/lull-walk.h"

#define LULL_ANY_NAME G_MAXUINT32

LullWalk lull_walk_for_group (const LullCapture *capture, LullGroup group, const LullScope *scope);

/* Returns: (transfer full): a LullStatsRow for each name that @walk meets, or just for @only. The largest total comes
 * first. */
GArray *lull_measure_names (const LullWalk *walk, LullNameId only, GCancellable *cancellable, GError **error);
