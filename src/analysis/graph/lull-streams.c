/* What GPU work waits for: its launch, the legacy default stream, and calls that hold its stream. */

#include "analysis/graph/lull-graph-private.h"

/* How many earlier nodes of a CUDA graph are searched for the one that a node followed. */
#define MAX_BRANCHES 16

static LullNodeId
join_streams (LullGraph *graph, LullNodeId earlier, const GPtrArray *streams, gboolean only_blocking)
{
  LullNodeId joined = earlier;
  gboolean is_new_join = FALSE;

  for (guint i = 0; i < streams->len; i++)
    {
      const LullStreamLinks *stream = g_ptr_array_index (streams, i);

      if (only_blocking && stream->track->stream_kind != LULL_STREAM_BLOCKING)
        continue;
      /* Work on one stream runs in order, so its tail can replace its earlier work. */
      if (joined == LULL_NO_NODE || graph->nodes[joined].chain == graph->nodes[stream->tail].chain)
        {
          joined = stream->tail;
          continue;
        }
      if (!is_new_join)
        {
          LullNodeId hub = lull_graph_add_hub (graph, LULL_NODE_JOIN);

          lull_graph_add_to_hub (graph, hub, lull_plain_edge (lull_end_of (joined), LULL_EDGE_PART));
          joined = hub;
          is_new_join = TRUE;
        }
      lull_graph_add_to_hub (graph, joined, lull_plain_edge (lull_end_of (stream->tail), LULL_EDGE_PART));
    }
  return joined;
}

LullNodeId
lull_linker_join_context (LullLinker *self, LullContextLinks *context)
{
  context->all = join_streams (self->graph, context->all, context->unjoined, FALSE);
  context->blocking = join_streams (self->graph, context->blocking, context->unjoined, TRUE);
  for (guint i = 0; i < context->unjoined->len; i++)
    ((LullStreamLinks *) context->unjoined->pdata[i])->is_unjoined = FALSE;
  context->unjoined->len = 0;
  return context->all;
}

/* The legacy default stream and blocking streams wait for each other's earlier work. Adds that edge to @work, and
 * returns when the awaited work ended, or LULL_NEVER. */
static gint64
link_default_stream (LullLinker *self, const LullStreamLinks *stream, LullNodeId work)
{
  LullContextLinks *context = stream->context;
  LullGraph *graph = self->graph;
  LullNodeId other = LULL_NO_NODE;

  if (stream->track->stream_kind == LULL_STREAM_LEGACY)
    {
      if (context->unjoined->len > 1 || !stream->is_unjoined)
        lull_linker_join_context (self, context);
      other = context->blocking;
    }
  else if (stream->track->stream_kind == LULL_STREAM_BLOCKING && context->legacy != NULL
           && context->legacy->number > stream->number)
    other = context->legacy->tail;

  if (other == LULL_NO_NODE || graph->nodes[other].times_ns[1] > graph->nodes[work].times_ns[0] + LULL_BRIEF_NS)
    return LULL_NEVER;
  lull_graph_add_edge (graph, lull_start_of (work),
                       (LullEdge){ lull_end_of (other), .kind = LULL_EDGE_DEFAULT_STREAM,
                                   .cause = LULL_CAUSE_DEFAULT_STREAM, .confidence = LULL_CONFIDENCE_INFERRED });
  return graph->nodes[other].times_ns[1];
}

void
lull_linker_hold_stream (LullLinker *self, LullNodeId call)
{
  LullNumbered barrier = { self->number, call };
  gint64 event;
  LullStreamLinks *stream = lull_linker_find_subject (self, call, &event);

  if (stream != NULL)
    stream->barrier = barrier;
  lull_linker_get_thread (self, call)->barrier = self->barrier = barrier;
}

/* Most barrier calls name no stream. Assume that the call went to the stream of its thread's next launch, or failing
 * that to any stream whose next work is held. */
static void
link_barrier (LullLinker *self, const LullStreamLinks *stream, LullNodeId work, gint64 ready_ns)
{
  LullGraph *graph = self->graph;
  const LullThreadLinks *thread = lull_linker_get_thread (self, graph->nodes[work].partner);
  gint64 held_ns = graph->nodes[work].times_ns[0] - ready_ns;
  LullNumbered barrier = self->barrier;
  LullEdgeKind kind = LULL_EDGE_BARRIER;
  LullEdge edge;

  if (stream->barrier.number > stream->number)
    barrier = stream->barrier;
  else if (thread->barrier.number > MAX (thread->launch.number, stream->number))
    barrier = thread->barrier;
  else if (barrier.number > stream->number && held_ns >= LULL_LONG_NS)
    kind = LULL_EDGE_LOOSE_BARRIER;
  else
    return;

  edge = lull_plain_edge (lull_start_of (barrier.node), kind);
  edge.via = barrier.node;
  lull_graph_add_edge (graph, lull_start_of (work), edge);
  /* A barrier blocks only one stream. This long hold shows which, so no other stream may match it. */
  if (held_ns >= LULL_NOTABLE_NS && self->barrier.number == barrier.number)
    self->barrier.number = 0;
}

/* Returns when the work was launched. */
static gint64
link_launch (LullLinker *self, LullNodeId call, LullNodeId work)
{
  LullGraph *graph = self->graph;
  const LullNode *launch = &graph->nodes[call];
  const LullChain *thread = lull_graph_get_chain (graph, launch->chain);
  gint64 early_ns = launch->times_ns[0] - graph->nodes[work].times_ns[0];
  gboolean stays = launch->blocking != LULL_N_CAUSES && lull_graph_first_edge (graph, lull_end_of (call)) == NULL;
  LullPoint from = stays ? lull_start_of (call) : lull_end_of (call);

  if (early_ns > LULL_BRIEF_NS)
    graph->contradiction_ns = MAX (graph->contradiction_ns, early_ns);
  /* Work that a helper thread puts into another thread's stream gets no launch edge. It would fit in anywhere, so in a
   * replay it must not hold back the work behind it. */
  else if (!thread->is_helper || lull_graph_get_chain (graph, graph->nodes[work].chain)->feeder == launch->chain)
    lull_graph_add_edge (graph, lull_start_of (work), lull_plain_edge (from, LULL_EDGE_LAUNCH));
  return lull_graph_get_time (graph, from);
}

static inline void
note_use (LullLinker *self, LullStreamLinks *stream, LullNodeId work)
{
  stream->number = self->number;
  stream->tail = MAX (stream->tail, work);
  if (!stream->is_unjoined)
    g_ptr_array_add (stream->context->unjoined, stream);
  if (!stream->is_unmarked)
    g_ptr_array_add (self->unmarked, stream);
  stream->is_unjoined = stream->is_unmarked = TRUE;

  for (LullStreamLinks *moving = stream, **at = self->recent; at < self->recent + LULL_N_RECENT_STREAMS; at++)
    {
      LullStreamLinks *displaced = *at;

      *at = moving;
      moving = displaced;
      if (displaced == stream)
        break;
    }
}

static void
link_first (LullLinker *self, LullNodeId call, LullNodeId work)
{
  LullGraph *graph = self->graph;
  LullStreamLinks *stream = lull_linker_get_stream (self, work);
  LullNodeId previous = lull_graph_get_previous (graph, work);
  gint64 ready_ns = link_launch (self, call, work);

  ready_ns = MAX (ready_ns, graph->nodes[previous].times_ns[1]);
  if (stream->context->legacy != NULL)
    {
      gint64 turn_ns = link_default_stream (self, stream, work);

      ready_ns = MAX (ready_ns, turn_ns);
    }
  if ((stream->gates != NULL && stream->gates->len > 0)
      || MAX (stream->loose_wait.number, self->loose_wait.number) > stream->number)
    lull_linker_pass_gates (self, work, ready_ns);
  if (MAX (MAX (stream->barrier.number, self->barrier.number), lull_linker_get_thread (self, call)->barrier.number)
      > stream->number)
    link_barrier (self, stream, work, ready_ns);
  note_use (self, stream, work);
}

/* Links the further work of one call, such as the nodes of a CUDA graph. Their dependencies are not recorded, so each
 * is taken to follow the one that ended last before it. */
static void
link_siblings (LullLinker *self, LullNodeId first)
{
  LullGraph *graph = self->graph;
  LullNodeId earlier[MAX_BRANCHES] = { first };
  LullNodeId last = first;
  gboolean has_branches = FALSE;
  guint n_earlier = 1;

  for (LullNodeId work = graph->nodes[first].sibling; work != LULL_NO_NODE; work = graph->nodes[work].sibling)
    {
      LullPoint from = lull_start_of (first);

      has_branches |= graph->nodes[work].chain != graph->nodes[first].chain;
      for (guint i = 0; i < MIN (n_earlier, MAX_BRANCHES) && has_branches; i++)
        if (graph->nodes[earlier[i]].times_ns[1] <= graph->nodes[work].times_ns[0]
            && graph->nodes[earlier[i]].times_ns[1] > lull_graph_get_time (graph, from))
          from = lull_end_of (earlier[i]);
      if (has_branches && from + 1 != lull_start_of (work))
        lull_graph_add_edge (graph, lull_start_of (work), lull_plain_edge (from, LULL_EDGE_ORDER));
      if (graph->nodes[work].times_ns[1] > graph->nodes[last].times_ns[1])
        last = work;
      earlier[n_earlier++ % MAX_BRANCHES] = work;
      note_use (self, lull_linker_get_stream (self, work), work);
    }
  /* The stream that a CUDA graph was launched into must wait for all its nodes, even those on other streams. */
  if (graph->nodes[last].chain != graph->nodes[first].chain)
    lull_linker_add_gate (self, lull_linker_get_stream (self, first),
                          lull_plain_edge (lull_end_of (last), LULL_EDGE_ORDER));
}

void
lull_linker_launch (LullLinker *self, LullNodeId call)
{
  LullGraph *graph = self->graph;
  LullNodeId first = graph->nodes[call].partner;

  link_first (self, call, first);
  if (graph->nodes[first].sibling != LULL_NO_NODE)
    link_siblings (self, first);
  lull_linker_get_thread (self, call)->launch = (LullNumbered){ self->number, call };
}
