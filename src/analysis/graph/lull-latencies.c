/* Measures the usual latency of each kind of edge: the delay from a dependency being met to what waited for it. Only
 * points where one dependency clearly came last are sampled. */

#include "analysis/graph/lull-graph-private.h"
#include "model/lull-median.h"

#define MAX_SAMPLES 255
#define MIN_SAMPLES 3
#define MAX_NODES_SAMPLED 8192

/* Defaults for a window with too few samples, as measured on an H100. */
static const gint64 usual_ns[LULL_N_EDGE_KINDS] = {
  [LULL_EDGE_ORDER] = LULL_US,     [LULL_EDGE_LAUNCH] = 2 * LULL_US,
  [LULL_EDGE_EVENT] = 3 * LULL_US, [LULL_EDGE_DEFAULT_STREAM] = 3 * LULL_US,
  [LULL_EDGE_AWAIT] = 5 * LULL_US,
};

typedef struct
{
  gint64 values[MAX_SAMPLES];
  guint count;
} Samples;

static void
sample_point (const LullGraph *graph, LullPoint point, Samples *samples)
{
  gboolean has_previous = point % 2 == 1 || lull_graph_get_previous (graph, lull_node_of (point)) != LULL_NO_NODE;
  gint64 last_ns = has_previous ? lull_graph_get_time (graph, point - 1) : LULL_NEVER;
  gint64 other_ns = LULL_NEVER;
  LullEdgeKind kind = point % 2 == 0 ? LULL_EDGE_ORDER : LULL_EDGE_PART;
  gint64 latency_ns;

  for (const LullEdge *edge = lull_graph_first_edge (graph, point); edge != NULL;
       edge = lull_graph_next_edge (graph, edge))
    {
      gint64 time_ns = lull_graph_get_edge_time (graph, edge);

      other_ns = MAX (other_ns, MIN (time_ns, last_ns));
      if (time_ns > last_ns)
        kind = (LullEdgeKind) edge->kind;
      last_ns = MAX (last_ns, time_ns);
    }
  latency_ns = lull_graph_get_time (graph, point) - last_ns;
  if (last_ns - other_ns >= LULL_BRIEF_NS && latency_ns < LULL_DELAY_NS && samples[kind].count < MAX_SAMPLES)
    samples[kind].values[samples[kind].count++] = MAX (latency_ns, 0);
}

void
lull_graph_measure_latencies (LullGraph *self)
{
  Samples samples[LULL_N_EDGE_KINDS];
  guint32 stride = (self->n_nodes / MAX_NODES_SAMPLED) | 1;

  for (guint kind = 0; kind < LULL_N_EDGE_KINDS; kind++)
    samples[kind].count = 0;
  for (LullNodeId id = 1; id < self->n_nodes; id += stride)
    if (self->nodes[id].type == LULL_NODE_WORK && self->nodes[id].partner != LULL_NO_NODE)
      sample_point (self, lull_start_of (id), samples);
    else if (self->nodes[id].type == LULL_NODE_CALL && self->nodes[id].blocking == LULL_CAUSE_EXPLICIT_SYNC)
      sample_point (self, lull_end_of (id), samples);

  for (guint kind = 0; kind < LULL_N_EDGE_KINDS; kind++)
    self->latencies_ns[kind] = usual_ns[kind] > 0 && samples[kind].count >= MIN_SAMPLES
                                   ? lull_median (samples[kind].values, samples[kind].count)
                                   : usual_ns[kind];
}
