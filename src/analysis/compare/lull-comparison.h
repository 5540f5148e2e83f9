#pragma once

/* Compares the analyses of two captures, before and after a change: how much faster the same work became, and which
 * findings, kernels and calls changed by more than noise. */

#include <math.h>

#include "analysis/lull-analysis.h"
#include "query/lull-stats.h"

/* Indexes the pairs below. */
typedef enum
{
  LULL_BEFORE,
  LULL_AFTER,
  LULL_N_SIDES
} LullSide;

/* Two captures rarely hold the same amount of work. The basis says how their times were made comparable. */
typedef enum
{
  LULL_BASIS_NONE,    /* a side holds no GPU work, so no times are compared */
  LULL_BASIS_UNKNOWN, /* the amounts are unknown, so the steady states are compared as they are */
  LULL_BASIS_WORK,    /* the steady states, scaled by how often the same kernels or ranges run */
  LULL_BASIS_STEPS,   /* the mean step */
} LullBasis;

/* Whether the mean step changed by more than steps vary within each capture. */
typedef enum
{
  LULL_SPREAD_UNKNOWN, /* there are no steps, or too few */
  LULL_SPREAD_WITHIN,
  LULL_SPREAD_FEW_STEPS, /* beyond the spread of typical steps, but within it if outliers are included */
  LULL_SPREAD_BEYOND,
} LullSpread;

/* Ids for JSON, such as "few-steps". NULL for LULL_BASIS_NONE and LULL_SPREAD_UNKNOWN. */
const char *lull_basis_get_id (LullBasis basis);
const char *lull_spread_get_id (LullSpread spread);

/* The findings of one mistake, or else of one cause, summed. */
typedef struct
{
  LullCause cause; /* of the highest-ranked of these findings */
  LullMistake mistake;
  const char *label;       /* translated */
  LullPhase phase;         /* phases are summed separately; warm-up counts as set-up */
  gboolean is_work;        /* about a busy GPU. That time can overlap stalls, so it is kept apart */
  gboolean is_significant; /* it changed by more than two runs of one program usually differ */
  guint64 count[LULL_N_SIDES];
  gint64 total_ns[LULL_N_SIDES];
  gint64 gain_ns[LULL_N_SIDES]; /* what fixing it was predicted to gain, or LULL_NO_GAIN */
  int finding[LULL_N_SIDES];    /* the index of the highest-ranked one in that side's analysis, or -1 */
} LullCauseChange;

/* A kernel, copy or call that changed beyond its noise. A side that lacks it has a count of 0 and LULL_NO_NAME. */
typedef struct
{
  LullGroup group;
  LullStatsRow rows[LULL_N_SIDES]; /* each name is an id in its own side's capture */
} LullNameChange;

typedef struct
{
  const LullAnalysis *analyses[LULL_N_SIDES]; /* referenced */

  LullBasis basis;
  LullSpan spans[LULL_N_SIDES]; /* what is compared: the steady state, or its steps */
  gint64 run_ns[LULL_N_SIDES];  /* how long that takes */
  guint n_steps[LULL_N_SIDES];  /* these two are 0 unless the basis is steps */
  gint64 step_ns[LULL_N_SIDES]; /* the mean */
  LullSpread spread;

  /* The second capture's amount of work divided by the first's. Its figures are stored without this scaling. */
  double scale;

  gint64 real_gain_ns;      /* run_ns before minus after, for as much work as before */
  double growth;            /* -real_gain_ns as a fraction of run_ns before; --fail-above tests this */
  gint64 predicted_gain_ns; /* what the first analysis predicted for causes[0], or LULL_NO_GAIN */

  LullCauseChange *causes; /* significant changes first, led by those that explain the result; other phases last */
  guint n_causes;
  LullNameChange *names; /* the largest change in total first */
  guint n_names;
} LullComparison;

/* Blocks, and fails only when cancelled. */
LullComparison *lull_compare (const LullAnalysis *before, const LullAnalysis *after, GCancellable *cancellable,
                              GError **error);
void lull_comparison_free (LullComparison *self);

/* Returns: (transfer full): translated sentences that sum up the comparison. They hold no text from the captures. */
char *lull_comparison_dup_verdict (const LullComparison *self);

/* Returns: (transfer full): a label for what run_ns measures, as in "36 steps". */
char *lull_comparison_dup_run_label (const LullComparison *self);

/* Returns: (transfer full) (nullable): a sentence on how the second capture's figures are scaled, if they are. */
char *lull_comparison_dup_scale_note (const LullComparison *self);

/* Scales a total of the second capture's steady state to the first capture's amount of work. */
static inline gint64
lull_comparison_scale (const LullComparison *self, gint64 after)
{
  return self->scale == 1 ? after : llround (MIN ((double) after / self->scale, (double) LULL_TIME_MAX));
}

/* Scales a count likewise, but never rounds it down to 0. */
static inline guint64
lull_comparison_scale_count (const LullComparison *self, guint64 after)
{
  return MAX ((guint64) lull_comparison_scale (self, (gint64) after), MIN (after, 1));
}

/* These two give the second capture's figure, scaled. Start-up and teardown do not grow with the work, so their figures
 * are not scaled. */
static inline gint64
lull_cause_change_scale_total (const LullCauseChange *self, const LullComparison *comparison)
{
  gint64 total_ns = self->total_ns[LULL_AFTER];

  return self->phase == LULL_PHASE_STEADY ? lull_comparison_scale (comparison, total_ns) : total_ns;
}

static inline guint64
lull_cause_change_scale_count (const LullCauseChange *self, const LullComparison *comparison)
{
  guint64 count = self->count[LULL_AFTER];

  return self->phase == LULL_PHASE_STEADY ? lull_comparison_scale_count (comparison, count) : count;
}

/* By how much a total fell, for as much work as before. */
static inline double
lull_comparison_get_saving (const LullComparison *self, gint64 before_ns, gint64 after_ns)
{
  return (double) before_ns - (double) after_ns / self->scale;
}

/* The side to look the name up in: the first capture, unless only the second has it. */
static inline LullSide
lull_name_change_get_side (const LullNameChange *self)
{
  return self->rows[LULL_BEFORE].count > 0 ? LULL_BEFORE : LULL_AFTER;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullComparison, lull_comparison_free)
