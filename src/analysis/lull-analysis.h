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
} LullBreakdown;

/* One instance of the repeating step or frame. */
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
  LullSpan run;        /* from the first GPU call to the last, within the stretch asked for */
  gint64 startup_ns;   /* how much of the run is start-up */
  gint64 threshold_ns; /* findings that total less are not listed */
  double replay_error;

  const LullFinding *findings; /* best first, start-up last */
  guint n_findings;

  const LullBreakdown *breakdowns; /* one for each of the capture's GPUs */

  const LullStep *steps; /* by start */
  guint n_steps;
  LullNameId step_name; /* LULL_NO_NAME if found from the launch pattern */
  gint64 median_step_ns;
  gint64 pace_ns; /* the period of a paced run, else 0 */

  const LullPathSegment *path; /* in order of time */
  guint n_path;
  LullPathSummary path_summary;
} LullAnalysis;

/* Blocks, and uses the cache. @span is LULL_SPAN_ALL, or limits the findings and the breakdown to a stretch. */
LullAnalysis *lull_analyze (const LullCapture *capture, LullSpan span, GCancellable *cancellable, GError **error);
LullAnalysis *lull_analysis_ref (const LullAnalysis *self);
void lull_analysis_unref (LullAnalysis *self);

/* Returns: (transfer full): one translated sentence on the whole, such as that nothing is worth fixing. */
char *lull_analysis_dup_verdict (const LullAnalysis *self);

/* Returns: (transfer full): translated names of the evidence that the capture lacks. */
GStrv lull_list_unrecorded (const LullCapture *capture);

/* An occurrence, as it is drawn. */
typedef struct
{
  LullSpan span;
  guint32 finding;
  guint32 occurrence;
} LullWait;

/* Returns: (transfer none): the listed occurrences on a track, by start. They can overlap. */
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

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullAnalysis, lull_analysis_unref)
