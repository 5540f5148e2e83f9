#pragma once

#include "analysis/lull-finding.h"

/* Where one GPU's time went. The parts sum to the length of the analysis's `run`. */
typedef struct
{
  gint64 compute_ns;             /* a kernel, graph or memset ran */
  gint64 communication_ns;       /* else a communication kernel did */
  gint64 copy_ns;                /* else a copy did */
  gint64 idle_ns[LULL_N_CAUSES]; /* lost records and profiler overhead are listed here, but never called idle */
  gint64 possible_ns;            /* how much of idle_ns has only a possible cause */
  gint64 late_host_ns;           /* how much of communication_ns waits for a rank that its host held up */
} LullBreakdown;

/* One instance of the repeating step or frame, from the start of its GPU work to the start of the next one's. */
typedef struct
{
  LullSpan span;
  LullEventRef range; /* or the first launch of the pattern */
  gint32 gpu;         /* the index of the GPU that it feeds, or -1 */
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
  gint64 gpu_ns;  /* work ran */
  gint64 wait_ns; /* on a stream, but nothing ran */
} LullPathSummary;

/* Immutable: any thread that holds a reference may read it. */
typedef struct
{
  const LullCapture *capture;
  LullSpan run;                   /* from the first GPU call to the last, within the stretch asked for */
  LullSpan phases[LULL_N_PHASES]; /* its parts; any can be empty */
  gint64 startup_ns;              /* set-up and warm-up */
  gint64 run_ns;                  /* what was recorded of the steady state, or of the whole run if that has none */
  LullBound bound;                /* of the steady state */
  gint64 threshold_ns;            /* findings that total less are not listed */
  double replay_error;            /* the most by which the capture contradicts a dependency, as a share of the run */

  const LullFinding *findings; /* stalls and work together: the best first, then start-up, then teardown */
  guint n_findings;

  const LullBreakdown *breakdowns;        /* one for each of the capture's GPUs */
  const LullBreakdown *steady_breakdowns; /* likewise, for the time that run_ns counts */
  LullRole main_role;                     /* of the kernels that take most of that time, on all GPUs together */
  gint64 main_role_ns;

  const LullStep *steps; /* by start; of one rank */
  guint n_steps;
  LullNameId step_name;  /* LULL_NO_NAME if found from the launch pattern */
  gint64 median_step_ns; /* these two are of the steady state */
  gint64 mean_step_ns;
  gint64 pace_ns; /* the period of a paced run, else 0 */

  const LullPathSegment *path; /* in order of time */
  guint n_path;
  LullPathSummary path_summary;
} LullAnalysis;

/* Blocks, and uses the cache. @span is LULL_SPAN_ALL, or limits the findings and the breakdown to a stretch. */
LullAnalysis *lull_analyze (const LullCapture *capture, LullSpan span, GCancellable *cancellable, GError **error);
LullAnalysis *lull_analysis_ref (const LullAnalysis *self);
void lull_analysis_unref (LullAnalysis *self);

/* Returns: (transfer full): a few translated sentences on the whole. They hold no text from the capture. */
char *lull_analysis_dup_verdict (const LullAnalysis *self);

/* What keeps a run from being judged. */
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

/* Returns: (transfer full): one command that records what the first @n_findings lack, and any for the kernel log. */
GStrv lull_list_recapture_for (const LullAnalysis *self, guint n_findings);

/* An occurrence, as it is drawn. */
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
  LullCause cause; /* a kind of waiting, or LULL_N_CAUSES for the work called @name */
  LullNameId name;
  gint64 step_ns;
  gint64 typical_ns;
  LullEventRef longest; /* the work of that name that takes most of the step, or LULL_NO_EVENT */
  gint64 longest_ns;
} LullStepDifference;

/* Returns: (transfer full): LullStepDifference items, the largest excess first. */
GArray *lull_analysis_compare_step (const LullAnalysis *self, guint index);

/* A change to try: these kernels, copies or ranges take @factor times as long. */
typedef struct
{
  const guint8 *names; /* for each of the capture's names, whether it is meant; NULL for all GPU work and host time */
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
