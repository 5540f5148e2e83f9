#pragma once

/* The rules that name the cause of a wait, for use inside causes/ only.
 *
 * A lull_rule_ function gets a stall whose span is set. If the rule applies, it fills in the cause and the links, and
 * returns TRUE. Overlap in time is not enough: a rule needs a known mechanism, and the wait must end when its cause
 * does. */

#include "analysis/causes/lull-stalls.h"

/* A hold: a span in which work had been launched and its stream was free, but the work did not start. */
typedef struct
{
  const LullGraph *graph;
  LullNodeId node; /* the held work */
  LullNodeId call; /* its launch */
  LullFound work;
  const LullTrack *stream;
  LullSpan span;
  GArray *neighbours; /* LullFound: the last work during the hold on each other stream of the GPU */
} LullHold;

static inline const LullTrack *
lull_hold_get_track (const LullHold *self, const LullFound *found)
{
  return &self->graph->capture->tracks[found->ref.track];
}

static inline const LullGpuShape *
lull_hold_get_gpu (const LullHold *self)
{
  return &self->graph->shape->gpus[self->stream->gpu->index];
}

/* lull-holds.c */

/* Adds the stalls before the start of @work. The work before it in its stream ended at @free_ns. */
void lull_explain_start (LullStalls *stalls, LullNodeId work, gint64 free_ns);

LullHold lull_hold_new (LullStalls *stalls, LullNodeId work, LullSpan span);

/* Whether the held work started just as @other ended, and the same process had launched @other earlier. */
gboolean lull_hold_follows (const LullHold *self, const LullFound *other);

/* Sets the stall's blocker: the held work could start only after @other started or, with @at_end, ended. */
void lull_hold_depends_on (const LullHold *self, const LullFound *other, gboolean at_end, LullStall *stall);

/* These three rules apply to slow calls as well as to held work. */
gboolean lull_rule_barrier (const LullGraph *graph, const LullEdge *edge, LullStall *stall);
gboolean lull_rule_profiler (const LullGraph *graph, const LullProcessShape *process, LullStall *stall);
gboolean lull_rule_gpu_fault (const LullGraph *graph, LullStall *stall);

/* lull-sharing.c */
gboolean lull_rule_other_process (const LullHold *hold, LullStall *stall);
gboolean lull_rule_unseen_process (const LullHold *hold, LullStall *stall);
gboolean lull_rule_copy_engine (const LullHold *hold, LullStall *stall);
gboolean lull_rule_saturated (const LullHold *hold, LullStall *stall);
gboolean lull_rule_false_dependency (const LullHold *hold, LullStall *stall);
gboolean lull_rule_crowded (const LullHold *hold, LullStall *stall);

/* lull-running.c */

/* Adds the stalls inside running work: waiting for other ranks, for page faults, or for another process's turn. */
void lull_explain_running (LullStalls *stalls, LullNodeId work);

/* Returns how long the process's unified memory was faulting or migrating within @span. Sets @extent to the span from
 * the first such event to the last, and @evidence to one of them. */
gint64 lull_measure_paging (const LullProcessShape *process, LullSpan span, LullSpan *extent, LullFound *evidence);

/* lull-calls.c: adds the stalls inside a thread's calls. */
void lull_explain_calls (LullStalls *stalls, guint32 chain);

/* lull-slow-calls.c: explains the part of a call in the stall's span, during which it waited for no known GPU work. */
gboolean lull_explain_slow_call (const LullGraph *graph, LullNodeId call, LullStall *stall);
gboolean lull_rule_driver_lock (const LullGraph *graph, LullNodeId call, LullStall *stall);

/* lull-idle.c: appends the GPU's idle time to the idle list, each part with the stall that explains it. */
void lull_explain_idle (LullStalls *stalls, const LullGpu *gpu);

/* lull-host.c */

typedef enum
{
  LULL_BLAME_ALL,  /* all of the thread's time becomes stalls */
  LULL_BLAME_LONG, /* only stretches of at least LULL_NOTABLE_NS do */
  LULL_BLAME_LOST, /* only lost GPU records count; all other time is "no-work" */
} LullBlameScope;

/* The state for blaming a span on what a thread did during it, usually because a GPU was waiting for that thread. */
typedef struct
{
  LullStalls *stalls;
  LullBlameScope scope;
  gboolean is_idle;     /* the GPU was idle, so the time also goes into the idle list */
  gboolean is_question; /* for "why?": explain the time even if another stall has counted it already */
  LullSpan gap;         /* the gap in the GPU's work */
  LullNodeId held;      /* the work that ends the gap, if any */

  LullNodeId drain; /* the thread's latest drain (see lull-stalls.h) */
  gint64 credit_ns; /* how much more host time would have overlapped GPU work without that drain */
} LullBlame;

/* Adds stalls for what the thread @chain did during @span. @point is what the end of @span delayed, such as a
 * launch. */
void lull_blame_thread (LullBlame *blame, guint32 chain, LullSpan span, LullPoint point);

/* These two add @span to the idle list, if the GPU was idle: the first for an existing stall, the second for a harmless
 * @cause. */
void lull_blame_charge (const LullBlame *blame, LullSpan span, guint32 stall);
void lull_blame_nobody (const LullBlame *blame, LullSpan span, LullCause cause);

/* lull-activity.c */

/* A stretch of host time. It ends at the thread's next launch, or at its next call that blocks, stalls or is long. */
typedef struct
{
  guint32 chain;
  LullSpan whole;
  LullPoint point;  /* what the stretch delayed */
  LullEventRef via; /* if the launching thread waited for this one: the event that shows the wait */
} LullStretch;

/* Explains the part of the stretch that lies in @span. */
void lull_blame_stretch (LullBlame *blame, const LullStretch *stretch, LullSpan span);

/* Initializes a stall of host time, and links the work that it delayed. */
void lull_blame_begin (const LullBlame *blame, const LullStretch *stretch, LullSpan span, LullStall *stall);

/* lull-sites.c: a site is the range or frame that tells the user where in the program a stall happened. */

/* Finds the most telling of @ranges that overlaps @span and lies within @stretch. A range for a known activity, such as
 * loading a batch, may reach beyond @stretch. */
gboolean lull_choose_inner_site (const LullShape *shape, const GArray *ranges, LullSpan stretch, LullSpan span,
                                 LullFound *site);

/* Finds the innermost of @ranges that means something to a user and covers most of @span. */
gboolean lull_choose_outer_site (const LullShape *shape, const GArray *ranges, LullSpan span, LullFound *site);

/* lull-ranks.c: passes waits in collectives on to the stalls that made the last rank late. */
void lull_explain_late_ranks (LullStalls *stalls);
