/* What a thread waits for between its calls: the beat of a paced run, or another thread. */

#include "analysis/sweep/lull-sweep-private.h"

#define MIN_HANDOFF_NS (100 * LULL_US)

/* A paced thread does not start its next step any sooner for having finished this one early. */
static void
keep_beat (LullSweep *self, LullThreadState *thread, LullSpan gap)
{
  double *leads = thread->clock.leads;

  if (!lull_pace_holds (&thread->pace, thread->os, gap))
    return;
  for (guint i = 1; i < LULL_N_SCENARIOS; i++)
    {
      self->result->step_gains[i] += MAX (0, leads[i] - leads[0]);
      leads[i] = leads[0];
    }
}

static gboolean
falls_silent (const LullThreadState *thread, gint64 until_ns)
{
  const LullLane *lane = thread->calls->lanes;
  LullEvent next;

  return lull_lane_read (lane, lull_lane_find_start (lane, thread->clock.time_ns), &next, 1) == 0
         || next.start_ns > until_ns;
}

/* No format records that one thread woke another. It is taken to have, where the other made calls while this one
 * waited, and then either fell silent or is shown by an OS call to have been waited for. */
static gboolean
was_woken_by (LullSweep *self, const LullThreadState *thread, const LullThreadState *other, LullSpan gap)
{
  gint64 handoff_ns = other->clock.time_ns;
  LullFound wait;

  if (handoff_ns <= gap.start_ns || handoff_ns > gap.end_ns)
    return FALSE;
  if (thread->os != NULL
      && !(lull_find_dominant (self->capture, thread->os, gap,
                               LULL_ROLES (LULL_ROLE_WAIT) | LULL_ROLES (LULL_ROLE_LOCK), &wait)
               > 0
           && wait.event.end_ns >= handoff_ns))
    return FALSE;
  return falls_silent (other, gap.end_ns + MAX (MIN_HANDOFF_NS, thread->os != NULL ? 0 : gap.end_ns - handoff_ns));
}

static void
follow_thread (LullThreadState *thread, LullThreadState *other, LullSpan gap)
{
  gint64 handoff_ns = MIN (other->clock.time_ns, gap.end_ns);
  LullDependency dependencies[] = { { &other->clock, handoff_ns }, { &thread->clock, gap.start_ns } };

  lull_moment_follow (&thread->clock, thread->calls->id, gap.end_ns, dependencies, G_N_ELEMENTS (dependencies));
  lull_pieces_append (thread->pieces,
                      &(LullPiece){ { gap.start_ns, handoff_ns }, .call = LULL_NO_EVENT, .awaited = other });
}

void
lull_sweep_resume_thread (LullSweep *self, const LullCall *call)
{
  LullThreadState *thread = call->thread;
  LullThreadState *other = thread->process->latest_thread;
  LullSpan gap = { thread->clock.time_ns, call->event.start_ns };
  gboolean is_first = gap.start_ns == LULL_NEVER;

  if (self->wants_answers && !is_first)
    lull_sweep_answer_for_host (self, thread, gap);
  if (lull_span_length (gap) < MIN_HANDOFF_NS)
    return;

  if (other != NULL && other != thread && (is_first || was_woken_by (self, thread, other, gap)))
    follow_thread (thread, other, gap);
  else if (is_first)
    lull_moment_follow (&thread->clock, thread->calls->id, gap.end_ns, &(LullDependency){ &thread->clock, gap.end_ns },
                        1);
  if (thread->pace.period_ns > 0 && !is_first)
    keep_beat (self, thread, gap);
}
