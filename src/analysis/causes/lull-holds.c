/* Explains holds: work was launched and its stream was free, but it did not start. */

#include "analysis/causes/lull-rules.h"

/* A blocking copy stages its data first, at about this many bytes a nanosecond. */
#define STAGING_RATE 4

/* Looking at more tracks than this for each wait would cost more than it could tell. */
#define MAX_TRACKS_SEARCHED 64

typedef gboolean (*HoldRule) (const LullHold *hold, LullStall *stall);

LullHold
lull_hold_new (LullStalls *stalls, LullNodeId work, LullSpan span)
{
  const LullGraph *graph = stalls->graph;
  LullHold hold = { graph,
                    work,
                    graph->nodes[work].partner,
                    lull_graph_get_event (graph, work),
                    lull_graph_get_track (graph, work),
                    span,
                    g_array_set_size (stalls->scratch, 0) };
  const GPtrArray *streams = lull_hold_get_gpu (&hold)->streams;

  /* On a GPU with very many streams, only a long hold is worth the search for neighbours. */
  if (lull_span_length (span) < LULL_DELAY_NS * (streams->len / MAX_TRACKS_SEARCHED))
    return hold;
  for (guint i = 0; i < streams->len; i++)
    {
      const LullTrack *track = g_ptr_array_index (streams, i);
      LullFound found;

      if (track != hold.stream && lull_span_length (lull_span_intersect (track->span, span)) > 0
          && lull_find_last_before (track, span.end_ns - LULL_US, &found) && found.event.end_ns > span.start_ns)
        g_array_append_val (hold.neighbours, found);
    }
  return hold;
}

static gboolean
ends_with (const LullHold *hold, const LullFound *other)
{
  return lull_hold_get_track (hold, other)->process == hold->stream->process
         && other->event.end_ns <= hold->span.end_ns + LULL_US
         && hold->span.end_ns - other->event.end_ns <= LULL_MATCH_NS;
}

gboolean
lull_hold_follows (const LullHold *self, const LullFound *other)
{
  return other->event.link < self->work.event.link && ends_with (self, other);
}

void
lull_hold_depends_on (const LullHold *self, const LullFound *other, gboolean at_end, LullStall *stall)
{
  LullNodeId node = lull_graph_find_node (self->graph, other);

  if (node != LULL_NO_NODE)
    stall->blocker = at_end ? lull_end_of (node) : lull_start_of (node);
}

static gboolean
blame_other_stream (const LullHold *hold, const LullFound *other, LullCause cause, LullConfidence confidence,
                    LullStall *stall)
{
  lull_stall_link_blocker (stall, hold->graph, other);
  lull_hold_depends_on (hold, other, TRUE, stall);
  return lull_stall_blame (stall, cause, confidence, LULL_NO_NAME);
}

/* The graphics work that ended last during the wait, if the wait ended with it. The GPU needs a moment to change from
 * graphics to compute. */
static LullEventRef
find_producer (const LullShape *shape, LullSpan wait)
{
  LullSpan ending = { MAX (wait.start_ns, wait.end_ns - CLAMP (lull_span_length (wait) / 10, LULL_LONG_NS, LULL_MS)),
                      wait.end_ns + LULL_MATCH_NS };
  LullEventRef producer = LULL_NO_EVENT;
  LullFound work;

  for (guint i = 0; i < MIN (shape->graphics->len, MAX_TRACKS_SEARCHED); i++)
    for (LullLaneScan scan = lull_lane_scan (g_ptr_array_index (shape->graphics, i), 0, ending, 0);
         lull_lane_scan_next (&scan, &work);)
      if (lull_shape_get_role (shape, work.event.name) == LULL_ROLE_GRAPHICS_WORK && work.event.end_ns > ending.start_ns
          && work.event.end_ns <= ending.end_ns)
        {
          producer = work.ref;
          ending.start_ns = work.event.end_ns;
        }
  return producer;
}

gboolean
lull_rule_barrier (const LullGraph *graph, const LullEdge *edge, LullStall *stall)
{
  const LullNode *call = edge != NULL ? &graph->nodes[edge->via] : NULL;

  if (call == NULL)
    return FALSE;
  lull_stall_link_node (stall, graph, LULL_PART_CULPRIT, edge->via);
  if (call->role == LULL_ROLE_PREFETCH)
    return lull_stall_blame (stall, LULL_CAUSE_AWAITED_WORK, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  if (call->role == LULL_ROLE_HOST_FUNCTION)
    return lull_stall_blame (stall, LULL_CAUSE_HOST_CALLBACK, LULL_CONFIDENCE_INFERRED, call->name);
  lull_stall_link (stall, LULL_PART_BLOCKER, find_producer (graph->shape, stall->span));
  return lull_stall_blame (stall, LULL_CAUSE_EXTERNAL_SEMAPHORE, LULL_CONFIDENCE_INFERRED, call->name);
}

/* Newer profilers record a host function, also as a node of a graph. */
static gboolean
rule_host_function (const LullHold *hold, LullStall *stall)
{
  const LullGraph *graph = hold->graph;
  const GPtrArray *tracks = lull_graph_get_process (graph, hold->node)->gpu_ranges;
  const LullEdge *barrier = lull_graph_find_edge (graph, lull_start_of (hold->node), LULL_EDGE_BARRIER);
  LullFound function;

  for (guint i = 0; i < tracks->len && graph->shape->has_role[LULL_ROLE_HOST_FUNCTION]; i++)
    {
      const LullTrack *track = g_ptr_array_index (tracks, i);
      LullNodeId culprit = barrier != NULL ? barrier->via : hold->call;

      if (track->stream != hold->stream->stream || track->gpu != hold->stream->gpu
          || lull_find_dominant (graph->capture, track, hold->span, LULL_ROLE_HOST_FUNCTION, &function)
                 < lull_span_length (hold->span) / 2)
        continue;
      lull_stall_link_node (stall, graph, LULL_PART_CULPRIT, culprit);
      lull_stall_link (stall, LULL_PART_EVIDENCE, function.ref);
      return lull_stall_blame (stall, LULL_CAUSE_HOST_CALLBACK, LULL_CONFIDENCE_RECORDED, graph->nodes[culprit].name);
    }
  return FALSE;
}

/* Another stream can write the value that a stream waits for. The wait then ends with that stream's work. */
static gboolean
rule_barrier_edge (const LullHold *hold, LullEdgeKind kind, LullStall *stall)
{
  const LullEdge *edge = lull_graph_find_edge (hold->graph, lull_start_of (hold->node), kind);
  gboolean waits_for_value = edge != NULL && hold->graph->nodes[edge->via].role == LULL_ROLE_VALUE_WAIT;

  for (guint i = 0; i < hold->neighbours->len && waits_for_value; i++)
    if (ends_with (hold, &g_array_index (hold->neighbours, LullFound, i)))
      {
        lull_stall_link_node (stall, hold->graph, LULL_PART_VIA, edge->via);
        return blame_other_stream (hold, &g_array_index (hold->neighbours, LullFound, i), LULL_CAUSE_EVENT_WAIT,
                                   LULL_CONFIDENCE_INFERRED, stall);
      }
  return lull_rule_barrier (hold->graph, edge, stall);
}

static gboolean
rule_own_barrier (const LullHold *hold, LullStall *stall)
{
  return rule_barrier_edge (hold, LULL_EDGE_BARRIER, stall);
}

static gboolean
rule_loose_barrier (const LullHold *hold, LullStall *stall)
{
  return rule_barrier_edge (hold, LULL_EDGE_LOOSE_BARRIER, stall);
}

/* Where the capture does not say which streams are blocking, infer it: the held work started just as earlier work
 * ended, and one of the two is on the legacy default stream. */
static gboolean
rule_default_stream (const LullHold *hold, LullStall *stall)
{
  LullStreamKind own = hold->stream->stream_kind;

  for (guint i = 0; i < hold->neighbours->len; i++)
    {
      const LullFound *other = &g_array_index (hold->neighbours, LullFound, i);
      LullStreamKind kind = lull_hold_get_track (hold, other)->stream_kind;
      gboolean is_pair = (own == LULL_STREAM_LEGACY && kind == LULL_STREAM_UNKNOWN)
                         || (own == LULL_STREAM_UNKNOWN && kind == LULL_STREAM_LEGACY);

      if (is_pair && lull_hold_follows (hold, other))
        {
          if (own == LULL_STREAM_LEGACY)
            lull_stall_link_node (stall, hold->graph, LULL_PART_CULPRIT, hold->call);
          return blame_other_stream (hold, other, LULL_CAUSE_DEFAULT_STREAM, LULL_CONFIDENCE_INFERRED, stall);
        }
    }
  return FALSE;
}

/* A kernel that is loaded at its first launch may not start until the device has finished its earlier work. */
static gboolean
rule_lazy_loading (const LullHold *hold, LullStall *stall)
{
  const LullGraph *graph = hold->graph;
  const LullFound *last = NULL;
  LullFound record = { .ref = LULL_NO_EVENT };

  for (guint i = 0; i < hold->neighbours->len; i++)
    {
      const LullFound *other = &g_array_index (hold->neighbours, LullFound, i);

      if (lull_hold_follows (hold, other))
        last = other;
      else if (other->event.link < hold->work.event.link && other->event.end_ns > hold->span.end_ns)
        return FALSE;
    }
  if (last == NULL)
    return FALSE;
  if (lull_graph_find_overhead (graph, hold->call, lull_node_get_span (&graph->nodes[hold->call]),
                                LULL_ROLE_MODULE_LOAD, &record)
          <= 0
      && !((lull_graph_get_process (graph, hold->call)->saw_start
            || graph->nodes[hold->node].flags & LULL_NODE_FIRST_RUN)
           && lull_graph_is_first_launch (graph, hold->call)))
    return FALSE;

  lull_stall_link_node (stall, graph, LULL_PART_CULPRIT, hold->call);
  lull_stall_link (stall, LULL_PART_EVIDENCE, record.ref);
  blame_other_stream (hold, last, LULL_CAUSE_MODULE_LOAD, LULL_CONFIDENCE_INFERRED, stall);
  stall->culprit = graph->nodes[hold->call].name;
  return TRUE;
}

/* WDDM keeps launches in a batch until it is full or a later call flushes it. */
static gboolean
rule_submit_batching (const LullHold *hold, LullStall *stall)
{
  const LullTrack *calls = lull_graph_get_track (hold->graph, hold->call);
  LullFound flush;
  gboolean has_flush;

  if (lull_source_get_fact (calls->source, LULL_FACT_BATCHED) == NULL)
    return FALSE;
  has_flush = lull_find_last_before (calls, hold->span.end_ns, &flush)
              && flush.event.start_ns > hold->graph->nodes[hold->call].times_ns[0]
              && hold->span.end_ns - flush.event.start_ns < LULL_NOTABLE_NS;
  lull_stall_link_node (stall, hold->graph, LULL_PART_LAUNCH, hold->call);
  if (has_flush)
    lull_stall_link (stall, LULL_PART_EVIDENCE, flush.ref);
  return lull_stall_blame (stall, LULL_CAUSE_SUBMIT_BATCHING,
                           has_flush ? LULL_CONFIDENCE_INFERRED : LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
}

gboolean
lull_rule_gpu_fault (const LullGraph *graph, LullStall *stall)
{
  LullEventRef line = lull_span_length (stall->span) >= LULL_NOTABLE_NS
                          ? lull_find_fault_line (graph->capture, stall->span)
                          : LULL_NO_EVENT;
  LullEvent stamp;

  if (line.track == LULL_NO_TRACK)
    return FALSE;
  lull_stall_link (stall, LULL_PART_EVIDENCE, line);

  /* A log's timestamp may be in whole seconds, and would then match any short wait by chance. */
  lull_capture_get_event (graph->capture, line, &stamp);
  return lull_stall_blame (stall, LULL_CAUSE_GPU_FAULT,
                           stamp.value / 20 > lull_span_length (stall->span) ? LULL_CONFIDENCE_POSSIBLE
                                                                             : LULL_CONFIDENCE_INFERRED,
                           LULL_NO_NAME);
}

static gboolean
rule_fault (const LullHold *hold, LullStall *stall)
{
  return lull_rule_gpu_fault (hold->graph, stall);
}

/* While the profiler flushes its buffers, on whichever thread, it holds up launches and their work. */
gboolean
lull_rule_profiler (const LullGraph *graph, const LullProcessShape *process, LullStall *stall)
{
  gint64 length_ns = lull_span_length (stall->span);
  LullFound overhead;

  for (guint i = 0; i < MIN (process->overheads->len, MAX_TRACKS_SEARCHED); i++)
    if (lull_find_dominant (graph->capture, g_ptr_array_index (process->overheads, i), stall->span, LULL_ROLE_PROFILER,
                            &overhead)
            >= length_ns / 5 * 4
        && ABS (overhead.event.end_ns - stall->span.end_ns) <= LULL_MATCH_NS + length_ns / 5)
      {
        lull_stall_link (stall, LULL_PART_CULPRIT, overhead.ref);
        return lull_stall_blame (stall, LULL_CAUSE_PROFILER_OVERHEAD, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
      }
  return FALSE;
}

static gboolean
rule_profiler (const LullHold *hold, LullStall *stall)
{
  return lull_rule_profiler (hold->graph, lull_graph_get_process (hold->graph, hold->node), stall);
}

/* Some traces record launches but no event calls. Work that starts just as another stream's earlier work ends then
 * suggests a wait for an event. */
static gboolean
rule_unrecorded_event (const LullHold *hold, LullStall *stall)
{
  if (hold->graph->processes[hold->stream->process->index].uses_events)
    return FALSE;
  for (guint i = 0; i < hold->neighbours->len; i++)
    {
      const LullFound *other = &g_array_index (hold->neighbours, LullFound, i);
      gboolean passes_data =
          lull_role_has (lull_shape_get_role (hold->graph->shape, other->event.name), LULL_TRAIT_COMMUNICATES)
          || lull_node_has (&hold->graph->nodes[hold->node], LULL_TRAIT_COMMUNICATES);

      if (lull_hold_follows (hold, other))
        return blame_other_stream (hold, other, passes_data ? LULL_CAUSE_AWAITED_WORK : LULL_CAUSE_EVENT_WAIT,
                                   LULL_CONFIDENCE_POSSIBLE, stall);
    }
  return FALSE;
}

/* The stream waited for an event, but the work behind that event is not in the capture. */
static gboolean
rule_unmatched_event (const LullHold *hold, LullStall *stall)
{
  const LullGraph *graph = hold->graph;

  if (lull_span_length (hold->span) < LULL_LONG_NS)
    return FALSE;
  for (const LullEdge *edge = lull_graph_first_edge (graph, lull_start_of (hold->node)); edge != NULL;
       edge = lull_graph_next_edge (graph, edge))
    if (edge->kind == LULL_EDGE_EVENT && edge->confidence == LULL_CONFIDENCE_POSSIBLE)
      {
        lull_stall_link_node (stall, graph, LULL_PART_VIA, edge->via);
        return lull_stall_blame (stall,
                                 lull_node_has (&graph->nodes[hold->node], LULL_TRAIT_COMMUNICATES)
                                     ? LULL_CAUSE_AWAITED_WORK
                                     : LULL_CAUSE_EVENT_WAIT,
                                 LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
      }
  return FALSE;
}

/* Profilers record only work that is launched after they start, and a stream may still have had older work to do. */
static gboolean
rule_earlier_work (const LullHold *hold, LullStall *stall)
{
  const LullProcessShape *process = lull_graph_get_process (hold->graph, hold->node);
  gint64 launch_ns = hold->graph->nodes[hold->call].times_ns[0];

  if (process->saw_start || hold->work.event.start_ns != hold->stream->span.start_ns
      || lull_span_length (hold->span) < LULL_LONG_NS
      || launch_ns > MAX (process->work.start_ns, process->calls.start_ns + 10 * LULL_MS))
    return FALSE;
  lull_stall_link_node (stall, hold->graph, LULL_PART_LAUNCH, hold->call);
  return lull_stall_blame (stall, LULL_CAUSE_MISSING_RECORDS, LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
}

/* Kernels that one call launches on several GPUs start together, once all of their streams are free. */
static gboolean
rule_joint_launch (const LullHold *hold, LullStall *stall)
{
  const LullGraph *graph = hold->graph;
  LullNodeId work = graph->nodes[hold->call].role == LULL_ROLE_LAUNCH ? graph->nodes[hold->call].partner : LULL_NO_NODE;

  for (guint i = 0; i < MAX_TRACKS_SEARCHED && work != LULL_NO_NODE; i++, work = graph->nodes[work].sibling)
    if (lull_graph_get_track (graph, work)->gpu != hold->stream->gpu)
      return lull_stall_blame (stall, LULL_CAUSE_AWAITED_WORK, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  return FALSE;
}

/* The first rule that applies wins, so those with the firmest evidence come first. */
static const HoldRule rules[] = {
  rule_host_function,         rule_own_barrier,    lull_rule_other_process,
  lull_rule_copy_engine,      lull_rule_saturated, rule_default_stream,
  lull_rule_false_dependency, rule_lazy_loading,   rule_loose_barrier,
  lull_rule_unseen_process,   rule_profiler,       rule_submit_batching,
};

/* Rules with weaker evidence. They are skipped if the hold lies inside a blocking launch call, which explains it
 * better. */
static const HoldRule last_resorts[] = { rule_fault,           rule_joint_launch, rule_earlier_work,
                                         rule_unmatched_event, lull_rule_crowded, rule_unrecorded_event };

static gboolean
explain_hold (const LullHold *hold, LullStall *stall)
{
  const LullNode *call = &hold->graph->nodes[hold->call];
  gboolean is_inside_call = call->blocking != LULL_N_CAUSES && hold->span.start_ns < call->times_ns[1];

  if (is_inside_call
      && lull_span_length (hold->span)
             < 2 * LULL_DELAY_NS + CLAMP (hold->work.event.value, 0, LULL_SECOND) / STAGING_RATE)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (rules[i](hold, stall))
      return TRUE;
  if (is_inside_call && hold->span.end_ns <= call->times_ns[1] + LULL_LONG_NS)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (last_resorts); i++)
    if (last_resorts[i](hold, stall))
      return TRUE;

  lull_stall_link_node (stall, hold->graph, LULL_PART_LAUNCH, hold->call);
  return lull_span_length (hold->span) >= LULL_LONG_NS
         && lull_stall_blame (stall, LULL_CAUSE_UNEXPLAINED, LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
}

static void
add_dependency_wait (LullStalls *stalls, LullNodeId work, const LullEdge *edge, LullSpan span)
{
  const LullGraph *graph = stalls->graph;
  LullStall stall;

  lull_stall_begin (&stall, graph, lull_start_of (work), span);
  stall.behind = lull_graph_resolve (graph, lull_node_of (edge->from));
  lull_stall_blame (&stall, (LullCause) edge->cause, (LullConfidence) edge->confidence,
                    edge->kind == LULL_EDGE_EVENT ? graph->nodes[stall.behind].name : LULL_NO_NAME);
  lull_stall_link_node (&stall, graph, LULL_PART_HELD, work);
  if (edge->kind == LULL_EDGE_DEFAULT_STREAM && lull_graph_get_track (graph, work)->stream_kind == LULL_STREAM_LEGACY)
    lull_stall_link_node (&stall, graph, LULL_PART_CULPRIT, graph->nodes[work].partner);
  lull_stall_link_node (&stall, graph, LULL_PART_VIA, edge->via);
  lull_stall_link_blocker_node (&stall, graph, stall.behind);
  lull_stalls_add (stalls, &stall);
}

void
lull_explain_start (LullStalls *stalls, LullNodeId work, gint64 free_ns)
{
  const LullGraph *graph = stalls->graph;
  const LullNode *call = &graph->nodes[graph->nodes[work].partner];
  const LullEdge *launch = lull_graph_find_edge (graph, lull_start_of (work), LULL_EDGE_LAUNCH);
  const LullEdge *last = NULL;
  LullSpan span = { MAX (free_ns, launch != NULL ? lull_graph_get_time (graph, launch->from) : call->times_ns[1]),
                    graph->nodes[work].times_ns[0] };
  LullStall stall;
  LullHold hold;

  for (const LullEdge *edge = lull_graph_first_edge (graph, lull_start_of (work)); edge != NULL;
       edge = lull_graph_next_edge (graph, edge))
    if (edge->kind == LULL_EDGE_ORDER)
      span.start_ns = MAX (span.start_ns, lull_graph_get_time (graph, edge->from));
    else if (edge->cause != LULL_N_CAUSES && edge->confidence != LULL_CONFIDENCE_POSSIBLE
             && (last == NULL || lull_graph_get_time (graph, edge->from) > lull_graph_get_time (graph, last->from)))
      last = edge;
  /* The nodes of a CUDA graph have dependencies that are not recorded, so short holds between them are ignored. */
  if (call->partner != work && lull_span_length (span) < LULL_NOTABLE_NS)
    return;

  if (last != NULL && lull_graph_get_time (graph, last->from) > span.start_ns)
    {
      LullSpan blocked = { span.start_ns, MIN (lull_graph_get_time (graph, last->from), span.end_ns) };

      if (lull_span_length (blocked) >= LULL_BRIEF_NS / 2)
        add_dependency_wait (stalls, work, last, blocked);
      span.start_ns = blocked.end_ns;
    }
  if (lull_span_length (span) < LULL_DELAY_NS)
    return;

  hold = lull_hold_new (stalls, work, span);
  lull_stall_begin (&stall, graph, lull_start_of (work), span);
  lull_stall_link_node (&stall, graph, LULL_PART_HELD, work);
  if (!explain_hold (&hold, &stall))
    return;
  /* Two processes that hold each other up are two findings. */
  if (stall.cause == LULL_CAUSE_OTHER_PROCESS)
    stall.party = hold.stream->process->index;
  if (stall.cause == LULL_CAUSE_AWAITED_WORK)
    stall.behind = lull_node_of (stall.blocker);
  stall.cut_ns = lull_span_length (span);
  lull_stalls_add (stalls, &stall);
}
