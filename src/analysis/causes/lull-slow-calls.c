/* Rules for a slow call, or the part of one, that is not explained by waiting for known GPU work. */

#include "analysis/causes/lull-rules.h"

/* Loading all of a library's code takes at least this long, and creating a stream or a handle hardly ever does. */
#define LIBRARY_START_NS (150 * LULL_MS)

/* A launch queue holds about a thousand launches, and fewer with large arguments. */
#define FULL_QUEUE 256

/* A call is unusual if it takes this many times as long as the quickest of its name among its neighbours. */
#define UNUSUAL 20

#define NEIGHBOURS_SEARCHED 256
#define HOLDERS_SEARCHED 16

typedef gboolean (*CallRule) (const LullGraph *graph, LullNodeId call, LullStall *stall);

static gboolean
blame_call (const LullGraph *graph, LullNodeId call, LullCause cause, LullConfidence confidence, LullStall *stall)
{
  lull_stall_link_node (stall, graph, LULL_PART_CULPRIT, call);
  return lull_stall_blame (stall, cause, confidence, graph->nodes[call].name);
}

/* The work that the call launched, or else its thread's latest: recording an event takes a place in the queue too. */
static LullNodeId
find_queued_work (const LullGraph *graph, LullNodeId call)
{
  LullRole role = lull_node_get_base_role (&graph->nodes[call]);
  gboolean is_queued = role == LULL_ROLE_EVENT_RECORD || role == LULL_ROLE_STREAM_WAIT;

  for (guint i = 0;
       i < HOLDERS_SEARCHED && is_queued && call != LULL_NO_NODE && graph->nodes[call].partner == LULL_NO_NODE; i++)
    call = lull_graph_get_previous (graph, call);
  return graph->nodes[call].partner;
}

static gboolean
blame_queue (const LullGraph *graph, LullNodeId call, guint least_outstanding, LullConfidence confidence,
             LullStall *stall)
{
  LullNodeId work = find_queued_work (graph, call);
  const LullTrack *stream = lull_graph_get_track (graph, work);
  LullNodeId running;
  LullNodeId next;
  LullFound blocker;

  if (stream == NULL)
    return FALSE;
  running = lull_graph_find_after (graph, graph->nodes[work].chain, stall->span.start_ns, TRUE);
  next = lull_graph_find_after (graph, graph->nodes[work].chain, stall->span.end_ns, TRUE);
  /* A full queue gets room only when work ends, so some must have ended during the wait. */
  if (work < running + least_outstanding || next == running)
    return FALSE;

  stall->behind = next - 1;
  stall->blocker = lull_end_of (next - 1);
  lull_stall_link_node (stall, graph, LULL_PART_CULPRIT, call);
  if (lull_find_longest (stream, stall->span, &blocker))
    lull_stall_link_blocker (stall, graph, &blocker);
  return lull_stall_blame (stall, LULL_CAUSE_QUEUE_FULL, confidence, LULL_NO_NAME);
}

static gboolean
rule_overhead_on (const LullGraph *graph, LullNodeId call, const LullTrack *track, LullStall *stall)
{
  gint64 half_ns = lull_span_length (stall->span) / 2;
  LullFound record;

  if (!lull_find_longest (track, stall->span, &record))
    return FALSE;
  /* Loading one small kernel is within the ordinary cost of a launch. */
  if (lull_find_dominant (graph->capture, track, stall->span, LULL_ROLE_MODULE_LOAD, &record)
      >= MAX (half_ns, LULL_DELAY_NS))
    blame_call (graph, call, LULL_CAUSE_MODULE_LOAD, LULL_CONFIDENCE_RECORDED, stall);
  else if (lull_find_dominant (graph->capture, track, stall->span, LULL_ROLE_QUEUE_FULL, &record) >= half_ns)
    {
      if (!blame_queue (graph, call, 1, LULL_CONFIDENCE_RECORDED, stall))
        blame_call (graph, call, LULL_CAUSE_QUEUE_FULL, LULL_CONFIDENCE_RECORDED, stall);
      stall->culprit = LULL_NO_NAME;
    }
  else if (lull_find_dominant (graph->capture, track, stall->span, LULL_ROLE_PROFILER, &record) >= half_ns)
    {
      lull_stall_link_node (stall, graph, LULL_PART_HELD, call);
      lull_stall_link (stall, LULL_PART_CULPRIT, record.ref);
      return lull_stall_blame (stall, LULL_CAUSE_PROFILER_OVERHEAD, LULL_CONFIDENCE_RECORDED, LULL_NO_NAME);
    }
  else
    return FALSE;
  lull_stall_link (stall, LULL_PART_EVIDENCE, record.ref);
  return TRUE;
}

static gboolean
rule_own_overhead (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  if (graph->nodes[call].role != LULL_ROLE_PROFILER)
    return rule_overhead_on (graph, call, lull_graph_get_thread_track (graph, call, LULL_TRACK_OVERHEAD), stall);
  lull_stall_link_node (stall, graph, LULL_PART_CULPRIT, call);
  return lull_stall_blame (stall, LULL_CAUSE_PROFILER_OVERHEAD, LULL_CONFIDENCE_RECORDED, LULL_NO_NAME);
}

/* Overhead records that name no thread could belong to any call. If another thread's call began first, they are more
 * likely its own, so this rule comes after the one for driver locks. */
static gboolean
rule_common_overhead (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  return rule_overhead_on (graph, call, lull_graph_get_process (graph, call)->common_overhead, stall);
}

static gboolean
rule_profiler (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  lull_stall_link_node (stall, graph, LULL_PART_HELD, call);
  if (lull_span_length (stall->span) >= LULL_LONG_NS
      && lull_rule_profiler (graph, lull_graph_get_process (graph, call), stall))
    return TRUE;
  stall->n_links = 0;
  return FALSE;
}

static gboolean
find_os_wait (const LullGraph *graph, LullNodeId call, LullSpan span, LullRole role, LullFound *wait)
{
  return lull_find_dominant (graph->capture, lull_graph_get_thread_track (graph, call, LULL_TRACK_OS), span, role, wait)
         > lull_span_length (span) / 2;
}

static gboolean
may_hold_lock (const LullGraph *graph, LullNodeId call)
{
  const LullNode *node = &graph->nodes[call];
  LullFound record;

  return lull_node_has (node, LULL_TRAIT_LOCKS_DRIVER)
         || lull_graph_find_overhead (graph, call, lull_node_get_span (node), LULL_ROLE_MODULE_LOAD, &record)
                > lull_node_get_duration (node) / 2;
}

/* Finds the call that likely held the lock: one of another thread that began first and ran through the wait. Unless the
 * lock wait was recorded, it must also end with the wait. */
static LullNodeId
find_lock_holder (const LullGraph *graph, LullNodeId call, LullSpan wait, gboolean is_lock_recorded)
{
  const GArray *calls = graph->processes[lull_graph_get_track (graph, call)->process->index].long_calls;
  gint64 length_ns = lull_span_length (wait);
  gint64 tolerance_ns = 2 * LULL_DELAY_NS + length_ns / 20;
  LullNodeId holder = LULL_NO_NODE;
  guint low = 0;

  for (guint high = calls->len; low < high;)
    if (graph->nodes[g_array_index (calls, LullNodeId, (low + high) / 2)].times_ns[0] <= graph->nodes[call].times_ns[0])
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;

  for (guint i = low; i-- > low - MIN (low, HOLDERS_SEARCHED);)
    {
      LullNodeId id = g_array_index (calls, LullNodeId, i);
      const LullNode *other = &graph->nodes[id];
      LullSpan shared = lull_span_intersect (lull_node_get_span (other), wait);
      LullFound lock;

      if (other->chain == graph->nodes[call].chain || lull_span_length (shared) < length_ns / 5 * 4)
        continue;
      if (!is_lock_recorded
          && (other->times_ns[1] > wait.end_ns + LULL_MATCH_NS || wait.end_ns - other->times_ns[1] > tolerance_ns
              || !may_hold_lock (graph, id)))
        continue;
      if (!find_os_wait (graph, id, shared, LULL_ROLE_LOCK, &lock))
        holder = id;
    }
  return holder;
}

gboolean
lull_rule_driver_lock (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  LullFound lock;
  LullNodeId holder;
  gboolean has_lock;

  if (lull_span_length (stall->span) < LULL_LONG_NS || lull_graph_get_track (graph, call)->process->n_threads < 2)
    return FALSE;
  has_lock = find_os_wait (graph, call, stall->span, LULL_ROLE_LOCK, &lock);
  /* If OS calls were recorded and show no wait, the call did not wait for a lock. */
  if (!has_lock && lull_graph_get_thread_track (graph, call, LULL_TRACK_OS) != NULL
      && !find_os_wait (graph, call, stall->span, LULL_ROLE_WAIT, &lock))
    return FALSE;
  holder = find_lock_holder (
      graph, call, has_lock ? lull_span_intersect (lull_event_span (&lock.event), stall->span) : stall->span, has_lock);
  if (holder == LULL_NO_NODE && !has_lock)
    return FALSE;
  /* The profiler takes the driver's locks too, on a thread of its own. */
  if (holder == LULL_NO_NODE && rule_profiler (graph, call, stall))
    return TRUE;

  lull_stall_link_node (stall, graph, LULL_PART_HELD, call);
  if (has_lock)
    lull_stall_link (stall, LULL_PART_EVIDENCE, lock.ref);
  if (holder == LULL_NO_NODE)
    return lull_stall_blame (stall, LULL_CAUSE_DRIVER_LOCK, LULL_CONFIDENCE_POSSIBLE, LULL_NO_NAME);
  stall->blocker = lull_end_of (holder);
  return blame_call (graph, holder, LULL_CAUSE_DRIVER_LOCK, LULL_CONFIDENCE_INFERRED, stall);
}

static gboolean
rule_queue (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  return blame_queue (graph, call, FULL_QUEUE, LULL_CONFIDENCE_INFERRED, stall);
}

static gboolean
rule_short_queue (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  return lull_span_length (stall->span) >= LULL_NOTABLE_NS
         && blame_queue (graph, call, FULL_QUEUE / 8, LULL_CONFIDENCE_POSSIBLE, stall);
}

/* The shortest duration of nearby calls of the same name, or -1 if there are none. Sets @n_as_slow to the number of
 * those that take at least half as long as @call. */
static gint64
find_quickest_twin (const LullGraph *graph, LullNodeId call, guint *n_as_slow)
{
  const LullNode *node = &graph->nodes[call];
  const LullLane *lane = lull_graph_get_track (graph, call)->lanes;
  guint64 middle = lull_lane_find_start (lane, node->times_ns[0]);
  guint64 first = middle - MIN (middle, NEIGHBOURS_SEARCHED / 2);
  gint64 durations[NEIGHBOURS_SEARCHED];
  LullNameId names[NEIGHBOURS_SEARCHED];
  guint8 kinds[NEIGHBOURS_SEARCHED];
  guint n_read = lull_lane_read_brief (lane, first, NULL, durations, names, kinds, NEIGHBOURS_SEARCHED);
  gint64 quickest_ns = -1;

  *n_as_slow = 0;
  for (guint i = 0; i < n_read; i++)
    if (names[i] == node->name && first + i != middle)
      {
        quickest_ns = quickest_ns < 0 ? durations[i] : MIN (quickest_ns, durations[i]);
        *n_as_slow += durations[i] >= lull_node_get_duration (node) / 2;
      }
  return quickest_ns;
}

/* A library that has its own copy of the runtime asks about the device, and then loads all its code in its next call,
 * which is often cudaFree (0). It does so once, so a call that is slow again and again is something else. */
static gboolean
rule_library_start (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  const LullNode *node = &graph->nodes[call];
  gint64 least_ns = node->role == LULL_ROLE_FREE ? LULL_CONTEXT_NS : LIBRARY_START_NS;
  LullFound before;
  guint n_as_slow;

  if (lull_span_length (stall->span) < least_ns || (node->role != LULL_ROLE_FREE && node->role != LULL_ROLE_NONE)
      || node->partner != LULL_NO_NODE || node->times_ns[1] > lull_graph_get_process (graph, call)->work.end_ns)
    return FALSE;
  if (node->role == LULL_ROLE_FREE && lull_span_length (stall->span) < LULL_SECOND
      && lull_find_last_before (lull_graph_get_track (graph, call), node->times_ns[0], &before)
      && lull_shape_get_role (graph->shape, before.event.name) != LULL_ROLE_NONE
      && lull_shape_get_role (graph->shape, before.event.name) != LULL_ROLE_CONTEXT)
    return FALSE;
  find_quickest_twin (graph, call, &n_as_slow);
  return n_as_slow < 2 && lull_find_fault_line (graph->capture, stall->span).track == LULL_NO_TRACK
         && blame_call (graph, call, LULL_CAUSE_MODULE_LOAD, LULL_CONFIDENCE_POSSIBLE, stall);
}

static gboolean
rule_role (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  switch (lull_node_get_base_role (&graph->nodes[call]))
    {
    case LULL_ROLE_ALLOCATE:
    case LULL_ROLE_PIN:
    case LULL_ROLE_FREE:
      return blame_call (graph, call, LULL_CAUSE_ALLOCATION, LULL_CONFIDENCE_RECORDED, stall);
    case LULL_ROLE_MODULE_LOAD:
      return blame_call (graph, call, LULL_CAUSE_MODULE_LOAD, LULL_CONFIDENCE_RECORDED, stall);
    case LULL_ROLE_COPY:
      return graph->nodes[call].partner == LULL_NO_NODE
             && blame_call (graph, call, LULL_CAUSE_SYNC_COPY, LULL_CONFIDENCE_INFERRED, stall);
    case LULL_ROLE_TEARDOWN:
      return blame_call (graph, call, LULL_CAUSE_NO_WORK, LULL_CONFIDENCE_RECORDED, stall);
    default:
      return FALSE;
    }
}

static gboolean
rule_trailing_barrier (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  const LullEdge *edge = lull_graph_find_edge (graph, lull_end_of (call), LULL_EDGE_BARRIER);

  if (edge != NULL)
    lull_stall_link_node (stall, graph, LULL_PART_HELD, call);
  return lull_rule_barrier (graph, edge, stall);
}

/* Kernels are loaded at their first launch. A capture that began late cannot know that a launch is the first. */
static gboolean
rule_first_launch (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  LullNodeId work = graph->nodes[call].partner;

  if (lull_span_length (stall->span) < LULL_LONG_NS
      || !(lull_graph_get_process (graph, call)->saw_start || graph->nodes[work].flags & LULL_NODE_FIRST_RUN)
      || !lull_graph_is_first_launch (graph, call))
    return FALSE;
  lull_stall_link_node (stall, graph, LULL_PART_HELD, work);
  return blame_call (graph, call, LULL_CAUSE_MODULE_LOAD, LULL_CONFIDENCE_INFERRED, stall);
}

static gboolean
rule_preempted (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  LullFound away;

  if (lull_span_length (stall->span) < LULL_LONG_NS
      || !lull_find_longest (lull_graph_get_thread_track (graph, call, LULL_TRACK_THREAD_STATE), stall->span, &away)
      || away.event.value != LULL_OFF_CPU_PREEMPTED
      || lull_event_get_overlap (&away.event, stall->span) < lull_span_length (stall->span) / 2)
    return FALSE;
  lull_stall_link_node (stall, graph, LULL_PART_HELD, call);
  lull_stall_link (stall, LULL_PART_CULPRIT, away.ref);
  return lull_stall_blame (stall, LULL_CAUSE_HOST_WAIT, LULL_CONFIDENCE_RECORDED, away.event.name);
}

/* A synchronizing call may have waited for work whose launch is not in the graph. */
static gboolean
was_gpu_busy (const LullProcessShape *process, LullSpan span)
{
  const LullGpu *gpu = NULL;

  if (!process->saw_start && span.start_ns < process->work.start_ns)
    return TRUE;
  for (guint i = 0; i < process->streams->len; i++)
    {
      const LullTrack *stream = g_ptr_array_index (process->streams, i);

      if (stream->gpu != gpu && lull_track_get_busy_time (stream->gpu->busy, span) >= lull_span_length (span) / 2)
        return TRUE;
      gpu = stream->gpu;
    }
  return FALSE;
}

static gboolean
is_unusual (const LullGraph *graph, LullNodeId call, LullSpan span)
{
  const LullNode *node = &graph->nodes[call];
  gint64 quickest_ns;
  guint n_as_slow;

  if (node->blocking == LULL_CAUSE_EXPLICIT_SYNC)
    return !was_gpu_busy (lull_graph_get_process (graph, call), span);
  if (lull_node_get_base_role (node) == LULL_ROLE_QUERY)
    return FALSE;
  if (lull_node_has (node, LULL_TRAIT_SUBMITS) && node->role != LULL_ROLE_GRAPH_LAUNCH)
    return TRUE;
  quickest_ns = find_quickest_twin (graph, call, &n_as_slow);
  return quickest_ns >= 0 && lull_span_length (span) / UNUSUAL > quickest_ns;
}

static gboolean
rule_unexplained (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  if (lull_span_length (stall->span) < LULL_NOTABLE_NS || !is_unusual (graph, call, stall->span))
    return FALSE;
  lull_stall_link_node (stall, graph, LULL_PART_HELD, call);
  return lull_rule_gpu_fault (graph, stall)
         || lull_stall_blame (stall, LULL_CAUSE_UNEXPLAINED, LULL_CONFIDENCE_POSSIBLE, graph->nodes[call].name);
}

/* The first that applies wins. */
static const CallRule rules[] = {
  rule_own_overhead, lull_rule_driver_lock, rule_common_overhead, rule_queue,        rule_library_start,
  rule_role,         rule_trailing_barrier, rule_profiler,        rule_first_launch, rule_preempted,
  rule_short_queue,  rule_unexplained,
};

gboolean
lull_explain_slow_call (const LullGraph *graph, LullNodeId call, LullStall *stall)
{
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (rules[i](graph, call, stall))
      return TRUE;
  return FALSE;
}
