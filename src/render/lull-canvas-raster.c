#include <math.h>

#include "render/lull-canvas.h"

#define OPAQUE 0xff000000U

/* Columns are painted in strips that stay in the processor's nearest cache. */
#define STRIP 64

typedef gint32 Pixels __attribute__ ((vector_size (16), aligned (4), may_alias));
#define PIXELS_AT_ONCE ((int) (sizeof (Pixels) / sizeof (guint32)))

static inline guint32 *
row_at (const LullCanvas *self, int y)
{
  return self->pixels + y * self->stride;
}

/* @weight runs to 256. */
static inline guint32
blend (guint32 pixel, LullColor color, guint32 weight)
{
  guint32 red_blue = ((pixel & 0xff00ff) * (256 - weight) + (color & 0xff00ff) * weight) >> 8;
  guint32 green = ((pixel & 0xff00) * (256 - weight) + (color & 0xff00) * weight) >> 8;

  return OPAQUE | (red_blue & 0xff00ff) | (green & 0xff00);
}

static void
fill_solid (LullCanvas *self, LullRect rect, LullColor color)
{
  Pixels several = (Pixels){ 0 } + (gint32) (OPAQUE | color);

  for (int y = rect.top; y < rect.bottom; y++)
    {
      guint32 *row = row_at (self, y);
      int x = rect.left;

      for (; x + PIXELS_AT_ONCE <= rect.right; x += PIXELS_AT_ONCE)
        *(Pixels *) &row[x] = several;
      for (; x < rect.right; x++)
        row[x] = OPAQUE | color;
    }
}

static void
fill (LullCanvas *self, LullRect rect, LullColor color, double opacity)
{
  if (opacity >= 1)
    fill_solid (self, rect, color);
  else
    {
      /* cairo blends wide areas faster than a plain loop. */
      lull_canvas_begin (self, color);
      lull_vector_backend.fill (self, rect, color, opacity);
      lull_canvas_end (self);
    }
}

static inline void
blend_at (LullCanvas *self, int x, int y, LullColor color, guint32 weight)
{
  if (lull_rect_contains (self->clip, x, y))
    row_at (self, y)[x] = blend (row_at (self, y)[x], color, weight);
}

static void
fill_rounded (LullCanvas *self, LullRect rect, int radius, LullColor color)
{
  LullRect inner = lull_rect_inset (rect, radius, radius);

  lull_canvas_fill (self, lull_rect_from_to (rect, inner.top, inner.bottom), color);
  lull_canvas_fill (self, lull_rect_from_to (inner, rect.top, inner.top), color);
  lull_canvas_fill (self, lull_rect_from_to (inner, inner.bottom, rect.bottom), color);

  for (int y = 0; y < radius; y++)
    for (int x = 0; x < radius; x++)
      {
        float cover = (float) radius + 0.5F - sqrtf ((float) (x * x + x + y * y + y) + 0.5F);
        guint32 weight = (guint32) (CLAMP (cover, 0, 1) * 256);

        blend_at (self, inner.left - 1 - x, inner.top - 1 - y, color, weight);
        blend_at (self, inner.right + x, inner.top - 1 - y, color, weight);
        blend_at (self, inner.left - 1 - x, inner.bottom + y, color, weight);
        blend_at (self, inner.right + x, inner.bottom + y, color, weight);
      }
}

static void
stripe (LullCanvas *self, LullRect rect, LullColor ground, LullColor color)
{
  int period = lull_canvas_stripe_period (self);
  int width = lull_rect_width (rect);
  g_autofree guint32 *pattern = g_new (guint32, width + period);

  for (int x = 0; x < width + period; x++)
    pattern[x] = x >= period ? pattern[x - period] : OPAQUE | (x < period * 2 / 7 ? color : ground);
  for (int y = rect.top; y < rect.bottom; y++)
    memcpy (row_at (self, y) + rect.left, pattern + (rect.left + y) % period, width * sizeof (guint32));
}

static void
paint_strip (LullCanvas *self, LullRect rect, const LullChartColumn *columns)
{
  int width = lull_rect_width (rect);
  gint32 solid[STRIP];
  gint32 pale[STRIP];
  gint32 level[STRIP];
  gint32 any = 0;

  for (int x = 0; x < width; x++)
    {
      solid[x] = (gint32) (OPAQUE | columns[x].solid);
      pale[x] = (gint32) (OPAQUE | columns[x].pale);
      level[x] = columns[x].level;
      any |= level[x];
    }

  for (int y = MAX (rect.top, self->clip.top); any != 0 && y < MIN (rect.bottom, self->clip.bottom); y++)
    {
      guint32 *row = row_at (self, y) + rect.left;
      gint32 height = rect.bottom - y;
      int x = 0;

      for (; x + PIXELS_AT_ONCE <= width; x += PIXELS_AT_ONCE)
        {
          Pixels is_solid = *(Pixels *) &level[x] >= height;
          Pixels is_empty = *(Pixels *) &level[x] == 0;
          Pixels color = (*(Pixels *) &solid[x] & is_solid) | (*(Pixels *) &pale[x] & ~is_solid);

          *(Pixels *) &row[x] = (*(Pixels *) &row[x] & is_empty) | (color & ~is_empty);
        }
      for (; x < width; x++)
        if (level[x] > 0)
          row[x] = (guint32) (level[x] >= height ? solid[x] : pale[x]);
    }
}

static void
paint_columns (LullCanvas *self, LullRect rect, const LullChartColumn *columns)
{
  for (int x = rect.left; x < rect.right; x += STRIP)
    paint_strip (self, lull_rect_between (rect, x, MIN (x + STRIP, rect.right)), columns + (x - rect.left));
}

/* Paints the first @width pixels of @line at the left of @box. */
static void
paint_line (LullCanvas *self, const LullLine *line, int width, LullRect box, LullColor color)
{
  const guint8 *mask = cairo_image_surface_get_data (line->mask);
  gsize mask_stride = cairo_image_surface_get_stride (line->mask);
  int top = box.top + (lull_rect_height (box) - line->height) / 2;
  LullRect whole = { box.left, top, box.left + MIN (width, cairo_image_surface_get_width (line->mask)),
                     top + cairo_image_surface_get_height (line->mask) };
  LullRect rect = lull_rect_intersect (whole, self->clip);

  for (int y = rect.top; y < rect.bottom; y++)
    {
      const guint8 *cover = mask + (y - top) * mask_stride;
      guint32 *row = row_at (self, y);

      for (int x = rect.left; x < rect.right; x++)
        if (cover[x - box.left] != 0)
          row[x] = blend (row[x], color, cover[x - box.left] + 1U);
    }
}

static void
paint_text (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color)
{
  const LullLine *line = lull_typesetter_get_line (self->typesetter, font, text);
  const LullLine *ellipsis;
  int width;

  if (!line->is_cut && line->width <= lull_rect_width (box))
    {
      paint_line (self, line, G_MAXINT16, box, color);
      return;
    }

  ellipsis = lull_typesetter_get_line (self->typesetter, font, "…");
  width = lull_line_fit (line, lull_rect_width (box) - ellipsis->width);
  paint_line (self, line, width, box, color);
  box.left += width;
  paint_line (self, ellipsis, G_MAXINT16, box, color);
}

static void
paint_figures (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color)
{
  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      char letter[8];
      const LullLine *line = lull_typesetter_get_line (self->typesetter, font, g_utf8_strncpy (letter, p, 1));

      paint_line (self, line, G_MAXINT16, box, color);
      box.left += line->width;
    }
}

const LullCanvasBackend lull_raster_backend = {
  .fill = fill,
  .fill_rounded = fill_rounded,
  .stripe = stripe,
  .columns = paint_columns,
  .text = paint_text,
  .figures = paint_figures,
};
