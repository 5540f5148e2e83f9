/* Explains a span of a thread's time. Splits it into notable calls (those that block, stall or are long) and the
 * stretches between them, and follows the thread's waits to other threads. */

#include "analysis/causes/lull-rules.h"

#define MAX_HANDOFFS 4
/* Work is tiny if the host takes at least this many times as long to launch it. */
#define TINY_WORK 4

void
lull_blame_charge (const LullBlame *blame, LullSpan span, guint32 stall)
{
  if (blame->is_idle && lull_span_length (span) > 0)
    g_array_append_vals (blame->stalls->idle, &(LullIdle){ span, stall }, 1);
}

void
lull_blame_nobody (const LullBlame *blame, LullSpan span, LullCause cause)
{
  const LullGraph *graph = blame->stalls->graph;
  LullStall stall;

  if (!blame->is_idle || lull_span_length (span) == 0)
    return;
  lull_stall_begin (&stall, graph, lull_start_of (blame->held), span);
  lull_stall_link_node (&stall, graph, LULL_PART_HELD, blame->held);
  lull_stall_link_node (&stall, graph, LULL_PART_LAUNCH, graph->nodes[blame->held].partner);
  lull_stall_blame (&stall, cause, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  lull_blame_charge (blame, span, lull_stalls_add (blame->stalls, &stall));
}

/* Adds a stall for time inside a call that none of the call's own stalls covers. */
static void
blame_call (LullBlame *blame, const LullStretch *stretch, LullNodeId call, LullSpan span)
{
  const LullGraph *graph = blame->stalls->graph;
  const LullNode *node = &graph->nodes[call];
  LullStall stall;

  if (lull_span_length (span) == 0 || blame->scope == LULL_BLAME_LONG)
    return;
  if (blame->scope == LULL_BLAME_LOST)
    {
      lull_blame_nobody (blame, span, LULL_CAUSE_NO_WORK);
      return;
    }
  lull_blame_begin (blame, stretch, span, &stall);
  stall.point = lull_end_of (call);
  if (node->blocking != LULL_N_CAUSES)
    {
      stall.drain = call;
      lull_stall_blame (&stall, LULL_CAUSE_AWAITED_WORK, LULL_CONFIDENCE_INFERRED, node->name);
    }
  else if (node->partner != LULL_NO_NODE || lull_node_get_duration (node) < LULL_NOTABLE_NS)
    lull_stall_blame (&stall, LULL_CAUSE_LAUNCH_BOUND, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  else
    {
      lull_stall_link_node (&stall, graph, LULL_PART_CULPRIT, call);
      lull_stall_blame (&stall, LULL_CAUSE_HOST_COMPUTE, LULL_CONFIDENCE_INFERRED, node->name);
    }
  stall.cut_ns = lull_span_length (span);
  lull_blame_charge (blame, span, lull_stalls_add (blame->stalls, &stall));
}

static gboolean
explains_idling (const LullBlame *blame, guint32 stall)
{
  LullCause cause = (LullCause) lull_stalls_get_root (blame->stalls, stall)->cause;

  return blame->scope == LULL_BLAME_LOST ? cause == LULL_CAUSE_MISSING_RECORDS : cause != LULL_CAUSE_AWAITED_WORK;
}

/* Charges the start of @span to the stalls of the calls up to @call, and to @call itself. Returns the time up to which
 * @span is explained. */
static gint64
blame_inside (LullBlame *blame, const LullStretch *stretch, LullNodeId call, LullSpan span)
{
  const LullStalls *stalls = blame->stalls;
  const LullNode *node = &stalls->graph->nodes[call];
  gint64 waited_ns = blame->gap.start_ns - node->times_ns[0];

  for (guint32 i = lull_stalls_find (stalls, node->chain, span.start_ns); i < stalls->chain_starts[node->chain + 1];
       i++)
    {
      LullSpan part = lull_span_intersect (lull_stalls_get (stalls, i)->span, span);

      if (lull_stalls_get (stalls, i)->span.start_ns >= MIN (node->times_ns[1], span.end_ns))
        break;
      if (!explains_idling (blame, i))
        continue;
      blame_call (blame, stretch, call, (LullSpan){ span.start_ns, part.start_ns });
      lull_blame_charge (blame, part, i);
      span.start_ns = MAX (span.start_ns, part.end_ns);
    }
  blame_call (blame, stretch, call, (LullSpan){ span.start_ns, MIN (span.end_ns, node->times_ns[1]) });

  /* Without this wait, the host would have been this far ahead of the GPU. So much later host time is exposed. */
  if (node->blocking != LULL_N_CAUSES && blame->is_idle && waited_ns > 0)
    {
      blame->drain = waited_ns >= blame->credit_ns || waited_ns >= LULL_DELAY_NS ? call : blame->drain;
      blame->credit_ns = MAX (blame->credit_ns, waited_ns);
    }
  return MAX (span.start_ns, MIN (span.end_ns, node->times_ns[1]));
}

static gboolean
is_of_note (const LullStalls *stalls, LullNodeId call)
{
  const LullNode *node = &stalls->graph->nodes[call];
  gint64 duration_ns = lull_node_get_duration (node);
  guint32 stall;

  if (node->blocking != LULL_N_CAUSES || duration_ns >= LULL_NOTABLE_NS)
    return TRUE;
  if (duration_ns < LULL_BRIEF_NS && node->partner != LULL_NO_NODE)
    return FALSE;
  stall = lull_stalls_find (stalls, node->chain, node->times_ns[0]);
  return stall < stalls->chain_starts[node->chain + 1]
         && lull_stalls_get (stalls, stall)->span.start_ns < node->times_ns[1];
}

/* Where the stretch before @call starts: at the end of the thread's previous launch or notable call, or when another
 * thread woke it. */
static gint64
find_stretch_start (const LullStalls *stalls, guint32 chain, LullNodeId call)
{
  const LullGraph *graph = stalls->graph;
  const LullChain *thread = lull_graph_get_chain (graph, chain);

  for (guint i = 0; call > thread->first; call--, i++)
    {
      const LullEdge *waking = i > 0 ? lull_graph_find_edge (graph, lull_start_of (call), LULL_EDGE_WAKE) : NULL;

      if (waking != NULL)
        return lull_graph_get_handoff (graph, waking)->time_ns;
      if (i == LULL_MAX_DEPTH || graph->nodes[call - 1].partner != LULL_NO_NODE || is_of_note (stalls, call - 1))
        return graph->nodes[call - 1].times_ns[1];
    }
  return LULL_NEVER;
}

static void walk_thread (LullBlame *blame, LullStretch stretch, LullSpan span, guint n_handoffs);

/* If another thread woke this one before @call, blames the wait on what that thread did. Returns the rest of @span. */
static LullSpan
follow_waking (LullBlame *blame, LullStretch *stretch, LullNodeId call, LullSpan span, guint n_handoffs)
{
  const LullGraph *graph = blame->stalls->graph;
  const LullEdge *waking =
      graph->nodes[call].edges[0] != 0 ? lull_graph_find_edge (graph, lull_start_of (call), LULL_EDGE_WAKE) : NULL;
  const LullHandoff *handoff = waking != NULL ? lull_graph_get_handoff (graph, waking) : NULL;
  LullSpan waiting;

  if (handoff == NULL || n_handoffs == MAX_HANDOFFS)
    return span;
  waiting = lull_span_intersect (
      span, (LullSpan){ graph->nodes[lull_graph_get_previous (graph, call)].times_ns[1], handoff->time_ns });
  if (lull_span_length (waiting) > 0)
    {
      LullStretch before = {
        stretch->chain, { stretch->whole.start_ns, waiting.start_ns }, lull_end_of (call - 1), stretch->via
      };
      LullStretch other = { graph->nodes[lull_node_of (waking->from)].chain, .point = lull_start_of (call),
                            .via = n_handoffs == 0 ? handoff->wait : stretch->via };

      lull_blame_stretch (blame, &before, (LullSpan){ span.start_ns, waiting.start_ns });
      walk_thread (blame, other, waiting, n_handoffs + 1);
      span.start_ns = waiting.end_ns;
    }
  stretch->whole.start_ns = MAX (stretch->whole.start_ns, MIN (handoff->time_ns, span.start_ns));
  return span;
}

static void
walk_thread (LullBlame *blame, LullStretch stretch, LullSpan span, guint n_handoffs)
{
  const LullGraph *graph = blame->stalls->graph;
  const LullChain *thread = lull_graph_get_chain (graph, stretch.chain);
  LullNodeId call = lull_graph_find_after (graph, stretch.chain, span.start_ns, TRUE);
  LullPoint last_point = stretch.point;

  stretch.whole.start_ns = find_stretch_start (blame->stalls, stretch.chain, call);
  for (; call < thread->end && span.start_ns < span.end_ns; call++)
    {
      const LullNode *node = &graph->nodes[call];
      gboolean is_noted;

      span = follow_waking (blame, &stretch, call, span, n_handoffs);
      if (node->times_ns[0] >= span.end_ns)
        break;
      is_noted = is_of_note (blame->stalls, call);
      if (!is_noted && lull_end_of (call) == last_point)
        break;
      if (!is_noted && node->partner == LULL_NO_NODE)
        continue;

      /* A stretch ends at the start of a notable call, or at the end of a launch. */
      stretch.point = is_noted ? lull_start_of (call) : lull_end_of (call);
      stretch.whole.end_ns = lull_graph_get_time (graph, stretch.point);
      lull_blame_stretch (blame, &stretch, (LullSpan){ span.start_ns, MIN (span.end_ns, stretch.whole.end_ns) });
      span.start_ns = MAX (span.start_ns, stretch.whole.end_ns);
      if (is_noted)
        span.start_ns = blame_inside (blame, &stretch, call, span);
      stretch.whole.start_ns = node->times_ns[1];
    }

  stretch.point = last_point;
  stretch.whole.end_ns = graph->nodes[lull_node_of (last_point)].chain == stretch.chain
                             ? MAX (span.end_ns, lull_graph_get_time (graph, last_point))
                             : span.end_ns;
  lull_blame_stretch (blame, &stretch, span);
}

void
lull_blame_thread (LullBlame *blame, guint32 chain, LullSpan span, LullPoint point)
{
  if (lull_span_length (span) > 0)
    walk_thread (blame, (LullStretch){ chain, .point = point, .via = LULL_NO_EVENT }, span, 0);
}

void
lull_stalls_explain_host (LullStalls *self, guint32 chain, LullSpan span, gboolean all)
{
  const LullGraph *graph = self->graph;
  LullNodeId last =
      MIN (lull_graph_find_after (graph, chain, span.end_ns - 1, TRUE), lull_graph_get_chain (graph, chain)->end - 1);
  LullBlame blame = { self, all ? LULL_BLAME_ALL : LULL_BLAME_LONG, .is_question = all, .gap = span };

  if (graph->nodes[last].chain != chain)
    return;
  blame.held = all ? LULL_NO_NODE : graph->nodes[last].partner;
  lull_blame_thread (&blame, chain, span,
                     span.end_ns <= graph->nodes[last].times_ns[0] ? lull_start_of (last) : lull_end_of (last));
}

/* Returns the time from which the host was too slow for this launch, or LULL_TIME_MAX. If the work started at once,
 * that is when its stream ran empty. If the work was queued but is tiny, the host time beyond the work's own length is
 * lost. */
static gint64
find_loss_start (const LullStalls *self, LullNodeId call)
{
  const LullGraph *graph = self->graph;
  const LullNode *node = &graph->nodes[call];
  const LullNode *work = &graph->nodes[node->partner];
  gint64 start_ns = find_stretch_start (self, node->chain, call);

  if (work->times_ns[0] - node->times_ns[1] < LULL_DELAY_NS)
    return MAX (start_ns, graph->nodes[lull_graph_get_previous (graph, node->partner)].times_ns[1]);
  if (work->sibling != LULL_NO_NODE || lull_node_get_duration (work) > (node->times_ns[1] - start_ns) / TINY_WORK)
    return LULL_TIME_MAX;
  return start_ns + lull_node_get_duration (work);
}

void
lull_stalls_explain_starving (LullStalls *self, guint32 chain, LullSpan span)
{
  const LullGraph *graph = self->graph;

  for (LullNodeId call = lull_graph_find_after (graph, chain, span.start_ns, FALSE);
       call < lull_graph_get_chain (graph, chain)->end && graph->nodes[call].times_ns[0] < span.end_ns; call++)
    {
      const LullNode *node = &graph->nodes[call];
      LullBlame blame = { self, LULL_BLAME_ALL, .held = node->partner };

      if (node->partner == LULL_NO_NODE || node->blocking != LULL_N_CAUSES || self->counted_until_ns[call] != LULL_NEVER
          || lull_graph_get_chain (graph, graph->nodes[node->partner].chain)->work_ns
                 < lull_graph_get_chain (graph, chain)->work_ns / LULL_SUBSTANTIAL)
        continue;
      blame.gap = (LullSpan){ find_loss_start (self, call), node->times_ns[1] };
      if (blame.gap.start_ns >= span.start_ns && lull_span_length (blame.gap) >= LULL_SKEW_NS
          && lull_span_length (blame.gap) < LULL_NOTABLE_NS)
        lull_blame_thread (&blame, chain, blame.gap, lull_end_of (call));
    }
}
