#include <glib/gi18n.h>

#include "analysis/compare/lull-step-choice.h"
#include "model/capture/lull-labels.h"
#include "ui/document/lull-navigation.h"
#include "ui/pages/lull-figures.h"
#include "ui/pages/lull-pages.h"
#include "ui/pages/lull-tool-page.h"
#include "ui/widgets/lull-bar-chart.h"
#include "ui/widgets/lull-step-view.h"
#include "ui/widgets/lull-widgets.h"

#define STEP_VIEW_WIDTH 380

G_DECLARE_FINAL_TYPE (LullStepsPage, lull_steps_page, LULL, STEPS_PAGE, LullToolPage)

struct _LullStepsPage
{
  LullToolPage parent_instance;

  GtkDropDown *filter;
  GtkLabel *summary;
  LullBarChart *chart;
  LullStepView *view;

  GArray *filters; /* LullStepFilter */
  LullStepChoice *choice;
  guint rank; /* of the selected step, from the slowest */
};

G_DEFINE_FINAL_TYPE (LullStepsPage, lull_steps_page, LULL_TYPE_TOOL_PAGE)

static LullColor
get_color (gpointer owner, gboolean stands_out)
{
  const LullPalette *palette = lull_get_palette ();

  return stands_out ? palette->families[LULL_FAMILY_BLOCKING]
                    : lull_color_mix (palette->compute, palette->background, 0.35);
}

static char *
label_edge (gpointer owner, guint edge)
{
  const LullStepChoice *choice = LULL_STEPS_PAGE (owner)->choice;
  LullSpan all = { lull_step_choice_get (choice, 0)->span.start_ns,
                   lull_step_choice_get (choice, choice->n_steps - 1)->span.end_ns };
  gint64 time_ns = edge < choice->n_steps ? lull_step_choice_get (choice, edge)->span.start_ns : all.end_ns;

  return g_strdup (lull_format_time (time_ns, MAX (lull_span_length (all) / 50, 1)).text);
}

static char *
describe (gpointer owner, guint bar)
{
  const LullStepChoice *choice = LULL_STEPS_PAGE (owner)->choice;
  const LullCapture *capture = choice->analysis->capture;
  const LullStep *step = lull_step_choice_get (choice, bar);
  gint64 length_ns = lull_span_length (step->span);
  /* Translators: a step's duration, its start, and its ratio to the median duration. */
  g_autofree char *text = g_strdup_printf (_ ("%s at %s · %.1f× median"), lull_format_duration (length_ns).text,
                                           lull_format_time (step->span.start_ns, MAX (choice->median_ns / 10, 1)).text,
                                           (double) length_ns / (double) MAX (choice->median_ns, 1));
  g_autofree char *gpu =
      step->gpu >= 0 && capture->n_gpus > 1 ? lull_gpu_dup_label (capture, &capture->gpus[step->gpu], NULL) : NULL;

  return g_strjoin (LULL_SEPARATOR, text, gpu, NULL);
}

static void
explain (LullStepsPage *self, guint rank)
{
  guint bar = self->choice->slowest[rank];
  g_autofree char *title = describe (self, bar);

  self->rank = rank;
  lull_bar_chart_select (self->chart, bar);
  lull_step_view_show (self->view, lull_tool_page_get_document (self), self->choice->steps[bar], title);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "steps.slower", rank > 0);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "steps.faster", rank + 1 < self->choice->n_steps);
}

static void
go_to (LullStepsPage *self, guint rank)
{
  explain (self, rank);
  lull_show_step (lull_tool_page_get_document (self), lull_step_choice_get (self->choice, self->choice->slowest[rank]));
}

/* Returns FALSE unless the event that is selected in the timeline is one of the steps. */
static gboolean
find_selected (LullStepsPage *self, guint *rank)
{
  LullEventRef selection = lull_document_get_selection (lull_tool_page_get_document (self));

  for (guint i = 0; selection.track != LULL_NO_TRACK && i < self->choice->n_steps; i++)
    if (lull_event_ref_equal (lull_step_choice_get (self->choice, self->choice->slowest[i])->range, selection))
      {
        *rank = i;
        return TRUE;
      }
  return FALSE;
}

static void
on_selection_changed (LullStepsPage *self)
{
  guint rank;

  if (self->choice != NULL && find_selected (self, &rank) && rank != self->rank)
    explain (self, rank);
}

static void
choose_bar (gpointer owner, guint bar)
{
  LullStepsPage *self = owner;
  guint rank = 0;

  while (self->choice->slowest[rank] != bar)
    rank++;
  go_to (self, rank);
}

static void
on_go (GtkWidget *widget, const char *name, GVariant *parameter)
{
  LullStepsPage *self = LULL_STEPS_PAGE (widget);

  if (g_str_equal (name, "steps.slowest"))
    go_to (self, 0);
  else
    go_to (self, g_str_equal (name, "steps.slower") ? self->rank - 1 : self->rank + 1);
}

static void
drop_choice (LullStepsPage *self)
{
  lull_bar_chart_set_bars (self->chart, NULL, 0);
  lull_step_view_clear (self->view);
  g_clear_pointer (&self->choice, lull_step_choice_free);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "steps.slowest", FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "steps.slower", FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "steps.faster", FALSE);
}

static void
summarize (LullStepsPage *self)
{
  const LullStepChoice *choice = self->choice;
  const char *name = lull_namer_get (NULL, choice->analysis->capture, choice->analysis->step_name);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *count = lull_dup_count (choice->n_steps);
  g_autofree char *n_slow = lull_dup_count (choice->n_slow);
  g_autofree char *scope = lull_tool_page_dup_stretch (self);

  /* A numbered name, such as "step 0", is that of only one. */
  if (*name != '\0' && strpbrk (name, G_CSET_DIGITS) == NULL)
    g_string_printf (text, "%s × %s", count, name);
  else
    g_string_printf (text, ngettext ("%s step", "%s steps", choice->n_steps), count);
  g_string_append (text, LULL_SEPARATOR);
  g_string_append_printf (text, _ ("median %s"), lull_format_duration (choice->median_ns).text);
  g_string_append (text, LULL_SEPARATOR);
  if (choice->n_slow > 0)
    g_string_append_printf (text, ngettext ("%s slow", "%s slow", choice->n_slow), n_slow);
  else
    g_string_append (text, _ ("none slow"));
  if (lull_tool_page_has_range (self))
    g_string_append_printf (text, LULL_SEPARATOR "%s", scope);
  gtk_label_set_text (self->summary, text->str);
}

typedef struct
{
  LullAnalysis *analysis;
  LullStepFilter filter;
  LullSpan span;
  LullStepChoice *choice;
  GArray *bars;
} Job;

static void
choose_steps (gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  job->choice = lull_step_choice_new (job->analysis, job->filter, job->span);
  for (guint i = 0; i < job->choice->n_steps; i++)
    {
      const LullStep *step = lull_step_choice_get (job->choice, i);

      g_array_append_vals (job->bars, &(LullChartBar){ lull_span_length (step->span), step->is_slow }, 1);
    }
}

static void
take_steps (gpointer owner, gpointer data)
{
  LullStepsPage *self = owner;
  Job *job = data;
  guint rank;

  drop_choice (self);
  if (job->choice->n_steps == 0)
    {
      lull_tool_page_show_message (
          self, _ ("No Steps"), _ ("There are none in the measured range. Press Escape in the timeline to drop it."));
      return;
    }

  self->choice = g_steal_pointer (&job->choice);
  lull_bar_chart_set_bars (self->chart, job->bars, self->choice->median_ns);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "steps.slowest", TRUE);
  summarize (self);
  explain (self, find_selected (self, &rank) ? rank : 0);
  lull_tool_page_show_content (self);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  lull_analysis_unref (job->analysis);
  g_clear_pointer (&job->choice, lull_step_choice_free);
  g_array_unref (job->bars);
  g_free (job);
}

static void
list_filters (LullStepsPage *self, const LullAnalysis *analysis)
{
  GPtrArray *labels = g_ptr_array_new_with_free_func (g_free);

  self->filters = lull_list_step_filters (analysis);
  g_ptr_array_add (labels, g_strdup (_ ("All steps")));
  for (guint i = 1; i < self->filters->len; i++)
    {
      LullStepFilter filter = g_array_index (self->filters, LullStepFilter, i);

      g_ptr_array_add (labels, filter.gpu != NULL ? lull_gpu_dup_label (analysis->capture, filter.gpu, NULL)
                                                  : lull_thread_dup_label (analysis->capture, filter.thread, NULL));
    }
  lull_tool_page_set_choices (self, self->filter, labels);
}

static void
lull_steps_page_refresh (LullToolPage *page)
{
  static const LullJobKind choosing = { choose_steps, take_steps, job_free };
  LullStepsPage *self = LULL_STEPS_PAGE (page);
  const LullAnalysis *analysis = lull_document_get_analysis (lull_tool_page_get_document (self));
  Job *job;

  if (analysis == NULL)
    {
      lull_tool_page_show_message (self, _ ("Still Analyzing"), _ ("The steps appear together with the stalls."));
      return;
    }
  if (analysis->n_steps == 0)
    {
      lull_tool_page_show_message (
          self, _ ("No Repeating Step"),
          _ ("Put an NVTX range around each step or frame, or call step() on PyTorch’s profiler, "
             "and record several of them."));
      return;
    }

  if (self->filters == NULL)
    list_filters (self, analysis);
  job = g_new (Job, 1);
  *job = (Job){ lull_analysis_ref (analysis),
                g_array_index (self->filters, LullStepFilter, gtk_drop_down_get_selected (self->filter)),
                lull_tool_page_get_span (self), .bars = g_array_new (FALSE, FALSE, sizeof (LullChartBar)) };
  lull_tool_page_start_job (self, &choosing, job);
}

static void
lull_steps_page_forget (LullToolPage *page)
{
  LullStepsPage *self = LULL_STEPS_PAGE (page);

  drop_choice (self);
  g_clear_pointer (&self->filters, g_array_unref);
  gtk_widget_set_visible (GTK_WIDGET (self->filter), FALSE);
}

static void
lull_steps_page_class_init (LullStepsPageClass *klass)
{
  klass->parent_class.refresh = lull_steps_page_refresh;
  klass->parent_class.forget = lull_steps_page_forget;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "steps.slowest", NULL, on_go);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "steps.slower", NULL, on_go);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "steps.faster", NULL, on_go);
}

static void
lull_steps_page_init (LullStepsPage *self)
{
  static const LullBarSource source = { get_color, lull_dup_duration, label_edge, describe, choose_bar };

  self->filter = lull_tool_page_add_choices (self, _ ("Whose steps"));
  self->summary = lull_tool_page_add_summary (self);
  lull_tool_page_add_tool (
      self, g_object_new (GTK_TYPE_BUTTON, "label", _ ("Go to Slowest"), "action-name", "steps.slowest", NULL));
  lull_tool_page_add_button (self, "go-up-symbolic", _ ("Next Slower Step"), "steps.slower");
  lull_tool_page_add_button (self, "go-down-symbolic", _ ("Next Faster Step"), "steps.faster");

  self->chart = lull_bar_chart_new (_ ("Durations of the steps"), &source, self);
  self->view = lull_step_view_new ();
  lull_tool_page_set_split_content (self, GTK_WIDGET (self->chart), GTK_WIDGET (self->view), STEP_VIEW_WIDTH);
  lull_steps_page_forget (LULL_TOOL_PAGE (self));
}

GtkWidget *
lull_steps_page_new (LullDocument *document)
{
  GtkWidget *self = lull_tool_page_new (lull_steps_page_get_type (), document, _ ("Steps"));

  g_signal_connect_object (document, "analysis-changed", G_CALLBACK (lull_tool_page_forget), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "selection-changed", G_CALLBACK (on_selection_changed), self, G_CONNECT_SWAPPED);
  lull_tool_page_follow (self, document, "range-changed");
  return self;
}
