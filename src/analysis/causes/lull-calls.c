/* The waits inside a thread's calls. */

#include "analysis/causes/lull-rules.h"

static void
add_if_explained (LullStalls *stalls, LullNodeId call, LullSpan span)
{
  LullStall stall;

  if (lull_span_length (span) < LULL_BRIEF_NS)
    return;
  lull_stall_begin (&stall, stalls->graph, lull_end_of (call), span);
  if (!lull_explain_slow_call (stalls->graph, call, &stall))
    return;
  stall.cut_ns = lull_span_length (span);
  lull_stalls_add (stalls, &stall);
}

/* A call that creates a context or waits for a driver lock can look as if it waited for GPU work. Adds one stall for
 * the whole call in those cases, and returns whether it did. */
static gboolean
explain_whole (LullStalls *stalls, LullNodeId call)
{
  const LullGraph *graph = stalls->graph;
  const LullNode *node = &graph->nodes[call];
  LullStall stall;

  if (lull_node_get_duration (node) < LULL_LONG_NS)
    return FALSE;
  lull_stall_begin (&stall, graph, lull_end_of (call), lull_node_get_span (node));
  if (lull_process_creates_context (lull_graph_get_process (graph, call), lull_graph_get_ref (graph, call)))
    {
      lull_stall_link_node (&stall, graph, LULL_PART_CULPRIT, call);
      lull_stall_blame (&stall, LULL_CAUSE_CONTEXT_INIT, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
    }
  /* Two frees that end together may have waited for the same GPU work. Only OS calls could show that it was a lock. */
  else if (node->blocking == LULL_N_CAUSES || node->blocking == LULL_CAUSE_EXPLICIT_SYNC
           || (lull_node_get_base_role (node) == LULL_ROLE_FREE
               && lull_graph_get_thread_track (graph, call, LULL_TRACK_OS) == NULL)
           || !lull_rule_driver_lock (graph, call, &stall))
    return FALSE;
  stall.cut_ns = lull_span_length (stall.span);
  lull_stalls_add (stalls, &stall);
  return TRUE;
}

static void
add_blocking_copy (LullStalls *stalls, LullNodeId call, const LullEdge *edge)
{
  const LullGraph *graph = stalls->graph;
  const LullNode *node = &graph->nodes[call];
  LullNodeId ahead = lull_graph_get_previous (graph, node->partner);
  LullStall stall;

  lull_stall_begin (&stall, graph, lull_end_of (call), lull_node_get_span (node));
  lull_stall_blame (&stall, (LullCause) node->blocking,
                    node->flags & LULL_NODE_UNSURE ? LULL_CONFIDENCE_INFERRED : LULL_CONFIDENCE_RECORDED, node->name);
  lull_stall_link_node (&stall, graph, LULL_PART_CULPRIT, call);
  lull_stall_link_node (&stall, graph, LULL_PART_TRANSFER, node->partner);
  if (edge != NULL)
    stall.behind = lull_node_of (edge->from);
  if (edge != NULL && graph->nodes[ahead].times_ns[1] > node->times_ns[0])
    lull_stall_link_blocker_node (&stall, graph, ahead);
  lull_stalls_add (stalls, &stall);
}

/* A device-wide synchronization also waits for streams that the thread's next launch does not need. Returns the time
 * from which that launch's own stream stood empty because of this, or LULL_TIME_MAX. */
static gint64
find_needless_wait (const LullGraph *graph, LullNodeId call, LullNodeId awaited)
{
  const LullNode *nodes = graph->nodes;
  LullNodeId end = MIN (lull_graph_get_chain (graph, nodes[call].chain)->end, call + LULL_MAX_DEPTH);
  LullNodeId next = call + 1;
  LullNodeId work;
  gint64 empty_ns;

  while (next < end && nodes[next].partner == LULL_NO_NODE && nodes[next].blocking == LULL_N_CAUSES)
    next++;
  if (nodes[call].role != LULL_ROLE_SYNC_DEVICE || next == end || !lull_node_computes (&nodes[awaited])
      || nodes[next].times_ns[0] - nodes[call].times_ns[1] >= LULL_NOTABLE_NS)
    return LULL_TIME_MAX;
  work = nodes[next].partner;
  if (!lull_node_computes (&nodes[work]) || lull_graph_get_previous (graph, work) == LULL_NO_NODE
      || lull_graph_get_track (graph, work)->gpu != lull_graph_get_track (graph, awaited)->gpu)
    return LULL_TIME_MAX;
  empty_ns = MAX (nodes[work - 1].times_ns[1], nodes[call].times_ns[0]);
  return nodes[awaited].times_ns[1] - empty_ns >= LULL_LONG_NS ? empty_ns : LULL_TIME_MAX;
}

static void
add_wait_for_work (LullStalls *stalls, LullNodeId call, LullNodeId awaited, LullSpan span, LullCause cause)
{
  const LullGraph *graph = stalls->graph;
  LullStall stall;

  if (lull_span_length (span) == 0)
    return;
  lull_stall_begin (&stall, graph, lull_end_of (call), span);
  stall.behind = awaited;
  lull_stall_blame (&stall, cause, LULL_CONFIDENCE_INFERRED, graph->nodes[call].name);
  lull_stall_link_node (&stall, graph, LULL_PART_CULPRIT, call);
  lull_stall_link_blocker_node (&stall, graph, awaited);
  lull_stalls_add (stalls, &stall);
}

static void
explain_call (LullStalls *stalls, LullNodeId call)
{
  const LullGraph *graph = stalls->graph;
  const LullNode *node = &graph->nodes[call];
  const LullEdge *edge = lull_graph_find_edge (graph, lull_end_of (call), LULL_EDGE_AWAIT);
  gboolean is_sync = node->blocking == LULL_CAUSE_EXPLICIT_SYNC;
  LullSpan rest = lull_node_get_span (node);

  if (explain_whole (stalls, call))
    return;
  if (!is_sync && node->blocking != LULL_N_CAUSES && node->partner != LULL_NO_NODE
      && lull_node_has (node, LULL_TRAIT_MOVES_DATA) && node->blocking != LULL_CAUSE_IMPLICIT_SYNC)
    {
      add_blocking_copy (stalls, call, edge);
      return;
    }

  if (edge != NULL && lull_graph_get_time (graph, edge->from) >= rest.start_ns + LULL_BRIEF_NS)
    {
      LullNodeId awaited = lull_graph_resolve (graph, lull_node_of (edge->from));
      gint64 end_ns = MIN (rest.end_ns, lull_graph_get_time (graph, edge->from));
      gint64 lost_from_ns = is_sync ? MIN (find_needless_wait (graph, call, awaited), end_ns) : rest.start_ns;

      add_wait_for_work (stalls, call, awaited, (LullSpan){ rest.start_ns, lost_from_ns }, LULL_CAUSE_AWAITED_WORK);
      add_wait_for_work (stalls, call, awaited, (LullSpan){ lost_from_ns, end_ns }, (LullCause) node->blocking);
      rest.start_ns = end_ns;
    }
  if (!is_sync || lull_span_length (rest) >= 2 * LULL_DELAY_NS)
    add_if_explained (stalls, call, rest);
}

/* The launch @first has no GPU record. Adds a missing-records stall that lasts until the thread has synchronized, or
 * launches work that has a record. Returns the last call in that span. */
static LullNodeId
explain_loss (LullStalls *stalls, LullNodeId first, LullNodeId end)
{
  const LullGraph *graph = stalls->graph;
  const LullProcessShape *process = lull_graph_get_process (graph, first);
  LullNodeId last = first;
  gboolean was_awaited;
  LullStall stall;

  while (last + 1 < end && graph->nodes[last + 1].partner == LULL_NO_NODE
         && !lull_node_has (&graph->nodes[last], LULL_TRAIT_SYNCHRONIZES))
    last++;
  was_awaited = lull_node_has (&graph->nodes[last], LULL_TRAIT_SYNCHRONIZES);
  /* Some profilers do not record stream capture. Launches without work just before a graph launch were captured into
   * that CUDA graph, and are not lost. */
  if (!was_awaited && last + 1 < end && graph->nodes[last + 1].role == LULL_ROLE_GRAPH_LAUNCH
      && graph->nodes[first].role != LULL_ROLE_GRAPH_LAUNCH)
    return last;
  lull_stall_begin (&stall, graph, lull_end_of (last),
                    (LullSpan){ graph->nodes[first].times_ns[0], was_awaited || last + 1 == end
                                                                     ? graph->nodes[last].times_ns[1]
                                                                     : graph->nodes[last + 1].times_ns[0] });

  /* What was still queued when the recording ended is not lost. */
  if (stall.span.start_ns >= process->queued_from_ns)
    {
      stall.span.start_ns = MAX (stall.span.start_ns, process->work.end_ns);
      if (!was_awaited || lull_span_length (stall.span) == 0)
        return last;
    }
  lull_stall_link_node (&stall, graph, LULL_PART_CULPRIT, first);
  lull_stall_blame (&stall, LULL_CAUSE_MISSING_RECORDS, LULL_CONFIDENCE_RECORDED, LULL_NO_NAME);
  lull_stalls_add (stalls, &stall);
  return last;
}

/* Profiler overhead before the process's first call counts as start-up, although no GPU was waiting yet. */
static void
explain_profiler_start (LullStalls *stalls, LullNodeId first)
{
  const LullGraph *graph = stalls->graph;
  LullSpan before = { graph->span.start_ns, lull_graph_get_process (graph, first)->calls.start_ns };
  LullFound record;
  LullStall stall;

  for (LullLaneScan scan =
           lull_lane_scan (lull_graph_get_thread_track (graph, first, LULL_TRACK_OVERHEAD), 0, before, LULL_NOTABLE_NS);
       lull_lane_scan_next (&scan, &record);)
    if (lull_shape_get_role (graph->shape, record.event.name) == LULL_ROLE_PROFILER
        && lull_event_get_overlap (&record.event, before) > 0)
      {
        lull_stall_begin (&stall, graph, lull_start_of (first),
                          lull_span_intersect (lull_event_span (&record.event), before));
        lull_stall_link (&stall, LULL_PART_CULPRIT, record.ref);
        lull_stall_blame (&stall, LULL_CAUSE_PROFILER_OVERHEAD, LULL_CONFIDENCE_RECORDED, LULL_NO_NAME);
        lull_stalls_add (stalls, &stall);
      }
}

void
lull_explain_calls (LullStalls *stalls, guint32 chain)
{
  const LullChain *thread = lull_graph_get_chain (stalls->graph, chain);
  const LullNode *nodes = stalls->graph->nodes;
  gboolean has_overhead = stalls->graph->shape->processes[thread->track->process->index].overheads->len > 0;

  if (has_overhead && thread->first < thread->end)
    explain_profiler_start (stalls, thread->first);
  for (LullNodeId call = thread->first; call < thread->end; call++)
    {
      gint64 duration_ns = lull_node_get_duration (&nodes[call]);
      gboolean is_plain_launch = nodes[call].role == LULL_ROLE_LAUNCH && nodes[call].blocking == LULL_N_CAUSES;

      if (nodes[call].flags & LULL_NODE_LOST)
        call = explain_loss (stalls, call, thread->end);
      else if (duration_ns >= (is_plain_launch && !has_overhead ? LULL_DELAY_NS : LULL_BRIEF_NS))
        explain_call (stalls, call);
    }
}
