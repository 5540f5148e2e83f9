/* The strip below the rows, which names the colours of the GPU work in sight. */

#include <glib/gi18n-lib.h>

#include "render/lull-painter.h"

/* In logical pixels. */
#define MARGIN 8
#define SWATCH_WIDTH 12
#define SWATCH_HEIGHT 10
#define SPACING 12

/* Writes @label, and moves @room past it. Returns the place of its swatch, which is empty if it did not fit. */
static LullRect
add_entry (LullPainter *self, LullRect *room, const char *label)
{
  int top = lull_rect_middle (*room) - lull_painter_px (self, SWATCH_HEIGHT) / 2;
  LullRect swatch = { room->left, top, room->left + lull_painter_px (self, SWATCH_WIDTH),
                      top + lull_painter_px (self, SWATCH_HEIGHT) };
  LullRect box = lull_rect_between (*room, swatch.right + lull_painter_px (self, 4), room->right);

  if (lull_canvas_measure (self->canvas, LULL_FONT_SMALL, label) > lull_rect_width (box))
    return (LullRect){ 0 };
  room->left = box.left + lull_canvas_text (self->canvas, LULL_FONT_SMALL, label, box, self->palette->dim_text)
               + lull_painter_px (self, SPACING);
  return swatch;
}

static const char *
get_label (const LullPainter *self, LullWorkKind kind)
{
  gboolean shows_known_kernels = (self->work_in_sight & ((1U << LULL_WORK_OTHER) - 1)) != 0;

  return kind == LULL_WORK_OTHER && !shows_known_kernels ? _ ("Kernel") : lull_work_kind_get_label (kind);
}

void
lull_paint_legend (LullPainter *self)
{
  LullRect strip = self->regions.legend;
  LullRect room = lull_rect_inset (strip, lull_painter_px (self, MARGIN), 0);

  if (lull_rect_is_empty (strip))
    return;

  lull_canvas_fill (self->canvas, lull_rect_from_to (strip, strip.top, strip.top + 1), self->palette->border);
  for (LullWorkKind kind = 0; kind < LULL_N_WORK_KINDS; kind++)
    if (self->work_in_sight & (1U << kind))
      lull_canvas_fill (self->canvas, add_entry (self, &room, get_label (self, kind)),
                        lull_palette_for_work (self->palette, kind));
  lull_canvas_stripe (self->canvas, add_entry (self, &room, _ ("Waiting")),
                      lull_painter_fade (self, self->palette->waiting, 0.68), self->palette->waiting);
}
