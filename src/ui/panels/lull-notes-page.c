#include <glib/gi18n.h>

#include "model/capture/lull-labels.h"
#include "model/capture/lull-lookup.h"
#include "ui/document/lull-navigation.h"
#include "ui/pages/lull-tool-page.h"
#include "ui/panels/lull-panels.h"
#include "ui/widgets/lull-widgets.h"

#define NOTE_KEY "lull-note"
#define EXTRA_KEY "lull-extra-rows"
#define BATCH 50

static void
on_row_activated (LullDocument *document, GtkListBoxRow *row)
{
  const LullCapture *capture = lull_document_get_capture (document);
  const LullNote *note = g_object_get_data (G_OBJECT (row), NOTE_KEY);
  LullEventRef event = LULL_NO_EVENT;

  if (note->event != NULL)
    event = lull_capture_look_up (capture, note->span, note->event);
  /* Another version of Lull may have spelt the name differently. */
  if (note->event != NULL && event.track == LULL_NO_TRACK)
    event = lull_capture_look_up (capture, note->span, NULL);

  if (event.track != LULL_NO_TRACK)
    lull_document_show_event (document, event);
  else
    lull_go_to (document, note->span);
}

static void
add_button (GtkWidget *line, const char *icon, const char *name, const char *action, const LullNote *note)
{
  GtkWidget *button = lull_append (line, lull_icon_button_new (icon, name));

  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", note->id);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
}

static GtkWidget *
make_row (const LullNote *note)
{
  g_autofree char *name = note->event != NULL ? lull_shorten_name (note->event) : NULL;
  g_autofree char *subject = g_strconcat (lull_format_duration (lull_span_length (note->span)).text,
                                          name != NULL ? LULL_SEPARATOR : NULL, name, NULL);
  GtkWidget *line = lull_row_new (12);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", line, NULL);
  GtkWidget *text =
      note->text[0] != '\0' ? lull_text_new (note->text, NULL) : lull_text_new (_ ("Bookmark"), "dim-label");

  g_object_set (lull_append (line, lull_line_new (lull_format_time (note->span.start_ns, LULL_US).text, "numeric")),
                "width-chars", 11, "xalign", 1.0, NULL);
  g_object_set (lull_append (line, text), "hexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  g_object_set (lull_append (line, lull_line_new (subject, "dim-label")), "max-width-chars", 50, NULL);
  add_button (line, "document-edit-symbolic", _ ("Edit Note"), "win.edit-note", note);
  add_button (line, "user-trash-symbolic", _ ("Remove Note"), "win.remove-note", note);
  g_object_set_data_full (G_OBJECT (row), NOTE_KEY, lull_note_copy (note), (GDestroyNotify) lull_note_free);
  return row;
}

static guint
get_n_rows (LullToolPage *page)
{
  return BATCH + GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (page), EXTRA_KEY));
}

static void
on_show_more (LullToolPage *page)
{
  g_object_set_data (G_OBJECT (page), EXTRA_KEY, GUINT_TO_POINTER (get_n_rows (page)));
  lull_tool_page_invalidate (page);
}

static void
build (LullToolPage *page, LullDocument *document)
{
  GPtrArray *notes = lull_document_get_notes (document);
  guint n_rows = MIN (notes->len, get_n_rows (page));
  GtkWidget *column;
  GtkWidget *list;

  if (notes->len == 0)
    {
      lull_tool_page_show_message (page, _ ("No Notes"),
                                   _ ("Select an event or measure a range, then press N for a note or "
                                      "B for a bookmark."));
      return;
    }

  column = lull_column_new (0);
  list = lull_append (column, g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL));
  gtk_widget_add_css_class (list, "lull-notes");
  for (guint i = 0; i < n_rows; i++)
    gtk_list_box_append (GTK_LIST_BOX (list), make_row (notes->pdata[i]));
  g_signal_connect_object (list, "row-activated", G_CALLBACK (on_row_activated), document, G_CONNECT_SWAPPED);
  if (n_rows < notes->len)
    g_signal_connect_swapped (lull_append (column, lull_more_button_new (notes->len - n_rows)), "clicked",
                              G_CALLBACK (on_show_more), page);
  lull_tool_page_show_scrolled (page, column);
}

GtkWidget *
lull_notes_page_new (LullDocument *document)
{
  return lull_tool_page_new_plain (document, _ ("Notes"), (const char *const[]){ "notes-changed", NULL }, build);
}
