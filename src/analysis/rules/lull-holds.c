#include "analysis/rules/lull-rules.h"

/* Launch latency reaches this on small devices, so a shorter hold without a cause is no mystery. */
#define MIN_UNEXPLAINED_NS (200 * LULL_US)

/* A blocking copy stages its data first, at about this many bytes a nanosecond. */
#define STAGING_RATE 4

#define MAX_OVERHEAD_TRACKS 64
#define FIRST_LAUNCHES_NS (10 * LULL_MS)

typedef gboolean (*HoldRule) (LullSweep *sweep, LullHold *hold, LullStall *stall);

const GArray *
lull_hold_get_neighbours (LullSweep *sweep, LullHold *hold)
{
  const GPtrArray *streams = sweep->gpus[hold->stream->track->gpu->index].streams;

  if (hold->neighbours != NULL)
    return hold->neighbours;
  hold->neighbours = sweep->scratch;
  hold->neighbours->len = 0;

  /* Looking at thousands of streams pays only for a long hold. */
  if (lull_span_length (hold->span) < LULL_DELAY_NS * (streams->len / 32))
    return hold->neighbours;
  for (guint i = 0; i < streams->len; i++)
    {
      const LullTrack *track = g_ptr_array_index (streams, i);
      LullFound found;

      if (track != hold->stream->track && lull_span_length (lull_span_intersect (track->span, hold->span)) > 0
          && lull_find_last_before (track, hold->span.end_ns - LULL_STREAM_LATENCY_NS, &found)
          && found.event.end_ns > hold->span.start_ns)
        g_array_append_val (hold->neighbours, found);
    }
  return hold->neighbours;
}

gboolean
lull_rule_barrier (LullProcessState *process, const LullBarriers *barriers, guint64 since, LullStall *stall)
{
  gboolean has_semaphore = barriers->semaphore.number > since;
  gboolean has_function = barriers->host_function.number > since;
  LullLooseCall barrier = has_semaphore ? barriers->semaphore : barriers->host_function;
  LullLooseCall *latest = has_semaphore ? &process->barriers.semaphore : &process->barriers.host_function;

  if (!has_semaphore && !has_function)
    return FALSE;
  lull_stall_blame (stall, has_semaphore ? LULL_CAUSE_EXTERNAL_SEMAPHORE : LULL_CAUSE_HOST_CALLBACK,
                    has_semaphore && has_function ? LULL_CONFIDENCE_POSSIBLE : LULL_CONFIDENCE_INFERRED, barrier.name);
  lull_stall_link (stall, LULL_PART_CULPRIT, barrier.ref);
  if (lull_span_length (stall->span) >= LULL_NOTABLE_NS && latest->number == barrier.number)
    latest->number = 0; /* it holds one stream, and this was it */
  return TRUE;
}

/* Such a call names no stream. It most likely went to that of its thread's next launch. */
static gboolean
rule_own_barrier (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  const LullThreadState *thread = hold->call->thread;

  return lull_rule_barrier (thread->process, &thread->barriers, MAX (thread->launch_number, hold->stream->number),
                            stall);
}

/* Failing all else, it went to this stream, if it came after the stream's previous work. */
static gboolean
rule_any_barrier (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  LullProcessState *process = hold->call->thread->process;

  return lull_span_length (hold->span) >= MIN_UNEXPLAINED_NS
         && lull_rule_barrier (process, &process->barriers, hold->stream->number, stall);
}

gboolean
lull_hold_follows (LullSweep *sweep, const LullHold *hold, const LullFound *other)
{
  return sweep->capture->tracks[other->ref.track].process == hold->stream->track->process
         && other->event.link < hold->work->event.link
         && other->event.end_ns <= hold->span.end_ns + LULL_STREAM_LATENCY_NS
         && hold->span.end_ns - other->event.end_ns <= LULL_MATCH_NS;
}

/* Where the capture does not say which streams are blocking, a turn taken with the legacy stream shows it. */
static gboolean
rule_default_stream (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  const LullTrack *own = hold->stream->track;
  const GArray *neighbours = lull_hold_get_neighbours (sweep, hold);

  for (guint i = 0; i < neighbours->len; i++)
    {
      const LullFound *other = &g_array_index (neighbours, LullFound, i);
      const LullTrack *track = &sweep->capture->tracks[other->ref.track];
      gboolean is_pair = (own->stream_kind == LULL_STREAM_LEGACY && track->stream_kind == LULL_STREAM_UNKNOWN)
                         || (own->stream_kind == LULL_STREAM_UNKNOWN && track->stream_kind == LULL_STREAM_LEGACY);

      if (is_pair && lull_hold_follows (sweep, hold, other))
        {
          if (own->stream_kind == LULL_STREAM_LEGACY)
            lull_stall_link (stall, LULL_PART_CULPRIT, hold->call->ref);
          lull_stall_link (stall, LULL_PART_BLOCKER, other->ref);
          return lull_stall_blame (stall, LULL_CAUSE_DEFAULT_STREAM, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
        }
    }
  return FALSE;
}

/* A kernel that is loaded at its first launch may not start until the device has finished its earlier work. */
static gboolean
rule_lazy_loading (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  const LullCall *call = hold->call;
  const GArray *neighbours = lull_hold_get_neighbours (sweep, hold);
  const LullFound *last = NULL;
  LullFound record = { .ref = LULL_NO_EVENT };
  gboolean is_recorded;

  for (guint i = 0; i < neighbours->len; i++)
    {
      const LullFound *other = &g_array_index (neighbours, LullFound, i);

      if (lull_hold_follows (sweep, hold, other))
        last = other;
      else if (other->event.link < call->event.link && other->event.end_ns > hold->span.end_ns)
        return FALSE;
    }
  if (last == NULL)
    return FALSE;
  is_recorded = lull_find_dominant (sweep->capture, call->thread->overhead, lull_event_span (&call->event),
                                    LULL_ROLES (LULL_ROLE_MODULE_LOAD), &record)
                > 0;
  if (!is_recorded && !(call->thread->process->saw_start && lull_is_first_launch (sweep, call, hold->work)))
    return FALSE;

  lull_stall_link (stall, LULL_PART_CULPRIT, call->ref);
  lull_stall_link (stall, LULL_PART_EVIDENCE, record.ref);
  lull_stall_link (stall, LULL_PART_BLOCKER, last->ref);
  return lull_stall_blame (stall, LULL_CAUSE_MODULE_LOAD, LULL_CONFIDENCE_INFERRED, call->event.name);
}

/* WDDM keeps launches in a batch until it is full or a later call flushes it. */
static gboolean
rule_submit_batching (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  const LullTrack *calls = hold->call->thread->calls;
  LullFound flush;
  gboolean has_flush;

  if (lull_source_get_fact (calls->source, LULL_FACT_BATCHED) == NULL)
    return FALSE;
  has_flush = lull_find_last_before (calls, hold->span.end_ns, &flush)
              && flush.event.start_ns > hold->call->event.start_ns
              && hold->span.end_ns - flush.event.start_ns < LULL_NOTABLE_NS;
  lull_stall_link (stall, LULL_PART_LAUNCH, hold->call->ref);
  if (has_flush)
    lull_stall_link (stall, LULL_PART_EVIDENCE, flush.ref);
  return lull_stall_blame (stall, LULL_CAUSE_SUBMIT_BATCHING,
                           has_flush ? LULL_CONFIDENCE_INFERRED : LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
}

gboolean
lull_rule_gpu_fault (LullSweep *sweep, LullStall *stall)
{
  LullEventRef line;
  LullEvent stamp;

  if (lull_span_length (stall->span) < LULL_NOTABLE_NS
      || (line = lull_find_fault_line (sweep->capture, stall->span)).track == LULL_NO_TRACK)
    return FALSE;
  lull_stall_link (stall, LULL_PART_EVIDENCE, line);

  /* A stamp of whole seconds fits any short wait within them. */
  lull_capture_get_event (sweep->capture, line, &stamp);
  return lull_stall_blame (stall, LULL_CAUSE_GPU_FAULT,
                           stamp.value / 20 > lull_span_length (stall->span) ? LULL_CONFIDENCE_POSSIBLE
                                                                             : LULL_CONFIDENCE_INFERRED,
                           LULL_NO_NAME);
}

static gboolean
rule_fault (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  return lull_rule_gpu_fault (sweep, stall);
}

/* While the profiler flushes its buffers, on whichever thread, it holds up launches and their work. */
gboolean
lull_rule_profiler (LullSweep *sweep, const LullProcessState *process, LullStall *stall)
{
  gint64 length_ns = lull_span_length (stall->span);
  LullFound overhead;

  for (guint i = 0; i < MIN (process->overhead_tracks->len, MAX_OVERHEAD_TRACKS); i++)
    if (lull_find_dominant (sweep->capture, g_ptr_array_index (process->overhead_tracks, i), stall->span,
                            LULL_ROLES (LULL_ROLE_PROFILER), &overhead)
            >= length_ns / 5 * 4
        && ABS (overhead.event.end_ns - stall->span.end_ns) <= LULL_MATCH_NS + length_ns / 5)
      {
        lull_stall_link (stall, LULL_PART_CULPRIT, overhead.ref);
        return lull_stall_blame (stall, LULL_CAUSE_PROFILER_OVERHEAD, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
      }
  return FALSE;
}

static gboolean
rule_profiler (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  return lull_rule_profiler (sweep, hold->call->thread->process, stall);
}

/* Some traces keep only the launches. Work that starts as another stream's earlier work ends then suggests an event. */
static gboolean
rule_unrecorded_event (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  const GArray *neighbours = lull_hold_get_neighbours (sweep, hold);

  for (guint i = 0; i < neighbours->len && !hold->call->thread->process->uses_events; i++)
    {
      const LullFound *other = &g_array_index (neighbours, LullFound, i);

      if (lull_hold_follows (sweep, hold, other))
        {
          lull_stall_link (stall, LULL_PART_BLOCKER, other->ref);
          return lull_stall_blame (stall, LULL_CAUSE_EVENT_WAIT, LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
        }
    }
  return FALSE;
}

/* The stream waited for an event, but the work behind that event is not in the capture. */
static gboolean
rule_unmatched_event (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  const LullThreadState *thread = hold->call->thread;
  const LullLooseCall *wait = thread->process->loose_wait.number > thread->launch_number ? &thread->process->loose_wait
                                                                                         : &hold->stream->loose_wait;

  if (wait->number <= hold->stream->number || lull_span_length (hold->span) < MIN_UNEXPLAINED_NS)
    return FALSE;
  lull_stall_link (stall, LULL_PART_VIA, wait->ref);
  return lull_stall_blame (stall, LULL_CAUSE_EVENT_WAIT, LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
}

/* Profilers record only work that is launched after they start, and a stream may still have had older work to do. */
static gboolean
rule_earlier_work (LullSweep *sweep, LullHold *hold, LullStall *stall)
{
  const LullTrack *busy = hold->stream->track->gpu->busy;

  if (hold->call->thread->process->saw_start || !sweep->is_from_start || hold->stream->number != 0 || busy == NULL
      || hold->call->event.start_ns > MAX (busy->span.start_ns, sweep->options.run.start_ns + FIRST_LAUNCHES_NS)
      || lull_span_length (hold->span) < MIN_UNEXPLAINED_NS)
    return FALSE;
  stall->is_startup = TRUE;
  sweep->result->startup_end_ns = MAX (sweep->result->startup_end_ns, busy->span.start_ns);
  lull_stall_link (stall, LULL_PART_LAUNCH, hold->call->ref);
  return lull_stall_blame (stall, LULL_CAUSE_MISSING_RECORDS, LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
}

/* The first that applies wins, so those with the firmest evidence lead. */
static const HoldRule rules[] = {
  rule_own_barrier,    lull_rule_other_process, lull_rule_copy_engine,
  lull_rule_saturated, rule_default_stream,     lull_rule_false_dependency,
  rule_lazy_loading,   rule_any_barrier,        lull_rule_unseen_process,
  rule_profiler,       rule_submit_batching,
};

/* With less to go on. A blocking call is a better explanation than any of these. */
static const HoldRule last_resorts[] = { rule_fault, rule_earlier_work, rule_unmatched_event, lull_rule_crowded,
                                         rule_unrecorded_event };

gboolean
lull_explain_hold (LullSweep *sweep, LullHold *hold, gboolean is_inside_call, LullStall *stall)
{
  if (is_inside_call
      && lull_span_length (hold->span)
             < 2 * LULL_DELAY_NS + CLAMP (hold->work->event.value, 0, LULL_SECOND) / STAGING_RATE)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (rules[i](sweep, hold, stall))
      return TRUE;
  if (is_inside_call && hold->span.end_ns <= hold->call->event.end_ns + MIN_UNEXPLAINED_NS)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (last_resorts); i++)
    if (last_resorts[i](sweep, hold, stall))
      return TRUE;

  lull_stall_link (stall, LULL_PART_LAUNCH, hold->call->ref);
  return lull_span_length (hold->span) >= MIN_UNEXPLAINED_NS
         && lull_stall_blame (stall, LULL_CAUSE_UNEXPLAINED, LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
}
