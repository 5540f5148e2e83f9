/* What GPU work waits for: its launch, its stream, events, and the legacy default stream. */

#include "analysis/rules/lull-rules.h"

#define MAX_DEPENDENCIES (LULL_MAX_GATES + 4)

/* Work that starts this much before a supposed dependency has ended shows that there was none. */
#define REFUTED_NS (20 * LULL_US)

typedef struct
{
  LullHold hold;
  LullDependency dependencies[MAX_DEPENDENCIES];
  guint n_dependencies;

  /* The dependency on another stream that was met last */
  const LullMoment *blocker;
  LullCause cause;
  LullConfidence confidence;
  LullEventRef wait;
} Placement;

const LullMoment *
lull_context_join (LullContextState *self)
{
  for (guint i = 0; i < self->unjoined->len; i++)
    {
      LullStreamState *stream = g_ptr_array_index (self->unjoined, i);

      lull_moment_join (&self->all, &stream->end);
      if (stream->track->stream_kind == LULL_STREAM_BLOCKING)
        lull_moment_join (&self->blocking, &stream->end);
      stream->is_unjoined = FALSE;
    }
  self->unjoined->len = 0;
  return &self->all;
}

static LullNameId
get_culprit (LullCause cause, const LullMoment *blocker)
{
  return cause == LULL_CAUSE_EVENT_WAIT ? blocker->name : LULL_NO_NAME;
}

static void
depend_on_stream (Placement *placement, const LullMoment *moment, LullCause cause, LullConfidence confidence,
                  LullEventRef wait)
{
  if (moment->time_ns == LULL_NEVER || moment->time_ns > placement->hold.work->event.start_ns + REFUTED_NS)
    return;

  /* The cause stands in for the scenario until the hold has been counted, which may open one. */
  placement->dependencies[placement->n_dependencies++] =
      (LullDependency){ moment, moment->time_ns, LULL_EVENT_LATENCY_NS, cause };
  if (placement->blocker == NULL || moment->time_ns > placement->blocker->time_ns)
    {
      placement->blocker = moment;
      placement->cause = cause;
      placement->confidence = confidence;
      placement->wait = wait;
    }
}

static gint64
get_unblocked_time (const Placement *placement)
{
  const LullSpan *span = &placement->hold.span;

  return placement->blocker != NULL ? CLAMP (placement->blocker->time_ns, span->start_ns, span->end_ns)
                                    : span->start_ns;
}

static void
find_blockers (LullSweep *self, Placement *placement)
{
  LullStreamState *stream = placement->hold.stream;
  LullContextState *context = stream->context;
  const LullMoment *matched;
  LullEventRef wait;

  for (guint i = 0; i < stream->n_gates; i++)
    depend_on_stream (placement, &stream->gates[i].moment, LULL_CAUSE_EVENT_WAIT, LULL_CONFIDENCE_RECORDED,
                      stream->gates[i].wait);
  stream->n_gates = 0;

  if (stream->track->stream_kind == LULL_STREAM_LEGACY)
    {
      lull_context_join (context);
      depend_on_stream (placement, &context->blocking, LULL_CAUSE_DEFAULT_STREAM, LULL_CONFIDENCE_INFERRED,
                        LULL_NO_EVENT);
    }
  else if (stream->track->stream_kind == LULL_STREAM_BLOCKING && context->legacy != NULL
           && context->legacy->number > stream->number)
    depend_on_stream (placement, &context->legacy->end, LULL_CAUSE_DEFAULT_STREAM, LULL_CONFIDENCE_INFERRED,
                      LULL_NO_EVENT);

  if (placement->hold.span.end_ns - get_unblocked_time (placement) > 2 * LULL_LAUNCH_LATENCY_NS
      && (matched = lull_sweep_match_loose_wait (self, &placement->hold, &wait)) != NULL)
    depend_on_stream (placement, matched, LULL_CAUSE_EVENT_WAIT, LULL_CONFIDENCE_INFERRED, wait);
}

static void
record_blocked (LullSweep *self, const Placement *placement)
{
  const LullHold *hold = &placement->hold;
  const LullMoment *blocker = placement->blocker;
  gboolean is_legacy =
      placement->cause == LULL_CAUSE_DEFAULT_STREAM && hold->stream->track->stream_kind == LULL_STREAM_LEGACY;
  LullStall stall;

  lull_stall_begin (&stall, (LullSpan){ hold->span.start_ns, get_unblocked_time (placement) }, hold->work->ref.track);
  if (lull_span_length (stall.span) < LULL_LAUNCH_LATENCY_NS)
    return;
  lull_stall_blame (&stall, placement->cause, placement->confidence, get_culprit (placement->cause, blocker));
  lull_stall_link (&stall, LULL_PART_HELD, hold->work->ref);
  if (is_legacy)
    lull_stall_link (&stall, LULL_PART_CULPRIT, hold->call->ref);
  lull_stall_link (&stall, LULL_PART_VIA, placement->wait);
  lull_stall_link (&stall, LULL_PART_BLOCKER, blocker->event);
  lull_sweep_record_behind (self, &stall, blocker, hold->stream->pieces);
}

/* Returns the scenario in which the rest of the hold, after all dependencies were met, does not happen. */
static guint
record_rest (LullSweep *self, LullHold hold, LullCause blocking)
{
  LullStall stall;

  if (lull_span_length (hold.span) < LULL_DELAY_NS)
    return 0;
  lull_stall_begin (&stall, hold.span, hold.work->ref.track);
  lull_stall_link (&stall, LULL_PART_HELD, hold.work->ref);
  if (lull_explain_hold (self, &hold, blocking != LULL_N_CAUSES, &stall))
    return lull_sweep_record (self, &stall, hold.stream->pieces);
  return blocking != LULL_N_CAUSES ? lull_sweep_find_scenario (self, blocking, hold.call->event.name) : 0;
}

static void
remember_long_hold (LullSweep *self, const LullHold *hold)
{
  const GArray *pieces = hold->stream->pieces;
  LullGpuState *gpu = &self->gpus[hold->stream->track->gpu->index];

  for (guint i = lull_pieces_find (pieces, hold->span.start_ns); i < pieces->len; i++)
    {
      const LullPiece *piece = &g_array_index (pieces, LullPiece, i);

      if (lull_span_length (piece->span) >= LULL_NOTABLE_NS && piece->span.end_ns > gpu->hold.span.end_ns)
        gpu->hold = *piece;
    }
}

static void
note_use (LullSweep *self, LullStreamState *stream, const LullWork *work)
{
  LullProcessState *process = &self->processes[stream->track->process->index];

  stream->number = self->number;
  stream->last_start_ns = MAX (stream->last_start_ns, work->event.start_ns);
  if (!stream->is_unjoined)
    g_ptr_array_add (stream->context->unjoined, stream);
  if (!stream->is_unmarked)
    g_ptr_array_add (process->unmarked, stream);
  stream->is_unjoined = stream->is_unmarked = TRUE;

  for (LullStreamState *moving = stream, **at = process->recent; at < process->recent + LULL_N_RECENT_STREAMS; at++)
    {
      LullStreamState *displaced = *at;

      *at = moving;
      if ((moving = displaced) == stream)
        break;
    }

  self->names[work->event.name].has_run = TRUE;
  if (work->event.kind == LULL_EVENT_KERNEL || work->event.kind == LULL_EVENT_GRAPH)
    process->first_kernel_ns = MIN (process->first_kernel_ns, work->event.start_ns);
}

/* @earlier is the end of the same call's earlier work, as for the nodes of a graph. */
static void
place (LullSweep *self, const LullCall *call, const LullWork *work, const LullMoment *earlier, LullCause blocking)
{
  LullStreamState *stream = lull_sweep_get_stream (self, work->ref.track);
  gint64 start_ns = work->event.start_ns;
  gint64 launch_ns = LULL_NEVER;
  gint64 ready_ns = work->previous_end_ns;
  Placement placement;
  LullDependency *dependency = placement.dependencies;
  guint scenario = 0;
  gint64 delay_ns;

  if (call != NULL)
    {
      launch_ns = MIN (blocking != LULL_N_CAUSES ? call->event.start_ns : call->event.end_ns, start_ns);
      *dependency++ = (LullDependency){ &call->thread->clock, launch_ns, LULL_LAUNCH_LATENCY_NS };
    }
  /* Two threads can put work into a stream in another order than their calls began. Its own work may overlap. */
  if (call == NULL || (stream->last_start_ns <= start_ns && stream->end.time_ns != LULL_NEVER))
    {
      *dependency++ = (LullDependency){ &stream->end, MIN (stream->end.time_ns, start_ns), LULL_STREAM_LATENCY_NS };
      ready_ns = MAX (ready_ns, stream->end.time_ns);
    }
  if (earlier != NULL)
    {
      *dependency++ = (LullDependency){ earlier, MIN (earlier->time_ns, start_ns), LULL_STREAM_LATENCY_NS };
      ready_ns = MAX (ready_ns, earlier->time_ns);
    }
  placement.n_dependencies = (guint) (dependency - placement.dependencies);
  placement.hold = (LullHold){ work, call, stream, { MIN (MAX (ready_ns, launch_ns), start_ns), start_ns } };
  placement.blocker = NULL;

  if (call != NULL && (earlier == NULL || lull_span_length (placement.hold.span) >= LULL_NOTABLE_NS))
    {
      LullHold rest = placement.hold;

      if (earlier == NULL)
        find_blockers (self, &placement);
      if (placement.blocker != NULL)
        record_blocked (self, &placement);
      rest.span.start_ns = get_unblocked_time (&placement);
      scenario = record_rest (self, rest, blocking);
      if (lull_span_length (placement.hold.span) >= LULL_NOTABLE_NS)
        remember_long_hold (self, &placement.hold);
    }
  for (; dependency < placement.dependencies + placement.n_dependencies; dependency++)
    dependency->fixed_in =
        lull_sweep_find_scenario (self, dependency->fixed_in, get_culprit (dependency->fixed_in, dependency->from));

  if (ready_ns < start_ns - 2 * LULL_LAUNCH_LATENCY_NS || launch_ns + LULL_LAUNCH_LATENCY_NS > ready_ns)
    lull_sweep_explain_idle (self, &placement.hold, launch_ns, blocking);

  if (stream->last_start_ns <= start_ns)
    {
      delay_ns = lull_moment_follow (&stream->end, work->ref.track, start_ns, placement.dependencies,
                                     placement.n_dependencies);
      lull_moment_credit (&stream->end, scenario, delay_ns);
      if (work->event.end_ns - start_ns >= LULL_DELAY_NS
          || lull_sweep_get_role (self, work->event.name) != LULL_ROLE_NONE)
        lull_explain_running (self, work, stream);
      if (work->event.end_ns >= stream->end.time_ns)
        {
          stream->end.time_ns = work->event.end_ns;
          stream->end.event = work->ref;
          stream->end.name = work->event.name;
        }
    }
  note_use (self, stream, work);
}

void
lull_sweep_launch (LullSweep *self, const LullCall *call, const LullWork *work, guint n_work, LullCause blocking)
{
  const LullObserver *observer = self->options.observer;
  LullStreamState *first = lull_sweep_get_stream (self, work->ref.track);

  place (self, call, work, NULL, blocking);
  /* The stream that a graph was launched into is done when all its nodes are, wherever they ran. */
  for (guint i = 1; i < n_work; i++)
    {
      LullStreamState *stream = lull_sweep_get_stream (self, work[i].ref.track);
      gboolean is_same_gpu = stream->context == first->context;

      place (self, call, &work[i], &first->end, blocking);
      if (stream != first && (is_same_gpu || work[i].event.kind == LULL_EVENT_COPY))
        lull_moment_join (&first->end, &stream->end);
    }

  for (guint i = 0; observer != NULL && observer->on_work != NULL && call != NULL && i < n_work; i++)
    observer->on_work (call->ref, work[i].ref, &work[i].event, observer->data);
  if (call != NULL)
    {
      call->thread->launch_number = self->number;
      call->thread->ends_run = TRUE;
      call->thread->fed = first->context;
      self->gpus[first->track->gpu->index].feeder = call->thread;
    }
}
