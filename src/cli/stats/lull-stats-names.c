/* Kernels, calls, copies or ranges by name. */

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/findings/lull-summary.h"
#include "cli/stats/lull-stats-tables.h"

#define COMMON_KEYS "name", "count", "total_ns", "min_ns", "median_ns", "p95_ns", "max_ns", "mean_ns", "stddev_ns"

static const char *const *
get_keys (LullGroup group)
{
  static const char *const common[] = { COMMON_KEYS, NULL };
  static const char *const of_copies[] = { COMMON_KEYS, "bytes", NULL };
  static const char *const of_ranges[] = { COMMON_KEYS, "self_ns", "gpu_ns", "self_gpu_ns", NULL };

  if (group == LULL_GROUP_RANGE)
    return of_ranges;
  return group == LULL_GROUP_COPY ? of_copies : common;
}

static void
print_listing (const LullSubject *subject, const LullStats *stats)
{
  g_autoptr (LullListing) listing =
      lull_listing_new (subject, lull_group_get_id (stats->group), get_keys (stats->group));
  const LullStatsRow *end = stats->rows + lull_count_printed_rows (subject, stats->n_rows);

  lull_listing_put_total (listing, "count", (gint64) stats->count);
  lull_listing_put_total (listing, "total_ns", stats->total_ns);
  for (const LullStatsRow *row = stats->rows; row < end; row++)
    {
      gint64 figures[] = { (gint64) row->count,
                           row->total_ns,
                           row->min_ns,
                           row->median_ns,
                           row->p95_ns,
                           row->max_ns,
                           llround (row->mean_ns),
                           llround (row->deviation_ns) };

      lull_listing_add_text (listing, lull_subject_get_name (subject, row->name));
      for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
        lull_listing_add_integer (listing, figures[i]);
      if (stats->group == LULL_GROUP_COPY)
        lull_listing_add_integer (listing, row->bytes);
      if (stats->group == LULL_GROUP_RANGE)
        {
          lull_listing_add_integer (listing, row->self_ns);
          lull_listing_add_integer (listing, row->gpu_ns);
          lull_listing_add_integer (listing, row->self_gpu_ns);
        }
    }
}

static void
add_columns (LullTable *table, const char *const *titles)
{
  for (; *titles != NULL; titles++)
    lull_table_add_column (table, LULL_COLUMN_NUMBER, *titles);
}

static LullTable *
new_table (LullGroup group)
{
  LullTable *table = lull_table_new ();

  if (group == LULL_GROUP_RANGE)
    add_columns (table, (const char *[]){ _ ("Self GPU"), _ ("GPU"), _ ("Self"), _ ("Total"), _ ("Count"), _ ("Median"),
                                          _ ("Max"), NULL });
  else
    add_columns (table, (const char *[]){ _ ("Share"), _ ("Total"), _ ("Count"), _ ("Min"), _ ("Median"), _ ("p95"),
                                          _ ("Max"), NULL });
  if (group == LULL_GROUP_COPY)
    add_columns (table, (const char *[]){ _ ("Size"), _ ("Per second"), NULL });
  lull_table_add_column (table, LULL_COLUMN_NAME, _ ("Name"));
  return table;
}

static void
add_range_figures (LullTable *table, const LullStatsRow *row)
{
  lull_table_add_duration (table, row->self_gpu_ns);
  lull_table_add_duration (table, row->gpu_ns);
  lull_table_add_duration (table, row->self_ns);
  lull_table_add_duration (table, row->total_ns);
  lull_table_add_count (table, row->count);
  lull_table_add_duration (table, row->median_ns);
  lull_table_add_duration (table, row->max_ns);
}

static void
add_figures (LullTable *table, const LullStats *stats, const LullStatsRow *row)
{
  lull_table_add (table, lull_format_share (lull_share (row->total_ns, stats->total_ns)).text);
  lull_table_add_duration (table, row->total_ns);
  lull_table_add_count (table, row->count);
  lull_table_add_duration (table, row->min_ns);
  lull_table_add_duration (table, row->median_ns);
  lull_table_add_duration (table, row->p95_ns);
  lull_table_add_duration (table, row->max_ns);
  if (stats->group == LULL_GROUP_COPY)
    {
      lull_table_take (table, g_format_size ((guint64) MAX (row->bytes, 0)));
      lull_table_take (table, g_format_size ((guint64) CLAMP (lull_stats_row_get_bandwidth (row), 0, 1e18)));
    }
}

static void
print_text (const LullSubject *subject, const LullStats *stats)
{
  g_autoptr (LullPage) page = lull_console_new_page (subject->options->all);
  g_autoptr (LullTable) table = new_table (stats->group);
  g_autofree char *span = lull_dup_span_text (lull_subject_get_complete_span (subject));
  g_autofree char *totals = lull_stats_dup_totals (stats);
  guint n_rows = lull_count_printed_rows (subject, stats->n_rows);

  for (const LullStatsRow *row = stats->rows; row < stats->rows + n_rows; row++)
    {
      if (stats->group == LULL_GROUP_RANGE)
        add_range_figures (table, row);
      else
        add_figures (table, stats, row);
      lull_table_add (table, lull_subject_get_name (subject, row->name));
    }

  lull_page_add_heading (page, LULL_HEADING_PAGE, lull_group_get_label (stats->group));
  lull_page_printf (page, LULL_TONE_SUBTITLE, "%s, %s", totals, span);
  lull_page_add_table (page, table);
  lull_story_add_rest (page, n_rows, stats->n_rows);
  lull_console_print_page (page);
}

static gint64
get_own_gpu_time (const LullStatsRow *row, gconstpointer data)
{
  return row->self_gpu_ns;
}

gboolean
lull_print_names (LullSubject *subject, const LullScope *scope, GError **error)
{
  LullGroup group = subject->options->group;
  g_autoptr (LullStats) stats = group == LULL_GROUP_RANGE
                                    ? lull_range_stats_new (subject->capture, scope, subject->cancellable, error)
                                    : lull_stats_new (subject->capture, group, scope, subject->cancellable, error);

  if (stats == NULL)
    return FALSE;
  if (lull_wants_listing (subject))
    {
      print_listing (subject, stats);
      return TRUE;
    }

  /* Sorted by total time, the outermost ranges would come first, and they say little. */
  if (stats->self_gpu_ns > 0)
    lull_stats_sort (stats, subject->capture, get_own_gpu_time, NULL, TRUE);
  print_text (subject, stats);
  return TRUE;
}
