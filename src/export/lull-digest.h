#pragma once

/* Figures drawn from an analysis, so that text, reports and JSON state the same ones. */

#include "analysis/lull-analysis.h"

/* The run without its start-up. */
gint64 lull_digest_run_ns (const LullAnalysis *analysis);

/* As a fraction of that run; 0 for start-up and where the gain is unknown. */
double lull_digest_gain_share (const LullAnalysis *analysis, const LullFinding *finding);

/* The largest that a change to the program can bring, so not the profiler's own work. */
double lull_digest_largest_gain_share (const LullAnalysis *analysis);

/* The sum over all GPUs. */
LullBreakdown lull_digest_breakdown (const LullAnalysis *analysis);

/* Lost records and the profiler's own time are not idle time. */
gboolean lull_cause_is_idle (LullCause cause);
gint64 lull_breakdown_get_idle_ns (const LullBreakdown *self);
gint64 lull_breakdown_get_busy_ns (const LullBreakdown *self);

/* The fraction of idle time that is unexplained or has only a possible cause. */
double lull_breakdown_get_doubt (const LullBreakdown *self);

typedef struct
{
  guint index; /* of a track, a step or a cause */
  gint64 length_ns;
} LullPortion;

/* Each returns (transfer full) LullPortion items, the longest first. */
GArray *lull_digest_causes (const LullBreakdown *breakdown);
GArray *lull_digest_path_tracks (const LullAnalysis *analysis);
GArray *lull_digest_slow_steps (const LullAnalysis *analysis);

static inline double
lull_share (gint64 part, gint64 whole)
{
  return whole > 0 ? (double) part / (double) whole : 0;
}
