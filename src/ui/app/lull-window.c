#include "ui/app/lull-window-private.h"

#include <glib/gi18n.h>

#include "ui/app/lull-dialogs.h"
#include "ui/app/lull-settings.h"
#include "ui/app/lull-timing.h"
#include "ui/app/lull-welcome.h"
#include "ui/document/lull-job.h"
#include "ui/widgets/lull-status-page.h"
#include "ui/widgets/lull-widgets.h"

#define BACK_BUTTON 8
#define FORWARD_BUTTON 9

/* What a desktop's panels and the window's shadow take of the screen. */
#define DESKTOP_MARGIN 160

G_DEFINE_TYPE (LullWindow, lull_window, ADW_TYPE_APPLICATION_WINDOW)

void
lull_window_offer (LullWindow *self, const char *text, const char *label, const char *action)
{
  lull_show_toast (self->toasts, text, label, action);
}

void
lull_window_tell (LullWindow *self, const char *text)
{
  lull_window_offer (self, text, NULL, NULL);
}

static char *
dup_subtitle (const LullCapture *capture)
{
  g_autofree char *gpus = NULL;

  if (capture->n_gpus == 1 && capture->gpus[0].facts.name[0] != '\0')
    gpus = g_strdup (capture->gpus[0].facts.name);
  else
    gpus = g_strdup_printf (ngettext ("%u GPU", "%u GPUs", capture->n_gpus), capture->n_gpus);
  return g_strconcat (lull_format_duration (lull_span_length (capture->span)).text,
                      capture->n_gpus > 0 ? LULL_SEPARATOR : NULL, gpus, NULL);
}

static void
update_title (LullWindow *self)
{
  const LullCapture *capture = self->document != NULL ? lull_document_get_capture (self->document) : NULL;
  g_autofree char *title =
      self->document != NULL ? lull_paths_dup_title (lull_document_get_paths (self->document)) : g_strdup ("Lull");
  g_autofree char *subtitle = capture != NULL ? dup_subtitle (capture) : NULL;

  gtk_window_set_title (GTK_WINDOW (self), title);
  adw_window_title_set_title (self->title, title);
  adw_window_title_set_subtitle (self->title, subtitle);
}

static void
on_content_drawn (LullWindow *self)
{
  lull_timing_report ("first-frame");
}

static void
open_workspace (LullWindow *self)
{
  g_autoptr (GMenuModel) menu = lull_load_menu ("event-menu");
  LullTimeline *timeline;

  self->workspace = lull_workspace_new (self->loader);
  timeline = lull_workspace_get_timeline (self->workspace);
  self->keeper = lull_keeper_new (self->document, timeline);

  lull_timeline_set_extra_menu (timeline, menu);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "timeline", lull_timeline_get_actions (timeline));
  g_signal_connect_object (timeline, "content-drawn", G_CALLBACK (on_content_drawn), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->keeper, "message", G_CALLBACK (lull_window_tell), self);
  g_signal_connect_swapped (self->workspace, "layout-changed", G_CALLBACK (lull_window_update_actions), self);

  adw_bin_set_child (self->content, GTK_WIDGET (self->workspace));
  gtk_widget_grab_focus (GTK_WIDGET (timeline));
}

static void
close_workspace (LullWindow *self)
{
  if (self->workspace == NULL)
    return;

  g_signal_handlers_disconnect_by_data (self->workspace, self);
  g_signal_handlers_disconnect_by_data (self->keeper, self);
  lull_keeper_close (self->keeper);
  g_clear_object (&self->keeper);
  g_clear_slist (&self->removed_notes, (GDestroyNotify) lull_note_free);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "timeline", NULL);
  gtk_window_set_focus (GTK_WINDOW (self), NULL);
  self->workspace = NULL;
  adw_bin_set_child (self->content, NULL);
}

static gboolean
starts_together (const LullCapture *capture)
{
  for (guint i = 1; i < capture->n_sources; i++)
    if (!capture->sources[i].is_log && capture->sources[i].span.start_ns != capture->sources[0].span.start_ns)
      return FALSE;
  return TRUE;
}

/* These two notices have a remedy in the window. The rest are on the Capture page. */
static void
announce_notices (LullWindow *self, const LullCapture *capture)
{
  for (guint i = 0; i < capture->n_notices; i++)
    {
      if (capture->notices[i].kind == LULL_NOTICE_NO_OVERLAP && !starts_together (capture))
        lull_window_offer (self, _ ("These files are separate runs."), _ ("_Align Their Starts"), "win.align-starts");
      else if (capture->notices[i].kind == LULL_NOTICE_LOG_UNALIGNED)
        lull_window_offer (self, _ ("The kernel log’s clock does not match this capture."), _ ("_Set Offset…"),
                           "win.log-offset");
    }
}

static void
update_content (LullWindow *self)
{
  const LullCapture *capture = lull_document_get_capture (self->document);
  gboolean has_failed =
      lull_loader_get_state (self->loader) == LULL_LOADER_FAILED && !lull_document_is_loaded (self->document);

  if (capture == NULL || has_failed)
    {
      close_workspace (self);
      if (!LULL_IS_STATUS_PAGE (adw_bin_get_child (self->content)))
        adw_bin_set_child (self->content, lull_status_page_new (self->loader));
    }
  else if (self->workspace == NULL)
    open_workspace (self);
}

static void
on_loader_changed (LullWindow *self)
{
  LullLoaderState state = lull_loader_get_state (self->loader);

  update_content (self);
  update_title (self);
  lull_window_update_actions (self);

  if (state == LULL_LOADER_OPENING)
    self->has_announced = FALSE;
  else if (!self->has_announced && lull_document_is_loaded (self->document))
    {
      self->has_announced = TRUE;
      announce_notices (self, lull_document_get_capture (self->document));
      lull_settings_add_recent (lull_document_get_paths (self->document));
    }
}

static void
release_loader (LullWindow *self)
{
  close_workspace (self);
  lull_job_cancel (&self->sharing);
  if (self->loader == NULL)
    return;

  adw_bin_set_child (self->content, NULL);
  g_signal_handlers_disconnect_by_data (self->document, self);
  g_signal_handlers_disconnect_by_data (self->loader, self);
  self->document = NULL;
  g_clear_object (&self->loader);
}

void
lull_window_set_loader (LullWindow *self, LullLoader *loader)
{
  static const char *const signals[] = { "analysis-changed", "view-changed", "range-changed", "notes-changed" };

  release_loader (self);
  if (loader == NULL)
    {
      adw_bin_set_child (self->content, g_object_new (LULL_TYPE_WELCOME, NULL));
      update_title (self);
      lull_window_update_actions (self);
      return;
    }

  self->loader = g_object_ref (loader);
  self->document = lull_loader_get_document (loader);
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_swapped (self->document, signals[i], G_CALLBACK (lull_window_update_actions), self);
  g_signal_connect_swapped (loader, "changed", G_CALLBACK (on_loader_changed), self);
  g_signal_connect_swapped (loader, "refused", G_CALLBACK (lull_window_tell), self);
  on_loader_changed (self);
}

LullLoader *
lull_window_get_loader (LullWindow *self)
{
  return self->loader;
}

static gboolean
on_drop (LullWindow *self, const GValue *value)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  for (const GSList *link = g_value_get_boxed (value); link != NULL; link = link->next)
    g_ptr_array_add (paths, lull_file_dup_location (link->data));
  if (paths->len == 0)
    return FALSE;

  g_ptr_array_add (paths, NULL);
  lull_window_open (self, (const char *const *) paths->pdata);
  return TRUE;
}

static gboolean
on_key_pressed (LullWindow *self, guint keyval, guint keycode, GdkModifierType state)
{
  return self->workspace != NULL
         && lull_timeline_take_key (lull_workspace_get_timeline (self->workspace), keyval, state);
}

static void
on_pressed (LullWindow *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  guint button = gtk_gesture_single_get_current_button (gesture);

  if (button == BACK_BUTTON || button == FORWARD_BUTTON)
    gtk_widget_activate_action (GTK_WIDGET (self), button == BACK_BUTTON ? "win.back" : "win.forward", NULL);
}

static void
on_active_changed (LullWindow *self)
{
  if (self->keeper != NULL && gtk_window_is_active (GTK_WINDOW (self)))
    lull_keeper_refresh (self->keeper);
}

static void
save_size (LullWindow *self)
{
  int width;
  int height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_settings_set (lull_settings_get (), "window-size", "(ii)", width, height);
  g_settings_set_boolean (lull_settings_get (), "maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
}

static GdkRectangle
find_widest_monitor (void)
{
  GListModel *monitors = gdk_display_get_monitors (gdk_display_get_default ());
  GdkRectangle widest = { 0, 0, G_MAXINT16, G_MAXINT16 };

  for (guint i = 0; i < g_list_model_get_n_items (monitors); i++)
    {
      g_autoptr (GdkMonitor) monitor = g_list_model_get_item (monitors, i);
      GdkRectangle geometry;

      gdk_monitor_get_geometry (monitor, &geometry);
      if (i == 0 || geometry.width > widest.width)
        widest = geometry;
    }
  return widest;
}

static void
restore_size (LullWindow *self)
{
  GdkRectangle screen = find_widest_monitor ();
  int width;
  int height;

  g_settings_get (lull_settings_get (), "window-size", "(ii)", &width, &height);
  if (gdk_display_is_composited (gdk_display_get_default ()))
    {
      width = width < screen.width ? width : screen.width - DESKTOP_MARGIN;
      height = height < screen.height ? height : screen.height - DESKTOP_MARGIN;
    }
  gtk_window_set_default_size (GTK_WINDOW (self), CLAMP (width, 0, screen.width), CLAMP (height, 0, screen.height));
  if (g_settings_get_boolean (lull_settings_get (), "maximized"))
    lull_maximize_once_shown (GTK_WINDOW (self));
}

/* A stray reference can put off disposal, and with it the cancelling of the loader; unrealizing comes at once. */
static void
lull_window_unrealize (GtkWidget *widget)
{
  LullWindow *self = LULL_WINDOW (widget);

  save_size (self);
  lull_job_cancel (&self->sorting);
  release_loader (self);

  GTK_WIDGET_CLASS (lull_window_parent_class)->unrealize (widget);
}

static void
lull_window_dispose (GObject *object)
{
  LullWindow *self = LULL_WINDOW (object);

  lull_job_cancel (&self->sorting);
  release_loader (self);

  G_OBJECT_CLASS (lull_window_parent_class)->dispose (object);
}

static void
lull_window_class_init (LullWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lull_window_dispose;
  widget_class->unrealize = lull_window_unrealize;

  gtk_widget_class_set_template_from_resource (widget_class, LULL_RESOURCE_PATH "/lull-window.ui");
  gtk_widget_class_bind_template_child (widget_class, LullWindow, title);
  gtk_widget_class_bind_template_child (widget_class, LullWindow, history_box);
  gtk_widget_class_bind_template_child (widget_class, LullWindow, tools_box);
  gtk_widget_class_bind_template_child (widget_class, LullWindow, open_button);
  gtk_widget_class_bind_template_child (widget_class, LullWindow, share_button);
  gtk_widget_class_bind_template_child (widget_class, LullWindow, menu_button);
  gtk_widget_class_bind_template_child (widget_class, LullWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, LullWindow, content);
}

static void
lull_window_init (LullWindow *self)
{
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkEventController *buttons =
      g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, "propagation-phase", GTK_PHASE_CAPTURE, NULL);

  gtk_widget_init_template (GTK_WIDGET (self));
  lull_window_add_actions (self);
  lull_window_set_up_menus (self);
  restore_size (self);

  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self->toasts), GTK_EVENT_CONTROLLER (drop));
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  g_signal_connect_swapped (buttons, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self->toasts), buttons);
  g_signal_connect (self, "notify::is-active", G_CALLBACK (on_active_changed), NULL);
}

LullWindow *
lull_window_new (GtkApplication *application, LullLoader *loader)
{
  LullWindow *self = g_object_new (LULL_TYPE_WINDOW, "application", application, NULL);

  lull_window_set_loader (self, loader);
  return self;
}
