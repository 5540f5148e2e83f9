#include <string.h>

#include "analysis/graph/lull-graph-private.h"

#define FIRST_SIZE 256

LullGraph *
lull_graph_new (const LullShape *shape)
{
  LullGraph *self = g_new (LullGraph, 1);

  *self = (LullGraph){
    .shape = shape,
    .capture = shape->capture,
    .nodes = g_new (LullNode, FIRST_SIZE),
    .max_nodes = FIRST_SIZE,
    .edges = g_new (LullEdge, FIRST_SIZE),
    .max_edges = FIRST_SIZE,
    .chains = g_array_new (FALSE, FALSE, sizeof (LullChain)),
    .handoffs = g_array_new (FALSE, FALSE, sizeof (LullHandoff)),
    .processes = g_new0 (LullProcessGraph, shape->capture->n_processes),
    .chain_of_track = g_new0 (guint32, shape->capture->n_tracks + 1),
    .launch_sizes = g_hash_table_new_full (NULL, NULL, NULL, g_free),
  };
  for (guint i = 0; i < shape->capture->n_processes; i++)
    self->processes[i].long_calls = g_array_new (FALSE, FALSE, sizeof (LullNodeId));
  return self;
}

void
lull_graph_free (LullGraph *self)
{
  for (guint i = 0; i < self->capture->n_processes; i++)
    g_array_unref (self->processes[i].long_calls);
  g_array_unref (self->chains);
  g_array_unref (self->handoffs);
  g_hash_table_unref (self->launch_sizes);
  g_free (self->nodes);
  g_free (self->edges);
  g_free (self->processes);
  g_free (self->chain_of_track);
  g_free (self);
}

void
lull_graph_reserve (LullGraph *self, guint64 n_more)
{
  if (self->n_nodes + n_more <= self->max_nodes)
    return;
  self->max_nodes = (guint32) MAX (self->n_nodes + n_more, self->max_nodes + self->max_nodes / 2);
  self->nodes = g_renew (LullNode, self->nodes, self->max_nodes);
}

guint32
lull_graph_add_chain (LullGraph *self, const LullTrack *track)
{
  if (track != NULL)
    self->chain_of_track[track->id] = self->chains->len;
  return g_array_append_vals (self->chains, &(LullChain){ track, self->n_nodes, self->n_nodes }, 1)->len - 1;
}

LullNodeId
lull_graph_add_hub (LullGraph *self, LullNodeType type)
{
  guint32 chain = lull_graph_add_chain (self, NULL);

  lull_graph_reserve (self, 1);
  self->nodes[self->n_nodes] =
      (LullNode){ { LULL_NEVER, LULL_NEVER }, .chain = chain, .type = (guint8) type, .blocking = LULL_N_CAUSES };
  lull_graph_get_chain (self, chain)->end++;
  return self->n_nodes++;
}

void
lull_graph_add_to_hub (LullGraph *self, LullNodeId hub, LullEdge edge)
{
  gint64 *times_ns = self->nodes[hub].times_ns;
  gint64 time_ns = lull_graph_get_time (self, edge.from);

  if (lull_node_of (edge.from) == LULL_NO_NODE)
    return;
  lull_graph_add_edge (self, lull_start_of (hub), edge);
  if (time_ns < times_ns[0])
    return;
  times_ns[0] = times_ns[1] = time_ns;
  self->nodes[hub].partner = lull_graph_resolve (self, lull_node_of (edge.from));
}

void
lull_graph_build (LullGraph *self, LullSpan span, const LullProcess *only)
{
  g_autoptr (GArray) syncs = g_array_new (FALSE, FALSE, sizeof (LullSyncRecord));

  self->span = span;
  self->n_nodes = 0;
  self->n_edges = 1;
  self->contradiction_ns = 0;
  self->has_meetings = FALSE;
  g_array_set_size (self->chains, 0);
  g_array_set_size (self->handoffs, 0);
  g_hash_table_remove_all (self->launch_sizes);
  memset (self->chain_of_track, 0, self->capture->n_tracks * sizeof *self->chain_of_track);
  lull_graph_add_hub (self, LULL_NODE_JOIN);

  for (guint i = 0; i < self->capture->n_processes; i++)
    {
      const LullProcessShape *process = &self->shape->processes[i];

      self->processes[i] = (LullProcessGraph){ .long_calls = g_array_set_size (self->processes[i].long_calls, 0) };
      if (only != NULL && only != process->process)
        continue;
      lull_graph_load_process (self, process, g_array_set_size (syncs, 0));
      lull_graph_link_process (self, process, syncs);
    }
  lull_graph_match_collectives (self);
  lull_graph_measure_latencies (self);
}

const LullEdge *
lull_graph_find_edge (const LullGraph *self, LullPoint point, LullEdgeKind kind)
{
  const LullEdge *last = NULL;

  for (const LullEdge *edge = lull_graph_first_edge (self, point); edge != NULL;
       edge = lull_graph_next_edge (self, edge))
    if (edge->kind == kind
        && (last == NULL || lull_graph_get_edge_time (self, edge) > lull_graph_get_edge_time (self, last)))
      last = edge;
  return last;
}

LullNodeId
lull_graph_resolve (const LullGraph *self, LullNodeId node)
{
  const LullNode *found = &self->nodes[node];

  return found->type == LULL_NODE_JOIN || found->type == LULL_NODE_MEETING ? found->partner : node;
}

GPtrArray *
lull_graph_list_streams (const LullGraph *self, const LullGpu *gpu)
{
  const GPtrArray *tracks = self->shape->gpus[gpu->index].streams;
  GPtrArray *streams = g_ptr_array_sized_new (tracks->len);

  for (guint i = 0; i < tracks->len; i++)
    {
      guint32 chain = lull_graph_find_chain (self, ((const LullTrack *) tracks->pdata[i])->id);

      if (chain != 0)
        g_ptr_array_add (streams, lull_graph_get_chain (self, chain));
    }
  return streams;
}

LullNodeId
lull_graph_find_after (const LullGraph *self, guint32 chain, gint64 time_ns, gboolean by_end)
{
  LullNodeId low = lull_graph_get_chain (self, chain)->first;
  LullNodeId high = lull_graph_get_chain (self, chain)->end;

  while (low < high)
    {
      LullNodeId middle = low + (high - low) / 2;

      if (self->nodes[middle].times_ns[by_end ? 1 : 0] <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

LullNodeId
lull_graph_find_node (const LullGraph *self, const LullFound *found)
{
  guint32 chain = found->ref.track != LULL_NO_TRACK ? self->chain_of_track[found->ref.track] : 0;

  if (chain == 0)
    return LULL_NO_NODE;
  for (LullNodeId node = lull_graph_find_after (self, chain, found->event.start_ns - 1, FALSE);
       node < lull_graph_get_chain (self, chain)->end && self->nodes[node].times_ns[0] == found->event.start_ns; node++)
    if (self->nodes[node].lane == found->ref.lane && self->nodes[node].position == found->ref.position)
      return node;
  return LULL_NO_NODE;
}

LullFound
lull_graph_get_event (const LullGraph *self, LullNodeId node)
{
  LullFound found = { .ref = lull_graph_get_ref (self, node) };

  lull_capture_get_event (self->capture, found.ref, &found.event);
  return found;
}

const LullTrack *
lull_graph_get_thread_track (const LullGraph *self, LullNodeId call, LullTrackKind kind)
{
  const LullThread *thread = lull_graph_get_track (self, call)->thread;

  return thread != NULL ? lull_thread_get_track (thread, kind) : NULL;
}
