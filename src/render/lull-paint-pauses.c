/* The stretches between profiling cycles, which would otherwise look like an idle program. */

#include <glib/gi18n-lib.h>

#include "render/lull-painter.h"

/* In logical pixels. */
#define LABEL_HEIGHT 26
#define LABEL_PADDING 6

#define SHADE 0.09

static LullRect
find_rect (const LullAxis *axis, LullSpan pause, LullRect area)
{
  return lull_rect_intersect (lull_axis_to_rect (axis, pause, area, 0), area);
}

void
lull_shade_pauses (LullPainter *self, const LullAxis *axis, LullRect area)
{
  for (guint i = 0; i < self->capture->n_unrecorded; i++)
    lull_canvas_tint (self->canvas, find_rect (axis, self->capture->unrecorded[i], area), self->palette->text, SHADE);
}

void
lull_paint_pauses (LullPainter *self)
{
  LullRect plot = self->regions.plot;
  LullRect strip =
      lull_rect_from_to (plot, plot.top, MIN (plot.top + lull_painter_px (self, LABEL_HEIGHT), plot.bottom));
  const char *label = _ ("Not recorded");
  LullRect clip;

  if (self->capture->n_unrecorded == 0)
    return;

  clip = lull_canvas_clip (self->canvas, plot);
  lull_shade_pauses (self, &self->axis, plot);
  for (guint i = 0; i < self->capture->n_unrecorded; i++)
    {
      LullRect box = find_rect (&self->axis, self->capture->unrecorded[i], strip);
      int spare = lull_rect_width (box) - lull_canvas_measure (self->canvas, LULL_FONT_SMALL, label);

      if (spare >= 2 * lull_painter_px (self, LABEL_PADDING))
        lull_canvas_text (self->canvas, LULL_FONT_SMALL, label, lull_rect_inset (box, spare / 2, 0),
                          self->palette->dim_text);
    }
  self->canvas->clip = clip;
}
