/* Waits inside work that the capture shows as running. */

#include "analysis/causes/lull-rules.h"
#include "model/index/lull-merge.h"

/* Faults and migrations closer together than this count as one unbroken wait. */
#define PAGING_GAP_NS (500 * LULL_US)

static void
explain_collective (LullStalls *stalls, const LullEdge *edge, LullStall *stall)
{
  const LullGraph *graph = stalls->graph;

  stall->behind = lull_graph_resolve (graph, lull_node_of (edge->from));
  stall->span.end_ns = MIN (stall->span.end_ns, lull_graph_get_time (graph, edge->from));
  if (lull_span_length (stall->span) < 2 * LULL_DELAY_NS)
    return;
  lull_stall_link_blocker_node (stall, graph, stall->behind);
  lull_stall_blame (stall, LULL_CAUSE_COLLECTIVE_WAIT, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  stall->party = lull_graph_get_track (graph, stall->behind)->gpu->index;
  lull_stalls_add (stalls, stall);
}

gint64
lull_measure_paging (const LullProcessShape *process, LullSpan span, LullSpan *extent, LullFound *evidence)
{
  g_autoptr (LullMerge) merge = NULL;
  const LullEvent *event;
  LullEventRef ref;
  gint64 paging_ns = 0;

  for (guint i = 0; i < process->migrations->len; i++)
    {
      const LullTrack *track = g_ptr_array_index (process->migrations, i);

      if (lull_lane_summarize (track->lanes, span).count == 0)
        continue;
      merge = merge != NULL ? merge : lull_merge_new ();
      lull_merge_add_track (merge, track, span.start_ns);
    }
  evidence->ref = LULL_NO_EVENT;
  while (merge != NULL && (event = lull_merge_next (merge, &ref)) != NULL && event->start_ns < span.end_ns)
    {
      LullSpan part = lull_span_intersect (lull_event_span (event), span);

      if (event->flags & LULL_EVENT_PREFETCHED)
        continue;
      if (evidence->ref.track == LULL_NO_TRACK)
        *extent = (LullSpan){ part.start_ns, part.start_ns };
      if (evidence->ref.track == LULL_NO_TRACK
          || (event->kind == LULL_EVENT_FAULT && evidence->event.kind != LULL_EVENT_FAULT))
        *evidence = (LullFound){ *event, ref };
      paging_ns += lull_span_length (
          (LullSpan){ part.start_ns - extent->end_ns < PAGING_GAP_NS ? extent->end_ns : part.start_ns, part.end_ns });
      extent->end_ns = MAX (extent->end_ns, part.end_ns);
    }
  return paging_ns;
}

static gboolean
explain_paging (LullStalls *stalls, LullNodeId work, LullStall *stall)
{
  LullFound evidence;
  LullSpan extent;
  gint64 paging_ns =
      lull_measure_paging (lull_graph_get_process (stalls->graph, work), stall->span, &extent, &evidence);
  gboolean has_fault = paging_ns > 0 && evidence.event.kind == LULL_EVENT_FAULT;

  /* Migrations that were under way before the kernel began are another kernel's. */
  if (paging_ns < LULL_DELAY_NS || (!has_fault && evidence.event.start_ns < stall->span.start_ns))
    return FALSE;
  stall->span = (LullSpan){ extent.start_ns,
                            paging_ns >= lull_span_length (extent) / 2 ? extent.end_ns : extent.start_ns + paging_ns };
  stall->cut_ns = paging_ns;
  lull_stall_link (stall, LULL_PART_EVIDENCE, evidence.ref);
  lull_stall_blame (stall, LULL_CAUSE_PAGE_FAULT, has_fault ? LULL_CONFIDENCE_RECORDED : LULL_CONFIDENCE_INFERRED,
                    stalls->graph->nodes[work].name);
  lull_stalls_add (stalls, stall);
  return TRUE;
}

/* A kernel's recorded duration includes the time slices that other contexts got meanwhile. Adds a stall for each. */
static void
explain_preemption (LullStalls *stalls, const LullTrack *stream, const LullStall *whole)
{
  const LullTrack *contexts = stalls->graph->shape->gpus[stream->gpu->index].contexts;
  LullFound own;
  LullFound turn;

  if (!lull_find_last_before (contexts, whole->span.start_ns + LULL_US, &own)
      || own.event.end_ns < whole->span.start_ns)
    return;
  for (LullLaneScan scan = lull_lane_scan (contexts, 0, whole->span, 1); lull_lane_scan_next (&scan, &turn);)
    if (turn.event.value != own.event.value && turn.event.end_ns <= whole->span.end_ns)
      {
        LullStall stall = *whole;

        stall.span = lull_span_intersect (lull_event_span (&turn.event), whole->span);
        stall.cut_ns = lull_span_length (stall.span);
        stall.party = stream->process->index;
        lull_stall_link (&stall, LULL_PART_EVIDENCE, turn.ref);
        lull_stall_blame (&stall, LULL_CAUSE_OTHER_PROCESS, LULL_CONFIDENCE_RECORDED, LULL_NO_NAME);
        lull_stalls_add (stalls, &stall);
      }
}

/* A copy that lasts far longer than its size needs, while another process uses the GPU or the driver reports a fault.
 */
static void
explain_slow_copy (LullStalls *stalls, LullNodeId work, LullStall *stall)
{
  gint64 length_ns = lull_span_length (stall->span);
  gint64 bytes = length_ns > LULL_NOTABLE_NS ? lull_graph_get_event (stalls->graph, work).event.value : 0;
  LullHold hold;

  if (bytes <= 0 || (length_ns - LULL_NOTABLE_NS) / LULL_SLOWEST_BYTE_NS < bytes)
    return;
  hold = lull_hold_new (stalls, work, stall->span);
  if (lull_rule_other_process (&hold, stall))
    stall->party = hold.stream->process->index;
  else if (!lull_rule_gpu_fault (stalls->graph, stall))
    return;
  stall->cut_ns = length_ns - bytes * LULL_SLOWEST_BYTE_NS;
  lull_stalls_add (stalls, stall);
}

void
lull_explain_running (LullStalls *stalls, LullNodeId work)
{
  const LullGraph *graph = stalls->graph;
  const LullEdge *meeting = lull_graph_first_edge (graph, lull_end_of (work));
  LullStall stall;

  lull_stall_begin (&stall, graph, lull_end_of (work), lull_node_get_span (&graph->nodes[work]));
  lull_stall_link_node (&stall, graph, LULL_PART_HELD, work);
  if (meeting != NULL)
    explain_collective (stalls, meeting, &stall);
  else if (graph->nodes[work].kind == LULL_EVENT_COPY)
    explain_slow_copy (stalls, work, &stall);
  else if (graph->nodes[work].kind == LULL_EVENT_MEMSET || !explain_paging (stalls, work, &stall))
    explain_preemption (stalls, lull_graph_get_track (graph, work), &stall);
}
