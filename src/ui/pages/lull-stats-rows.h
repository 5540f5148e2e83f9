#pragma once

/* Statistics as the rows of a table, and as the command that prints them. */

#include "query/lull-stats.h"
#include "ui/widgets/lull-grid.h"

typedef enum
{
  LULL_STATS_NAME,
  LULL_STATS_TOTAL,
  LULL_STATS_SHARE,
  LULL_STATS_COUNT,
  LULL_STATS_MIN,
  LULL_STATS_MEDIAN,
  LULL_STATS_P95,
  LULL_STATS_MAX,
  LULL_STATS_BYTES, /* these two are for copies */
  LULL_STATS_BANDWIDTH,
  LULL_N_STATS_COLUMNS,

  /* Ranges nest, and have these in the place of others. */
  LULL_STATS_SELF = LULL_STATS_SHARE,
  LULL_STATS_GPU = LULL_STATS_BYTES,
  LULL_STATS_SELF_GPU = LULL_STATS_BANDWIDTH,
} LullStatsColumn;

/* Returns: LULL_N_STATS_COLUMNS, of which the first @n_shown apply. */
const LullGridColumn *lull_stats_get_columns (LullGroup group, guint *n_shown);

void lull_stats_sort_rows (LullStats *self, const LullCapture *capture, LullStatsColumn column, gboolean descending);
void lull_stats_fill_row (const LullStats *self, const LullCapture *capture, guint index, LullGridRow *row);

/* Returns: (transfer full): the totals, and the size of copies. */
char *lull_stats_dup_summary (const LullStats *self);

/* Returns: (transfer full): quoted for a shell. */
char *lull_stats_dup_command (const char *const *paths, LullAlignment alignment, LullGroup group, LullSpan span);
