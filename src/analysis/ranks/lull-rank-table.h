#pragma once

/* The ranks of a job side by side: where each one's time went, who waited for whom, and what the collectives cost. */

#include "analysis/ranks/lull-rank-digest.h"

/* One rank. The five times after `run_ns` sum to it. */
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
  gint64 late_ns;      /* how long another rank waited for this one, with no compute to do meanwhile */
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
  const LullCollective *latest; /* nullable: the collective that the rank was most late for in this period */
  gint64 latest_ns;
} LullRankCell;

/* Collectives with one name, size and number of ranks. A transfer lasts from the last arrival to the first end. */
typedef struct
{
  const char *name;
  gint64 bytes;      /* 0 if unknown */
  guint n_ranks;     /* how many ranks' kernels were matched */
  gboolean is_whole; /* no rank of the group is known to be missing from the capture */
  guint64 count;
  gint64 median_ns;
  gint64 transfer_ns; /* these two are sums */
  gint64 spread_ns;   /* from the first arrival to the last */
  LullEventRef longest;
} LullCollectiveRow;

typedef enum
{
  LULL_PATTERN_UNMATCHED, /* no collective could be matched across ranks */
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
  gint64 hottest_ns; /* the lateness at which a cell has full heat */
  gint64 parting_ns; /* summed over collectives: from the first rank's end to the last rank's */
} LullRankTable;

/* Takes a reference to @digests and reorders them. Their times must be on one clock. Fails if there are none, or if two
 * have the same rank. */
LullRankTable *lull_rank_table_new (GPtrArray *digests, GError **error);
void lull_rank_table_free (LullRankTable *self);

static inline LullRankCell *
lull_rank_table_get_cell (const LullRankTable *self, guint row, guint period)
{
  return &self->cells[(gsize) row * self->n_periods + period];
}

/* From 0 to 1: the cell's late_ns relative to the largest cell's, or to a quarter of a period if that is more. */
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

/* The id for JSON, such as "fixed-straggler". */
const char *lull_rank_pattern_get_id (LullRankPattern pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullRankTable, lull_rank_table_free)
