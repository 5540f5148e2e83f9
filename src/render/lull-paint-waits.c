/* The analysis's waits, on the stream or thread where they happened. */

#include "model/capture/lull-links.h"
#include "render/lull-painter.h"

/* In logical pixels. */
#define MIN_WAIT_WIDTH 2
#define UNDERLINE 2
#define MIN_LABEL_WIDTH 56
#define LABEL_PADDING 7
#define ROOM_FOR_CALL_NAME 110

void
lull_paint_wait_stripes (LullPainter *self, LullRect rect, LullWaitColumn wait)
{
  LullColor color =
      lull_painter_fade (self, self->palette->families[wait.family], wait.is_dimmed ? LULL_FOCUS_FADE : 0);

  if (lull_rect_width (rect) < lull_painter_px (self, 6))
    lull_canvas_fill (self->canvas, rect, lull_painter_fade (self, color, 0.7));
  else
    lull_canvas_stripe (self->canvas, rect, lull_painter_fade (self, color, 0.86),
                        lull_painter_fade (self, color, 0.68));
}

static const char *
get_text (const LullWaitLabel *label)
{
  return label->text != NULL ? label->text : lull_cause_get_label (label->cause);
}

static int
measure_label (LullPainter *self, const LullWaitLabel *label)
{
  int width = lull_canvas_measure (self->canvas, LULL_FONT_SMALL_BOLD, get_text (label));

  if (label->lost_ns > 0)
    width += lull_painter_px (self, 6)
             + lull_canvas_measure_figures (self->canvas, LULL_FONT_SMALL, lull_format_duration (label->lost_ns).text);
  return width + 2 * lull_painter_px (self, LABEL_PADDING);
}

/* The label sits in the middle of a gap, but leaves the start of a call to its name. It never hides other events.
 * Returns whether there was room. */
gboolean
lull_painter_add_wait_label (LullPainter *self, LullWaitLabel label, const LullTrack *track, gboolean is_in_call)
{
  LullRect room = lull_rect_inset (label.rect, lull_painter_px (self, 3), lull_painter_px (self, 1));
  guint n_labels = self->wait_labels->len;
  LullSpan covered;
  int width;

  if (lull_rect_height (room) < lull_painter_px (self, 13))
    return FALSE;
  if (is_in_call)
    room = lull_rect_between (room, room.left + lull_painter_px (self, ROOM_FOR_CALL_NAME), room.right);
  if (n_labels > 0)
    room.left = MAX (room.left, g_array_index (self->wait_labels, LullWaitLabel, n_labels - 1).rect.right + 1);

  width = measure_label (self, &label);
  if (width > lull_rect_width (room))
    {
      label.lost_ns = 0;
      width = measure_label (self, &label);
    }
  if (width > lull_rect_width (room))
    return FALSE;

  room.left = is_in_call ? room.right - width : (room.left + room.right - width) / 2;
  label.rect = lull_rect_between (room, room.left, room.left + width);
  covered =
      (LullSpan){ lull_axis_to_time (&self->axis, label.rect.left), lull_axis_to_time (&self->axis, label.rect.right) };
  if (track != NULL && lull_lane_summarize (track->lanes, covered).count > 1)
    return FALSE;
  g_array_append_val (self->wait_labels, label);
  return TRUE;
}

static gboolean
lies_in_call (const LullOccurrence *occurrence, const LullTrack *track)
{
  gint64 length_ns = lull_span_length (occurrence->span);

  return track->gpu == NULL && occurrence->lost_ns > length_ns / 2
         && lull_find_at (track, occurrence->span.start_ns + length_ns / 2).track != LULL_NO_TRACK;
}

static void
add_wait (LullPainter *self, const LullFinding *finding, const LullOccurrence *occurrence, LullRect lane,
          const LullTrack *labelled_track)
{
  LullRect rect = lull_rect_intersect (
      lull_axis_to_rect (&self->axis, occurrence->span, lane, lull_painter_px (self, MIN_WAIT_WIDTH)), lane);
  LullWaitColumn column = {
    .family = lull_cause_get_family (finding->cause),
    .is_dimmed = self->has_focus ? occurrence != self->view->occurrence : self->view->search != NULL,
  };
  LullWaitLabel label = { rect, finding->cause, occurrence->lost_ns, column.is_dimmed,
                          lull_finding_get_label (finding) };

  if (!self->row_has_waits)
    for (int x = 0; x < self->axis.width; x++)
      self->wait_columns[x] = (LullWaitColumn){ LULL_N_FAMILIES, TRUE };
  self->row_has_waits = TRUE;

  for (int x = rect.left - lane.left; x < rect.right - lane.left; x++)
    if (self->wait_columns[x].is_dimmed)
      self->wait_columns[x] = column;

  if (labelled_track == NULL || occurrence->cause == LULL_CAUSE_COLLECTIVE_WAIT
      || lull_rect_width (rect) < lull_painter_px (self, MIN_LABEL_WIDTH))
    return;
  if (lull_painter_add_wait_label (self, label, labelled_track, lies_in_call (occurrence, labelled_track)))
    self->is_focus_labelled |= occurrence == self->view->occurrence;
}

static void
add_track (LullPainter *self, const LullTrack *track, LullRect lane, gboolean is_labelled)
{
  const LullAnalysis *analysis = self->view->analysis;
  guint n_waits;
  const LullWait *waits = lull_analysis_get_waits (analysis, track->id, &n_waits);

  for (guint i = 0; i < n_waits && waits[i].span.start_ns < self->axis.span.end_ns; i++)
    if (waits[i].span.end_ns > self->axis.span.start_ns)
      {
        const LullFinding *finding = &analysis->findings[waits[i].finding];

        add_wait (self, finding, &finding->occurrences[waits[i].occurrence], lane, is_labelled ? track : NULL);
      }
}

/* A late host is a stall of its thread, but what the user sees first is the stream that it leaves empty. */
static void
add_starved_stream (LullPainter *self, const LullTrack *track, LullRect lane)
{
  const LullOccurrence *focus = self->view->occurrence;

  if (self->has_focus && track->kind == LULL_TRACK_STREAM && focus->track != track->id && focus->n_links > 0
      && focus->chain[0].part == LULL_PART_HELD && focus->chain[0].event.track == track->id)
    add_wait (self, self->view->finding, focus, lane, NULL);
}

typedef struct
{
  LullPainter *painter;
  LullRect lane;
} Group;

static void
add_folded_row (LullRow *row, gpointer data)
{
  Group *group = data;

  if (row->kind == LULL_ROW_TRACK)
    add_track (group->painter, row->track, group->lane, FALSE);
}

static void
paint_runs (LullPainter *self, LullRect lane, int bottom)
{
  for (int x = 0, end; x < self->axis.width; x = end)
    {
      LullWaitColumn wait = self->wait_columns[x];
      LullRect run;

      for (end = x + 1; end < self->axis.width && self->wait_columns[end].family == wait.family
                        && self->wait_columns[end].is_dimmed == wait.is_dimmed;)
        end++;
      if (wait.family == LULL_N_FAMILIES)
        continue;

      run = lull_rect_between (lane, lane.left + x, lane.left + end);
      lull_paint_wait_stripes (self, run, wait);
      lull_canvas_fill (self->canvas, lull_rect_from_to (run, bottom, bottom + lull_painter_px (self, UNDERLINE)),
                        lull_painter_fade (self, self->palette->families[wait.family], wait.is_dimmed ? 0.6 : 0));
    }
}

void
lull_paint_waits (LullPainter *self, const LullPlacement *placement)
{
  LullRow *row = placement->slot->row;
  Group group = { self, lull_view_get_lane_rect (self->view, placement, 0) };

  self->row_has_waits = FALSE;
  g_array_set_size (self->wait_labels, 0);
  if (self->view->analysis == NULL)
    return;

  if (row->kind == LULL_ROW_TRACK)
    {
      add_starved_stream (self, row->track, group.lane);
      add_track (self, row->track, group.lane, TRUE);
    }
  else if (lull_row_is_group (row) && row->is_folded)
    lull_row_foreach (row, add_folded_row, &group);
  if (row->kind == LULL_ROW_GPU && row->gpu->busy != NULL)
    add_track (self, row->gpu->busy, group.lane, TRUE);

  if (self->row_has_waits)
    paint_runs (self, group.lane,
                placement->slot->n_lanes == 1
                    ? group.lane.bottom
                    : placement->rect.bottom - placement->slot->callout_height - lull_painter_px (self, 3));
}

void
lull_paint_wait_labels (LullPainter *self)
{
  for (guint i = 0; i < self->wait_labels->len; i++)
    {
      const LullWaitLabel *label = &g_array_index (self->wait_labels, LullWaitLabel, i);
      LullColor color = lull_palette_for_cause (self->palette, label->cause);
      LullColor fill = lull_painter_fade (self, color, label->is_dimmed ? 0.85 : 0);
      LullColor text =
          label->is_dimmed ? lull_color_mix (color, self->palette->dim_text, 0.5) : self->palette->background;
      LullRect box = lull_rect_inset (label->rect, lull_painter_px (self, LABEL_PADDING), 0);

      lull_canvas_fill_rounded (self->canvas, label->rect, lull_rect_height (label->rect) / 2, fill);
      box.left += lull_canvas_text (self->canvas, LULL_FONT_SMALL_BOLD, get_text (label), box, text)
                  + lull_painter_px (self, 6);
      if (label->lost_ns > 0)
        lull_canvas_figures (self->canvas, LULL_FONT_SMALL, lull_format_duration (label->lost_ns).text, box, text);
    }
}
