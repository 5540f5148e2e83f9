/* Why a GPU was idle. The work that ends a gap was late, or was held; if late, its thread's past says why. */

#include "analysis/rules/lull-rules.h"

#define MAX_HANDOFFS 4

/* Host time up to this long after a call that drained the GPU can be put down to that call. */
#define MAX_AFTERMATH_NS (10 * LULL_MS)

typedef struct
{
  LullSweep *sweep;
  LullGpuState *gpu; /* NULL if the question is only what a thread did */
  LullSpan gap;
  const LullHold *hold;     /* of the work that ends the gap; NULL after the last */
  LullThreadState *thread;  /* whose past is being read */
  const LullPiece *handoff; /* by which the launching thread waited for that one */
} Blame;

static void
charge (const Blame *blame, LullSpan span, LullCause cause, LullConfidence confidence)
{
  LullSweep *sweep = blame->sweep;
  gint64 length_ns = lull_span_length (lull_span_intersect (span, sweep->options.span));
  LullBreakdown *breakdown;

  if (blame->gpu == NULL)
    return;
  breakdown = &sweep->result->breakdowns[blame->gpu->gpu->index];
  breakdown->idle_ns[cause] += length_ns;
  if (confidence == LULL_CONFIDENCE_POSSIBLE && lull_cause_get_family (cause) != LULL_FAMILY_UNKNOWN)
    breakdown->possible_ns += length_ns;
}

static LullTrackId
get_asked_track (const Blame *blame)
{
  return blame->gpu != NULL ? blame->gpu->gpu->busy->id : blame->thread->calls->id;
}

static void
charge_piece (const Blame *blame, const LullPiece *piece, LullSpan span)
{
  charge (blame, span, piece->cause, piece->confidence);
  lull_sweep_answer_with_piece (blame->sweep, get_asked_track (blame), piece, span);
}

static void
begin_stall (const Blame *blame, LullStall *stall, LullSpan span)
{
  g_assert (blame->thread != NULL || blame->hold != NULL);
  lull_stall_begin (stall, span, blame->thread != NULL ? blame->thread->calls->id : blame->hold->work->ref.track);
  if (blame->hold != NULL)
    lull_stall_link (stall, LULL_PART_HELD, blame->hold->work->ref);
  if (blame->hold != NULL && blame->hold->call != NULL)
    lull_stall_link (stall, LULL_PART_LAUNCH, blame->hold->call->ref);
  if (blame->handoff != NULL)
    lull_stall_link (stall, LULL_PART_VIA, blame->handoff->call);
}

static void
charge_stall (const Blame *blame, const LullStall *stall)
{
  charge (blame, stall->span, stall->cause, stall->confidence);
  lull_sweep_answer (blame->sweep, get_asked_track (blame), stall);
}

/* For host time, which is a stall only now that it has starved a GPU, and only once however many it starved. */
static void
charge_and_record (const Blame *blame, LullStall stall)
{
  guint scenario;

  charge_stall (blame, &stall);
  if (blame->hold == NULL)
    return;
  if (blame->thread != NULL)
    {
      stall.span.start_ns = MAX (stall.span.start_ns, blame->thread->blamed_until_ns);
      blame->thread->blamed_until_ns = MAX (blame->thread->blamed_until_ns, stall.span.end_ns);
    }
  scenario = lull_sweep_record (blame->sweep, &stall, NULL);
  if (stall.cause != LULL_CAUSE_EXPLICIT_SYNC && blame->hold->call != NULL)
    lull_moment_credit (&blame->hold->call->thread->clock, scenario, lull_span_length (stall.span));
}

static void
blame_call (const Blame *blame, const LullPiece *piece, LullSpan span)
{
  LullStall stall;

  begin_stall (blame, &stall, span);
  lull_stall_blame (&stall, piece->cause, piece->confidence,
                    piece->cause == LULL_CAUSE_LAUNCH_BOUND ? LULL_NO_NAME : piece->name);
  if (piece->cause != LULL_CAUSE_LAUNCH_BOUND)
    lull_stall_link (&stall, LULL_PART_CULPRIT, piece->call);
  if (blame->hold == NULL && blame->gpu != NULL)
    lull_stall_blame (&stall, LULL_CAUSE_NO_WORK, LULL_CONFIDENCE_RECORDED, LULL_NO_NAME);

  /* A call that blocks against its name has been counted already. */
  if (piece->cause == LULL_CAUSE_EXPLICIT_SYNC || lull_cause_get_family (piece->cause) == LULL_FAMILY_HOST)
    charge_and_record (blame, stall);
  else
    charge_stall (blame, &stall);
}

/* Had the thread not waited for the GPU just before, this much host time would have been hidden behind its work. */
static gboolean
is_aftermath (const Blame *blame, gint64 plain_ns)
{
  const LullPiece *drain = &blame->thread->drain;

  if (blame->gpu == NULL || drain->span.end_ns < blame->gap.start_ns - LULL_DELAY_NS
      || drain->span.end_ns > blame->gap.end_ns)
    return FALSE;
  return plain_ns <= 2 * LULL_DELAY_NS || plain_ns <= MIN (MAX_AFTERMATH_NS, lull_span_length (drain->span) / 2 * 3);
}

/* Host time that no record accounts for. @plain_ns is all such time in @stretch. */
static void
blame_plain (const Blame *blame, LullSpan span, LullSpan stretch, gint64 plain_ns, LullStall *activity)
{
  LullStall stall;

  if (lull_span_length (span) == 0)
    return;
  begin_stall (blame, &stall, span);
  if (blame->hold == NULL && blame->gpu != NULL)
    lull_stall_blame (&stall, LULL_CAUSE_NO_WORK, LULL_CONFIDENCE_RECORDED, LULL_NO_NAME);
  else if (span.start_ns >= blame->thread->drain.span.end_ns && is_aftermath (blame, plain_ns))
    {
      blame_call (blame, &blame->thread->drain, span);
      return;
    }
  else if (blame->gpu != NULL && lull_span_length (blame->gap) < LULL_NOTABLE_NS)
    lull_stall_blame (&stall, LULL_CAUSE_LAUNCH_BOUND, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  else if (blame->gpu != NULL && plain_ns < LULL_DELAY_NS)
    lull_stall_blame (&stall, LULL_CAUSE_LATENCY, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  else
    {
      if (activity->track == LULL_NO_TRACK)
        {
          begin_stall (blame, activity, stretch);
          lull_explain_host_activity (blame->sweep, blame->thread, activity);
        }
      stall = *activity;
      stall.span = span;
    }
  charge_and_record (blame, stall);
}

/* A stretch in which the thread made no call of note. */
static void
blame_stretch (const Blame *blame, LullSpan stretch)
{
  GArray *waits = blame->sweep->scratch;
  gint64 plain_ns = lull_span_length (stretch);
  gint64 reached_ns = stretch.start_ns;
  LullStall activity;

  if (plain_ns == 0)
    return;
  activity.track = LULL_NO_TRACK;
  waits->len = 0;
  if (plain_ns >= LULL_DELAY_NS && (blame->hold != NULL || blame->gpu == NULL))
    plain_ns -= lull_list_host_waits (blame->sweep, blame->thread, stretch, waits);

  for (guint i = 0; i < waits->len; i++)
    {
      const LullFound *wait = &g_array_index (waits, LullFound, i);
      LullStall stall;

      blame_plain (blame, (LullSpan){ reached_ns, wait->event.start_ns }, stretch, plain_ns, &activity);
      begin_stall (blame, &stall, lull_event_span (&wait->event));
      lull_explain_host_wait (blame->sweep, blame->thread, wait, &stall);
      charge_and_record (blame, stall);
      reached_ns = wait->event.end_ns;
    }
  blame_plain (blame, (LullSpan){ reached_ns, stretch.end_ns }, stretch, plain_ns, &activity);
}

static void
blame_thread (Blame blame, LullThreadState *thread, LullSpan span, guint n_handoffs)
{
  const GArray *pieces = thread->pieces;

  blame.thread = thread;
  for (guint i = lull_pieces_find (pieces, span.start_ns); i < pieces->len; i++)
    {
      const LullPiece *piece = &g_array_index (pieces, LullPiece, i);
      LullSpan part = lull_span_intersect (piece->span, span);

      if (lull_span_length (part) == 0)
        break;
      if (piece->awaited != NULL && n_handoffs == MAX_HANDOFFS)
        continue;
      blame_stretch (&blame, (LullSpan){ span.start_ns, part.start_ns });
      if (piece->awaited != NULL)
        blame_thread (
            (Blame){ blame.sweep, blame.gpu, blame.gap, blame.hold, NULL, n_handoffs == 0 ? piece : blame.handoff },
            piece->awaited, part, n_handoffs + 1);
      else if (piece->call.track != LULL_NO_TRACK)
        blame_call (&blame, piece, part);
      else
        charge_piece (&blame, piece, part);
      span.start_ns = part.end_ns;
    }
  blame_stretch (&blame, span);
}

void
lull_sweep_answer_for_host (LullSweep *self, LullThreadState *thread, LullSpan span)
{
  if (lull_span_length (lull_span_intersect (span, self->options.span)) > 0)
    blame_stretch (&(Blame){ self, NULL, span, NULL, thread }, span);
}

/* Returns the gap before the work that starts at @start_ns; empty if the GPU was busy, or the gap has been explained.
 */
static LullSpan
claim_gap (LullSweep *self, LullGpuState *gpu, gint64 start_ns)
{
  const LullLane *lane = gpu->gpu->busy->lanes;
  guint at = 0;

  if (gpu->n_busy == 0 || (start_ns <= gpu->busy[0].start_ns && gpu->busy_position > 0)
      || start_ns > gpu->busy[gpu->n_busy - 1].end_ns)
    {
      gpu->busy_position = MAX (lull_lane_find (lane, start_ns), 2) - 2;
      gpu->n_busy = lull_lane_read (lane, gpu->busy_position, gpu->busy, LULL_BUSY_WINDOW);
    }
  while (at < gpu->n_busy && gpu->busy[at].start_ns < start_ns)
    at++;
  if (at == gpu->n_busy || gpu->busy[at].start_ns != start_ns)
    return (LullSpan){ 0, 0 };

  for (guint i = 0; i < MIN (gpu->n_explained, G_N_ELEMENTS (gpu->explained_ends)); i++)
    if (gpu->explained_ends[i] == start_ns)
      return (LullSpan){ 0, 0 };
  gpu->explained_ends[gpu->n_explained++ % G_N_ELEMENTS (gpu->explained_ends)] = start_ns;
  return (LullSpan){ at > 0 ? gpu->busy[at - 1].end_ns : self->options.run.start_ns, start_ns };
}

static void
charge_plainly (const Blame *blame, LullSpan span, LullCause cause)
{
  LullStall stall;

  if (lull_span_length (span) == 0)
    return;
  begin_stall (blame, &stall, span);
  lull_stall_blame (&stall, cause, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  if (cause == LULL_CAUSE_PAGEABLE_COPY || cause == LULL_CAUSE_SYNC_COPY)
    {
      stall.n_links = 0;
      lull_stall_link (&stall, LULL_PART_CULPRIT, blame->hold->call->ref);
      lull_stall_link (&stall, LULL_PART_TRANSFER, blame->hold->work->ref);
    }
  charge_stall (blame, &stall);
}

/* The part of the gap after the launch. What no hold covers is put down to @otherwise. */
static void
blame_hold (const Blame *blame, LullSpan span, LullCause otherwise)
{
  const GArray *pieces = blame->hold->stream->pieces;

  for (guint i = lull_pieces_find (pieces, span.start_ns); i < pieces->len; i++)
    {
      const LullPiece *piece = &g_array_index (pieces, LullPiece, i);
      LullSpan part = lull_span_intersect (piece->span, span);

      if (lull_span_length (part) == 0)
        break;
      charge_plainly (blame, (LullSpan){ span.start_ns, part.start_ns }, otherwise);
      charge_piece (blame, piece, part);
      span.start_ns = part.end_ns;
    }
  charge_plainly (blame, span, otherwise);
}

/* The part of the gap before the launch. */
static void
blame_lateness (const Blame *blame, LullSpan span)
{
  LullThreadState *thread = blame->hold->call->thread;
  gint64 known_from_ns = MAX (thread->process->first_call_ns, blame->sweep->options.window.start_ns);
  LullSpan held;

  charge_plainly (blame, (LullSpan){ span.start_ns, MIN (span.end_ns, known_from_ns) }, LULL_CAUSE_NO_WORK);
  span.start_ns = MAX (span.start_ns, known_from_ns);

  /* While other work was launched and held, it is not this thread that kept the GPU idle. */
  held = lull_span_intersect (blame->gpu->hold.span, span);
  if (lull_span_length (held) > 0)
    {
      blame_thread (*blame, thread, (LullSpan){ span.start_ns, held.start_ns }, 0);
      charge_piece (blame, &blame->gpu->hold, held);
      span.start_ns = held.end_ns;
    }
  blame_thread (*blame, thread, span, 0);
}

static void
blame_orphan (const Blame *blame)
{
  LullStall stall;

  begin_stall (blame, &stall, blame->gap);
  if (blame->gap.start_ns <= MAX (blame->sweep->options.run.start_ns, blame->sweep->options.window.start_ns))
    lull_stall_blame (&stall, LULL_CAUSE_NO_WORK, LULL_CONFIDENCE_RECORDED, LULL_NO_NAME);
  else
    lull_stall_blame (&stall,
                      lull_span_length (blame->gap) < LULL_DELAY_NS ? LULL_CAUSE_LATENCY : LULL_CAUSE_UNEXPLAINED,
                      LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
  if (stall.cause == LULL_CAUSE_LATENCY)
    stall.confidence = LULL_CONFIDENCE_INFERRED;
  charge_and_record (blame, stall);
}

void
lull_sweep_explain_idle (LullSweep *self, const LullHold *hold, gint64 launch_ns, LullCause blocking)
{
  LullGpuState *gpu = &self->gpus[hold->stream->track->gpu->index];
  Blame blame = { self, gpu, .hold = hold };
  gint64 late_until_ns;

  if (gpu->gpu->busy == NULL || lull_span_length (blame.gap = claim_gap (self, gpu, hold->span.end_ns)) == 0)
    return;
  if (hold->call == NULL)
    {
      blame_orphan (&blame);
      return;
    }

  /* The usual way from a late launch to its start would have been hidden too, had the launch been early. */
  late_until_ns = MAX (launch_ns, blame.gap.start_ns);
  if (blocking == LULL_N_CAUSES && launch_ns + LULL_LAUNCH_LATENCY_NS > blame.gap.start_ns
      && blame.gap.end_ns - launch_ns < LULL_DELAY_NS
      && blame.gap.end_ns - blame.gap.start_ns > 2 * LULL_STREAM_LATENCY_NS)
    late_until_ns = blame.gap.end_ns;

  if (late_until_ns > blame.gap.start_ns)
    blame_lateness (&blame, (LullSpan){ blame.gap.start_ns, late_until_ns });
  blame_hold (&blame, (LullSpan){ late_until_ns, blame.gap.end_ns },
              blocking != LULL_N_CAUSES ? blocking : LULL_CAUSE_LATENCY);
}

void
lull_sweep_explain_last_idle (LullSweep *self, LullGpuState *gpu)
{
  Blame blame = { self, gpu };

  if (gpu->gpu->busy == NULL)
    {
      self->result->breakdowns[gpu->gpu->index].idle_ns[LULL_CAUSE_NO_WORK] =
          lull_span_length (lull_span_intersect (self->options.run, self->options.span));
      return;
    }
  blame.gap = (LullSpan){ gpu->gpu->busy->span.end_ns, self->options.run.end_ns };
  if (lull_span_length (lull_span_intersect (blame.gap, self->options.span)) == 0)
    return;
  if (gpu->feeder != NULL)
    blame_thread (blame, gpu->feeder, blame.gap, 0);
  else
    charge (&blame, blame.gap, LULL_CAUSE_NO_WORK, LULL_CONFIDENCE_RECORDED);
}
