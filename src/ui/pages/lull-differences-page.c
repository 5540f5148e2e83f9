/* Two captures side by side: their times, then the causes and the names that changed, then the causes that did not. */

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/compare/lull-cost-changes.h"
#include "ui/pages/lull-figures.h"
#include "ui/pages/lull-pages.h"
#include "ui/pages/lull-tool-page.h"
#include "ui/widgets/lull-grid.h"

enum
{
  COLUMN_WHAT,
  COLUMN_KIND,
  COLUMN_BEFORE,
  COLUMN_AFTER,
  COLUMN_CHANGE,
  COLUMN_GROWTH,
  COLUMN_COUNT,
  COLUMN_NOTE,
  N_COLUMNS
};

enum
{
  SUM_STALLS,
  SUM_CLASSES,
  SUM_LAUNCHERS, /* the first of them */
};

static const LullGridColumn columns[N_COLUMNS] = {
  [COLUMN_WHAT] = { N_ ("What"), 24, LULL_GRID_EXPANDS },
  [COLUMN_KIND] = { N_ ("Kind"), 10, LULL_GRID_OPTIONAL },
  [COLUMN_BEFORE] = { N_ ("Before"), 8, LULL_GRID_NUMERIC },
  [COLUMN_AFTER] = { N_ ("After"), 8, LULL_GRID_NUMERIC },
  [COLUMN_CHANGE] = { N_ ("Change"), 9, LULL_GRID_NUMERIC },
  [COLUMN_GROWTH] = { N_ ("Relative"), 8, LULL_GRID_NUMERIC | LULL_GRID_OPTIONAL },
  [COLUMN_COUNT] = { N_ ("Count"), 16, LULL_GRID_NUMERIC | LULL_GRID_OPTIONAL },
  [COLUMN_NOTE] = { N_ ("Note"), 20, LULL_GRID_EXPANDS },
};

typedef struct
{
  const gint64 *times_ns; /* one of these is set */
  const LullCauseChange *cause;
  const LullNameChange *name;
  const LullCostChange *cost;
} Line;

G_DECLARE_FINAL_TYPE (LullDifferencesPage, lull_differences_page, LULL, DIFFERENCES_PAGE, LullToolPage)

struct _LullDifferencesPage
{
  LullToolPage parent_instance;

  LullDocument *documents[LULL_N_SIDES]; /* the second is referenced here, the first by the page */
  GtkDropDown *sum;
  GtkLabel *verdict;
  LullGrid *table;
  LullComparison *comparison; /* one of these two is set */
  LullCostChanges *costs;
  GArray *lines;
};

G_DEFINE_FINAL_TYPE (LullDifferencesPage, lull_differences_page, LULL_TYPE_TOOL_PAGE)

/* Its first sentence is the answer, and stands out. */
static void
show_verdict (LullDifferencesPage *self, const char *text)
{
  glong n_chars = g_utf8_strlen (text, -1);
  g_autofree PangoLogAttr *breaks = g_new (PangoLogAttr, n_chars + 1);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoAttribute *bold = pango_attr_weight_new (PANGO_WEIGHT_BOLD);
  glong end = 0;

  pango_get_log_attrs (text, -1, -1, pango_language_get_default (), breaks, (int) n_chars + 1);
  while (end < n_chars && !breaks[end].is_sentence_end)
    end++;
  bold->end_index = g_utf8_offset_to_pointer (text, end) - text;
  pango_attr_list_insert (attributes, bold);
  gtk_label_set_text (self->verdict, text);
  gtk_label_set_attributes (self->verdict, attributes);
}

static char *
dup_growth (gint64 before_ns, gint64 after_ns)
{
  double change_ns = (double) (after_ns - before_ns);

  if (before_ns == 0 && after_ns == 0)
    return g_strdup ("");
  if (before_ns == 0 || after_ns == 0)
    return g_strdup (after_ns == 0 ? _ ("gone") : _ ("new"));
  if (change_ns >= (double) before_ns)
    return g_strdup_printf (change_ns >= 9.0 * (double) before_ns ? "%.0f×" : "%.1f×",
                            1 + change_ns / (double) before_ns);
  return g_strconcat (lull_get_sign (after_ns - before_ns),
                      lull_format_share (fabs (change_ns) / (double) before_ns).text, NULL);
}

static void
fill_figures (LullGridRow *row, gint64 before_ns, gint64 after_ns)
{
  row->cells[COLUMN_BEFORE] = before_ns > 0 ? lull_dup_duration (before_ns) : g_strdup ("–");
  row->cells[COLUMN_AFTER] = after_ns > 0 ? lull_dup_duration (after_ns) : g_strdup ("–");
  row->cells[COLUMN_CHANGE] = lull_dup_change (after_ns - before_ns);
  row->cells[COLUMN_GROWTH] = dup_growth (before_ns, after_ns);
}

static void
fill_counts (LullGridRow *row, guint64 before, guint64 after)
{
  g_autofree char *first = lull_dup_count (before);
  g_autofree char *second = lull_dup_count (after);

  row->cells[COLUMN_COUNT] = before == after ? g_steal_pointer (&first) : g_strjoin (" → ", first, second, NULL);
}

static void
fill_times (const LullComparison *comparison, const gint64 *times_ns, LullGridRow *row)
{
  row->is_strong = TRUE;
  if (times_ns == comparison->step_ns)
    {
      row->cells[COLUMN_WHAT] = g_strdup (_ ("Mean step"));
      fill_figures (row, times_ns[LULL_BEFORE], times_ns[LULL_AFTER]);
      return;
    }
  row->cells[COLUMN_WHAT] = lull_comparison_dup_run_label (comparison);
  fill_figures (row, times_ns[LULL_BEFORE], lull_comparison_scale (comparison, times_ns[LULL_AFTER]));
}

static const char *
get_kind (const LullCauseChange *change)
{
  if (change->phase != LULL_PHASE_STEADY)
    return change->phase == LULL_PHASE_TEARDOWN ? _ ("Teardown") : _ ("Start-up");
  return change->is_work ? _ ("Work") : _ ("Stalls");
}

static void
fill_cause (const LullComparison *comparison, const LullCauseChange *change, LullGridRow *row)
{
  row->has_color = TRUE;
  row->color = lull_palette_for_cause (lull_get_palette (), change->cause);
  row->is_dim = !change->is_significant;
  row->cells[COLUMN_WHAT] = g_strdup (change->label);
  row->cells[COLUMN_KIND] = g_strdup (get_kind (change));
  fill_figures (row, change->total_ns[LULL_BEFORE], lull_cause_change_scale_total (change, comparison));
  fill_counts (row, change->count[LULL_BEFORE], lull_cause_change_scale_count (change, comparison));
  if (!change->is_significant)
    row->cells[COLUMN_NOTE] =
        g_strdup (change->phase == LULL_PHASE_STEADY ? _ ("within the noise") : _ ("not counted"));
  else if (change->gain_ns[LULL_BEFORE] != LULL_NO_GAIN)
    row->cells[COLUMN_NOTE] =
        g_strdup_printf (_ ("predicted gain %s"), lull_format_duration (change->gain_ns[LULL_BEFORE]).text);
}

static void
fill_name (const LullComparison *comparison, const LullNameChange *change, LullGridRow *row)
{
  LullSide side = lull_name_change_get_side (change);
  const LullCapture *capture = comparison->analyses[side]->capture;
  const LullStatsRow *before = &change->rows[LULL_BEFORE];
  const LullStatsRow *after = &change->rows[LULL_AFTER];

  row->has_color = TRUE;
  row->color = lull_get_group_color (capture, change->group, change->rows[side].name);
  row->cells[COLUMN_WHAT] = g_strdup (lull_namer_get (NULL, capture, change->rows[side].name));
  row->cells[COLUMN_KIND] = g_strdup (lull_group_get_label (change->group));
  fill_figures (row, before->total_ns, lull_comparison_scale (comparison, after->total_ns));
  fill_counts (row, before->count, lull_comparison_scale_count (comparison, after->count));
  if (before->count > 0 && after->count > 0)
    row->cells[COLUMN_NOTE] = g_strdup_printf (_ ("median %s → %s"), lull_format_duration (before->median_ns).text,
                                               lull_format_duration (after->median_ns).text);
}

static void
fill_cost (const LullCostChanges *costs, const LullCostChange *change, LullGridRow *row)
{
  const gint64 *gpu_ns = change->gpu_ns;

  row->cells[COLUMN_WHAT] = lull_cost_changes_dup_name (costs, change, NULL, FALSE);
  fill_figures (row, gpu_ns[LULL_BEFORE], gpu_ns[LULL_AFTER]);
  fill_counts (row, llround (change->count[LULL_BEFORE]), llround (change->count[LULL_AFTER]));
  if (change->self_ns[LULL_BEFORE] > 0 || change->self_ns[LULL_AFTER] > 0)
    row->cells[COLUMN_NOTE] =
        g_strdup_printf (_ ("self on the host %s → %s"), lull_format_duration (change->self_ns[LULL_BEFORE]).text,
                         lull_format_duration (change->self_ns[LULL_AFTER]).text);
}

static void
fill_row (gpointer owner, guint64 index, LullGridRow *row)
{
  LullDifferencesPage *self = owner;
  const Line *line = &g_array_index (self->lines, Line, index);

  if (line->cost != NULL)
    fill_cost (self->costs, line->cost, row);
  else if (line->cause != NULL)
    fill_cause (self->comparison, line->cause, row);
  else if (line->name != NULL)
    fill_name (self->comparison, line->name, row);
  else
    fill_times (self->comparison, line->times_ns, row);
}

static void
show_line (gpointer owner, guint64 index)
{
  LullDifferencesPage *self = owner;
  const Line *line = &g_array_index (self->lines, Line, index);
  const char *name = NULL;

  if (line->name != NULL)
    {
      LullSide side = lull_name_change_get_side (line->name);

      name = lull_capture_get_name (self->comparison->analyses[side]->capture, line->name->rows[side].name).text;
    }

  /* The first capture goes last: linked timelines follow whichever jumped latest. */
  for (LullSide side = LULL_N_SIDES; side-- > 0;)
    {
      lull_document_set_query (self->documents[side], name != NULL ? &(LullQuery){ name, .is_whole = TRUE } : NULL);
      lull_document_focus (self->documents[side], line->cause != NULL ? line->cause->finding[side] : -1, 0);
      if (line->times_ns != NULL)
        lull_document_show_span (self->documents[side], self->comparison->spans[side]);
    }
}

static void
add_causes (LullDifferencesPage *self, gboolean significant)
{
  for (guint i = 0; i < self->comparison->n_causes; i++)
    if (!self->comparison->causes[i].is_significant == !significant)
      g_array_append_vals (self->lines, &(Line){ .cause = &self->comparison->causes[i] }, 1);
}

typedef struct
{
  LullAnalysis *analyses[LULL_N_SIDES];
  guint sum;
  LullComparison *comparison;
  LullCostChanges *costs;
} Job;

static void
compare (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  job->comparison = lull_compare (job->analyses[LULL_BEFORE], job->analyses[LULL_AFTER], cancellable, NULL);
}

static void
lull_differences_page_forget (LullToolPage *page)
{
  LullDifferencesPage *self = LULL_DIFFERENCES_PAGE (page);

  lull_grid_reset (self->table, 0);
  g_array_set_size (self->lines, 0);
  g_clear_pointer (&self->comparison, lull_comparison_free);
  g_clear_pointer (&self->costs, lull_cost_changes_free);
}

static void
take_comparison (gpointer owner, gpointer data)
{
  LullDifferencesPage *self = owner;
  Job *job = data;
  g_autofree char *verdict = lull_comparison_dup_verdict (job->comparison);
  g_autofree char *note = lull_comparison_dup_scale_note (job->comparison);
  g_autofree char *summary = g_strjoin (" ", verdict, note, NULL);

  lull_differences_page_forget (owner);
  self->comparison = g_steal_pointer (&job->comparison);
  if (self->comparison->basis == LULL_BASIS_STEPS)
    g_array_append_vals (self->lines, &(Line){ .times_ns = self->comparison->step_ns }, 1);
  g_array_append_vals (self->lines, &(Line){ .times_ns = self->comparison->run_ns }, 1);
  add_causes (self, TRUE);
  for (guint i = 0; i < self->comparison->n_names; i++)
    g_array_append_vals (self->lines, &(Line){ .name = &self->comparison->names[i] }, 1);
  add_causes (self, FALSE);

  lull_grid_reset (self->table, self->lines->len);
  show_verdict (self, summary);
  lull_tool_page_show_content (self);
}

static void
compare_costs (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  compare (job, cancellable);
  if (job->comparison == NULL)
    return;
  if (job->sum == SUM_CLASSES)
    job->costs = lull_compare_classes (job->comparison, cancellable, NULL);
  else
    job->costs = lull_compare_launchers (job->comparison, job->sum - SUM_LAUNCHERS, cancellable, NULL);
}

static void
take_costs (gpointer owner, gpointer data)
{
  LullDifferencesPage *self = owner;
  Job *job = data;
  g_autofree char *totals = lull_cost_changes_dup_totals (job->costs);

  lull_differences_page_forget (owner);
  self->costs = g_steal_pointer (&job->costs);
  for (guint i = 0; i < self->costs->changes->len; i++)
    g_array_append_vals (self->lines, &(Line){ .cost = &g_array_index (self->costs->changes, LullCostChange, i) }, 1);
  lull_grid_reset (self->table, self->lines->len);
  show_verdict (self, totals);
  if (self->lines->len > 0 || job->sum == SUM_CLASSES)
    lull_tool_page_show_content (self);
  else
    lull_tool_page_show_message (self, _ ("Nothing to Count"),
                                 lull_launcher_kind_get_advice (job->sum - SUM_LAUNCHERS));
}

static void
job_free (gpointer data)
{
  Job *job = data;

  lull_analysis_unref (job->analyses[LULL_BEFORE]);
  lull_analysis_unref (job->analyses[LULL_AFTER]);
  g_clear_pointer (&job->comparison, lull_comparison_free);
  g_clear_pointer (&job->costs, lull_cost_changes_free);
  g_free (job);
}

static void
lull_differences_page_refresh (LullToolPage *page)
{
  static const LullJobKind comparing = { compare, take_comparison, job_free };
  static const LullJobKind comparing_costs = { compare_costs, take_costs, job_free };
  LullDifferencesPage *self = LULL_DIFFERENCES_PAGE (page);
  const LullAnalysis *before = lull_document_get_analysis (self->documents[LULL_BEFORE]);
  const LullAnalysis *after = lull_document_get_analysis (self->documents[LULL_AFTER]);
  Job *job;

  if (before == NULL || after == NULL)
    {
      lull_tool_page_show_message (self, _ ("Still Analyzing"),
                                   _ ("The differences appear once both captures are analyzed."));
      return;
    }
  job = g_new (Job, 1);
  *job = (Job){ { lull_analysis_ref (before), lull_analysis_ref (after) }, gtk_drop_down_get_selected (self->sum) };
  lull_tool_page_start_job (self, job->sum == SUM_STALLS ? &comparing : &comparing_costs, job);
}

static void
lull_differences_page_finalize (GObject *object)
{
  LullDifferencesPage *self = LULL_DIFFERENCES_PAGE (object);

  g_object_unref (self->documents[LULL_AFTER]);
  g_array_unref (self->lines);
  G_OBJECT_CLASS (lull_differences_page_parent_class)->finalize (object);
}

static void
lull_differences_page_class_init (LullDifferencesPageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lull_differences_page_finalize;
  klass->parent_class.refresh = lull_differences_page_refresh;
  klass->parent_class.forget = lull_differences_page_forget;
}

static void
lull_differences_page_init (LullDifferencesPage *self)
{
  static const LullGridSource source = { fill_row, show_line, show_line };

  self->lines = g_array_new (FALSE, FALSE, sizeof (Line));
  self->sum = lull_tool_page_add_costs (self, _ ("Stalls and kernels"));
  gtk_widget_set_valign (GTK_WIDGET (self->sum), GTK_ALIGN_CENTER);
  self->verdict = lull_tool_page_add_summary (self);
  g_object_set (self->verdict, "wrap", TRUE, "ellipsize", PANGO_ELLIPSIZE_NONE, "selectable", TRUE, "focusable", FALSE,
                "margin-top", 4, "margin-bottom", 2, "css-classes", NULL, NULL);
  self->table = lull_grid_new (_ ("Differences"), columns, N_COLUMNS, &source, self);
  lull_tool_page_set_content (self, GTK_WIDGET (self->table));
}

GtkWidget *
lull_differences_page_new (LullDocument *before, LullDocument *after)
{
  LullDifferencesPage *self = lull_tool_page_new (lull_differences_page_get_type (), before, _ ("Differences"));

  self->documents[LULL_BEFORE] = before;
  self->documents[LULL_AFTER] = g_object_ref (after);
  for (LullSide side = 0; side < LULL_N_SIDES; side++)
    g_signal_connect_object (self->documents[side], "analysis-changed", G_CALLBACK (lull_tool_page_forget), self,
                             G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
