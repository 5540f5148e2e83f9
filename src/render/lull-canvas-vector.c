#include "render/lull-canvas.h"

static void
add_rect (cairo_t *cr, LullRect rect)
{
  cairo_rectangle (cr, rect.left, rect.top, lull_rect_width (rect), lull_rect_height (rect));
}

/* A clip costs bytes in the file, so only shapes that cross it get one. */
static cairo_t *
begin_shape (LullCanvas *self, LullRect extent, LullColor color)
{
  LullRect shown = lull_rect_intersect (extent, self->clip);

  if (memcmp (&shown, &extent, sizeof shown) != 0)
    return lull_canvas_begin (self, color);

  cairo_save (self->cr);
  lull_color_set_source (color, self->cr);
  return self->cr;
}

static void
fill (LullCanvas *self, LullRect rect, LullColor color, double opacity)
{
  cairo_set_source_rgba (self->cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0,
                         opacity);
  add_rect (self->cr, rect);
  cairo_fill (self->cr);
}

static void
fill_rounded (LullCanvas *self, LullRect rect, int radius, LullColor color)
{
  LullRect inner = lull_rect_inset (rect, radius, radius);
  cairo_t *cr;

  /* The slight rounding of events is not worth four curves each. */
  if (radius <= 3 * self->scale)
    {
      lull_canvas_fill (self, rect, color);
      return;
    }

  cr = begin_shape (self, rect, color);
  cairo_arc (cr, inner.right, inner.top, radius, -G_PI_2, 0);
  cairo_arc (cr, inner.right, inner.bottom, radius, 0, G_PI_2);
  cairo_arc (cr, inner.left, inner.bottom, radius, G_PI_2, G_PI);
  cairo_arc (cr, inner.left, inner.top, radius, G_PI, 3 * G_PI_2);
  cairo_fill (cr);
  lull_canvas_end (self);
}

static void
stripe (LullCanvas *self, LullRect rect, LullColor ground, LullColor color)
{
  int period = lull_canvas_stripe_period (self);

  fill (self, rect, ground, 1);

  /* Each stripe is the line on which x + y is constant, cut to the rectangle. */
  for (int sum = (rect.left + rect.top) / period * period + period; sum < rect.right + rect.bottom; sum += period)
    {
      int left = MAX (rect.left, sum - rect.bottom);
      int right = MIN (rect.right, sum - rect.top);

      cairo_move_to (self->cr, left, sum - left);
      cairo_line_to (self->cr, right, sum - right);
    }
  lull_color_set_source (color, self->cr);
  cairo_set_line_width (self->cr, period / 5.0);
  cairo_stroke (self->cr);
}

typedef struct
{
  LullColor color;
  LullRect rect;
} Patch;

static int
compare_patches (gconstpointer a, gconstpointer b)
{
  return (int) ((const Patch *) a)->color - (int) ((const Patch *) b)->color;
}

/* One path for each colour. */
static void
fill_patches (LullCanvas *self, GArray *patches)
{
  g_array_sort (patches, compare_patches);
  for (guint i = 0; i < patches->len; i++)
    {
      const Patch *patch = &g_array_index (patches, Patch, i);

      add_rect (self->cr, patch->rect);
      if (i + 1 == patches->len || patch[1].color != patch->color)
        {
          lull_color_set_source (patch->color, self->cr);
          cairo_fill (self->cr);
        }
    }
  g_array_set_size (patches, 0);
}

/* Extends the last patch if it can. */
static void
add_patch (LullCanvas *self, GArray *patches, LullRect rect, LullColor color)
{
  Patch patch = { color, lull_rect_intersect (rect, self->clip) };
  Patch *last = patches->len > 0 ? &g_array_index (patches, Patch, patches->len - 1) : NULL;

  if (lull_rect_is_empty (patch.rect))
    return;
  if (last != NULL && last->color == color && last->rect.right == patch.rect.left && last->rect.top == patch.rect.top)
    last->rect.right = patch.rect.right;
  else
    g_array_append_val (patches, patch);
}

static void
draw_columns (LullCanvas *self, LullRect rect, const LullChartColumn *columns)
{
  g_autoptr (GArray) patches = g_array_new (FALSE, FALSE, sizeof (Patch));
  int step = MAX (1, (int) (2 * self->scale));

  for (int x = rect.left; x < rect.right; x++)
    if (columns[x - rect.left].level > 0)
      add_patch (self, patches, lull_rect_between (rect, x, x + 1), columns[x - rect.left].pale);
  fill_patches (self, patches);

  /* Levels are rounded to steps, so that more neighbours are equal. */
  for (int x = rect.left; x < rect.right; x++)
    {
      const LullChartColumn *column = &columns[x - rect.left];
      int rest = (lull_rect_height (rect) - column->level + step / 2) / step * step;

      if (column->level > 0)
        add_patch (self, patches, (LullRect){ x, MIN (rect.top + rest, rect.bottom - 1), x + 1, rect.bottom },
                   column->solid);
    }
  fill_patches (self, patches);
}

static void
draw_text (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color)
{
  g_autoptr (PangoLayout) layout = lull_typesetter_new_layout (self->typesetter, font, text);
  int width;
  int height;
  cairo_t *cr;

  pango_layout_set_width (layout, lull_rect_width (box) * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_get_pixel_size (layout, &width, &height);

  cr = begin_shape (self, lull_rect_between (box, box.left, box.left + width), color);
  cairo_move_to (cr, box.left, box.top + ((lull_rect_height (box) - height) >> 1));
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
  lull_canvas_end (self);
}

const LullCanvasBackend lull_vector_backend = {
  .fill = fill,
  .fill_rounded = fill_rounded,
  .stripe = stripe,
  .columns = draw_columns,
  .text = draw_text,
  .figures = draw_text,
};
