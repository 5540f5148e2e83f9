#include "ui/panels/lull-split-bar.h"

#include <adwaita.h>

#include "ui/timeline/lull-timeline.h"

#define BAR_HEIGHT 14
#define SWATCH_SIZE 10

gsize
lull_cause_color (LullCause cause)
{
  return LULL_PALETTE_COLOR (families) + lull_cause_get_family (cause) * sizeof (LullColor);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const LullPalette *palette = lull_palette_get (lull_get_current_theme ());
  const GArray *parts = data;
  double total = 0;
  double done = 0;

  for (guint i = 0; i < parts->len; i++)
    total += (double) g_array_index (parts, LullSplitPart, i).size;

  for (guint i = 0; i < parts->len && total > 0; i++)
    {
      const LullSplitPart *part = &g_array_index (parts, LullSplitPart, i);
      int left = (int) (width * done / total);
      int right = (int) (width * (done += (double) part->size) / total);
      int gap = right < width && right - left > 2;

      lull_color_set_source (G_STRUCT_MEMBER (LullColor, palette, part->color), cr);
      cairo_rectangle (cr, left, 0, right - left - gap, height);
      cairo_fill (cr);
    }
}

GtkWidget *
lull_split_bar_new (const LullSplitPart *parts, guint n_parts)
{
  GArray *copy = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *parts), parts, n_parts);
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", BAR_HEIGHT, "overflow", GTK_OVERFLOW_HIDDEN,
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_widget_add_css_class (area, "lull-split-bar");
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (area), draw, copy, (GDestroyNotify) g_array_unref);
  g_signal_connect_object (adw_style_manager_get_default (), "notify", G_CALLBACK (gtk_widget_queue_draw), area,
                           G_CONNECT_SWAPPED);
  return area;
}

GtkWidget *
lull_swatch_new (gsize color)
{
  GtkWidget *swatch = lull_split_bar_new (&(LullSplitPart){ 1, color }, 1);

  g_object_set (swatch, "content-width", SWATCH_SIZE, "content-height", SWATCH_SIZE, "valign", GTK_ALIGN_CENTER, NULL);
  return swatch;
}
