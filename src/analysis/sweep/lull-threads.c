/* What a thread waits for between its calls: the beat of a paced run, or another thread. */

#include "analysis/sweep/lull-sweep-private.h"

#define MIN_HANDOFF_NS (100 * LULL_US)
#define MAX_WAKING_NS LULL_MS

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

/* When the thread woke, if it spent most of the gap waiting for something other than a clock or a file. */
static gint64
find_waking (LullSweep *self, const LullThreadState *thread, LullSpan gap, LullFound *wait)
{

  if (lull_find_dominant (self->capture, thread->os, gap, LULL_ANY_ROLE, wait) >= lull_span_length (gap) / 2)
    {
      LullRole role = lull_sweep_get_role (self, wait->event.name);

      return role == LULL_ROLE_WAIT || role == LULL_ROLE_LOCK ? wait->event.end_ns : LULL_NEVER;
    }
  if (lull_find_longest (thread->off_cpu, gap, wait) && wait->event.value != LULL_OFF_CPU_PREEMPTED
      && wait->event.end_ns - wait->event.start_ns >= lull_span_length (gap) / 2)
    return wait->event.end_ns;
  return LULL_NEVER;
}

/* No format records that one thread woke another. If the other made calls meanwhile and then fell silent, it handed
 * over, and its past explains the gap. If it was merely at work when this one woke, they only move together. */
static void
follow_waker (LullSweep *self, LullThreadState *thread, LullThreadState *other, LullSpan gap)
{
  gboolean is_first = gap.start_ns == LULL_NEVER;
  gboolean has_os = !is_first && (thread->os != NULL || thread->off_cpu != NULL);
  gint64 handoff_ns = other->clock.time_ns <= gap.end_ns ? other->clock.time_ns : other->latest_start_ns;
  LullDependency dependencies[] = { { &other->clock, handoff_ns }, { &thread->clock, gap.start_ns } };
  gint64 waking_ns = gap.end_ns;
  LullFound wait = { .ref = LULL_NO_EVENT };
  gboolean has_handed_over;

  if (handoff_ns <= gap.start_ns || (has_os && (waking_ns = find_waking (self, thread, gap, &wait)) == LULL_NEVER))
    return;
  has_handed_over = other->clock.time_ns <= MIN (gap.end_ns, waking_ns + MAX_WAKING_NS)
                    && falls_silent (other, gap.end_ns + MAX (MIN_HANDOFF_NS, has_os ? 0 : gap.end_ns - handoff_ns));
  if (!is_first && !has_handed_over && (!has_os || waking_ns - handoff_ns > MAX_WAKING_NS))
    return;

  lull_moment_follow (&thread->clock, thread->calls->id, gap.end_ns, dependencies, G_N_ELEMENTS (dependencies));
  if (is_first || has_handed_over)
    lull_pieces_append (thread->pieces,
                        &(LullPiece){ { gap.start_ns, handoff_ns }, .call = wait.ref, .awaited = other });
}

void
lull_sweep_resume_thread (LullSweep *self, const LullCall *call)
{
  LullThreadState *thread = call->thread;
  LullThreadState *other = thread->process->latest_thread;
  LullSpan gap = { thread->clock.time_ns, call->event.start_ns };
  gboolean is_first = gap.start_ns == LULL_NEVER;
  LullFound previous;

  /* A window can open in the middle of a gap. */
  if (self->wants_answers && (!is_first || lull_find_last_before (thread->calls, gap.end_ns, &previous)))
    lull_sweep_answer_for_host (self, thread,
                                (LullSpan){ is_first ? previous.event.end_ns : gap.start_ns, gap.end_ns });
  if (lull_span_length (gap) < MIN_HANDOFF_NS)
    return;

  if (other != NULL && other != thread)
    follow_waker (self, thread, other, gap);
  else if (is_first)
    lull_moment_follow (&thread->clock, thread->calls->id, gap.end_ns, &(LullDependency){ &thread->clock, gap.end_ns },
                        1);
  if (thread->pace.period_ns > 0 && !is_first)
    keep_beat (self, thread, gap);
}
