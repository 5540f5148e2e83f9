#pragma once

/* The public interface of the analysis. lull_analyze() turns a capture into findings, steps, a breakdown of each GPU's
 * time and a critical path. docs/analysis.md describes the method, and docs/glossary.md the terms.
 *
 * A capture can hold several unrelated recordings, called runs. Phases, steps and the critical path describe the run
 * with the busiest GPU. */

#include "analysis/lull-finding.h"

/* Where one GPU's time went. Compute, communication, copies and idle time add up to the span that was measured. */
typedef struct
{
  gint64 compute_ns;             /* a kernel, graph or memset ran */
  gint64 communication_ns;       /* a communication kernel ran, and no compute */
  gint64 copy_ns;                /* only a copy ran */
  gint64 idle_ns[LULL_N_CAUSES]; /* by cause; see lull_cause_is_idle() for two that are not shown as idle */
  gint64 possible_ns;            /* the part of idle_ns whose cause has the confidence "possible" */
  gint64 late_host_ns;           /* the part of communication_ns spent waiting for another rank's host */
} LullBreakdown;

/* One instance of the repeating step or frame, from the start of its GPU work to the start of the next one's. */
typedef struct
{
  LullSpan span;
  LullEventRef range; /* what marks the step: a range, a graph launch or a recurring kernel */
  gint32 gpu;         /* the index of the GPU that runs its work, or -1 */
  gboolean is_slow;
} LullStep;

/* A stretch of the critical path, spent on one stream or on one thread's calls. */
typedef struct
{
  LullSpan span;
  guint64 track; /* a LullTrackId */
} LullPathSegment;

typedef struct
{
  gint64 host_ns;
  gint64 gpu_ns;  /* a stream was running work */
  gint64 wait_ns; /* a stream was waiting to start its next work */
} LullPathSummary;

/* Immutable: any thread that holds a reference may read it. */
typedef struct
{
  const LullCapture *capture;
  LullSpan run;                   /* from the first GPU call or work to the last, within the span asked for */
  LullSpan phases[LULL_N_PHASES]; /* the parts of `run`; any can be empty */
  gint64 startup_ns;              /* set-up and warm-up */
  gint64 run_ns;                  /* the recorded length of the steady state, or of `run` if that is empty */
  LullBound bound;                /* of the steady state */
  gint64 threshold_ns;            /* short waits that total less than this are usually not listed */
  double replay_error;            /* the most by which work starts before its launch, as a share of `run` */

  const LullFinding *findings; /* the steady state's, best first; then start-up's, then teardown's */
  guint n_findings;

  const LullBreakdown *breakdowns;        /* for each GPU, over `run` */
  const LullBreakdown *steady_breakdowns; /* for each GPU, over the steady state */
  LullRole main_role;                     /* the kind of kernel that takes most time in the steady state */
  gint64 main_role_ns;

  const LullStep *steps; /* sorted by start. One rank's steps stand for all ranks */
  guint n_steps;
  LullNameId step_name;  /* the range that marks steps, or LULL_NO_NAME if no range does */
  gint64 median_step_ns; /* the median and the mean cover only the steady state */
  gint64 mean_step_ns;
  gint64 pace_ns; /* the period of a paced run, else 0 */

  const LullPathSegment *path; /* the critical path's longest segments, in order of time */
  guint n_path;
  LullPathSummary path_summary;
} LullAnalysis;

/* Blocks, and uses the cache. @span is LULL_SPAN_ALL, or limits the findings and the breakdown to a stretch. */
LullAnalysis *lull_analyze (const LullCapture *capture, LullSpan span, GCancellable *cancellable, GError **error);
LullAnalysis *lull_analysis_ref (const LullAnalysis *self);
void lull_analysis_unref (LullAnalysis *self);

/* Returns: (transfer full): a few translated sentences that sum up the run. They hold no text from the capture. */
char *lull_analysis_dup_verdict (const LullAnalysis *self);

/* What a capture lacks, if it is too incomplete for a verdict. */
typedef enum
{
  LULL_BLIND_NONE,
  LULL_BLIND_NO_WORK,
  LULL_BLIND_MISSING_RECORDS, /* for much of the run */
  LULL_BLIND_NO_CALLS,
} LullBlindSpot;

LullBlindSpot lull_analysis_get_blind_spot (const LullAnalysis *self);

/* Returns: (transfer full): translated names of the evidence that the capture lacks. */
GStrv lull_list_unrecorded (const LullCapture *capture);

/* Returns: (transfer full): a profiler command that would record the evidence which the first @n_findings lack, and a
 * command that saves the kernel log if they need that. */
GStrv lull_list_recapture_for (const LullAnalysis *self, guint n_findings);

/* An occurrence as the timeline draws it: its span, and the indexes of the finding and of the occurrence in it. */
typedef struct
{
  LullSpan span;
  guint32 finding;
  guint32 occurrence;
} LullWait;

/* Returns: (transfer none): the listed stalls on a track, by start. They can overlap. */
const LullWait *lull_analysis_get_waits (const LullAnalysis *self, LullTrackId track, guint *n_waits);

/* Answers "why?" for a gap on a STREAM or BUSY track, or for a call or a gap on a CALLS track, however short.
 * Returns: (transfer full) (nullable): a finding with one occurrence and no gain; its cause may be harmless. */
LullFinding *lull_analysis_explain (const LullAnalysis *self, LullTrackId id, gint64 time_ns);

/* What a step spent longer on than a typical one. */
typedef struct
{
  LullCause cause; /* a cause of waiting, or LULL_N_CAUSES for the GPU work named @name */
  LullNameId name;
  gint64 step_ns;
  gint64 typical_ns;
  LullEventRef longest; /* the step's longest work of that name, or LULL_NO_EVENT */
  gint64 longest_ns;
} LullStepDifference;

/* Compares step @index with a typical step.
 * Returns: (transfer full): LullStepDifference items, the largest excess first. */
GArray *lull_analysis_compare_step (const LullAnalysis *self, guint index);

/* A change to try: these kernels, copies or ranges take @factor times as long. */
typedef struct
{
  const guint8 *names;        /* by name id: non-zero to scale it. NULL scales all GPU work and host time */
  const LullProcess *process; /* the only one to change, or NULL */
  double factor;
} LullChange;

typedef struct
{
  gint64 run_ns;
  gint64 gain_ns; /* negative if it takes longer */
  LullBound bound;
} LullForecast;

/* Replays the steady state with all @changes made. Blocks, and fails only when cancelled. */
gboolean lull_analysis_what_if (const LullAnalysis *self, const LullChange *changes, guint n_changes,
                                LullForecast *forecast, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullAnalysis, lull_analysis_unref)
