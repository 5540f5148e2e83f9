/* Adds the edges for CUDA events. Where the capture does not say which work a stream waited for, that is inferred from
 * the time at which the wait ended. */

#include "analysis/graph/lull-graph-private.h"

/* A stream that waits for events but runs no work would collect gates without limit. This many are merged into a
 * join. */
#define MAX_GATES 8

/* Whether the wait carries data, so that no fix can remove it: any wait to or from communication, work that waits for
 * an upload, or a download that waits for work. */
static gboolean
passes_data (const LullNode *blocker, const LullNode *held)
{
  return lull_node_has (blocker, LULL_TRAIT_COMMUNICATES) || lull_node_has (held, LULL_TRAIT_COMMUNICATES)
         || (blocker->direction == LULL_DIRECTION_TO_DEVICE && held->kind != LULL_EVENT_COPY)
         || (held->direction == LULL_DIRECTION_TO_HOST && blocker->kind != LULL_EVENT_COPY);
}

static void
add_event_edge (LullGraph *graph, LullNodeId work, LullEdge edge)
{
  const LullNode *blocker = &graph->nodes[lull_graph_resolve (graph, lull_node_of (edge.from))];

  if (lull_graph_get_time (graph, edge.from) > graph->nodes[work].times_ns[0] + LULL_BRIEF_NS)
    return;
  if (edge.kind == LULL_EDGE_EVENT && passes_data (blocker, &graph->nodes[work]))
    edge.cause = LULL_CAUSE_AWAITED_WORK;
  lull_graph_add_edge (graph, lull_start_of (work), edge);
}

static LullEdge
make_event_edge (LullNodeId behind, LullNodeId wait, LullConfidence confidence)
{
  return (LullEdge){ lull_end_of (behind), 0, wait, LULL_EDGE_EVENT, LULL_CAUSE_EVENT_WAIT, (guint8) confidence };
}

LullNodeId
lull_linker_join_stream (LullLinker *self, const LullStreamLinks *stream)
{
  LullNodeId hub;

  if (stream->gates == NULL || stream->gates->len == 0)
    return stream->tail;
  hub = lull_graph_add_hub (self->graph, LULL_NODE_JOIN);
  lull_graph_add_to_hub (self->graph, hub, lull_plain_edge (lull_end_of (stream->tail), LULL_EDGE_PART));
  for (guint i = 0; i < stream->gates->len; i++)
    {
      LullEdge gate = g_array_index (stream->gates, LullEdge, i);

      /* Whatever waits for this stream needs the results behind its gates too, so no fix removes these edges. */
      gate.cause = LULL_N_CAUSES;
      lull_graph_add_to_hub (self->graph, hub, gate);
    }
  return hub;
}

void
lull_linker_add_gate (LullLinker *self, LullStreamLinks *stream, LullEdge gate)
{
  if (stream->gates == NULL)
    stream->gates = g_array_new (FALSE, FALSE, sizeof (LullEdge));
  if (stream->gates->len == MAX_GATES)
    {
      g_array_index (stream->gates, LullEdge, 0).from = lull_end_of (lull_linker_join_stream (self, stream));
      stream->gates->len = 1;
    }
  g_array_append_val (stream->gates, gate);
}

void
lull_linker_record_event (LullLinker *self, LullNodeId call)
{
  const LullNode *nodes;
  gint64 event;
  LullStreamLinks *subject = lull_linker_find_subject (self, call, &event);
  guint n_kept = 0;

  if (subject != NULL && event != LULL_NO_ID)
    g_hash_table_insert (self->events, GSIZE_TO_POINTER (event),
                         GUINT_TO_POINTER (lull_linker_join_stream (self, subject)));

  /* The event may have been recorded on any stream with new work, so mark their tails. Most likely it was a stream to
   * which this thread gave that work. */
  nodes = self->graph->nodes;
  for (guint i = 0; i < self->unmarked->len; i++)
    {
      LullStreamLinks *stream = g_ptr_array_index (self->unmarked, i);
      LullNumbered mark = { self->number, stream->tail };
      gboolean is_own = nodes[nodes[stream->tail].partner].chain == nodes[call].chain;

      if (stream->mark.node != stream->tail && (is_own || subject == NULL))
        self->marks[self->n_marks++ % LULL_N_MARKS] = mark;
      if (is_own)
        stream->mark = mark;
      stream->is_unmarked = !is_own && n_kept < LULL_N_RECENT_STREAMS;
      if (stream->is_unmarked)
        self->unmarked->pdata[n_kept++] = stream;
    }
  self->unmarked->len = n_kept;
}

void
lull_linker_wait_for_event (LullLinker *self, LullNodeId call)
{
  LullNumbered wait = { self->number, call };
  gint64 event;
  LullStreamLinks *stream = lull_linker_find_subject (self, call, &event);
  gpointer behind;

  if (stream == NULL)
    lull_linker_get_thread (self, call)->loose_wait = self->loose_wait = wait;
  else if (event == LULL_NO_ID || !g_hash_table_lookup_extended (self->events, GSIZE_TO_POINTER (event), NULL, &behind))
    stream->loose_wait = wait;
  else if (GPOINTER_TO_UINT (behind) != LULL_NO_NODE
           && lull_graph_get_track (self->graph, GPOINTER_TO_UINT (behind)) != stream->track)
    lull_linker_add_gate (self, stream, make_event_edge (GPOINTER_TO_UINT (behind), call, LULL_CONFIDENCE_RECORDED));
}

/* Of two candidates, the one that ended last, but no later than @limit_ns. */
static LullNodeId
pick_later (const LullGraph *graph, LullNodeId best, LullNodeId other, gint64 limit_ns)
{
  gint64 end_ns = graph->nodes[other].times_ns[1];

  return end_ns <= limit_ns && end_ns > graph->nodes[best].times_ns[1] ? other : best;
}

LullNodeId
lull_linker_guess_awaited (const LullLinker *self, gboolean with_marks, gint64 limit_ns)
{
  LullNodeId best = LULL_NO_NODE;

  for (guint i = 0; i < LULL_N_RECENT_STREAMS && self->recent[i] != NULL; i++)
    best = pick_later (self->graph, best, self->recent[i]->tail, limit_ns);
  for (guint i = 0; with_marks && i < MIN (self->n_marks, LULL_N_MARKS); i++)
    best = pick_later (self->graph, best, self->marks[i].node, limit_ns);
  return best;
}

/* Finds the work behind a loose wait: the candidate that ended just before the held work started. */
static LullNodeId
match_loose_wait (const LullLinker *self, LullNodeId work, LullSpan hold, LullNumbered wait)
{
  const LullGraph *graph = self->graph;
  gint64 tolerance_ns = CLAMP (lull_span_length (hold) / 20, LULL_MATCH_NS, 4 * LULL_MATCH_NS);
  guint32 own = graph->nodes[work].chain;
  LullNodeId best = LULL_NO_NODE;

  for (guint i = 0; i < MIN (self->n_marks, LULL_N_MARKS); i++)
    if (self->marks[i].number < wait.number && graph->nodes[self->marks[i].node].chain != own)
      best = pick_later (graph, best, self->marks[i].node, hold.end_ns + LULL_SKEW_NS);
  /* Some profilers leave out the calls that record events, so try the streams' tails too. */
  for (guint i = 0; i < LULL_N_RECENT_STREAMS && self->recent[i] != NULL; i++)
    if (self->recent[i]->number < wait.number && graph->nodes[self->recent[i]->tail].chain != own)
      best = pick_later (graph, best, self->recent[i]->tail, hold.end_ns + LULL_SKEW_NS);
  return graph->nodes[best].times_ns[1] > MAX (hold.start_ns, hold.end_ns - tolerance_ns) ? best : LULL_NO_NODE;
}

/* If a loose wait held nothing up, its timing does not show what it was for. Add edges from every candidate, so that a
 * replay cannot run the work ahead of its input. */
static void
guess_loose_wait (LullLinker *self, const LullStreamLinks *stream, LullNodeId work, LullNumbered wait)
{
  for (guint i = 0; i < LULL_N_RECENT_STREAMS && self->recent[i] != NULL; i++)
    if (self->recent[i] != stream && self->recent[i]->mark.number != 0 && self->recent[i]->mark.number < wait.number)
      add_event_edge (self->graph, work,
                      make_event_edge (self->recent[i]->mark.node, wait.node, LULL_CONFIDENCE_POSSIBLE));
}

void
lull_linker_pass_gates (LullLinker *self, LullNodeId work, gint64 ready_ns)
{
  LullGraph *graph = self->graph;
  LullStreamLinks *stream = lull_linker_get_stream (self, work);
  const LullThreadLinks *thread = lull_linker_get_thread (self, graph->nodes[work].partner);
  LullNumbered own_wait = thread->loose_wait.number > thread->launch.number ? thread->loose_wait : (LullNumbered){ 0 };
  LullNumbered wait;
  LullNodeId matched = LULL_NO_NODE;
  LullSpan hold = { ready_ns, graph->nodes[work].times_ns[0] };

  for (guint i = 0; stream->gates != NULL && i < stream->gates->len; i++)
    {
      LullEdge gate = g_array_index (stream->gates, LullEdge, i);

      add_event_edge (graph, work, gate);
      if (lull_graph_get_time (graph, gate.from) <= hold.end_ns + LULL_BRIEF_NS)
        hold.start_ns = MAX (hold.start_ns, lull_graph_get_time (graph, gate.from));
    }
  if (stream->gates != NULL)
    stream->gates->len = 0;

  if (stream->loose_wait.number > MAX (stream->number, own_wait.number))
    own_wait = stream->loose_wait;
  wait = own_wait.number > stream->number ? own_wait : self->loose_wait;
  if (wait.number <= stream->number)
    return;
  if (lull_span_length (hold) > LULL_BRIEF_NS)
    matched =
        match_loose_wait (self, work, hold, (LullNumbered){ MAX (wait.number, self->loose_wait.number), wait.node });

  if (matched != LULL_NO_NODE)
    add_event_edge (graph, work, make_event_edge (matched, wait.node, LULL_CONFIDENCE_INFERRED));
  else if (own_wait.number > stream->number)
    {
      guess_loose_wait (self, stream, work, wait);
      /* An edge from the waiting call itself notes that there was a wait, even if the capture lacks what it was for. */
      lull_graph_add_edge (graph, lull_start_of (work),
                           (LullEdge){ lull_start_of (wait.node), 0, wait.node, LULL_EDGE_EVENT, LULL_N_CAUSES,
                                       LULL_CONFIDENCE_POSSIBLE });
    }
}
