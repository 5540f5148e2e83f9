/* Lets the window link until the timeline and the analysis exist. Real definitions take precedence. */

#include <gtk/gtk.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define WEAK __attribute__ ((weak))
#define GIVES(name, value) WEAK gconstpointer name (void) { return value; }
#define PENDING(name) GIVES (name, NULL)

WEAK gpointer
lull_analyze (gpointer capture, gint64 start, gint64 end, gpointer cancellable, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "This build has no analysis.");
  return NULL;
}

WEAK GType
lull_timeline_get_type (void)
{
  return GTK_TYPE_WIDGET;
}

WEAK GtkWidget *
lull_timeline_new (void)
{
  if (g_signal_lookup ("content-drawn", GTK_TYPE_LABEL) == 0)
    {
      g_signal_new ("content-drawn", GTK_TYPE_LABEL, 0, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
      g_signal_new ("tracks-changed", GTK_TYPE_LABEL, 0, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    }
  return gtk_label_new ("This build has no timeline.");
}

WEAK GdkRGBA
lull_color_to_rgba (guint32 color)
{
  return (GdkRGBA){ (color >> 16 & 255) / 255.0F, (color >> 8 & 255) / 255.0F, (color & 255) / 255.0F, 1 };
}

GIVES (lull_list_unrecorded, g_new0 (char *, 1))
PENDING (lull_analysis_compare_step)
PENDING (lull_analysis_dup_verdict)
PENDING (lull_analysis_explain)
PENDING (lull_analysis_ref)
PENDING (lull_analysis_unref)
PENDING (lull_cause_get_family)
PENDING (lull_cause_get_id)
PENDING (lull_cause_get_label)
PENDING (lull_confidence_get_label)
PENDING (lull_finding_describe)
PENDING (lull_finding_free)
PENDING (lull_frame_occurrence)
PENDING (lull_get_current_theme)
PENDING (lull_part_get_label)
PENDING (lull_picture_encode)
PENDING (lull_picture_format_from_path)
PENDING (lull_picture_to_image)
PENDING (lull_timeline_dup_track_state)
PENDING (lull_timeline_get_actions)
PENDING (lull_timeline_handle_key)
PENDING (lull_timeline_link)
PENDING (lull_timeline_list_tracks)
PENDING (lull_timeline_set_extra_menu)
PENDING (lull_timeline_set_track_state)
PENDING (lull_track_state_free)
PENDING (lull_track_state_new_from_json)
PENDING (lull_track_state_to_json)
PENDING (lull_words_free)
PENDING (lull_analysis_get_waits)
