#pragma once

/* What the files that build a LullComparison share. */

#include <math.h>

#include "analysis/compare/lull-comparison.h"

/* A difference of more than this many standard errors is not chance. */
#define LULL_STANDARD_ERRORS 3

/* Noise is capped at this share of the larger time, so a time that halved or doubled always counts as changed. */
#define LULL_MOST_NOISE 0.5

/* It takes at least this many events or steps to estimate their spread. */
#define LULL_COUNT_FOR_SPREAD 3

/* lull-comparison-steps.c */

/* The steps that lie in the steady state. */
typedef struct
{
  guint count;
  LullSpan span;
  gint64 covered_ns; /* how much of run_ns they fill */
  gint64 total_ns;   /* covered_ns, plus what the last step lacks, less a server's waits for requests */
  gint64 median_ns;
  double error_ns;       /* the standard error of their mean */
  double usual_error_ns; /* what that would be without outliers */
} LullStepTimes;

LullStepTimes lull_time_steps (const LullAnalysis *analysis);

/* Whether the steps are the iterations of an inference server. */
gboolean lull_analysis_is_serving (const LullAnalysis *analysis);

/* lull-comparison-work.c */

/* Sets @ratio to the second capture's amount of work divided by the first's, judging by how often the kernels that both
 * have run in the steady state. It is 0 if those disagree. Fails only when cancelled. */
gboolean lull_find_work_ratio (const LullAnalysis *const analyses[LULL_N_SIDES], double *ratio,
                               GCancellable *cancellable, GError **error);

/* lull-comparison-times.c */

/* Chooses the LullBasis, and fills in the spans, times and scale that follow from it. Fails only when cancelled. */
gboolean lull_comparison_find_times (LullComparison *self, GCancellable *cancellable, GError **error);

static inline gboolean
lull_are_close (double a, double b, double drift)
{
  return fabs (a - b) <= drift * MAX (a, b);
}
