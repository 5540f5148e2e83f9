#include "ui/widgets/lull-bar-chart.h"

#include <math.h>

#include "ui/pages/lull-figures.h"
#include "ui/widgets/lull-chart.h"

#define MARGIN 8
#define LABEL_GAP 4
#define MAX_BAR_WIDTH 48
#define DOT_SIZE 4
#define LEAST_BAR_HEIGHT 3 /* one outlier among millions still shows */
#define REACH 4            /* how near the pointer has to come to a thin bar */
#define EDGE_LABEL_SPACING 80

struct _LullBarChart
{
  GtkWidget parent_instance;

  const LullBarSource *source;
  gpointer owner;
  GArray *bars;
  gint64 tallest;
  gint64 typical;
  guint selected;
  guint hovered;
  GdkRectangle plot; /* as last drawn */
};

G_DEFINE_FINAL_TYPE (LullBarChart, lull_bar_chart, GTK_TYPE_WIDGET)

static const LullChartBar *
get_bar (LullBarChart *self, guint index)
{
  return &g_array_index (self->bars, LullChartBar, index);
}

static int
x_of_edge (LullBarChart *self, guint edge)
{
  return self->plot.x + (int) ((gint64) edge * self->plot.width / self->bars->len);
}

/* The first edge that lies at or beyond @x. */
static guint
edge_of_x (LullBarChart *self, int x)
{
  gint64 offset = CLAMP (x - self->plot.x, 0, self->plot.width);

  return (offset * self->bars->len + self->plot.width - 1) / self->plot.width;
}

static int
y_of_value (LullBarChart *self, gint64 value)
{
  int height = (int) lround ((double) value / (double) MAX (self->tallest, 1) * self->plot.height);

  return self->plot.y + self->plot.height - (value > 0 ? MAX (height, LEAST_BAR_HEIGHT) : 0);
}

/* The bar within reach whose top is nearest. */
static guint
find_nearest (LullBarChart *self, int x, int y)
{
  guint nearest = LULL_NO_BAR;
  int least_distance = G_MAXINT;

  for (guint i = MAX (edge_of_x (self, x + 1 - REACH), 1) - 1; i < MAX (edge_of_x (self, x + 1 + REACH), 1); i++)
    {
      int distance = ABS (x_of_edge (self, i) - x) + ABS (y_of_value (self, get_bar (self, i)->value) - y);

      if (distance < least_distance)
        {
          least_distance = distance;
          nearest = i;
        }
    }
  return nearest;
}

static guint
find_bar (LullBarChart *self, int x, int y)
{
  guint bar;

  if (self->bars == NULL || self->plot.width <= 0 || x < self->plot.x - REACH
      || x >= self->plot.x + self->plot.width + REACH)
    return LULL_NO_BAR;
  bar = self->bars->len > (guint) self->plot.width / REACH ? find_nearest (self, x, y)
                                                           : MAX (edge_of_x (self, x + 1), 1) - 1;
  return get_bar (self, bar)->value > 0 ? bar : LULL_NO_BAR;
}

static void
lay_out (LullBarChart *self, PangoLayout *layout)
{
  PangoRectangle label = lull_take_label (layout, self->source->label_value (self->tallest));

  if (self->typical > 0)
    label.width = MAX (label.width, lull_take_label (layout, self->source->label_value (self->typical)).width);
  self->plot.x = MARGIN + label.width + LABEL_GAP;
  self->plot.y = MARGIN + LABEL_GAP;
  self->plot.width =
      MIN (gtk_widget_get_width (GTK_WIDGET (self)) - self->plot.x - MARGIN, (gint64) self->bars->len * MAX_BAR_WIDTH);
  self->plot.height = gtk_widget_get_height (GTK_WIDGET (self)) - self->plot.y - label.height - 2 * LABEL_GAP;
}

static void
draw_level (LullBarChart *self, GtkSnapshot *snapshot, PangoLayout *layout, gint64 value, LullColor color)
{
  PangoRectangle label = lull_take_label (layout, self->source->label_value (value));
  int y = y_of_value (self, value);

  lull_snapshot_fill (snapshot, color, self->plot.x, y, self->plot.width, 1);
  if (value == self->tallest || y - self->plot.y >= label.height)
    lull_snapshot_text (snapshot, layout, lull_get_palette ()->dim_text, self->plot.x - LABEL_GAP - label.width,
                        y - label.height / 2.0);
}

static void
draw_edges (LullBarChart *self, GtkSnapshot *snapshot, PangoLayout *layout)
{
  const LullPalette *palette = lull_get_palette ();
  guint n_parts = CLAMP ((guint) self->plot.width / EDGE_LABEL_SPACING, 1, self->bars->len);
  int bottom = self->plot.y + self->plot.height;
  int free_x = 0;

  lull_snapshot_fill (snapshot, palette->border, self->plot.x, bottom, self->plot.width, 1);
  for (guint part = 0; part <= n_parts; part++)
    {
      guint edge = (guint64) part * self->bars->len / n_parts;
      PangoRectangle label = lull_take_label (layout, self->source->label_edge (self->owner, edge));
      int tick_x = MIN (x_of_edge (self, edge), self->plot.x + self->plot.width - 1);
      int x = MIN (tick_x - label.width / 2, gtk_widget_get_width (GTK_WIDGET (self)) - LABEL_GAP - label.width);

      if (x < free_x)
        continue;
      lull_snapshot_fill (snapshot, palette->border, tick_x, bottom, 1, LABEL_GAP);
      lull_snapshot_text (snapshot, layout, palette->dim_text, x, bottom + LABEL_GAP);
      free_x = x + label.width + MARGIN;
    }
}

static void
draw_bar (LullBarChart *self, GtkSnapshot *snapshot, guint index, LullColor color, int least_width)
{
  int x = x_of_edge (self, index);
  int width = x_of_edge (self, index + 1) - x - ((guint64) self->bars->len * 3 < (guint) self->plot.width ? 1 : 0);
  int y = y_of_value (self, get_bar (self, index)->value);

  lull_snapshot_fill (snapshot, color, x, y, MAX (width, least_width), self->plot.y + self->plot.height - y);
}

static gboolean
is_crowded (LullBarChart *self)
{
  return self->bars->len > (guint) self->plot.width / 2;
}

static void
draw_dot (LullBarChart *self, GtkSnapshot *snapshot, guint index, LullColor color, int size)
{
  lull_snapshot_fill (snapshot, color, x_of_edge (self, index) - (size >> 1),
                      y_of_value (self, get_bar (self, index)->value) - (size >> 1), size, size);
}

static void
draw_usual_bars (LullBarChart *self, GtkSnapshot *snapshot)
{
  LullColor color = self->source->get_color (self->owner, FALSE);

  for (guint first = 0, end; first < self->bars->len; first = end)
    {
      guint tallest = LULL_NO_BAR;

      end = edge_of_x (self, x_of_edge (self, first) + 1);
      for (guint i = first; i < end; i++)
        if (!get_bar (self, i)->stands_out
            && (tallest == LULL_NO_BAR || get_bar (self, i)->value > get_bar (self, tallest)->value))
          tallest = i;
      if (tallest != LULL_NO_BAR)
        draw_bar (self, snapshot, tallest, color, 1);
    }
}

/* In a crowded chart, outliers are drawn as dots. As bars, one in a hundred would cover the whole chart. */
static void
draw_outstanding_bars (LullBarChart *self, GtkSnapshot *snapshot)
{
  LullColor color = self->source->get_color (self->owner, TRUE);
  g_autofree int *drawn_until = g_new0 (int, self->plot.height / DOT_SIZE + 1); /* an x for each row of dots */

  for (guint i = 0; i < self->bars->len; i++)
    {
      int *until;

      if (!get_bar (self, i)->stands_out)
        continue;
      until = &drawn_until[MAX (y_of_value (self, get_bar (self, i)->value) - self->plot.y, 0) / DOT_SIZE];
      if (!is_crowded (self))
        draw_bar (self, snapshot, i, color, 2);
      else if (x_of_edge (self, i) >= *until)
        {
          draw_dot (self, snapshot, i, color, DOT_SIZE);
          *until = x_of_edge (self, i) + DOT_SIZE;
        }
    }
}

static void
draw_selection (LullBarChart *self, GtkSnapshot *snapshot)
{
  const LullPalette *palette = lull_get_palette ();

  if (is_crowded (self) || !get_bar (self, self->selected)->stands_out)
    draw_bar (self, snapshot, self->selected, palette->accent, 1);
  if (is_crowded (self))
    draw_dot (self, snapshot, self->selected, palette->accent, 2 * DOT_SIZE - 1);
}

static void
draw_band (LullBarChart *self, GtkSnapshot *snapshot, guint bar, LullColor color)
{
  if (bar != LULL_NO_BAR)
    lull_snapshot_fill (snapshot, color, x_of_edge (self, bar) - 2, self->plot.y - MARGIN,
                        MAX (x_of_edge (self, bar + 1) - x_of_edge (self, bar) + 3, 6), self->plot.height + MARGIN);
}

static void
lull_bar_chart_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LullBarChart *self = LULL_BAR_CHART (widget);
  const LullPalette *palette = lull_get_palette ();
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);

  if (self->bars == NULL)
    return;
  lay_out (self, layout);
  if (self->plot.width <= 0 || self->plot.height <= 0)
    return;

  draw_band (self, snapshot, self->hovered, lull_color_mix (palette->background, palette->text, 0.08));
  draw_band (self, snapshot, self->selected, lull_color_mix (palette->background, palette->accent, 0.3));
  draw_level (self, snapshot, layout, self->tallest, palette->grid);
  draw_usual_bars (self, snapshot);
  draw_outstanding_bars (self, snapshot);
  if (self->selected != LULL_NO_BAR)
    draw_selection (self, snapshot);
  if (self->typical > 0)
    draw_level (self, snapshot, layout, self->typical, palette->dim_text);
  draw_edges (self, snapshot, layout);
}

static void
choose (LullBarChart *self, guint bar)
{
  if (self->bars == NULL || bar >= self->bars->len || get_bar (self, bar)->value == 0)
    return;
  lull_bar_chart_select (self, bar);
  self->source->choose (self->owner, bar);
}

static void
on_choose (GtkWidget *widget, const char *name, GVariant *parameter)
{
  choose (LULL_BAR_CHART (widget), g_variant_get_uint32 (parameter));
}

static gboolean
on_move (GtkWidget *widget, GVariant *argument, gpointer data)
{
  LullBarChart *self = LULL_BAR_CHART (widget);
  int direction = g_variant_get_int32 (argument);
  guint bar = self->selected != LULL_NO_BAR ? self->selected + direction : 0;

  while (self->bars != NULL && bar < self->bars->len && get_bar (self, bar)->value == 0)
    bar += direction;
  choose (self, bar);
  return TRUE;
}

static void
on_pressed (LullBarChart *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  choose (self, find_bar (self, (int) x, (int) y));
}

static void
hover (LullBarChart *self, guint bar)
{
  if (bar == self->hovered)
    return;
  self->hovered = bar;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), bar != LULL_NO_BAR ? "pointer" : NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_motion (LullBarChart *self, double x, double y)
{
  hover (self, find_bar (self, (int) x, (int) y));
}

static void
on_leave (LullBarChart *self)
{
  hover (self, LULL_NO_BAR);
}

static gboolean
lull_bar_chart_query_tooltip (GtkWidget *widget, int x, int y, gboolean from_keyboard, GtkTooltip *tooltip)
{
  LullBarChart *self = LULL_BAR_CHART (widget);
  guint bar = from_keyboard ? self->selected : find_bar (self, x, y);
  g_autofree char *text = bar != LULL_NO_BAR ? self->source->describe (self->owner, bar) : NULL;

  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
lull_bar_chart_finalize (GObject *object)
{
  g_clear_pointer (&LULL_BAR_CHART (object)->bars, g_array_unref);
  G_OBJECT_CLASS (lull_bar_chart_parent_class)->finalize (object);
}

static void
lull_bar_chart_class_init (LullBarChartClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = lull_bar_chart_finalize;
  widget_class->snapshot = lull_bar_chart_snapshot;
  widget_class->query_tooltip = lull_bar_chart_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  gtk_widget_class_install_action (widget_class, "chart.choose", "u", on_choose);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Left, 0, on_move, "i", -1);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Right, 0, on_move, "i", 1);
}

static void
lull_bar_chart_init (LullBarChart *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();

  self->selected = self->hovered = LULL_NO_BAR;
  lull_set_up_chart (GTK_WIDGET (self), G_CALLBACK (on_pressed));
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
}

LullBarChart *
lull_bar_chart_new (const char *accessible_label, const LullBarSource *source, gpointer owner)
{
  LullBarChart *self = g_object_new (LULL_TYPE_BAR_CHART, NULL);

  self->source = source;
  self->owner = owner;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, accessible_label, -1);
  return self;
}

void
lull_bar_chart_set_bars (LullBarChart *self, GArray *bars, gint64 typical)
{
  g_clear_pointer (&self->bars, g_array_unref);
  if (bars != NULL && bars->len > 0)
    self->bars = g_array_ref (bars);
  self->tallest = 0;
  for (guint i = 0; self->bars != NULL && i < self->bars->len; i++)
    self->tallest = MAX (self->tallest, get_bar (self, i)->value);
  self->typical = typical;
  self->selected = self->hovered = LULL_NO_BAR;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
lull_bar_chart_select (LullBarChart *self, guint bar)
{
  g_autofree char *text = bar != LULL_NO_BAR ? self->source->describe (self->owner, bar) : g_strdup ("");

  self->selected = bar;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
