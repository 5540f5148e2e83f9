/* The chain of a stall. Its numbers and names stand in a band below each row that it visits, so they cover nothing. */

#include "render/lull-painter.h"

/* In logical pixels. */
#define BADGE_SIZE 20
#define TEXT_GAP 3
#define SPACING 10
#define MAX_TEXT_WIDTH 420
#define AMPLE_NAME_WIDTH 200

typedef struct
{
  LullSpot spot;
  guint number;
  gboolean is_culprit;
  char *text;     /* NULL if the event shows its own name */
  int text_width; /* with the gap before it */
  LullRect band;
  LullRect clip;
  LullRect badge;
} Callout;

static LullFont
get_font (const Callout *callout)
{
  return callout->is_culprit ? LULL_FONT_SMALL_BOLD : LULL_FONT_SMALL;
}

static gboolean
shows_own_name (LullPainter *self, const LullSpot *spot)
{
  const LullStyle *style = lull_styles_get_named (self->styles, spot->event.name, spot->event.kind);
  int width = lull_canvas_measure (self->canvas, LULL_FONT_SMALL, style->brief != NULL ? style->brief : style->text);

  return lull_spot_is_shown (spot) && lull_rect_height (spot->rect) >= lull_painter_px (self, 13)
         && MIN (width, lull_painter_px (self, AMPLE_NAME_WIDTH)) + lull_painter_px (self, 10)
                <= lull_rect_width (spot->rect);
}

/* Returns FALSE if the link's row is folded away or out of sight. */
static gboolean
prepare (LullPainter *self, const LullLink *link, guint number, Callout *callout)
{
  const LullSlot *slot = lull_layout_locate (self->view->layout, link->event.track);
  LullSpot spot = lull_painter_locate (self, link->event);
  LullPlacement placement;

  if (!spot.is_on_its_row || slot->callout_height == 0)
    return FALSE;

  placement = lull_view_place (self->view, slot);
  *callout = (Callout){
    .spot = spot,
    .number = number,
    .is_culprit = link->part == LULL_PART_CULPRIT,
    .text = shows_own_name (self, &spot) ? NULL : lull_painter_dup_callout (self, &spot),
    .band = lull_rect_from_to (self->regions.plot, placement.rect.bottom - slot->callout_height, placement.rect.bottom),
    .clip = placement.clip,
  };
  if (callout->text != NULL)
    callout->text_width = lull_painter_px (self, TEXT_GAP)
                          + MIN (lull_canvas_measure (self->canvas, get_font (callout), callout->text),
                                 lull_painter_px (self, MAX_TEXT_WIDTH));
  return TRUE;
}

static int
compare_callouts (const void *a, const void *b)
{
  const Callout *first = a;
  const Callout *second = b;

  if (first->band.top != second->band.top)
    return first->band.top - second->band.top;
  if (first->spot.rect.left != second->spot.rect.left)
    return first->spot.rect.left - second->spot.rect.left;
  return (int) first->number - (int) second->number;
}

static int
measure (const LullPainter *self, const Callout *callout)
{
  return lull_painter_px (self, BADGE_SIZE)
         + (callout->text_width > 0 ? callout->text_width + lull_painter_px (self, SPACING) : 0);
}

/* Where the band is too narrow for all names, the culprit's is the last to be cut. */
static void
shorten (const LullPainter *self, Callout *callouts, guint n_callouts)
{
  int excess = -lull_rect_width (callouts->band);

  for (guint i = 0; i < n_callouts; i++)
    excess += measure (self, &callouts[i]);
  for (guint turn = 0; turn < 2 * n_callouts && excess > 0; turn++)
    {
      Callout *callout = &callouts[turn % n_callouts];
      int before = measure (self, callout);

      if (callout->is_culprit && turn < n_callouts)
        continue;
      callout->text_width = MAX (0, callout->text_width - excess);
      excess -= before - measure (self, callout);
    }
}

/* Each begins below its event, or as near to that as its neighbours allow. */
static void
arrange (const LullPainter *self, Callout *callouts, guint n_callouts)
{
  int size = lull_painter_px (self, BADGE_SIZE);
  int edge = callouts->band.left;

  shorten (self, callouts, n_callouts);
  for (guint i = 0; i < n_callouts; i++)
    {
      callouts[i].badge.left = MAX (edge, callouts[i].spot.rect.left - size / 2);
      edge = callouts[i].badge.left + measure (self, &callouts[i]);
    }

  edge = callouts->band.right;
  for (guint i = n_callouts; i-- > 0;)
    {
      edge = MIN (callouts[i].badge.left, edge - measure (self, &callouts[i]));
      callouts[i].badge = (LullRect){ edge, callouts->band.bottom - size, edge + size, callouts->band.bottom };
    }
}

static void
paint_leader (LullPainter *self, const Callout *callout, LullColor color)
{
  LullRect event = callout->spot.rect;
  double badge_x = (callout->badge.left + callout->badge.right) / 2.0;
  double event_x = CLAMP (badge_x, event.left + 1, event.right - 1);
  cairo_t *cr = lull_canvas_begin (self->canvas, color);

  cairo_set_line_width (cr, 1.2 * self->canvas->scale);
  cairo_move_to (cr, event_x, event.bottom);
  cairo_line_to (cr, event_x, callout->band.top + 1);
  cairo_line_to (cr, badge_x, callout->band.top + 1);
  cairo_line_to (cr, badge_x, lull_rect_middle (callout->badge));
  cairo_stroke (cr);
  lull_canvas_end (self->canvas);
}

static void
paint_callout (LullPainter *self, const Callout *callout, LullColor color)
{
  LullRect badge = callout->badge;
  LullRect clip = lull_canvas_clip (self->canvas, callout->clip);

  if (callout->spot.is_in_span)
    {
      lull_paint_frame (self, &callout->spot, color);
      paint_leader (self, callout, color);
    }
  lull_draw_badge (self->canvas, self->palette, (badge.left + badge.right) / 2, lull_rect_middle (badge),
                   callout->number, color);
  if (callout->text_width > 0)
    lull_canvas_text (
        self->canvas, get_font (callout), callout->text,
        lull_rect_between (badge, badge.right + lull_painter_px (self, TEXT_GAP), badge.right + callout->text_width),
        color);
  self->canvas->clip = clip;
}

/* Where events fill the stall on its row, its label goes beside the topmost callouts. */
static void
label_stall (LullPainter *self, const Callout *callouts, guint n_callouts)
{
  const LullFinding *finding = self->view->finding;
  const LullOccurrence *occurrence = self->view->occurrence;
  LullRect band = lull_rect_from_to (callouts->band, callouts->badge.top, callouts->badge.bottom);
  LullRect room = lull_rect_intersect (lull_axis_to_rect (&self->axis, occurrence->span, band, 0), band);
  LullRect clip = lull_canvas_clip (self->canvas, callouts->clip);

  for (guint i = 0; i < n_callouts && callouts[i].band.top == callouts->band.top; i++)
    {
      LullRect before = lull_rect_between (room, room.left, MIN (room.right, callouts[i].badge.left));
      LullRect after =
          lull_rect_between (room, MAX (room.left, callouts[i].badge.left + measure (self, &callouts[i])), room.right);

      room = lull_rect_width (before) > lull_rect_width (after) ? before : after;
    }

  g_array_set_size (self->wait_labels, 0);
  lull_painter_add_wait_label (
      self, (LullWaitLabel){ room, finding->cause, occurrence->lost_ns, FALSE, lull_finding_get_label (finding) }, NULL,
      FALSE);
  lull_paint_wait_labels (self);
  self->canvas->clip = clip;
}

void
lull_paint_chain (LullPainter *self)
{
  const LullOccurrence *occurrence = self->view->occurrence;
  LullColor color = lull_palette_for_cause (self->palette, self->view->finding->cause);
  Callout callouts[LULL_MAX_CHAIN];
  guint n_callouts = 0;

  for (guint i = 0; i < occurrence->n_links; i++)
    n_callouts += prepare (self, &occurrence->chain[i], i + 1, &callouts[n_callouts]);
  qsort (callouts, n_callouts, sizeof *callouts, compare_callouts);

  for (guint first = 0, end = 1; end <= n_callouts; end++)
    if (end == n_callouts || callouts[end].band.top != callouts[first].band.top)
      {
        arrange (self, callouts + first, end - first);
        first = end;
      }

  for (guint i = 0; i < n_callouts; i++)
    {
      paint_callout (self, &callouts[i], color);
      g_free (callouts[i].text);
    }
  if (n_callouts > 0 && !self->is_focus_labelled && !lull_finding_is_work (self->view->finding)
      && occurrence->cause != LULL_CAUSE_COLLECTIVE_WAIT)
    label_stall (self, callouts, n_callouts);
}
