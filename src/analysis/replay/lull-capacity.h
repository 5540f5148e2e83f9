#pragma once

/* Models how work shares a GPU in a replay, so that overlap on a full GPU gains nothing.
 *
 * Each kernel or copy claims a share of one resource: the multiprocessors or a copy engine. While the claims of the
 * running work add up to more than 1, all of it slows down in proportion. Recorded durations already include such
 * slowdowns, so they are first converted to the time that the work would take alone. */

#include "analysis/replay/lull-plan.h"

LullCapacity *lull_capacity_new (const LullGraph *graph);
void lull_capacity_free (LullCapacity *self);

/* Whether any resource can be oversubscribed. If not, a replay need not model sharing. */
gboolean lull_capacity_is_short (const LullCapacity *self);

/* Returns: by node, non-zero for work that shares a resource. The replay submits such work, and learns its end from
 * lull_capacity_next(). */
const guint32 *lull_capacity_get_resources (const LullCapacity *self);

void lull_capacity_reset (LullCapacity *self);

/* Starts @work at @start_ns. It needs @cut_ns less than was recorded. */
void lull_capacity_submit (LullCapacity *self, LullNodeId work, gint64 start_ns, gint64 cut_ns);

/* Simulates until the next piece of work ends. Returns FALSE if no submitted work is left. */
gboolean lull_capacity_next (LullCapacity *self, LullNodeId *work, gint64 *end_ns);
