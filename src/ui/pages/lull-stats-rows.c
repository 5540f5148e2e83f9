#include "ui/pages/lull-stats-rows.h"

#include <glib/gi18n.h>

#include "model/privacy/lull-namer.h"
#include "ui/pages/lull-figures.h"
#include "ui/widgets/lull-widgets.h"

/* clang-format off */
#define COMMON_COLUMNS \
  [LULL_STATS_NAME] = { N_ ("Name"), 24, LULL_GRID_EXPANDS }, \
  [LULL_STATS_TOTAL] = { N_ ("Total"), 7, LULL_GRID_NUMERIC }, \
  [LULL_STATS_COUNT] = { N_ ("Count"), 9, LULL_GRID_NUMERIC }, \
  [LULL_STATS_MIN] = { N_ ("Min"), 7, LULL_GRID_NUMERIC | LULL_GRID_MINOR }, \
  [LULL_STATS_MEDIAN] = { N_ ("Median"), 7, LULL_GRID_NUMERIC }, \
  /* Translators: the 95th percentile. */ \
  [LULL_STATS_P95] = { N_ ("p95"), 7, LULL_GRID_NUMERIC | LULL_GRID_OPTIONAL }
/* clang-format on */

const LullGridColumn *
lull_stats_get_columns (LullGroup group, guint *n_shown)
{
  static const LullGridColumn usual[LULL_N_STATS_COLUMNS] = {
    COMMON_COLUMNS,
    [LULL_STATS_SHARE] = { N_ ("Share"), 6, LULL_GRID_NUMERIC | LULL_GRID_OPTIONAL },
    [LULL_STATS_MAX] = { N_ ("Max"), 7, LULL_GRID_NUMERIC },
    [LULL_STATS_BYTES] = { N_ ("Size"), 8, LULL_GRID_NUMERIC },
    [LULL_STATS_BANDWIDTH] = { N_ ("Rate"), 10, LULL_GRID_NUMERIC },
  };
  static const LullGridColumn of_ranges[LULL_N_STATS_COLUMNS] = {
    COMMON_COLUMNS,
    [LULL_STATS_SELF] = { N_ ("Self"), 7, LULL_GRID_NUMERIC | LULL_GRID_OPTIONAL },
    [LULL_STATS_MAX] = { N_ ("Max"), 7, LULL_GRID_NUMERIC | LULL_GRID_OPTIONAL },
    [LULL_STATS_GPU] = { N_ ("GPU"), 7, LULL_GRID_NUMERIC },
    [LULL_STATS_SELF_GPU] = { N_ ("Self GPU"), 10, LULL_GRID_NUMERIC },
  };

  *n_shown = group == LULL_GROUP_COPY || group == LULL_GROUP_RANGE ? LULL_N_STATS_COLUMNS : LULL_STATS_BYTES;
  return group == LULL_GROUP_RANGE ? of_ranges : usual;
}

typedef struct
{
  LullStatsColumn column;
  gboolean has_ranges;
} Order;

static gint64
get_figure (const LullStatsRow *row, gconstpointer data)
{
  const Order *order = data;

  switch (order->column)
    {
    case LULL_STATS_SHARE:
      return order->has_ranges ? row->self_ns : row->total_ns;
    case LULL_STATS_COUNT:
      return (gint64) row->count;
    case LULL_STATS_MIN:
      return row->min_ns;
    case LULL_STATS_MEDIAN:
      return row->median_ns;
    case LULL_STATS_P95:
      return row->p95_ns;
    case LULL_STATS_MAX:
      return row->max_ns;
    case LULL_STATS_BYTES:
      return order->has_ranges ? row->gpu_ns : row->bytes;
    case LULL_STATS_BANDWIDTH:
      return order->has_ranges ? row->self_gpu_ns : (gint64) MIN (lull_stats_row_get_bandwidth (row), 1e18);
    default:
      return row->total_ns;
    }
}

void
lull_stats_sort_rows (LullStats *self, const LullCapture *capture, LullStatsColumn column, gboolean descending)
{
  lull_stats_sort (self, capture, column != LULL_STATS_NAME ? get_figure : NULL,
                   &(Order){ column, self->group == LULL_GROUP_RANGE }, descending);
}

void
lull_stats_fill_row (const LullStats *self, const LullCapture *capture, guint index, LullGridRow *row)
{
  const LullStatsRow *figures = &self->rows[index];

  row->has_color = TRUE;
  row->color = lull_get_group_color (capture, self->group, figures->name);
  row->cells[LULL_STATS_NAME] = g_strdup (lull_namer_get (NULL, capture, figures->name));
  row->cells[LULL_STATS_TOTAL] = lull_dup_duration (figures->total_ns);

  row->cells[LULL_STATS_COUNT] = lull_dup_count (figures->count);
  row->cells[LULL_STATS_MIN] = lull_dup_duration (figures->min_ns);
  row->cells[LULL_STATS_MEDIAN] = lull_dup_duration (figures->median_ns);
  row->cells[LULL_STATS_P95] = lull_dup_duration (figures->p95_ns);
  row->cells[LULL_STATS_MAX] = lull_dup_duration (figures->max_ns);
  if (self->group == LULL_GROUP_RANGE)
    {
      row->cells[LULL_STATS_SELF] = lull_dup_duration (figures->self_ns);
      row->cells[LULL_STATS_GPU] = lull_dup_any_duration (figures->gpu_ns);
      row->cells[LULL_STATS_SELF_GPU] = lull_dup_any_duration (figures->self_gpu_ns);
      return;
    }
  row->cells[LULL_STATS_SHARE] = lull_dup_share ((double) figures->total_ns / (double) MAX (self->total_ns, 1));
  if (figures->bytes == 0)
    return;
  row->cells[LULL_STATS_BYTES] = g_format_size (figures->bytes);
  row->cells[LULL_STATS_BANDWIDTH] = lull_dup_bandwidth (lull_stats_row_get_bandwidth (figures));
}

char *
lull_stats_dup_summary (const LullStats *self)
{
  g_autofree char *size = g_format_size (self->bytes);
  g_autofree char *totals = lull_stats_dup_totals (self);

  return self->bytes > 0 ? g_strjoin (LULL_SEPARATOR, totals, size, NULL) : g_steal_pointer (&totals);
}

static void
append_path (GString *command, const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *shown = g_filename_display_name (absolute);
  g_autofree char *quoted = g_shell_quote (shown);
  gboolean is_plain = shown[strspn (shown, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-")] == '\0';

  g_string_append_printf (command, " %s", is_plain ? shown : quoted);
}

/* To the nanosecond, and in no locale. */
static void
append_time (GString *command, const char *option, gint64 time_ns)
{
  g_string_append_printf (command, " %s=%s%" G_GINT64_FORMAT ".%09d", option, time_ns < 0 ? "-" : "",
                          ABS (time_ns) / LULL_SECOND, (int) (ABS (time_ns) % LULL_SECOND));
  while (command->str[command->len - 1] == '0' && command->str[command->len - 2] != '.')
    g_string_truncate (command, command->len - 1);
  g_string_append_c (command, 's');
}

char *
lull_stats_dup_command (const char *const *paths, LullAlignment alignment, LullGroup group, LullSpan span)
{
  GString *command = g_string_new ("lull stats");

  for (guint i = 0; paths[i] != NULL; i++)
    append_path (command, paths[i]);
  if (alignment == LULL_ALIGN_STARTS)
    g_string_append (command, " --align starts");
  g_string_append_printf (command, " --by %s", lull_group_get_id (group));
  if (span.start_ns > -LULL_TIME_MAX)
    append_time (command, "--from", span.start_ns);
  if (span.end_ns < LULL_TIME_MAX)
    append_time (command, "--to", span.end_ns);
  return g_string_free (command, FALSE);
}
