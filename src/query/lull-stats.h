#pragma once

/* Everything here blocks, and fails only when cancelled. */

#include "query/lull-scope.h"

typedef enum
{
  LULL_GROUP_KERNEL,
  LULL_GROUP_API,
  LULL_GROUP_COPY,  /* and memsets */
  LULL_GROUP_RANGE, /* of threads; their projections onto streams would count them twice */
  LULL_GROUP_GRAPH, /* graphs that were recorded as one span */
  LULL_GROUP_OS,
  LULL_N_GROUPS
} LullGroup;

/* Stable, as `lull stats --by` takes it: "kernel". */
const char *lull_group_get_id (LullGroup group);
gboolean lull_group_from_id (const char *id, LullGroup *group);

/* Translated: "Kernels". */
const char *lull_group_get_label (LullGroup group);

LullKindSet lull_group_get_kinds (LullGroup group);

/* The events of one name that touch the stretch. Only total_ns and bytes are clipped to it. */
typedef struct
{
  LullNameId name;
  guint64 count;
  gint64 total_ns;
  gint64 min_ns;
  gint64 median_ns; /* of an even count, the mean of the middle two, rounded down */
  gint64 p95_ns;    /* the shortest duration that 95% do not exceed */
  gint64 max_ns;
  double mean_ns;
  double deviation_ns; /* the sample's standard deviation */
  gint64 bytes;        /* of copies and memsets */

  /* From lull_range_stats_new() */
  gint64 self_ns;
  gint64 gpu_ns;
  gint64 self_gpu_ns;
} LullStatsRow;

typedef struct
{
  LullGroup group;
  LullScope scope;    /* a copy */
  LullStatsRow *rows; /* the largest total first, then by name */
  guint n_rows;
  guint64 count; /* these sum the rows */
  gint64 total_ns;
  gint64 self_gpu_ns;
  gint64 bytes;
} LullStats;

/* All figures are exact. */
LullStats *lull_stats_new (const LullCapture *capture, LullGroup group, const LullScope *scope,
                           GCancellable *cancellable, GError **error);
void lull_stats_free (LullStats *self);

typedef gint64 (*LullStatsFigureFunc) (const LullStatsRow *row, gconstpointer data);

/* Rows with equal figures keep their order. Without @get_figure, sorts alphabetically. */
void lull_stats_sort (LullStats *self, const LullCapture *capture, LullStatsFigureFunc get_figure, gconstpointer data,
                      gboolean descending);

/* Returns: (transfer full): "311 ms in 586 events". Ranges nest, so their sum would mean nothing. */
char *lull_stats_dup_totals (const LullStats *self);

/* In bytes a second; 0 if nothing was moved. */
static inline double
lull_stats_row_get_bandwidth (const LullStatsRow *row)
{
  return row->total_ns > 0 ? (double) row->bytes * LULL_SECOND / (double) row->total_ns : 0;
}

#define LULL_HISTOGRAM_BINS 32

typedef struct
{
  guint n_bins;
  gboolean is_logarithmic;
  gint64 edges_ns[LULL_HISTOGRAM_BINS + 1]; /* bin i holds durations from edge i up to, not including, edge i + 1 */
  guint64 counts[LULL_HISTOGRAM_BINS];
} LullHistogram;

/* The durations behind @row, which is one of @group in @scope. */
gboolean lull_histogram_fill (LullHistogram *self, const LullCapture *capture, LullGroup group, const LullScope *scope,
                              const LullStatsRow *row, GCancellable *cancellable, GError **error);

/* An event among those of its name and kind in the whole capture. */
typedef struct
{
  guint64 place; /* 1 for the longest; equal durations share a place */
  guint64 count;
  gint64 median_ns;
} LullRank;

gboolean lull_rank_event (const LullCapture *capture, LullEventRef event, LullRank *rank, GCancellable *cancellable,
                          GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullStats, lull_stats_free)
