#pragma once

#include "analysis/lull-analysis.h"

/* A collective that runs on a GPU, but only waits for a rank that has not arrived. */
typedef struct
{
  LullSpan span;
  LullSpan gpu_span; /* the part in which its GPU has no other work; may be empty */
  const LullTrack *stream;
  const LullGpu *late;
} LullSpin;

/* Returns: (transfer full): LullSpin items by start, for the late arrivals in the listed findings. */
GArray *lull_list_spins (const LullAnalysis *analysis);

/* The share of the steady state that they fill on @stream, or if that is NULL, in which they are all that @gpu does.
 * Short waits are not listed, so the true share can be larger. */
double lull_measure_spins (const GArray *spins, const LullAnalysis *analysis, const LullGpu *gpu,
                           const LullTrack *stream);

/* Returns: (transfer full): as in "73% busy", or "75% waiting" where spinning is much of what seems busy. */
char *lull_dup_load (double busy_share, double spin_share);
