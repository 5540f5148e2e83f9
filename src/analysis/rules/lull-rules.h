#pragma once

/* The rules that name a wait's cause where no dependency does. Each fills in the stall's cause and chain, and returns
 * whether it applies. Overlap in time is not cause: a rule needs a mechanism, and the wait to end when its cause does.
 */

#include "analysis/sweep/lull-sweep-private.h"

/* lull-holds.c: work that was ready and did not start. With @is_inside_call, a hold without a cause is the call's. */
gboolean lull_explain_hold (LullSweep *sweep, LullHold *hold, gboolean is_inside_call, LullStall *stall);

/* Returns: (transfer none): LullFound items, the last work of each other stream to start before the hold's end. */
const GArray *lull_hold_get_neighbours (LullSweep *sweep, LullHold *hold);

/* Whether the held work started just as @other, launched before it by the same process, ended. */
gboolean lull_hold_follows (LullSweep *sweep, const LullHold *hold, const LullFound *other);

gboolean lull_rule_crowded (LullSweep *sweep, LullHold *hold, LullStall *stall);
gboolean lull_rule_other_process (LullSweep *sweep, LullHold *hold, LullStall *stall);
gboolean lull_rule_unseen_process (LullSweep *sweep, LullHold *hold, LullStall *stall);
gboolean lull_rule_copy_engine (LullSweep *sweep, LullHold *hold, LullStall *stall);
gboolean lull_rule_saturated (LullSweep *sweep, LullHold *hold, LullStall *stall);
gboolean lull_rule_false_dependency (LullSweep *sweep, LullHold *hold, LullStall *stall);

/* Also for calls. Considers the barriers after call number @since. */
gboolean lull_rule_barrier (LullProcessState *process, const LullBarriers *barriers, guint64 since, LullStall *stall);
gboolean lull_rule_profiler (LullSweep *sweep, const LullProcessState *process, LullStall *stall);
gboolean lull_rule_gpu_fault (LullSweep *sweep, LullStall *stall);

/* lull-running.c: waits inside work that the capture shows as running. Counts them itself. */
void lull_explain_running (LullSweep *sweep, const LullWork *work, LullStreamState *stream);

/* How long unified memory was being faulted or moved within @span, and the stretch from first to last. */
gint64 lull_measure_paging (const LullTrack *migrations, LullSpan span, LullSpan *extent, LullFound *evidence);

/* lull-slow-calls.c: a call, or a part of one, that waited for no known GPU work. @work is nullable. */
gboolean lull_explain_call (LullSweep *sweep, const LullCall *call, const LullWork *work, LullStall *stall);
gboolean lull_is_context_creation (LullSweep *sweep, const LullCall *call);
gboolean lull_is_first_launch (LullSweep *sweep, const LullCall *call, const LullWork *work);
gboolean lull_is_locked_out (LullSweep *sweep, const LullCall *call);

/* Lets the rules learn from a call that has been dealt with. */
void lull_note_call (LullSweep *sweep, const LullCall *call);

/* lull-host.c: a thread between its calls. */

/* Appends LullFound items for what the thread waited for, clipped to @span and in order. Returns their total. */
gint64 lull_list_host_waits (LullSweep *sweep, const LullThreadState *thread, LullSpan span, GArray *waits);
void lull_explain_host_wait (LullSweep *sweep, const LullThreadState *thread, const LullFound *wait, LullStall *stall);
void lull_explain_host_activity (LullSweep *sweep, const LullThreadState *thread, LullStall *stall);
