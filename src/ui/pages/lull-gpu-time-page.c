/* GPU time by kind of kernel, or by what launched it. */

#include <glib/gi18n.h>

#include "analysis/compare/lull-cost-changes.h"
#include "ui/pages/lull-budget-table.h"
#include "ui/pages/lull-launcher-table.h"
#include "ui/pages/lull-pages.h"
#include "ui/pages/lull-what-if-button.h"
#include "ui/widgets/lull-widgets.h"

/* The choices after this one are the kinds of launcher. */
#define CHOICE_CLASSES 0

G_DECLARE_FINAL_TYPE (LullGpuTimePage, lull_gpu_time_page, LULL, GPU_TIME_PAGE, LullToolPage)

struct _LullGpuTimePage
{
  LullToolPage parent_instance;

  GtkDropDown *kind;
  GtkDropDown *nesting;
  GtkLabel *summary;
  GtkStack *tables;
  LullBudgetTable *budget;
  LullLauncherTable *launchers;
};

G_DEFINE_FINAL_TYPE (LullGpuTimePage, lull_gpu_time_page, LULL_TYPE_TOOL_PAGE)

typedef struct
{
  LullCapture *capture;
  LullScope scope;

  LullAnalysis *analysis; /* nullable */
  LullBudget budget;

  LullLauncherKind kind;
  LullNesting nesting;
  LullLauncherOrder order;
  LullAttribution *attribution;
} Job;

static void
job_free (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->attribution, lull_attribution_unref);
  g_clear_pointer (&job->analysis, lull_analysis_unref);
  lull_scope_release (&job->scope);
  lull_capture_unref (job->capture);
  g_free (job);
}

static void
show_table (LullGpuTimePage *self, GtkWidget *table, const char *totals)
{
  g_autofree char *scope = lull_tool_page_dup_scope (self);
  g_autofree char *summary = g_strjoin (LULL_SEPARATOR, totals, scope, NULL);

  gtk_label_set_text (self->summary, summary);
  gtk_stack_set_visible_child (self->tables, table);
  lull_tool_page_show_content (self);
}

static void
count_classes (gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  g_autoptr (GArray) steps = job->analysis != NULL ? lull_analysis_list_step_spans (job->analysis) : NULL;

  lull_budget_fill (&job->budget, job->capture, &job->scope, steps, cancellable, NULL);
}

static void
take_classes (gpointer owner, gpointer data)
{
  LullGpuTimePage *self = owner;
  const LullBudget *budget = &((const Job *) data)->budget;
  g_autoptr (GString) totals = g_string_new (NULL);

  for (LullStepKind kind = 0; kind < LULL_N_STEP_KINDS; kind++)
    if (budget->steps[kind].count > 0)
      {
        g_autofree char *text = lull_budget_dup_step_text (budget, kind);

        g_string_append_printf (totals, totals->len > 0 ? LULL_SEPARATOR "%s" : "%s", text);
      }
  if (totals->len == 0)
    g_string_printf (totals, _ ("%s of GPU work"), lull_format_duration (budget->gpu_ns).text);

  lull_launcher_table_clear (self->launchers);
  lull_budget_table_show (self->budget, budget);
  if (budget->n_rows > 0)
    show_table (self, GTK_WIDGET (lull_budget_table_get_widget (self->budget)), totals->str);
  else
    lull_tool_page_show_nothing (self, _ ("No Kernels"), _ ("This capture holds no GPU work."));
}

static void
attribute (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  job->attribution = lull_attribution_new (job->capture, &job->scope, job->kind, job->nesting, cancellable, NULL);
  if (job->attribution != NULL)
    lull_launcher_order_apply (job->order, job->attribution);
}

static void
take_attribution (gpointer owner, gpointer data)
{
  LullGpuTimePage *self = owner;
  const Job *job = data;
  g_autofree char *totals = lull_attribution_dup_totals (job->attribution);

  lull_launcher_table_show (self->launchers, job->attribution);
  if (job->attribution->n_rows > 1)
    show_table (self, lull_launcher_table_get_widget (self->launchers), totals);
  else
    lull_tool_page_show_nothing (self, _ ("Nothing to Count"), lull_launcher_kind_get_advice (job->kind));
}

static void
lull_gpu_time_page_refresh (LullToolPage *page)
{
  static const LullJobKind counting = { count_classes, take_classes, job_free };
  static const LullJobKind attributing = { attribute, take_attribution, job_free };
  LullGpuTimePage *self = LULL_GPU_TIME_PAGE (page);
  LullDocument *document = lull_tool_page_get_document (self);
  LullScope scope = lull_document_get_scope (document);
  guint choice = gtk_drop_down_get_selected (self->kind);
  Job *job = g_new (Job, 1);

  *job = (Job){ lull_capture_ref (lull_document_get_capture (document)), lull_scope_copy (&scope) };
  gtk_widget_set_visible (GTK_WIDGET (self->nesting), choice != CHOICE_CLASSES);
  if (choice == CHOICE_CLASSES)
    {
      job->analysis = lull_document_ref_analysis (document);
      lull_tool_page_start_job (self, &counting, job);
      return;
    }
  job->kind = choice - 1;
  job->nesting = gtk_drop_down_get_selected (self->nesting);
  job->order = lull_launcher_table_get_order (self->launchers, job->kind);
  lull_tool_page_start_job (self, &attributing, job);
}

static void
lull_gpu_time_page_forget (LullToolPage *page)
{
  lull_launcher_table_clear (LULL_GPU_TIME_PAGE (page)->launchers);
}

/* Only the kinds of kernel need the steps. */
static void
on_analysis_changed (LullGpuTimePage *self)
{
  if (gtk_drop_down_get_selected (self->kind) == CHOICE_CLASSES)
    lull_tool_page_invalidate (self);
}

static gboolean
get_subject (gpointer page, LullWhatIfSubject *subject)
{
  LullGpuTimePage *self = page;
  gboolean shows_classes = gtk_drop_down_get_selected (self->kind) == CHOICE_CLASSES;
  const LullBudgetRow *kind = shows_classes ? lull_budget_table_get_selected (self->budget) : NULL;
  const LullAttributionRow *launcher = shows_classes ? NULL : lull_launcher_table_get_selected (self->launchers);

  if (kind != NULL)
    *subject = (LullWhatIfSubject){ LULL_SCALE_CLASS, .work_class = kind->work_class };
  else if (launcher != NULL)
    *subject = (LullWhatIfSubject){ launcher->is_merged ? LULL_SCALE_STEM : LULL_SCALE_NAME, launcher->name };
  return kind != NULL || launcher != NULL;
}

static gboolean
on_escape (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  return lull_launcher_table_unselect (LULL_GPU_TIME_PAGE (widget)->launchers);
}

/* Without the table in sight, nothing would explain why the timeline is dimmed. */
static void
lull_gpu_time_page_unmap (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (lull_gpu_time_page_parent_class)->unmap (widget);
  lull_launcher_table_unselect (LULL_GPU_TIME_PAGE (widget)->launchers);
}

static void
lull_gpu_time_page_finalize (GObject *object)
{
  LullGpuTimePage *self = LULL_GPU_TIME_PAGE (object);

  lull_budget_table_free (self->budget);
  lull_launcher_table_free (self->launchers);
  G_OBJECT_CLASS (lull_gpu_time_page_parent_class)->finalize (object);
}

static void
lull_gpu_time_page_class_init (LullGpuTimePageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lull_gpu_time_page_finalize;
  GTK_WIDGET_CLASS (klass)->unmap = lull_gpu_time_page_unmap;
  klass->parent_class.refresh = lull_gpu_time_page_refresh;
  klass->parent_class.forget = lull_gpu_time_page_forget;
  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (klass), GDK_KEY_Escape, 0, on_escape, NULL);
}

static void
lull_gpu_time_page_init (LullGpuTimePage *self)
{
  GPtrArray *nestings = g_ptr_array_new ();

  self->kind = lull_tool_page_add_costs (self, NULL);
  g_ptr_array_insert (nestings, LULL_NESTING_FLAT, _ ("List"));
  g_ptr_array_insert (nestings, LULL_NESTING_TOP_DOWN, _ ("Top-down"));
  g_ptr_array_insert (nestings, LULL_NESTING_BOTTOM_UP, _ ("Bottom-up"));
  self->nesting = lull_tool_page_add_choices (self, _ ("Arrangement"));
  lull_tool_page_set_choices (self, self->nesting, nestings);
  gtk_widget_set_visible (GTK_WIDGET (self->nesting), FALSE);
  self->summary = lull_tool_page_add_summary (self);
  lull_add_what_if_button (self, get_subject);

  self->budget = lull_budget_table_new ();
  self->launchers = lull_launcher_table_new (self);
  self->tables = GTK_STACK (gtk_stack_new ());
  gtk_stack_add_child (self->tables, GTK_WIDGET (lull_budget_table_get_widget (self->budget)));
  gtk_stack_add_child (self->tables, lull_launcher_table_get_widget (self->launchers));
  lull_tool_page_set_content (self, GTK_WIDGET (self->tables));
}

GtkWidget *
lull_gpu_time_page_new (LullDocument *document)
{
  GtkWidget *self = lull_tool_page_new (lull_gpu_time_page_get_type (), document, _ ("GPU time"));

  lull_tool_page_follow (self, document, "scope-changed");
  g_signal_connect_object (document, "analysis-changed", G_CALLBACK (on_analysis_changed), self, G_CONNECT_SWAPPED);
  return self;
}
