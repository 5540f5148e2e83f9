#include "ui/panels/lull-finding-story.h"

#include <glib/gi18n.h>

#include "model/capture/lull-abridge.h"
#include "model/capture/lull-labels.h"
#include "ui/document/lull-job.h"
#include "ui/widgets/lull-split-bar.h"
#include "ui/widgets/lull-widgets.h"

struct _LullFindingStory
{
  GtkBox parent_instance;

  GtkLabel *place;
  GtkWidget *stepper;
  GtkWidget *chain;
  GtkWidget *words;

  LullDocument *document;
  GCancellable *job;
};

typedef struct
{
  LullAnalysis *analysis;
  guint finding;
  guint occurrence;
  LullWords *words;
} Request;

G_DEFINE_TYPE (LullFindingStory, lull_finding_story, GTK_TYPE_BOX)

static char *
dup_link_caption (const LullCapture *capture, const LullLink *link, const LullEvent *event)
{
  g_autofree char *path = lull_track_dup_path (capture, &capture->tracks[link->event.track], NULL);
  GString *caption = g_string_new (lull_part_get_label (link->part));

  g_string_append_printf (caption, LULL_SEPARATOR "%s", path);
  if (event->kind == LULL_EVENT_RESIDENCY)
    g_string_append_printf (caption, LULL_SEPARATOR "pid %" G_GINT64_FORMAT, event->value);
  if (event->end_ns > event->start_ns)
    g_string_append_printf (caption, LULL_SEPARATOR "%s", lull_format_duration (event->end_ns - event->start_ns).text);
  if (link->repeats > 1)
    g_string_append_printf (caption, LULL_SEPARATOR "%u×", link->repeats);
  return g_string_free (caption, FALSE);
}

static GtkWidget *
make_link (LullDocument *document, LullCause cause, const LullLink *link, guint number, const char *label)
{
  const LullCapture *capture = lull_document_get_capture (document);
  GtkWidget *line = lull_row_new (8);
  GtkWidget *badge = lull_append (line, gtk_button_new ());
  GtkWidget *column = lull_append (line, lull_column_new (0));
  g_autofree char *action = g_strdup_printf (_ ("Show Event %u"), number);
  g_autofree char *caption = NULL;
  const char *name;
  LullEvent event;

  lull_capture_get_event (capture, link->event, &event);
  name = lull_capture_get_name (capture, event.name).text;
  caption = dup_link_caption (capture, link, &event);

  g_object_set (badge, "valign", GTK_ALIGN_START, "tooltip-text", action, "child",
                lull_badge_new (lull_cause_color (cause), number), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (badge), GTK_ACCESSIBLE_PROPERTY_LABEL, action, -1);
  gtk_widget_add_css_class (badge, "lull-badge");
  lull_button_show_event (badge, document, link->event);
  if (link->part == LULL_PART_CULPRIT)
    gtk_widget_add_css_class (line, "lull-culprit");

  gtk_widget_set_hexpand (column, TRUE);
  gtk_widget_set_tooltip_text (lull_append (column, lull_name_new (label)), g_str_equal (label, name) ? NULL : name);
  lull_append (column, lull_text_new (caption, "caption dim-label"));
  return line;
}

static void
add_commands (GtkWidget *words, const GStrv commands)
{
  for (guint i = 0; commands != NULL && commands[i] != NULL; i++)
    {
      GtkWidget *line = lull_row_new (4);

      if (i == 0)
        lull_append (words, lull_text_new (_ ("What to Record Next"), "lull-heading"));
      gtk_widget_add_css_class (lull_append (words, line), "lull-command");
      gtk_widget_set_hexpand (lull_append (line, lull_selectable_new (commands[i], "lull-name")), TRUE);
      lull_append (line, lull_copy_button_new (commands[i], _ ("Copy Command")));
    }
}

static void
describe (gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  request->words = lull_finding_describe (&request->analysis->findings[request->finding], request->occurrence,
                                          request->analysis->capture, NULL);
}

static void
show_words (gpointer owner, gpointer data)
{
  LullFindingStory *self = owner;
  const LullWords *words = ((const Request *) data)->words;

  lull_remove_children (self->words);
  lull_add_paragraph (self->words, _ ("What Happened"), words->explanation);
  lull_add_paragraph (self->words, _ ("How We Know"), words->evidence);
  add_commands (self->words, words->recapture);
}

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_pointer (&request->words, lull_words_free);
  lull_analysis_unref (request->analysis);
  g_free (request);
}

static void
show_place (LullFindingStory *self, const LullFinding *finding, guint index)
{
  const LullOccurrence *occurrence = &finding->occurrences[index];
  g_autofree char *when = g_strdup_printf (_ ("%s at %s"), lull_format_duration (occurrence->lost_ns).text,
                                           lull_format_time (occurrence->span.start_ns, LULL_MS).text);
  g_autofree char *which =
      g_strdup_printf (finding->count > finding->n_occurrences ? _ ("%u of the longest %u") : _ ("%u of %u"), index + 1,
                       finding->n_occurrences);
  g_autofree char *text = g_strconcat (when, finding->n_occurrences > 1 ? LULL_SEPARATOR : NULL, which, NULL);

  gtk_label_set_text (self->place, text);
  gtk_widget_set_visible (self->stepper, finding->n_occurrences > 1);
}

void
lull_finding_story_show (LullFindingStory *self, guint finding, guint occurrence)
{
  static const LullJobKind kind = { describe, show_words, request_free };
  const LullAnalysis *analysis = lull_document_get_analysis (self->document);
  const LullOccurrence *shown = &analysis->findings[finding].occurrences[occurrence];
  Request *request = g_new (Request, 1);
  const char *names[LULL_MAX_CHAIN];
  g_auto (GStrv) labels = NULL;

  for (guint i = 0; i < shown->n_links; i++)
    {
      LullEvent event;

      lull_capture_get_event (analysis->capture, shown->chain[i].event, &event);
      names[i] = lull_capture_get_name (analysis->capture, event.name).text;
    }
  labels = lull_abridge_names (names, shown->n_links);

  show_place (self, &analysis->findings[finding], occurrence);
  lull_remove_children (self->chain);
  for (guint i = 0; i < shown->n_links; i++)
    lull_append (self->chain,
                 make_link (self->document, analysis->findings[finding].cause, &shown->chain[i], i + 1, labels[i]));

  *request = (Request){ lull_analysis_ref (analysis), finding, occurrence };
  lull_job_start (&self->job, &kind, self, request);
}

static void
lull_finding_story_dispose (GObject *object)
{
  LullFindingStory *self = LULL_FINDING_STORY (object);

  lull_job_cancel (&self->job);
  g_clear_object (&self->document);

  G_OBJECT_CLASS (lull_finding_story_parent_class)->dispose (object);
}

static void
lull_finding_story_class_init (LullFindingStoryClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lull_finding_story_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, LULL_RESOURCE_PATH "/lull-finding-story.ui");
  gtk_widget_class_bind_template_child (widget_class, LullFindingStory, place);
  gtk_widget_class_bind_template_child (widget_class, LullFindingStory, stepper);
  gtk_widget_class_bind_template_child (widget_class, LullFindingStory, chain);
  gtk_widget_class_bind_template_child (widget_class, LullFindingStory, words);
}

static void
lull_finding_story_init (LullFindingStory *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
lull_finding_story_new (LullDocument *document)
{
  LullFindingStory *self = g_object_new (LULL_TYPE_FINDING_STORY, NULL);

  self->document = g_object_ref (document);
  return GTK_WIDGET (self);
}
