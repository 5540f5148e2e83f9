/* Statistics by name. Activating a row, or choosing a bar of its histogram, puts the events in the table's place. */

#include <glib/gi18n.h>

#include "model/capture/lull-labels.h"
#include "query/attribution/lull-attribution.h"
#include "ui/pages/lull-event-table.h"
#include "ui/pages/lull-figures.h"
#include "ui/pages/lull-pages.h"
#include "ui/pages/lull-stats-rows.h"
#include "ui/pages/lull-what-if-button.h"
#include "ui/widgets/lull-histogram-view.h"
#include "ui/widgets/lull-widgets.h"

/* More rows than this are sorted by a job. */
#define QUICK_SORT_ROWS 20000

#define HISTOGRAM_WIDTH 230

G_DECLARE_FINAL_TYPE (LullStatsPage, lull_stats_page, LULL, STATS_PAGE, LullToolPage)

struct _LullStatsPage
{
  LullToolPage parent_instance;

  GtkWidget *back;
  GtkDropDown *group;
  GtkLabel *summary;
  GtkLabel *command;
  GtkStack *tables;
  LullGrid *table;
  LullEventTable *events;
  LullHistogramView *histogram;

  const LullGridColumn *columns;
  LullStats *stats;
  LullNameId name;  /* of the selected row */
  LullQuery listed; /* its text is NULL unless events are shown */
};

G_DEFINE_FINAL_TYPE (LullStatsPage, lull_stats_page, LULL_TYPE_TOOL_PAGE)

static const LullCapture *
get_capture (LullStatsPage *self)
{
  return lull_document_get_capture (lull_tool_page_get_document (self));
}

static gboolean
is_up_to_date (LullStatsPage *self)
{
  LullScope scope = lull_document_get_scope (lull_tool_page_get_document (self));

  return self->stats != NULL && self->stats->group == gtk_drop_down_get_selected (self->group)
         && lull_scope_equal (&self->stats->scope, &scope);
}

static void
show_table (LullStatsPage *self, LullGrid *table, const char *summary)
{
  g_autofree char *scope = lull_tool_page_dup_scope (self);
  g_autofree char *text = g_strjoin (LULL_SEPARATOR, summary, scope, NULL);
  gboolean had_focus =
      gtk_widget_get_focus_child (GTK_WIDGET (self->tables)) != NULL || gtk_widget_is_focus (self->back);

  gtk_label_set_text (self->summary, text);
  gtk_stack_set_visible_child (self->tables, GTK_WIDGET (table));
  if (had_focus)
    gtk_widget_grab_focus (GTK_WIDGET (table));
  gtk_widget_set_visible (self->back, table != self->table);
  lull_tool_page_show_content (self);
}

/* Events */

static void
on_listed (gpointer page, guint64 n_events, const GError *error)
{
  LullStatsPage *self = page;
  g_autofree char *count = lull_dup_count (n_events);
  g_autofree char *name = NULL;
  g_autofree char *summary = NULL;

  if (self->listed.text == NULL)
    return;
  name = lull_shorten_name (self->listed.text);
  if (self->listed.max_duration_ns < G_MAXINT64)
    /* Translators: so many events of a name, with durations from one time to another. */
    summary = g_strdup_printf (_ ("%s × %s of %s to %s"), count, name,
                               lull_format_duration (self->listed.min_duration_ns).text,
                               lull_format_duration (MAX (self->listed.max_duration_ns, 0)).text);
  else
    summary = g_strdup_printf ("%s × %s", count, name);
  show_table (self, lull_event_table_get_widget (self->events), summary);
}

static void
list_events (LullStatsPage *self, gint64 min_ns, gint64 max_ns)
{
  if (!is_up_to_date (self))
    return;
  self->listed = (LullQuery){
    .text = lull_capture_get_name (get_capture (self), self->name).text,
    .is_whole = TRUE,
    .min_duration_ns = min_ns,
    .max_duration_ns = max_ns == 0 ? LULL_ONLY_INSTANTS : max_ns,
    .kinds = lull_group_get_kinds (self->stats->group),
    .skips_projections = TRUE,
  };
  lull_event_table_list (self->events, &self->listed, TRUE);
}

static void
activate_row (gpointer owner, guint64 index)
{
  lull_histogram_view_unselect (LULL_STATS_PAGE (owner)->histogram);
  list_events (owner, 0, G_MAXINT64);
}

/* Statistics */

static void
show_stats (LullStatsPage *self)
{
  g_autofree char *totals = lull_stats_dup_summary (self->stats);

  self->listed.text = NULL;
  lull_histogram_view_unselect (self->histogram);
  show_table (self, self->table, totals);
}

static void
fill_row (gpointer owner, guint64 index, LullGridRow *row)
{
  lull_stats_fill_row (LULL_STATS_PAGE (owner)->stats, get_capture (owner), index, row);
}

static void
choose_row (gpointer owner, guint64 index)
{
  LullStatsPage *self = owner;

  self->name = self->stats->rows[index].name;
  lull_histogram_view_show (self->histogram, get_capture (self), self->stats, index);
}

static void
select_row (LullStatsPage *self, guint index)
{
  lull_grid_reset (self->table, self->stats->n_rows);
  lull_grid_select (self->table, index);
  choose_row (self, index);
}

static void
sort_rows (gpointer owner)
{
  LullStatsPage *self = owner;
  gboolean descending;
  guint column = lull_grid_get_sort (self->table, &descending);

  if (!is_up_to_date (self) || self->stats->n_rows == 0 || self->stats->n_rows > QUICK_SORT_ROWS)
    {
      self->name = LULL_NO_NAME;
      lull_tool_page_invalidate (self);
      return;
    }
  lull_stats_sort_rows (self->stats, get_capture (self), column, descending);
  select_row (self, 0);
}

typedef struct
{
  LullCapture *capture;
  LullGroup group;
  LullScope scope;
  LullNameId name;
  guint column;
  gboolean is_descending;
  LullStats *stats;
  guint row; /* that of the name, else the first */
} Job;

static void
compute (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  if (job->group == LULL_GROUP_RANGE)
    job->stats = lull_range_stats_new (job->capture, &job->scope, cancellable, NULL);
  else
    job->stats = lull_stats_new (job->capture, job->group, &job->scope, cancellable, NULL);
  if (job->stats == NULL)
    return;
  if (job->column != LULL_STATS_TOTAL || !job->is_descending)
    lull_stats_sort_rows (job->stats, job->capture, job->column, job->is_descending);
  for (guint i = 0; i < job->stats->n_rows; i++)
    if (job->stats->rows[i].name == job->name && job->name != LULL_NO_NAME)
      job->row = i;
}

static void
take_stats (gpointer owner, gpointer data)
{
  LullStatsPage *self = owner;
  Job *job = data;

  g_clear_pointer (&self->stats, lull_stats_free);
  self->stats = g_steal_pointer (&job->stats);

  if (self->stats->n_rows > 0)
    {
      select_row (self, job->row);
      show_stats (self);
      return;
    }

  lull_grid_reset (self->table, 0);
  gtk_widget_set_visible (self->back, FALSE);
  lull_tool_page_show_nothing (self, _ ("Nothing to Count"),
                               _ ("This capture holds none of this kind. Choose another above."));
}

static void
job_free (gpointer data)
{
  Job *job = data;

  lull_scope_release (&job->scope);
  lull_capture_unref (job->capture);
  g_clear_pointer (&job->stats, lull_stats_free);
  g_free (job);
}

/* Empties the table when the columns change. Ranges are sorted by their own GPU time, since by total time the outermost
 * ones would come first. */
static void
choose_columns (LullStatsPage *self, LullGroup group)
{
  guint n_columns;
  const LullGridColumn *columns = lull_stats_get_columns (group, &n_columns);

  if (columns != self->columns)
    {
      self->columns = columns;
      lull_grid_reset (self->table, 0);
      lull_grid_set_columns (self->table, columns, LULL_N_STATS_COLUMNS);
      lull_grid_set_sort (self->table, group == LULL_GROUP_RANGE ? LULL_STATS_SELF_GPU : LULL_STATS_TOTAL, TRUE);
    }
  lull_grid_set_n_columns (self->table, n_columns);
}

static void
lull_stats_page_refresh (LullToolPage *page)
{
  static const LullJobKind computing = { compute, take_stats, job_free };
  LullStatsPage *self = LULL_STATS_PAGE (page);
  LullGroup group = gtk_drop_down_get_selected (self->group);
  LullDocument *document = lull_tool_page_get_document (self);
  LullScope scope = lull_document_get_scope (document);
  gboolean has_command = scope.tracks == NULL && scope.search == NULL;
  g_autofree char *command = lull_stats_dup_command (lull_document_get_paths (document),
                                                     lull_document_get_alignment (document), group, scope.span);
  Job *job;

  gtk_label_set_text (self->command, has_command ? command : "");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "stats.copy-command", has_command);
  choose_columns (self, group);
  if (self->listed.text != NULL && is_up_to_date (self))
    {
      lull_event_table_list (self->events, &self->listed, FALSE);
      return;
    }

  self->listed.text = NULL;
  job = g_new (Job, 1);
  *job = (Job){ lull_capture_ref (get_capture (self)), group, lull_scope_copy (&scope), self->name };
  job->column = lull_grid_get_sort (self->table, &job->is_descending);
  lull_tool_page_start_job (self, &computing, job);
}

static void
lull_stats_page_forget (LullToolPage *page)
{
  LullStatsPage *self = LULL_STATS_PAGE (page);

  lull_grid_reset (self->table, 0);
  lull_event_table_clear (self->events);
  lull_histogram_view_clear (self->histogram);
  gtk_widget_set_visible (self->back, FALSE);
  g_clear_pointer (&self->stats, lull_stats_free);
  self->name = LULL_NO_NAME;
  self->listed.text = NULL;
}

static void
on_back (GtkWidget *widget, const char *name, GVariant *parameter)
{
  LullStatsPage *self = LULL_STATS_PAGE (widget);

  if (self->listed.text != NULL)
    show_stats (self);
}

static gboolean
on_escape (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  return LULL_STATS_PAGE (widget)->listed.text != NULL && gtk_widget_activate_action (widget, "stats.back", NULL);
}

static void
on_copy_command (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), gtk_label_get_text (LULL_STATS_PAGE (widget)->command));
}

static void
lull_stats_page_finalize (GObject *object)
{
  lull_event_table_free (LULL_STATS_PAGE (object)->events);
  G_OBJECT_CLASS (lull_stats_page_parent_class)->finalize (object);
}

static void
lull_stats_page_class_init (LullStatsPageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lull_stats_page_finalize;
  klass->parent_class.refresh = lull_stats_page_refresh;
  klass->parent_class.forget = lull_stats_page_forget;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "stats.back", NULL, on_back);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "stats.copy-command", NULL, on_copy_command);
  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (klass), GDK_KEY_Escape, 0, on_escape, NULL);
}

/* The replay has no way to scale calls. */
static gboolean
get_subject (gpointer page, LullWhatIfSubject *subject)
{
  LullStatsPage *self = page;

  *subject = (LullWhatIfSubject){ LULL_SCALE_NAME, self->name };
  return is_up_to_date (self) && self->stats->n_rows > 0 && self->stats->group != LULL_GROUP_API
         && self->stats->group != LULL_GROUP_OS;
}

static void
add_tools (LullStatsPage *self)
{
  self->back = lull_tool_page_add_button (self, "go-previous-symbolic", _ ("Back to the Statistics"), "stats.back");
  gtk_widget_set_visible (self->back, FALSE);
  self->group = lull_tool_page_add_groups (self, NULL);
  self->summary = lull_tool_page_add_summary (self);

  self->command = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 48,
                                "selectable", TRUE, "focusable", FALSE, "css-classes",
                                (const char *[]){ "monospace", "caption", "dim-label", NULL }, NULL);
  g_object_bind_property (self->command, "label", self->command, "tooltip-text", G_BINDING_DEFAULT);
  lull_tool_page_add_tool (self, GTK_WIDGET (self->command));
  lull_tool_page_add_button (self, "edit-copy-symbolic", _ ("Copy the Command That Prints This"), "stats.copy-command");
  lull_add_what_if_button (self, get_subject);
}

static void
lull_stats_page_init (LullStatsPage *self)
{
  static const LullGridSource source = { fill_row, choose_row, activate_row, sort_rows };
  guint n_columns;

  add_tools (self);
  self->table =
      lull_grid_new (_ ("Statistics"), lull_stats_get_columns (LULL_GROUP_KERNEL, &n_columns), 1, &source, self);
  self->events = lull_event_table_new (self, TRUE, on_listed);
  self->tables = GTK_STACK (gtk_stack_new ());
  gtk_stack_add_child (self->tables, GTK_WIDGET (self->table));
  gtk_stack_add_child (self->tables, GTK_WIDGET (lull_event_table_get_widget (self->events)));

  self->histogram = lull_histogram_view_new ();
  g_signal_connect_swapped (self->histogram, "chosen", G_CALLBACK (list_events), self);
  lull_tool_page_set_split_content (self, GTK_WIDGET (self->tables), GTK_WIDGET (self->histogram), HISTOGRAM_WIDTH);
}

GtkWidget *
lull_stats_page_new (LullDocument *document)
{
  GtkWidget *self = lull_tool_page_new (lull_stats_page_get_type (), document, _ ("Statistics"));

  lull_tool_page_follow (self, document, "scope-changed");
  return self;
}
