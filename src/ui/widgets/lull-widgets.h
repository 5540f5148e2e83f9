#pragma once

/* Small widgets that the panels build from data. Text is never taken as markup. */

#include <gtk/gtk.h>

#include "export/page/lull-table.h"
#include "ui/document/lull-document.h"

#define LULL_SEPARATOR " · "

/* Left-aligned and wrapping, even within words. @classes is nullable, and separated by spaces. */
GtkWidget *lull_text_new (const char *text, const char *classes);

/* The same, and selectable. Text of many lines starts shortened, above a button that shows all of it. */
GtkWidget *lull_selectable_new (const char *text, const char *classes);

/* Appends a small heading and selectable text, unless that is NULL or empty. */
void lull_add_paragraph (GtkWidget *box, const char *heading, const char *text);

/* For a name in a narrow place, where one of many templates would push all else out of sight. */
GtkWidget *lull_name_new (const char *name);

/* On one line, with the whole of it in a tooltip. */
GtkWidget *lull_line_new (const char *text, const char *classes);

GtkWidget *lull_icon_button_new (const char *icon, const char *name);
GtkWidget *lull_copy_button_new (const char *text, const char *name);
GtkWidget *lull_more_button_new (guint n_left_out);

/* Makes @button select the event and bring it into view. */
void lull_button_show_event (GtkWidget *button, LullDocument *document, LullEventRef event);

/* What a page shows in place of content. */
GtkWidget *lull_empty_state_new (const char *icon, const char *title, const char *hint);

GtkWidget *lull_column_new (int spacing);
GtkWidget *lull_row_new (int spacing);

/* Returns: @child */
GtkWidget *lull_append (GtkWidget *box, GtkWidget *child);

/* Call this before removing @part. If it holds the focus, that passes to what is around it, not to any widget at all.
 */
void lull_release_focus (GtkWidget *part);
void lull_remove_children (GtkWidget *box);

/* Returns: (transfer full): "report.sqlite", or "rank0.json and 7 more". */
char *lull_paths_dup_title (const char *const *paths);

static inline LullShortText
lull_format_part (gint64 part, gint64 whole)
{
  return lull_format_share (whole > 0 ? (double) part / (double) whole : 0);
}
