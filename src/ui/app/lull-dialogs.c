#include "ui/app/lull-dialogs.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#include "ui/widgets/lull-widgets.h"

#define BRIEF_TOAST_CHARS 30

#define CHOOSER_KEY "lull-chooser"

typedef struct
{
  LullPrompt prompt;
  GtkWindow *parent;
  AdwMessageDialog *dialog;
  GtkEditable *entry;
  GtkLabel *problem;
} Question;

static void
question_free (gpointer data)
{
  Question *question = data;

  if (question->prompt.free_data != NULL)
    question->prompt.free_data (question->prompt.data);
  g_free (question);
}

static gboolean
check_answer (Question *question, GError **error)
{
  return question->prompt.check == NULL
         || question->prompt.check (question->parent, gtk_editable_get_text (question->entry), error);
}

static void
on_typed (Question *question)
{
  adw_message_dialog_set_response_enabled (question->dialog, "accept", check_answer (question, NULL));
  gtk_widget_set_visible (GTK_WIDGET (question->problem), FALSE);
}

/* Shows the error on Enter, not while the answer is half typed. */
static void
on_entered (Question *question)
{
  g_autoptr (GError) error = NULL;

  if (check_answer (question, &error))
    {
      gtk_widget_activate_default (GTK_WIDGET (question->entry));
      return;
    }
  gtk_label_set_text (question->problem, error->message);
  gtk_widget_set_visible (GTK_WIDGET (question->problem), TRUE);
}

static void
on_accepted (Question *question)
{
  question->prompt.accept (question->parent, gtk_editable_get_text (question->entry), question->prompt.data);
}

void
lull_prompt (GtkWindow *parent, const LullPrompt *prompt)
{
  Question *question = g_new (Question, 1);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (parent, prompt->heading, prompt->body));

  *question = (Question){
    .prompt = *prompt,
    .parent = parent,
    .dialog = dialog,
    .entry = g_object_new (GTK_TYPE_ENTRY, "text", prompt->text != NULL ? prompt->text : "", NULL),
    .problem = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "max-width-chars", 30, NULL),
  };
  g_object_set_data_full (G_OBJECT (dialog), "lull-question", question, question_free);

  gtk_accessible_update_property (GTK_ACCESSIBLE (question->entry), GTK_ACCESSIBLE_PROPERTY_LABEL, prompt->heading, -1);
  gtk_widget_add_css_class (GTK_WIDGET (question->problem), "error");
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (question->entry));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (question->problem));
  adw_message_dialog_set_extra_child (dialog, box);
  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "accept", prompt->accept_label, NULL);
  adw_message_dialog_set_response_appearance (dialog, "accept", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "accept");
  on_typed (question);

  g_signal_connect_swapped (question->entry, "changed", G_CALLBACK (on_typed), question);
  g_signal_connect_swapped (question->entry, "activate", G_CALLBACK (on_entered), question);
  g_signal_connect_swapped (dialog, "response::accept", G_CALLBACK (on_accepted), question);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (GTK_WIDGET (question->entry));
}

typedef struct
{
  GtkNativeDialog *dialog;
  LullPathsFunc func;
} Choice;

static void
choice_free (gpointer data)
{
  Choice *choice = data;

  gtk_native_dialog_destroy (choice->dialog);
  g_object_unref (choice->dialog);
  g_free (choice);
}

char *
lull_file_dup_location (GFile *file)
{
  return g_file_peek_path (file) != NULL ? g_file_get_path (file) : g_file_get_uri (file);
}

static void
on_chosen (GtkFileChooser *chooser, int response, GtkWindow *parent)
{
  Choice *choice = g_object_steal_data (G_OBJECT (parent), CHOOSER_KEY);
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (chooser);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  LullPathsFunc func = choice->func;

  for (guint i = 0; i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      g_ptr_array_add (paths, lull_file_dup_location (file));
    }
  g_ptr_array_add (paths, NULL);
  choice_free (choice);

  if (response == GTK_RESPONSE_ACCEPT && paths->len > 1)
    func (parent, (const char *const *) paths->pdata);
}

static GtkFileChooser *
make_chooser (GtkWindow *parent, const char *title, GtkFileChooserAction action, LullPathsFunc func)
{
  Choice *choice = g_new (Choice, 1);

  *choice = (Choice){ GTK_NATIVE_DIALOG (gtk_file_chooser_native_new (title, parent, action, NULL, NULL)), func };
  gtk_native_dialog_set_modal (choice->dialog, TRUE);
  g_signal_connect (choice->dialog, "response", G_CALLBACK (on_chosen), parent);

  /* No toplevel list holds a native dialog, so its parent does. */
  g_object_set_data_full (G_OBJECT (parent), CHOOSER_KEY, choice, choice_free);
  return GTK_FILE_CHOOSER (choice->dialog);
}

void
lull_choose_files (GtkWindow *parent, const char *title, gboolean several, LullPathsFunc func)
{
  GtkFileChooser *chooser = make_chooser (parent, title, GTK_FILE_CHOOSER_ACTION_OPEN, func);

  gtk_file_chooser_set_select_multiple (chooser, several);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
lull_choose_folder (GtkWindow *parent, const char *title, LullPathsFunc func)
{
  gtk_native_dialog_show (
      GTK_NATIVE_DIALOG (make_chooser (parent, title, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, func)));
}

void
lull_choose_output (GtkWindow *parent, const char *title, const char *name, LullPathsFunc func)
{
  GtkFileChooser *chooser = make_chooser (parent, title, GTK_FILE_CHOOSER_ACTION_SAVE, func);

  gtk_file_chooser_set_current_name (chooser, name);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
lull_show_toast (AdwToastOverlay *toasts, const char *text, const char *label, const char *action)
{
  GtkWidget *title = lull_text_new (text, NULL);
  gboolean is_brief = action == NULL && g_utf8_strlen (text, -1) < BRIEF_TOAST_CHARS;

  /* A toast's own title is markup, and is cut off where this one wraps. */
  g_object_set (title, "max-width-chars", 70, "valign", GTK_ALIGN_CENTER, "margin-start", 6, NULL);
  adw_toast_overlay_add_toast (toasts, g_object_new (ADW_TYPE_TOAST, "custom-title", title, "button-label", label,
                                                     "action-name", action, "timeout", is_brief ? 2 : 8, "priority",
                                                     ADW_TOAST_PRIORITY_HIGH, NULL));
}

static gboolean
maximize_in_second_frame (GtkWidget *window, GdkFrameClock *clock, gpointer n_frames)
{
  if (++*(guint *) n_frames < 2)
    return G_SOURCE_CONTINUE;
  gtk_window_maximize (GTK_WINDOW (window));
  return G_SOURCE_REMOVE;
}

void
lull_maximize_once_shown (GtkWindow *window)
{
  gtk_widget_add_tick_callback (GTK_WIDGET (window), maximize_in_second_frame, g_new0 (guint, 1), g_free);
}
