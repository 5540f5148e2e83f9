#include "ui/widgets/lull-heat-map.h"

#include <math.h>

#include "ui/pages/lull-figures.h"
#include "ui/widgets/lull-chart.h"

#define MARGIN 8
#define LABEL_GAP 4
#define MAX_LABEL_WIDTH 90
#define MAX_CELL_WIDTH 48
#define MAX_CELL_HEIGHT 24
#define LEAST_PARTED_SIZE 6 /* from which cells have a line between them */
#define LEAST_BLOCK_SIZE 2  /* so that one late rank among a thousand still shows */
#define COLD_SHADE 0.06

typedef struct
{
  guint row;
  guint column;
} Cell;

struct _LullHeatMap
{
  GtkWidget parent_instance;

  const LullHeatSource *source;
  gpointer owner;
  guint n_rows;
  guint n_columns;
  gboolean has_selection;
  Cell selected;
  GdkRectangle plot; /* as last drawn */
};

G_DEFINE_FINAL_TYPE (LullHeatMap, lull_heat_map, GTK_TYPE_WIDGET)

/* The start of the @index-th of @n_parts equal parts of @whole. */
static guint
split (guint whole, guint index, guint n_parts)
{
  return (guint) ((guint64) whole * index / n_parts);
}

/* The cells are drawn in blocks, each of one cell or of several. */
static Cell
count_blocks (LullHeatMap *self)
{
  return (Cell){ CLAMP ((guint) self->plot.height / LEAST_BLOCK_SIZE, 1, self->n_rows),
                 CLAMP ((guint) self->plot.width / LEAST_BLOCK_SIZE, 1, self->n_columns) };
}

static Cell
find_hottest (LullHeatMap *self, Cell block, double *heat)
{
  Cell n_blocks = count_blocks (self);
  Cell first = { split (self->n_rows, block.row, n_blocks.row),
                 split (self->n_columns, block.column, n_blocks.column) };
  Cell end = { split (self->n_rows, block.row + 1, n_blocks.row),
               split (self->n_columns, block.column + 1, n_blocks.column) };
  Cell hottest = first;

  *heat = 0;
  for (guint row = first.row; row < end.row; row++)
    for (guint column = first.column; column < end.column; column++)
      {
        double own = self->source->get_heat (self->owner, row, column);

        if (own > *heat)
          {
            *heat = own;
            hottest = (Cell){ row, column };
          }
      }
  return hottest;
}

static gboolean
find_cell (LullHeatMap *self, int x, int y, Cell *cell)
{
  Cell n_blocks;
  double heat;

  if (self->n_rows == 0 || !gdk_rectangle_contains_point (&self->plot, x, y))
    return FALSE;
  n_blocks = count_blocks (self);
  *cell = find_hottest (self,
                        (Cell){ split (n_blocks.row, y - self->plot.y, self->plot.height),
                                split (n_blocks.column, x - self->plot.x, self->plot.width) },
                        &heat);
  return TRUE;
}

/* Drawing */

static void
draw_blocks (LullHeatMap *self, GtkSnapshot *snapshot)
{
  const LullPalette *palette = lull_get_palette ();
  LullColor cold = lull_color_mix (palette->background, palette->text, COLD_SHADE);
  LullColor hot = lull_palette_for_cause (palette, LULL_CAUSE_COLLECTIVE_WAIT);
  Cell n_blocks = count_blocks (self);
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, (int) n_blocks.column, (int) n_blocks.row);
  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot, &GRAPHENE_RECT_INIT (self->plot.x, self->plot.y, self->plot.width, self->plot.height));

  for (guint row = 0; row < n_blocks.row; row++)
    {
      guint32 *pixels = (guint32 *) (gpointer) (cairo_image_surface_get_data (image)
                                                + (gsize) row * cairo_image_surface_get_stride (image));

      for (guint column = 0; column < n_blocks.column; column++)
        {
          double heat;

          find_hottest (self, (Cell){ row, column }, &heat);
          pixels[column] = lull_color_mix (cold, hot, heat);
        }
    }
  cairo_surface_mark_dirty (image);
  cairo_translate (cr, self->plot.x, self->plot.y);
  cairo_scale (cr, (double) self->plot.width / n_blocks.column, (double) self->plot.height / n_blocks.row);
  cairo_set_source_surface (cr, image, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
  cairo_paint (cr);
  cairo_destroy (cr);
  cairo_surface_destroy (image);
}

static GdkRectangle
get_bounds (LullHeatMap *self, Cell cell)
{
  int x = (int) split (self->plot.width, cell.column, self->n_columns);
  int y = (int) split (self->plot.height, cell.row, self->n_rows);

  return (GdkRectangle){ self->plot.x + x, self->plot.y + y,
                         (int) split (self->plot.width, cell.column + 1, self->n_columns) - x,
                         (int) split (self->plot.height, cell.row + 1, self->n_rows) - y };
}

static void
draw_partings (LullHeatMap *self, GtkSnapshot *snapshot)
{
  LullColor color = lull_get_palette ()->background;

  for (guint row = 1; row < self->n_rows && self->plot.height / self->n_rows >= LEAST_PARTED_SIZE; row++)
    lull_snapshot_fill (snapshot, color, self->plot.x, get_bounds (self, (Cell){ row }).y, self->plot.width, 1);
  for (guint column = 1; column < self->n_columns && self->plot.width / self->n_columns >= LEAST_PARTED_SIZE; column++)
    lull_snapshot_fill (snapshot, color, get_bounds (self, (Cell){ 0, column }).x, self->plot.y, 1, self->plot.height);
}

static void
draw_selection (LullHeatMap *self, GtkSnapshot *snapshot)
{
  GdkRectangle box = get_bounds (self, self->selected);
  LullColor color = lull_get_palette ()->text;

  lull_snapshot_fill (snapshot, color, box.x - 1, box.y - 1, box.width + 3, 2);
  lull_snapshot_fill (snapshot, color, box.x - 1, box.y + box.height, box.width + 3, 2);
  lull_snapshot_fill (snapshot, color, box.x - 1, box.y, 2, box.height);
  lull_snapshot_fill (snapshot, color, box.x + box.width, box.y, 2, box.height);
}

static void
draw_labels (LullHeatMap *self, GtkSnapshot *snapshot, PangoLayout *layout)
{
  LullColor color = lull_get_palette ()->dim_text;
  int bottom = self->plot.y + self->plot.height + LABEL_GAP;
  PangoRectangle label = lull_take_label (layout, self->source->label_edge (self->owner, 0));
  int free_x = self->plot.x + label.width + MARGIN;
  guint stride = (guint) ceil ((double) label.height * self->n_rows / self->plot.height);

  lull_snapshot_text (snapshot, layout, color, self->plot.x, bottom);
  label = lull_take_label (layout, self->source->label_edge (self->owner, self->n_columns));
  if (self->plot.x + self->plot.width - label.width >= free_x)
    lull_snapshot_text (snapshot, layout, color, self->plot.x + self->plot.width - label.width, bottom);

  for (guint row = 0; row < self->n_rows; row += MAX (stride, 1))
    {
      GdkRectangle box = get_bounds (self, (Cell){ row });

      label = lull_take_label (layout, self->source->label_row (self->owner, row));
      lull_snapshot_text (snapshot, layout, color, self->plot.x - LABEL_GAP - label.width,
                          box.y + (box.height - label.height) / 2.0);
    }
}

static void
lull_heat_map_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LullHeatMap *self = LULL_HEAT_MAP (widget);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);
  PangoRectangle label;

  if (self->n_rows == 0)
    return;
  pango_layout_set_width (layout, MAX_LABEL_WIDTH * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_MIDDLE);
  label = lull_take_label (layout, self->source->label_row (self->owner, self->n_rows - 1));
  self->plot.x = MARGIN + label.width + LABEL_GAP;
  self->plot.y = MARGIN;
  self->plot.width =
      (int) MIN (gtk_widget_get_width (widget) - self->plot.x - MARGIN, (gint64) self->n_columns * MAX_CELL_WIDTH);
  self->plot.height = (int) MIN (gtk_widget_get_height (widget) - MARGIN - label.height - 2 * LABEL_GAP,
                                 (gint64) self->n_rows * MAX_CELL_HEIGHT);
  if (self->plot.width <= 0 || self->plot.height <= 0)
    return;

  draw_blocks (self, snapshot);
  draw_partings (self, snapshot);
  if (self->has_selection)
    draw_selection (self, snapshot);
  draw_labels (self, snapshot, layout);
}

/* Input */

static void
choose (LullHeatMap *self, Cell cell)
{
  g_autofree char *text = NULL;

  if (cell.row >= self->n_rows || cell.column >= self->n_columns)
    return;
  self->has_selection = TRUE;
  self->selected = cell;
  text = self->source->describe (self->owner, cell.row, cell.column);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  self->source->choose (self->owner, cell.row, cell.column);
}

static void
on_choose (GtkWidget *widget, const char *name, GVariant *parameter)
{
  Cell cell;

  g_variant_get (parameter, "(uu)", &cell.row, &cell.column);
  choose (LULL_HEAT_MAP (widget), cell);
}

static gboolean
on_move (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  LullHeatMap *self = LULL_HEAT_MAP (widget);
  int down;
  int right;

  g_variant_get (arguments, "(ii)", &down, &right);
  choose (self, self->has_selection ? (Cell){ self->selected.row + down, self->selected.column + right } : (Cell){ 0 });
  return TRUE;
}

static void
on_pressed (LullHeatMap *self, int n_presses, double x, double y)
{
  Cell cell;

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (find_cell (self, (int) x, (int) y, &cell))
    choose (self, cell);
}

static gboolean
lull_heat_map_query_tooltip (GtkWidget *widget, int x, int y, gboolean from_keyboard, GtkTooltip *tooltip)
{
  LullHeatMap *self = LULL_HEAT_MAP (widget);
  g_autofree char *text = NULL;
  Cell cell = self->selected;

  if (from_keyboard ? !self->has_selection : !find_cell (self, x, y, &cell))
    return FALSE;
  text = self->source->describe (self->owner, cell.row, cell.column);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
lull_heat_map_class_init (LullHeatMapClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->snapshot = lull_heat_map_snapshot;
  widget_class->query_tooltip = lull_heat_map_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  gtk_widget_class_install_action (widget_class, "map.choose", "(uu)", on_choose);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Left, 0, on_move, "(ii)", 0, -1);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Right, 0, on_move, "(ii)", 0, 1);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Up, 0, on_move, "(ii)", -1, 0);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Down, 0, on_move, "(ii)", 1, 0);
}

static void
lull_heat_map_init (LullHeatMap *self)
{
  lull_set_up_chart (GTK_WIDGET (self), G_CALLBACK (on_pressed));
}

LullHeatMap *
lull_heat_map_new (const char *accessible_label, const LullHeatSource *source, gpointer owner)
{
  LullHeatMap *self = g_object_new (LULL_TYPE_HEAT_MAP, NULL);

  self->source = source;
  self->owner = owner;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, accessible_label, -1);
  return self;
}

void
lull_heat_map_reset (LullHeatMap *self, guint n_rows, guint n_columns)
{
  self->n_rows = n_columns > 0 ? n_rows : 0;
  self->n_columns = n_columns;
  self->has_selection = FALSE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
