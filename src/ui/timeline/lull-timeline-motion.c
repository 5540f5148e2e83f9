/* How the visible stretch moves. */

#include "ui/timeline/lull-timeline-private.h"

#define STEP_MS 130
#define JUMP_MS 240

/* After such a pause, a gesture starts a new step in the history. */
#define GESTURE_PAUSE_US (700 * G_TIME_SPAN_MILLISECOND)

static void
show (LullTimeline *self, LullSpan span)
{
  self->shown = span;
  lull_timeline_end_hover (self);
  lull_timeline_invalidate (self);
}

static void
on_progress (double progress, gpointer data)
{
  LullTimeline *self = data;

  if (self->document != NULL)
    show (self, lull_blend_views (self->animation_start, lull_document_get_view (self->document), progress));
}

static LullSpan
shift (LullSpan span, gint64 offset_ns)
{
  return (LullSpan){ span.start_ns + offset_ns, span.end_ns + offset_ns };
}

static void
lead_link (LullTimeline *self, gboolean animate)
{
  LullTimeline *other = self->linked;

  if (other == NULL || other->document == NULL || self->document == NULL || self->is_following_link)
    return;

  other->is_following_link = TRUE;
  other->wants_animation = animate;
  lull_document_set_view (other->document, shift (lull_document_get_view (self->document), self->link_offset_ns));
  other->is_following_link = other->wants_animation = FALSE;
}

void
lull_timeline_follow_view (LullTimeline *self)
{
  gboolean jumped = lull_document_view_jumped (self->document);
  LullSpan start = self->shown;

  if (adw_animation_get_state (self->animation) == ADW_ANIMATION_PLAYING)
    adw_animation_pause (self->animation);
  if ((jumped || self->wants_animation) && lull_span_length (start) > 0)
    {
      self->animation_start = start;
      adw_timed_animation_set_duration (ADW_TIMED_ANIMATION (self->animation), jumped ? JUMP_MS : STEP_MS);
      adw_animation_play (self->animation);
    }
  else
    show (self, lull_document_get_view (self->document));

  if (jumped)
    self->last_gesture_us = 0;
  lead_link (self, jumped || self->wants_animation);
}

void
lull_timeline_move (LullTimeline *self, LullSpan view, gboolean animate)
{
  gint64 now_us = g_get_monotonic_time ();

  if (now_us - self->last_gesture_us > GESTURE_PAUSE_US)
    lull_document_remember_view (self->document);
  self->last_gesture_us = now_us;

  self->wants_animation = animate;
  lull_document_set_view (self->document, view);
  self->wants_animation = FALSE;
}

static double
find_anchor (LullTimeline *self, LullSpan span)
{
  LullView view = lull_timeline_get_view (self);
  LullAxis axis = lull_view_get_axis (&view);
  double x = self->pointer_x * lull_timeline_get_density (self) - axis.left;
  LullEvent event;

  if (self->has_pointer && x >= 0
      && self->pointer_y * lull_timeline_get_density (self) >= lull_view_get_regions (&view).ruler.top)
    return x / axis.width;
  if (view.selection == NULL)
    return 0.5;

  lull_capture_get_event (self->layout->capture, self->selection, &event);
  if (event.start_ns < span.start_ns || event.end_ns > span.end_ns)
    return 0.5;
  return ((double) (event.start_ns - span.start_ns) + (double) (event.end_ns - event.start_ns) / 2)
         / (double) lull_span_length (span);
}

void
lull_timeline_zoom (LullTimeline *self, double factor, gboolean animate)
{
  LullSpan view = lull_document_get_view (self->document);

  lull_timeline_move (self, lull_zoom_view (self->layout->capture, view, factor, find_anchor (self, view)), animate);
}

void
lull_timeline_pan (LullTimeline *self, double share, gboolean animate)
{
  lull_timeline_move (self, lull_pan_view (self->layout->capture, lull_document_get_view (self->document), share),
                      animate);
}

static void
unlink_timeline (LullTimeline *self)
{
  if (self == NULL || self->linked == NULL)
    return;
  self->linked->linked = NULL;
  self->linked = NULL;
}

void
lull_timeline_link (LullTimeline *self, LullTimeline *other, gint64 offset_ns)
{
  unlink_timeline (self);
  unlink_timeline (other);
  if (other == NULL)
    return;

  self->linked = other;
  other->linked = self;
  self->link_offset_ns = CLAMP (offset_ns, -LULL_TIME_MAX, LULL_TIME_MAX);
  other->link_offset_ns = -self->link_offset_ns;
  lead_link (self, FALSE);
}

/* The animation skips to its end where the user has turned animations off. */
void
lull_timeline_init_motion (LullTimeline *self)
{
  self->animation = adw_timed_animation_new (GTK_WIDGET (self), 0, 1, STEP_MS,
                                             adw_callback_animation_target_new (on_progress, self, NULL));
  adw_timed_animation_set_easing (ADW_TIMED_ANIMATION (self->animation), ADW_EASE_OUT_CUBIC);
}
