#include "ui/timeline/lull-inquiry.h"

#include <glib/gi18n-lib.h>

#include "model/capture/lull-labels.h"
#include "model/capture/lull-links.h"

/* Shorter calls do not raise the question why. */
#define MIN_QUESTIONED_CALL_NS (50 * LULL_US)

LullHoverInquiry *
lull_hover_inquiry_new (const LullView *view, const LullHit *hit)
{
  LullTrackKind kind = hit->track != NULL ? hit->track->kind : LULL_N_TRACK_KINDS;
  gboolean has_event = hit->event.track != LULL_NO_TRACK;
  gboolean is_long_call =
      has_event && kind == LULL_TRACK_CALLS && lull_span_length (hit->span) >= MIN_QUESTIONED_CALL_NS;
  LullHoverInquiry *self;

  if (hit->track == NULL || lull_hit_find_pause (hit, view->layout->capture) != NULL
      || (kind != LULL_TRACK_STREAM && kind != LULL_TRACK_CALLS && kind != LULL_TRACK_BUSY && hit->wait == NULL))
    return NULL;

  self = g_new (LullHoverInquiry, 1);
  *self = (LullHoverInquiry){
    .capture = lull_capture_ref (view->layout->capture),
    .analysis = view->analysis != NULL ? lull_analysis_ref (view->analysis) : NULL,
    .event = hit->event,
    .track = is_long_call || lull_hit_is_gap (hit) ? hit->track->id : LULL_NO_TRACK,
    .time_ns = CLAMP (hit->time_ns, hit->span.start_ns, MAX (hit->span.start_ns, hit->span.end_ns - 1)),
    .is_listed = hit->wait != NULL,
  };
  if (self->is_listed)
    self->wait = *hit->wait;
  return self;
}

void
lull_hover_inquiry_free (LullHoverInquiry *self)
{
  g_clear_pointer (&self->analysis, lull_analysis_unref);
  lull_capture_unref (self->capture);
  g_free (self->launch);
  g_free (self->cause_text);
  g_free (self->explanation);
  g_free (self);
}

static char *
describe_launch (const LullCapture *capture, LullEventRef ref)
{
  LullEventRef launch = lull_find_launch (capture, ref);
  LullEvent work;
  LullEvent call;

  if (launch.track == LULL_NO_TRACK)
    return NULL;

  lull_capture_get_event (capture, ref, &work);
  lull_capture_get_event (capture, launch, &call);
  return g_strdup_printf (_ ("Started %s after %s was called"),
                          lull_format_duration (MAX (0, work.start_ns - call.start_ns)).text,
                          lull_capture_get_name (capture, call.name).text);
}

static char *
describe_launched (const LullCapture *capture, LullEventRef ref)
{
  g_autoptr (GArray) launched = lull_find_launched (capture, ref);
  g_autofree char *name = NULL;
  LullShortText latency;
  LullEvent work;
  LullEvent call;

  if (launched->len == 0)
    return NULL;

  lull_capture_get_event (capture, ref, &call);
  lull_capture_get_event (capture, g_array_index (launched, LullEventRef, 0), &work);
  latency = lull_format_duration (MAX (0, work.start_ns - call.start_ns));
  name = lull_shorten_name (lull_capture_get_name (capture, work.name).text);
  if (launched->len == 1)
    return g_strdup_printf (_ ("Launched %s, which started %s later"), name, latency.text);
  return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "Launched %u piece of work; the first started %s later",
                                       "Launched %u pieces of work; the first started %s later", launched->len),
                          launched->len, latency.text);
}

static void
describe_finding (LullHoverInquiry *self, const LullFinding *finding, guint occurrence)
{
  g_autoptr (LullWords) words = lull_finding_describe (finding, occurrence, self->capture, NULL);

  self->cause = finding->cause;
  self->cause_text = g_steal_pointer (&words->title);
  self->explanation = g_steal_pointer (&words->explanation);
}

void
lull_hover_inquiry_answer (LullHoverInquiry *self)
{
  g_autoptr (LullFinding) finding = NULL;

  if (self->event.track != LULL_NO_TRACK)
    self->launch = self->capture->tracks[self->event.track].kind == LULL_TRACK_STREAM
                       ? describe_launch (self->capture, self->event)
                       : describe_launched (self->capture, self->event);

  if (self->analysis == NULL)
    return;
  if (self->is_listed)
    describe_finding (self, &self->analysis->findings[self->wait.finding], self->wait.occurrence);
  else if (self->track != LULL_NO_TRACK)
    finding = lull_analysis_explain (self->analysis, self->track, self->time_ns);
  if (finding != NULL)
    describe_finding (self, finding, 0);
}
