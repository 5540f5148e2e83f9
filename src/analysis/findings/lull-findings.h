#pragma once

/* From one window's stalls to what is told about the whole. */

#include "analysis/findings/lull-ledger.h"
#include "analysis/lull-survey.h"

/* lull-gains.c: replays the window once for each of its larger accounts, with that one fixed. */
void lull_find_gains (LullSurvey *survey, LullLedger *ledger, gboolean is_alone);

/* lull-ranking.c: appends the findings worth listing, best first, and their occurrences in the same order. */
void lull_list_findings (const LullAnalysis *analysis, const LullShape *shape, LullLedger *ledger, GArray *findings,
                         GArray *occurrences);

/* lull-chains.c: adds the links that are worth looking up only for the occurrences that are kept, and the source. */
void lull_complete_finding (const LullShape *shape, LullFinding *finding);

/* lull-breakdown.c */

/* Adds what each GPU did during @span, within the window, to @breakdowns. Leaves compute and latency out. */
void lull_tally_breakdowns (const LullSurvey *survey, const LullSpan *spans_by_run, LullBreakdown *breakdowns);
void lull_breakdown_add (LullBreakdown *self, const LullBreakdown *other);

/* Fills in the rest, so that the parts sum to the length of @span. */
void lull_breakdown_complete (LullBreakdown *self, const LullShape *shape, const LullGpu *gpu, LullSpan span);

/* How much of the GPUs' time goes to each thing that can bound a run, and which of them takes most. */
void lull_sum_bounds (const LullBreakdown *breakdowns, guint n_gpus, double shares[LULL_N_BOUNDS]);
LullBound lull_choose_bound (const double shares[LULL_N_BOUNDS]);

/* Counts a window's segments within @span into @summary, and keeps the longest in @kept. */
void lull_add_path (const LullCapture *capture, const GArray *segments, LullSpan span, LullPathSummary *summary,
                    GArray *kept);

void lull_join_paths (GArray *kept, const GArray *more);

/* Puts the kept segments in order of time. */
void lull_finish_path (GArray *kept);
