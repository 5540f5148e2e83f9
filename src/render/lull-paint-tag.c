/* Small labels that lie over the events. */

#include "render/lull-painter.h"

/* In logical pixels. */
#define TAG_HEIGHT 18
#define TAG_PADDING 6
#define MAX_TAG_WIDTH 340
#define BADGE_RADIUS 9

LullRect
lull_tag_size (LullPainter *self, const char *text)
{
  int width = lull_canvas_measure (self->canvas, LULL_FONT_SMALL, text);

  return (LullRect){ 0, 0, MIN (width, lull_painter_px (self, MAX_TAG_WIDTH)) + 2 * lull_painter_px (self, TAG_PADDING),
                     lull_painter_px (self, TAG_HEIGHT) };
}

void
lull_paint_tag (LullPainter *self, LullRect rect, const char *text, LullColor fill)
{
  lull_canvas_fill_rounded (self->canvas, rect, lull_painter_px (self, 4), fill);
  lull_canvas_text (self->canvas, LULL_FONT_SMALL, text, lull_rect_inset (rect, lull_painter_px (self, TAG_PADDING), 0),
                    lull_color_for_text (fill));
}

static void
paint_open_tag (LullPainter *self, LullRect rect, const char *text, LullColor color)
{
  int line = lull_painter_px (self, 1);

  lull_canvas_fill_rounded (self->canvas, rect, lull_painter_px (self, 5), color);
  lull_canvas_fill_rounded (self->canvas, lull_rect_inset (rect, line, line), lull_painter_px (self, 4),
                            self->palette->background);
  lull_canvas_text (self->canvas, LULL_FONT_SMALL, text, lull_rect_inset (rect, lull_painter_px (self, TAG_PADDING), 0),
                    self->palette->text);
}

static gboolean
is_free (const LullPainter *self, LullRect rect)
{
  LullRect plot = self->regions.plot;

  if (rect.left < plot.left || rect.right > plot.right || rect.top < plot.top || rect.bottom > plot.bottom)
    return FALSE;
  for (guint i = 0; i < self->taken->len; i++)
    if (!lull_rect_is_empty (lull_rect_intersect (rect, g_array_index (self->taken, LullRect, i))))
      return FALSE;
  return TRUE;
}

gboolean
lull_paint_callout (LullPainter *self, LullRect anchor, const char *text, LullColor color, gboolean is_solid)
{
  LullRect size = lull_tag_size (self, text);
  int gap = lull_painter_px (self, 3);
  int level = lull_rect_middle (anchor) - size.bottom / 2;
  int under = MAX (self->regions.plot.left, MIN (anchor.left, self->regions.plot.right - size.right - 3 * gap));
  const struct
  {
    int x;
    int y;
  } corners[] = {
    { anchor.right + gap, level },
    { anchor.left - gap - size.right, level },
    { under, anchor.bottom + gap },
    { under, anchor.top - gap - size.bottom },
    { anchor.right - size.right, anchor.bottom + gap },
    { anchor.right - size.right, anchor.top - gap - size.bottom },
  };

  for (guint i = 0; i < G_N_ELEMENTS (corners); i++)
    {
      LullRect rect = { corners[i].x, corners[i].y, corners[i].x + size.right, corners[i].y + size.bottom };

      if (!is_free (self, rect))
        continue;
      if (is_solid)
        lull_paint_tag (self, rect, text, color);
      else
        paint_open_tag (self, rect, text, color);
      g_array_append_val (self->taken, rect);
      g_array_append_val (self->chain_marks, rect);
      return TRUE;
    }
  return FALSE;
}

void
lull_draw_badge (LullCanvas *canvas, const LullPalette *palette, int x, int y, guint number, LullColor color)
{
  int radius = (int) (BADGE_RADIUS * canvas->scale);
  int rim = MAX (1, (int) canvas->scale);
  LullRect disc = { x - radius, y - radius, x + radius, y + radius };
  char text[16];

  g_snprintf (text, sizeof text, "%u", number);
  lull_canvas_fill_rounded (canvas, lull_rect_inset (disc, -rim, -rim), radius + rim, palette->background);
  lull_canvas_fill_rounded (canvas, disc, radius, color);
  disc.left = x - lull_canvas_measure_figures (canvas, LULL_FONT_SMALL_BOLD, text) / 2;
  lull_canvas_figures (canvas, LULL_FONT_SMALL_BOLD, text, disc, palette->background);
}
