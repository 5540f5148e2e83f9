/* The actions that move through a capture and arrange the window. */

#include "ui/app/lull-window-private.h"

#include <glib/gi18n.h>

#include "ui/app/lull-dialogs.h"
#include "ui/app/lull-shortcuts.h"
#include "ui/document/lull-navigation.h"

static void
go_back (LullWindow *self, GVariant *parameter)
{
  lull_document_go (self->document, -1);
  lull_window_update_actions (self);
}

static void
go_forward (LullWindow *self, GVariant *parameter)
{
  lull_document_go (self->document, 1);
  lull_window_update_actions (self);
}

static gboolean
check_time (GtkWindow *window, const char *text, GError **error)
{
  LullSpan span;

  return lull_parse_destination (LULL_WINDOW (window)->document, text, &span, error);
}

static void
apply_time (GtkWindow *window, const char *text, gpointer data)
{
  LullDocument *document = LULL_WINDOW (window)->document;
  LullSpan span;

  if (lull_parse_destination (document, text, &span, NULL))
    lull_go_to (document, span);
}

static void
go_to_time (LullWindow *self, GVariant *parameter)
{
  lull_prompt (GTK_WINDOW (self), &(LullPrompt){
                                      .heading = _ ("Go to Time"),
                                      .body = _ ("Such as 116.27s, 250 ms or 1:56.27, or a stretch such as 1.1s..1.3s"),
                                      .accept_label = _ ("_Go"),
                                      .check = check_time,
                                      .accept = apply_time,
                                  });
}

static void
next_stall (LullWindow *self, GVariant *parameter)
{
  lull_go_to_stall (self->document, 1);
}

static void
previous_stall (LullWindow *self, GVariant *parameter)
{
  lull_go_to_stall (self->document, -1);
}

static void
next_occurrence (LullWindow *self, GVariant *parameter)
{
  lull_go_to_occurrence (self->document, 1);
}

static void
previous_occurrence (LullWindow *self, GVariant *parameter)
{
  lull_go_to_occurrence (self->document, -1);
}

static void
next_step (LullWindow *self, GVariant *parameter)
{
  lull_go_to_step (self->document, 1);
}

static void
previous_step (LullWindow *self, GVariant *parameter)
{
  lull_go_to_step (self->document, -1);
}

static void
worst_step (LullWindow *self, GVariant *parameter)
{
  const LullStep *step = lull_find_worst_step (lull_document_get_analysis (self->document));

  lull_workspace_set_page (self->workspace, "steps");
  if (step != NULL)
    lull_show_step (self->document, step);
}

static void
search (LullWindow *self, GVariant *parameter)
{
  lull_workspace_set_searching (self->workspace, TRUE);
}

static void
toggle_search (LullWindow *self, GVariant *parameter)
{
  lull_workspace_set_searching (self->workspace, !lull_workspace_is_searching (self->workspace));
}

static void
next_hit (LullWindow *self, GVariant *parameter)
{
  lull_workspace_go_to_hit (self->workspace, 1);
}

static void
previous_hit (LullWindow *self, GVariant *parameter)
{
  lull_workspace_go_to_hit (self->workspace, -1);
}

static void
toggle_page (LullWindow *self, GVariant *parameter)
{
  const char *page = g_variant_get_string (parameter, NULL);

  lull_workspace_set_page (self->workspace, g_str_equal (page, lull_workspace_get_page (self->workspace)) ? "" : page);
}

static void
toggle_sidebar (LullWindow *self, GVariant *parameter)
{
  lull_workspace_show_sidebar (self->workspace, !lull_workspace_shows_sidebar (self->workspace));
}

static void
toggle_limit (LullWindow *self, GVariant *parameter)
{
  lull_workspace_set_limited (self->workspace, !lull_workspace_is_limited (self->workspace));
}

static void
show_shortcuts (LullWindow *self, GVariant *parameter)
{
  lull_show_shortcuts (GTK_WINDOW (self));
}

static void
tell (LullWindow *self, GVariant *parameter)
{
  lull_window_tell (self, g_variant_get_string (parameter, NULL));
}

const LullWindowAction lull_window_view_actions[] = {
  { "back", go_back, LULL_NEEDS_PAST, "BackSpace|<Alt>Left" },
  { "forward", go_forward, LULL_NEEDS_FUTURE, "<Shift>BackSpace|<Alt>Right" },
  { "go-to-time", go_to_time, LULL_NEEDS_TIMELINE, "<Control>g" },
  { "next-stall", next_stall, LULL_NEEDS_FINDINGS, "j" },
  { "previous-stall", previous_stall, LULL_NEEDS_FINDINGS, "k" },
  { "next-occurrence", next_occurrence, LULL_NEEDS_FINDINGS, "o" },
  { "previous-occurrence", previous_occurrence, LULL_NEEDS_FINDINGS, "<Shift>o" },
  { "next-step", next_step, LULL_NEEDS_STEPS, "p" },
  { "previous-step", previous_step, LULL_NEEDS_STEPS, "<Shift>p" },
  { "worst-step", worst_step, LULL_NEEDS_STEPS },
  { "search", search, LULL_NEEDS_TIMELINE, "<Control>f|slash" },
  { "toggle-search", toggle_search, LULL_NEEDS_TIMELINE, NULL, NULL, "false" },
  { "next-hit", next_hit, LULL_NEEDS_TIMELINE, "F3" },
  { "previous-hit", previous_hit, LULL_NEEDS_TIMELINE, "<Shift>F3" },
  { "page", toggle_page, LULL_NEEDS_TIMELINE, NULL, "s", "''" },
  { "sidebar", toggle_sidebar, LULL_NEEDS_TIMELINE, "F9", NULL, "true" },
  { "limit-stalls", toggle_limit, LULL_NEEDS_RANGE, "l", NULL, "false" },
  { "shortcuts", show_shortcuts, LULL_NEEDS_NOTHING, "question|<Control>question" },
  { "tell", tell, LULL_NEEDS_NOTHING, NULL, "s" },
  { NULL },
};
