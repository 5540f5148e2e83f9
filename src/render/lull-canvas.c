#include "render/lull-canvas.h"

void
lull_canvas_init (LullCanvas *self, cairo_surface_t *surface, LullRect area, LullTypesetter *typesetter, double scale)
{
  *self = (LullCanvas){ .backend = &lull_vector_backend,
                        .cr = cairo_create (surface),
                        .typesetter = typesetter,
                        .scale = scale,
                        .clip = area };

  if (cairo_surface_get_type (surface) == CAIRO_SURFACE_TYPE_IMAGE)
    {
      LullRect whole = { 0, 0, cairo_image_surface_get_width (surface), cairo_image_surface_get_height (surface) };

      cairo_surface_flush (surface);
      self->backend = &lull_raster_backend;
      self->pixels = (guint32 *) (gpointer) cairo_image_surface_get_data (surface);
      self->stride = cairo_image_surface_get_stride (surface) / sizeof (guint32);
      self->clip = lull_rect_intersect (area, whole);
    }
}

void
lull_canvas_clear (LullCanvas *self)
{
  if (self->pixels != NULL)
    cairo_surface_mark_dirty (cairo_get_target (self->cr));
  g_clear_pointer (&self->cr, cairo_destroy);
}

LullRect
lull_canvas_clip (LullCanvas *self, LullRect rect)
{
  LullRect earlier = self->clip;

  self->clip = lull_rect_intersect (earlier, rect);
  return earlier;
}

static gboolean
shows (const LullCanvas *self, LullRect rect)
{
  return !lull_rect_is_empty (lull_rect_intersect (rect, self->clip));
}

void
lull_canvas_fill (LullCanvas *self, LullRect rect, LullColor color)
{
  lull_canvas_tint (self, rect, color, 1);
}

void
lull_canvas_tint (LullCanvas *self, LullRect rect, LullColor color, double opacity)
{
  if (shows (self, rect))
    self->backend->fill (self, lull_rect_intersect (rect, self->clip), color, opacity);
}

void
lull_canvas_fill_rounded (LullCanvas *self, LullRect rect, int radius, LullColor color)
{
  if (shows (self, rect))
    self->backend->fill_rounded (self, rect, MIN (radius, MIN (lull_rect_width (rect), lull_rect_height (rect)) / 2),
                                 color);
}

void
lull_canvas_outline (LullCanvas *self, LullRect rect, int thickness, LullColor color)
{
  lull_canvas_fill (self, lull_rect_from_to (rect, rect.top, rect.top + thickness), color);
  lull_canvas_fill (self, lull_rect_from_to (rect, rect.bottom - thickness, rect.bottom), color);
  lull_canvas_fill (self, lull_rect_between (rect, rect.left, rect.left + thickness), color);
  lull_canvas_fill (self, lull_rect_between (rect, rect.right - thickness, rect.right), color);
}

void
lull_canvas_stripe (LullCanvas *self, LullRect rect, LullColor ground, LullColor stripe)
{
  if (shows (self, rect))
    self->backend->stripe (self, lull_rect_intersect (rect, self->clip), ground, stripe);
}

void
lull_canvas_columns (LullCanvas *self, LullRect rect, const LullChartColumn *columns)
{
  int left = MAX (rect.left, self->clip.left);
  int right = MIN (rect.right, self->clip.right);

  while (left < right && columns[left - rect.left].level == 0)
    left++;
  while (left < right && columns[right - 1 - rect.left].level == 0)
    right--;
  if (shows (self, lull_rect_between (rect, left, right)))
    self->backend->columns (self, lull_rect_between (rect, left, right), columns + (left - rect.left));
}

int
lull_canvas_measure (LullCanvas *self, LullFont font, const char *text)
{
  const LullLine *line = lull_typesetter_get_line (self->typesetter, font, text);

  return line->is_cut ? G_MAXINT16 : line->width;
}

int
lull_canvas_text (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color)
{
  int width = lull_canvas_measure (self, font, text);

  if (width > lull_rect_width (box) && lull_rect_width (box) < LULL_MIN_SHORTENED_WIDTH * self->scale)
    return 0;
  if (shows (self, box))
    self->backend->text (self, font, text, box, color);
  return MIN (width, lull_rect_width (box));
}

int
lull_canvas_measure_figures (LullCanvas *self, LullFont font, const char *text)
{
  int width = 0;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      char letter[8];

      width += lull_canvas_measure (self, font, g_utf8_strncpy (letter, p, 1));
    }
  return width;
}

void
lull_canvas_figures (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color)
{
  box.right = G_MAXINT16;
  if (*text != '\0' && shows (self, box))
    self->backend->figures (self, font, text, box, color);
}

cairo_t *
lull_canvas_begin (LullCanvas *self, LullColor color)
{
  if (self->pixels != NULL)
    cairo_surface_mark_dirty (cairo_get_target (self->cr));

  cairo_save (self->cr);
  cairo_rectangle (self->cr, self->clip.left, self->clip.top, MAX (0, lull_rect_width (self->clip)),
                   MAX (0, lull_rect_height (self->clip)));
  cairo_clip (self->cr);
  cairo_set_line_cap (self->cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (self->cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_width (self->cr, 1.5 * self->scale);
  lull_color_set_source (color, self->cr);
  return self->cr;
}

void
lull_canvas_end (LullCanvas *self)
{
  cairo_restore (self->cr);
  if (self->pixels != NULL)
    cairo_surface_flush (cairo_get_target (self->cr));
}
