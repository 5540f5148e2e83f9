/* The whole capture in a strip: how busy each GPU is, where the stalls and search hits lie, and what is in sight. */

#include "render/lull-overview.h"
#include "render/lull-painter.h"

/* In logical pixels. */
#define MARKS_HEIGHT 4
#define PADDING 4

/* More GPUs than this share the strip's rows. */
#define MAX_ROWS 4

/* Each GPU's union of work; while that is missing, its streams; and without a GPU, the calls or ranges. */
static gboolean
belongs_in_row (const LullCapture *capture, const LullTrack *track, guint row, guint n_rows)
{
  const LullGpu *gpu = track->gpu;

  if (capture->n_gpus == 0)
    return track->kind == LULL_TRACK_CALLS || track->kind == LULL_TRACK_RANGES;
  return gpu != NULL && gpu->index * n_rows / capture->n_gpus == row
         && track->kind == (gpu->busy != NULL ? LULL_TRACK_BUSY : LULL_TRACK_STREAM);
}

static GPtrArray *
list_lanes (const LullCapture *capture, guint row, guint n_rows)
{
  GPtrArray *lanes = g_ptr_array_new ();

  for (guint i = 0; i < capture->n_tracks; i++)
    if (belongs_in_row (capture, &capture->tracks[i], row, n_rows))
      g_ptr_array_add (lanes, (gpointer) capture->tracks[i].lanes);
  return lanes;
}

static void
paint_gpus (LullPainter *self, const LullAxis *axis, LullRect rect)
{
  int n_rows = (int) CLAMP (self->capture->n_gpus, 1, MAX_ROWS);
  int pitch = (lull_rect_height (rect) + 1) / n_rows;

  for (int row = 0; row < n_rows; row++)
    {
      g_autoptr (GPtrArray) lanes = list_lanes (self->capture, row, n_rows);
      int top = rect.top + row * pitch;

      lull_paint_summary (self, axis, (const LullLane *const *) lanes->pdata, lanes->len,
                          lull_rect_from_to (rect, top, top + pitch - 1), 0.25);
    }

  /* GPUs that share a row share its height. */
  for (guint i = 0; i < self->capture->n_gpus; i++)
    {
      int top = rect.top + (int) ((gint64) i * n_rows * pitch / self->capture->n_gpus);
      int bottom = rect.top + (int) ((gint64) (i + 1) * n_rows * pitch / self->capture->n_gpus);

      lull_paint_gpu_spins (self, axis, &self->capture->gpus[i], lull_rect_from_to (rect, top, bottom));
    }
}

/* The best findings come last, so that they lie on top. */
static void
paint_stalls (LullPainter *self, const LullAxis *axis, LullRect rect)
{
  const LullAnalysis *analysis = self->view->analysis;

  for (guint i = analysis->n_findings; i-- > 0;)
    {
      const LullFinding *finding = &analysis->findings[i];
      LullColor color = lull_painter_fade (self, lull_palette_for_cause (self->palette, finding->cause),
                                           finding->phase != LULL_PHASE_STEADY ? 0.55 : 0);

      for (guint j = 0; j < finding->n_occurrences; j++)
        lull_canvas_fill (self->canvas,
                          lull_axis_to_rect (axis, finding->occurrences[j].span, rect, lull_painter_px (self, 1.5)),
                          color);
    }
}

static void
paint_hits (LullPainter *self, const LullAxis *axis, LullRect rect)
{
  const LullHits *hits = self->view->hits;
  double bin_ns = (double) lull_span_length (hits->span) / LULL_HIT_BINS;

  for (guint bin = 0; bin < LULL_HIT_BINS; bin++)
    {
      LullSpan span = { hits->span.start_ns + (gint64) (bin * bin_ns),
                        hits->span.start_ns + (gint64) ((bin + 1) * bin_ns) };

      if (hits->bins[bin] > 0)
        lull_canvas_fill (self->canvas, lull_axis_to_rect (axis, span, rect, lull_painter_px (self, 2)),
                          self->palette->hit);
    }
}

void
lull_paint_overview_content (LullPainter *self)
{
  LullRect strip = self->regions.overview;
  LullAxis axis = lull_view_get_overview_axis (self->view);
  LullRect inner = lull_rect_inset (strip, 0, lull_painter_px (self, PADDING));
  int marks = lull_painter_px (self, MARKS_HEIGHT);
  LullRect clip = lull_canvas_clip (self->canvas, strip);

  paint_gpus (self, &axis, lull_rect_from_to (inner, inner.top, inner.bottom - marks - lull_painter_px (self, 1)));
  lull_shade_pauses (self, &axis, strip);
  if (self->view->analysis != NULL)
    paint_stalls (self, &axis, lull_rect_from_to (inner, inner.bottom - marks, inner.bottom));
  if (self->view->hits != NULL)
    paint_hits (self, &axis, lull_rect_from_to (inner, strip.top, inner.top + marks));
  self->canvas->clip = clip;
}

void
lull_paint_overview_window (LullPainter *self)
{
  LullRect strip = self->regions.overview;
  LullAxis axis = lull_view_get_overview_axis (self->view);
  int line = lull_painter_px (self, 1);
  LullRect window = lull_axis_to_rect (&axis, self->view->span, strip, 4 * line);
  LullRect clip;

  lull_canvas_fill (self->canvas, lull_rect_from_to (self->view->area, strip.bottom - line, strip.bottom),
                    self->palette->border);
  if (window.left <= strip.left + line && window.right >= strip.right - line)
    return;

  clip = lull_canvas_clip (self->canvas, strip);
  window = lull_rect_intersect (window, lull_rect_from_to (strip, strip.top, strip.bottom - line));
  lull_canvas_tint (self->canvas, window, self->palette->accent, 0.14);
  lull_canvas_outline (self->canvas, window, lull_painter_px (self, 1.4), self->palette->accent);
  self->canvas->clip = clip;
}
