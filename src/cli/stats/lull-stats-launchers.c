/* GPU time by operator, module, source line or range. */

#include <glib/gi18n.h>

#include "analysis/findings/lull-summary.h"
#include "cli/stats/lull-stats-tables.h"
#include "query/attribution/lull-budget.h"

#define COMMON_KEYS                                                                                                    \
  "name", "depth", "count", "total_ns", "self_ns", "gpu_ns", "self_gpu_ns", "backward_gpu_ns", "launched"

/* Decides which rows of a tree are printed. It includes the rows below, so a heavy row brings its ancestors along. */
static gint64
get_weight (const LullAttribution *attribution, guint32 row)
{
  const LullFigures *figures = &attribution->rows[row].figures;

  if (attribution->rows[0].figures.gpu_ns == 0)
    return figures->total_ns;
  if (attribution->nesting == LULL_NESTING_BOTTOM_UP)
    return figures->self_gpu_ns;
  return lull_add_saturating (figures->gpu_ns, figures->backward_gpu_ns);
}

static int
compare_heaviest_first (gconstpointer a, gconstpointer b, gpointer attribution)
{
  return LULL_COMPARE (get_weight (attribution, *(const guint32 *) b), get_weight (attribution, *(const guint32 *) a));
}

/* Returns: (transfer full): the rows to print, in reading order. */
static GArray *
choose_rows (const LullSubject *subject, const LullAttribution *attribution)
{
  guint n_wanted = lull_count_printed_rows (subject, attribution->n_rows - 1);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint8 *is_chosen = NULL;

  for (guint32 row = 0; (row = lull_attribution_step (attribution, row, FALSE)) != 0;)
    g_array_append_val (rows, row);
  if (attribution->nesting == LULL_NESTING_FLAT || n_wanted == rows->len)
    return g_array_set_size (rows, n_wanted);

  /* The sort is stable, so a row stays ahead of those below it that weigh the same. */
  g_array_sort_with_data (rows, compare_heaviest_first, (gpointer) attribution);
  is_chosen = g_malloc0 (attribution->n_rows);
  for (guint i = 0; i < n_wanted; i++)
    is_chosen[g_array_index (rows, guint32, i)] = TRUE;
  g_array_set_size (rows, 0);
  for (guint32 row = 0; (row = lull_attribution_step (attribution, row, row != 0 && !is_chosen[row])) != 0;)
    if (is_chosen[row])
      g_array_append_val (rows, row);
  return rows;
}

static void
print_listing (const LullSubject *subject, const LullAttribution *attribution, const GArray *rows)
{
  static const char *const common[] = { COMMON_KEYS, NULL };
  static const char *const of_shapes[] = { COMMON_KEYS, "inputs", "flops_per_second", "bytes_per_second", NULL };
  gboolean has_shapes = attribution->kind == LULL_BY_SHAPE;
  g_autoptr (LullListing) listing =
      lull_listing_new (subject, lull_launcher_kind_get_id (attribution->kind), has_shapes ? of_shapes : common);

  lull_listing_put_total (listing, "gpu_ns", attribution->rows[0].figures.gpu_ns);
  lull_listing_put_total (listing, "outside_gpu_ns", attribution->outside_gpu_ns);
  for (guint i = 0; i < rows->len; i++)
    {
      guint32 index = g_array_index (rows, guint32, i);
      const LullAttributionRow *row = &attribution->rows[index];
      const LullFigures *own = &row->figures;
      gint64 figures[] = { row->depth - 1, (gint64) own->count, own->total_ns,        own->self_ns,
                           own->gpu_ns,    own->self_gpu_ns,    own->backward_gpu_ns, (gint64) own->n_work };

      lull_listing_take_text (listing, lull_attribution_dup_name (attribution, index, subject->namer));
      for (gsize j = 0; j < G_N_ELEMENTS (figures); j++)
        lull_listing_add_integer (listing, figures[j]);
      if (!has_shapes)
        continue;
      lull_listing_add_text (listing, lull_attribution_get_inputs (attribution, index, subject->namer));
      lull_listing_add_rate (listing, lull_get_rate (row->cost.flops, own->gpu_ns));
      lull_listing_add_rate (listing, lull_get_rate (row->cost.bytes, own->gpu_ns));
    }
}

static void
add_time (LullTable *table, gint64 time_ns)
{
  lull_table_add (table, time_ns > 0 ? lull_format_duration (time_ns).text : "");
}

static LullTable *
new_table (const LullAttribution *attribution)
{
  LullTable *table = lull_table_new ();
  gboolean has_shapes = attribution->kind == LULL_BY_SHAPE;

  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("Share"));
  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("Self GPU"));
  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("GPU"));
  lull_table_add_column (table, LULL_COLUMN_NUMBER, has_shapes ? _ ("Arithmetic") : _ ("Backward"));
  lull_table_add_column (table, LULL_COLUMN_NUMBER, has_shapes ? _ ("Traffic") : _ ("Host"));
  lull_table_add_column (table, LULL_COLUMN_NUMBER, _ ("Count"));
  lull_table_add_column (table, LULL_COLUMN_NAME, _ ("Name"));
  return table;
}

static void
add_row (LullTable *table, const LullSubject *subject, const LullAttribution *attribution, guint32 index)
{
  const LullAttributionRow *row = &attribution->rows[index];
  g_autofree char *title = lull_attribution_dup_title (attribution, index, subject->namer);
  GString *name = g_string_new (NULL);

  lull_table_add (table, lull_format_share (lull_attribution_get_share (attribution, index)).text);
  add_time (table, row->figures.self_gpu_ns);
  add_time (table, row->figures.gpu_ns);
  if (attribution->kind == LULL_BY_SHAPE)
    {
      lull_table_take (table, lull_dup_flop_rate (lull_get_rate (row->cost.flops, row->figures.gpu_ns)));
      lull_table_take (table, lull_dup_byte_rate (lull_get_rate (row->cost.bytes, row->figures.gpu_ns)));
    }
  else
    {
      add_time (table, row->figures.backward_gpu_ns);
      add_time (table, row->figures.total_ns);
    }
  lull_table_add_count (table, row->figures.count);
  for (guint depth = 1; depth < row->depth; depth++)
    g_string_append (name, "· ");
  lull_table_take (table, g_string_free (g_string_append (name, title), FALSE));
}

static void
print_text (const LullSubject *subject, const LullAttribution *attribution, const GArray *rows)
{
  g_autoptr (LullPage) page = lull_console_new_page (subject->options->all);
  g_autoptr (LullTable) table = new_table (attribution);
  g_autofree char *span = lull_dup_span_text (lull_subject_get_complete_span (subject));
  g_autofree char *totals = lull_attribution_dup_totals (attribution);

  for (guint i = 0; i < rows->len; i++)
    add_row (table, subject, attribution, g_array_index (rows, guint32, i));
  lull_page_add_heading (page, LULL_HEADING_PAGE, lull_launcher_kind_get_label (attribution->kind));
  lull_page_printf (page, LULL_TONE_SUBTITLE, "%s, %s", totals, span);
  lull_page_add_table (page, table);
  lull_story_add_rest (page, rows->len, attribution->n_rows - 1);
  if (attribution->n_rows == 1)
    lull_page_printf (page, LULL_TONE_PLAIN, "%s %s", _ ("There are none here."),
                      lull_launcher_kind_get_advice (attribution->kind));
  lull_console_print_page (page);
}

gboolean
lull_print_launchers (LullSubject *subject, const LullScope *scope, GError **error)
{
  const LullOptions *options = subject->options;
  g_autoptr (LullAttribution) attribution =
      lull_attribution_new (subject->capture, scope, options->launcher, options->nesting, subject->cancellable, error);
  g_autoptr (GArray) rows = attribution != NULL ? choose_rows (subject, attribution) : NULL;

  if (attribution == NULL)
    return FALSE;
  if (lull_wants_listing (subject))
    print_listing (subject, attribution, rows);
  else
    print_text (subject, attribution, rows);
  return TRUE;
}
