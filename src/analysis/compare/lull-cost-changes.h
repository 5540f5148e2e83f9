#pragma once

/* Compares where the GPU time goes in two captures: by operator, module, source line or range, or by kind of kernel. */

#include "analysis/compare/lull-comparison.h"
#include "query/attribution/lull-attribution.h"
#include "query/attribution/lull-budget.h"

/* Returns: (transfer full): the LullStepSpan of each step. */
GArray *lull_analysis_list_step_spans (const LullAnalysis *self);

/* One operator, module, line, range or kind of kernel. A capture that lacks it has zeroes. */
typedef struct
{
  double count[LULL_N_SIDES];
  gint64 gpu_ns[LULL_N_SIDES]; /* a module's or source line's includes its backward work */
  gint64 self_gpu_ns[LULL_N_SIDES];
  gint64 self_ns[LULL_N_SIDES]; /* on the host */

  /* private */
  LullSide side;
  guint32 row;
  LullWorkClass work_class;
} LullCostChange;

typedef struct
{
  gboolean is_per_step; /* figures are means per step and rank; else totals, scaled to equal work */

  gint64 gpu_ns[LULL_N_SIDES];
  GArray *changes; /* LullCostChange, the largest change of own GPU time first */

  /* private */
  LullSpan spans[LULL_N_SIDES];
  double divisors[LULL_N_SIDES];
  LullAttribution *attributions[LULL_N_SIDES];
} LullCostChanges;

/* Both block, and fail only when cancelled. */
LullCostChanges *lull_compare_launchers (const LullComparison *comparison, LullLauncherKind kind,
                                         GCancellable *cancellable, GError **error);
LullCostChanges *lull_compare_classes (const LullComparison *comparison, GCancellable *cancellable, GError **error);
void lull_cost_changes_free (LullCostChanges *self);

/* Returns: (transfer full): the row's name. A kind of kernel gives its label or, with @is_stable, its id. @namers is
 * NULL for the user's own screen. */
char *lull_cost_changes_dup_name (const LullCostChanges *self, const LullCostChange *change,
                                  LullNamer *const namers[LULL_N_SIDES], gboolean is_stable);

/* Returns: (transfer full): "GPU work for each step: 31 ms → 12 ms" */
char *lull_cost_changes_dup_totals (const LullCostChanges *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullCostChanges, lull_cost_changes_free)
