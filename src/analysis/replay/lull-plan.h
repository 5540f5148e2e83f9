#pragma once

/* A graph made ready to be replayed under changes.
 *
 * A replay gives each point a lead: how much earlier than recorded it happens. Each dependency has a slack, the time
 * by which it was met before the last one. A point's lead is the least of its dependencies' leads plus their slacks,
 * plus whatever a change cuts from the time before it. With nothing changed, every lead is 0. */

#include "analysis/causes/lull-stalls.h"

/* The slack of a dependency that is not there. */
#define LULL_UNBOUND (G_MAXINT64 / 4)

typedef struct
{
  gint64 slack_ns;
  LullPoint from;
  guint8 kind;      /* LullEdgeKind, or LULL_N_EDGE_KINDS for one that a cause implies */
  guint8 is_off;    /* in the current scenario */
  guint8 is_broken; /* it closes a circle, which only a capture that contradicts itself has */
} LullPlanEdge;

/* An edge that is the mechanism of a cause, whether or not anything waited for it. */
typedef struct
{
  guint32 edge;
  LullPoint point;
  LullCause cause;
  LullNameId culprit;
} LullRemovable;

/* A point that must have passed for a job to be as far as it was at the window's end. */
typedef struct
{
  LullPoint point;
  guint job; /* processes that wait for each other are one job */
  guint run;
  gint64 slack_ns;
} LullGoal;

typedef struct
{
  gint64 gain_ns;       /* of the job that gains most, or else loses most */
  gint64 step_gain_ns;  /* how much longer paced threads now wait for their beat */
  gint64 joint_gain_ns; /* how much sooner all jobs have ended */
} LullOutcome;

typedef struct _LullCapacity LullCapacity;

typedef struct
{
  const LullGraph *graph;
  guint32 n_points;
  gint64 *slacks_ns;    /* by point: to the point before it */
  guint32 *edge_starts; /* by point, and one more */
  LullPlanEdge *edges;
  GArray *removables;
  GArray *goals;
  GArray *beats; /* the points that wait for the clock */

  /* The current scenario, and its outcome */
  gint64 *cuts_ns;
  gint64 *leads_ns;
  gboolean is_changed;

  /* private */
  guint32 max_points;
  guint32 max_edges;
  guint32 *waiters; /* by point: the first chain that waits for it */
  LullCapacity *capacity;
  LullOutcome bias; /* of the unchanged run, under that capacity */
  guint biased_run; /* G_MAXUINT until it is measured */
} LullPlan;

LullPlan *lull_plan_new (void);
void lull_plan_free (LullPlan *self);

/* Replaces the plan with that of the stalls' graph. */
void lull_plan_build (LullPlan *self, const LullStalls *stalls);

/* lull-scenario.c */

void lull_plan_reset (LullPlan *self);

static inline void
lull_plan_cut (LullPlan *self, LullPoint point, gint64 cut_ns)
{
  self->cuts_ns[point] = CLAMP (self->cuts_ns[point] + cut_ns, -LULL_UNBOUND / 4, LULL_UNBOUND / 4);
  self->is_changed |= cut_ns != 0;
}

void lull_plan_remove_edge (LullPlan *self, guint32 edge);

/* Removes the edge from @blocker that a cause implied. */
void lull_plan_remove_blocker (LullPlan *self, LullPoint point, LullPoint blocker);

/* Makes a call return at once. */
void lull_plan_unblock (LullPlan *self, LullNodeId call);

/* These change only what lies in the window. Of a collective, only the transfer is scaled. */
void lull_plan_scale_work (LullPlan *self, LullNodeId work, double factor);

/* Scales a thread's own time in @span, and with @with_work also the work that it launches there. With a factor of 0,
 * its calls there no longer wait either. */
void lull_plan_scale_host (LullPlan *self, guint32 chain, LullSpan span, double factor, gboolean with_work);

/* lull-replay.c */

LullOutcome lull_plan_replay (LullPlan *self, guint run);

/* lull-path.c: appends LullPathSegment items for the dependencies that were met last, from the run's end backwards. */
void lull_plan_trace_path (const LullPlan *self, guint run, GArray *segments);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullPlan, lull_plan_free)
