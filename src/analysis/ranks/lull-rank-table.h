#pragma once

/* The ranks of a job side by side: where each one's time went, who waited for whom, and what the collectives cost. */

#include "analysis/ranks/lull-rank-digest.h"

/* The five times after `run_ns` sum to it. */
typedef struct
{
  const LullRankDigest *digest;
  gint64 rank; /* its own number, or else its place among the rows */
  char *label; /* translated: "Rank 3" */

  gint64 run_ns;
  gint64 compute_ns;
  gint64 exposed_ns; /* transferring, with no compute beside it */
  gint64 waiting_ns; /* in a collective until the last rank came, with no compute beside it */
  gint64 copy_ns;
  gint64 idle_ns;

  gint64 hidden_ns;    /* communication beside compute */
  gint64 late_ns;      /* for how long another rank waited, with nothing else to do, while this one had not come */
  gint64 slow_ns;      /* the part of exposed_ns by which transfers took longer than others of their size */
  gboolean stands_out; /* the verdict names it */
} LullRankRow;

/* A column of the heat map: a step, several steps of a long run, or a stretch of a run without steps. */
typedef struct
{
  LullSpan span;
  guint n_steps;
} LullRankPeriod;

typedef struct
{
  gint64 late_ns;
  const LullCollective *latest; /* nullable: the one that it was most late for */
  gint64 latest_ns;
} LullRankCell;

/* Collectives with one name, size and number of ranks. A transfer lasts from the last arrival to the first end. */
typedef struct
{
  const char *name;
  gint64 bytes;      /* 0 if unknown */
  guint n_ranks;     /* that met */
  gboolean is_whole; /* no rank is known to be missing from them */
  guint64 count;
  gint64 median_ns;
  gint64 transfer_ns; /* these two are sums */
  gint64 spread_ns;   /* from the first arrival to the last */
  LullEventRef longest;
} LullCollectiveRow;

typedef enum
{
  LULL_PATTERN_UNMATCHED, /* no two ranks meet */
  LULL_PATTERN_BALANCED,
  LULL_PATTERN_FIXED_STRAGGLER,
  LULL_PATTERN_MOVING_STRAGGLER,
  LULL_PATTERN_SLOW_LINK,
  LULL_PATTERN_COMMUNICATION, /* transfers take long, and equally long everywhere */
  LULL_N_PATTERNS
} LullRankPattern;

/* Immutable. */
typedef struct
{
  LullRankRow *rows; /* by rank */
  guint n_rows;
  gint64 world_size; /* more than n_rows if ranks are missing */
  LullRankPeriod *periods;
  guint n_periods;
  LullRankCell *cells; /* row by row */
  GArray *collectives; /* LullCollectiveRow, the costliest first */
  guint64 n_meetings;
  LullRankPattern pattern;

  /* private */
  GPtrArray *digests;
  gint64 hottest_ns;
  gint64 parting_ns; /* from the first rank's end of each collective to the last one's */
} LullRankTable;

/* References and reorders @digests, whose times are on one clock. Fails if there are none, or two of one rank. */
LullRankTable *lull_rank_table_new (GPtrArray *digests, GError **error);
void lull_rank_table_free (LullRankTable *self);

static inline LullRankCell *
lull_rank_table_get_cell (const LullRankTable *self, guint row, guint period)
{
  return &self->cells[(gsize) row * self->n_periods + period];
}

/* From 0 to 1: the cell's lateness against the largest, or against a good part of a period if all are smaller. */
double lull_rank_table_get_heat (const LullRankTable *self, guint row, guint period);

/* In bytes a second, as the size divided by the median time; 0 if unknown. */
double lull_collective_row_get_bandwidth (const LullCollectiveRow *self);

/* lull-rank-verdict.c */

/* Sets the pattern, and which rows stand out. */
void lull_rank_table_judge (LullRankTable *self);

/* Returns: (transfer full): translated sentences. */
char *lull_rank_table_dup_verdict (const LullRankTable *self);

/* Translated: what the times of a rank mean. */
const char *lull_rank_table_get_legend (void);

/* Stable, as in "fixed-straggler". */
const char *lull_rank_pattern_get_id (LullRankPattern pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullRankTable, lull_rank_table_free)
