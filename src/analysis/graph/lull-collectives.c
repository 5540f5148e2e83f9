/* Adds a meeting node for each collective or transfer. It waits for every rank's kernel to start, and those kernels
 * cannot end before it. */

#include "analysis/graph/lull-graph-private.h"
#include "analysis/graph/lull-meetings.h"

static void
add_meeting (const LullArrival *const *members, guint n_members, gpointer data)
{
  LullGraph *graph = data;
  LullNodeId meeting;

  if (n_members < 2)
    return;
  meeting = lull_graph_add_hub (graph, LULL_NODE_MEETING);
  for (guint i = 0; i < n_members; i++)
    {
      LullNodeId node = members[i]->tag;

      lull_graph_add_to_hub (graph, meeting, lull_plain_edge (lull_start_of (node), LULL_EDGE_PART));
      lull_graph_add_edge (graph, lull_end_of (node), lull_plain_edge (lull_end_of (meeting), LULL_EDGE_PART));
    }
  graph->has_meetings = TRUE;
}

/* A rank is a process on a GPU. */
static guint32
number_rank (GHashTable *ranks, const LullGraph *graph, const LullTrack *track)
{
  gpointer key = GSIZE_TO_POINTER ((gsize) track->gpu->index * graph->capture->n_processes + track->process->index);

  if (!g_hash_table_contains (ranks, key))
    g_hash_table_insert (ranks, key, GUINT_TO_POINTER (g_hash_table_size (ranks)));
  return GPOINTER_TO_UINT (g_hash_table_lookup (ranks, key));
}

void
lull_graph_match_collectives (LullGraph *self)
{
  g_autoptr (GArray) arrivals = g_array_new (FALSE, FALSE, sizeof (LullArrival));
  g_autoptr (GHashTable) ranks = g_hash_table_new (NULL, NULL);

  if (MAX (self->capture->n_gpus, self->capture->n_processes) < 2
      || !lull_shape_has_trait (self->shape, LULL_TRAIT_COMMUNICATES))
    return;
  for (LullNodeId id = 1; id < self->n_nodes; id++)
    if (self->nodes[id].type == LULL_NODE_WORK && lull_node_has (&self->nodes[id], LULL_TRAIT_COMMUNICATES))
      {
        const LullTrack *track = lull_graph_get_track (self, id);
        LullArrival arrival = {
          .span = lull_node_get_span (&self->nodes[id]),
          .communicator = lull_graph_get_event (self, id).event.value,
          .name = self->nodes[id].name,
          .rank = number_rank (ranks, self, track),
          .run = track->run,
          .tag = id,
          .ends_together = self->nodes[id].role == LULL_ROLE_COLLECTIVE,
        };

        g_array_append_val (arrivals, arrival);
      }
  lull_find_meetings (arrivals, g_hash_table_size (ranks), add_meeting, self);
}
