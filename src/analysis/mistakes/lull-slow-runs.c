/* Single runs of a kernel that take far longer than its others. */

#include "analysis/mistakes/lull-mistakes.h"
#include "model/lull-median.h"

/* A run of a kernel is slow if it takes SLOW_FACTOR times as long as usual. Knowing the usual time takes MIN_RUNS
 * runs. */
#define SLOW_FACTOR 10
#define MIN_RUNS 5
#define SLOW_STEPS 3
#define RUNS_SAMPLED 11
#define MAX_SLOW_NAMES 64

static gboolean
has_same_size (const LullDetails *a, const LullDetails *b)
{
  return memcmp (a->grid, b->grid, sizeof a->grid) == 0 && memcmp (a->block, b->block, sizeof a->block) == 0;
}

/* @runs holds the runs of one kernel, and @longest is the longest of them. */
static void
examine_runs (const LullWorkload *self, const GArray *runs, LullNodeId longest)
{
  const LullGraph *graph = self->graph;
  g_autoptr (LullDetails) size = lull_capture_load_details (graph->capture, lull_graph_get_ref (graph, longest));
  gint64 durations[RUNS_SAMPLED];
  gint64 usual_ns;
  guint n_alike = 0;
  guint n_sampled = MIN (runs->len, RUNS_SAMPLED);

  for (guint i = 0; i < n_sampled; i++)
    {
      LullNodeId id = g_array_index (runs, LullNodeId, (guint64) i * runs->len / n_sampled);
      g_autoptr (LullDetails) other = lull_capture_load_details (graph->capture, lull_graph_get_ref (graph, id));

      if (has_same_size (size, other))
        durations[n_alike++] = lull_node_get_duration (&graph->nodes[id]);
    }
  if (n_alike < MIN_RUNS || size->grid[0] == 0)
    return;

  /* Take the upper quartile as usual, so that a kernel that often gets a larger input is not called slow. */
  usual_ns = lull_select (durations, n_alike, (n_alike - 1) * 3 / 4);
  for (guint i = 0; i < runs->len; i++)
    {
      LullNodeId id = g_array_index (runs, LullNodeId, i);
      LullSpan excess = { graph->nodes[id].times_ns[0] + usual_ns, graph->nodes[id].times_ns[1] };
      g_autoptr (LullDetails) other = NULL;

      if (lull_node_get_duration (&graph->nodes[id]) / SLOW_FACTOR < usual_ns
          || lull_span_length (excess) < LULL_NOTABLE_NS)
        continue;
      other = lull_capture_load_details (graph->capture, lull_graph_get_ref (graph, id));
      if (has_same_size (size, other))
        lull_workload_add (self, id, excess, LULL_CAUSE_SLOW_KERNEL, 0)->culprit = graph->nodes[id].name;
    }
}

/* A kernel that has a stall inside it, for page faults or another process, is explained already. Communication kernels
 * are left out too, because they wait for other ranks. */
static gboolean
may_be_slow (const LullWorkload *self, LullNodeId id)
{
  const LullStalls *stalls = self->inquiry->stalls;
  const LullNode *work = &self->graph->nodes[id];
  guint32 stall = lull_stalls_find (stalls, work->chain, work->times_ns[0]);

  return work->kind == LULL_EVENT_KERNEL && !lull_node_has (work, LULL_TRAIT_COMMUNICATES)
         && lull_workload_includes (self, work)
         && (stall == stalls->chain_starts[work->chain + 1]
             || lull_stalls_get (stalls, stall)->point != lull_end_of (id));
}

/* A kernel that runs too seldom to have a usual time is slow where one run outlasts several whole steps. */
static void
examine_rare_runs (const LullWorkload *self, const GArray *runs)
{
  const LullRunShape *shape = &self->graph->shape->runs[self->gpu->run];

  for (guint i = 0; i < runs->len && shape->n_steps >= MIN_RUNS; i++)
    {
      LullNodeId id = g_array_index (runs, LullNodeId, i);
      const LullNode *work = &self->graph->nodes[id];

      if (lull_node_get_duration (work) / SLOW_STEPS >= MAX (shape->median_step_ns, LULL_NOTABLE_NS))
        lull_workload_add (self, id, lull_node_get_span (work), LULL_CAUSE_SLOW_KERNEL, 0)->culprit = work->name;
    }
}

static void
examine_kernel (const LullWorkload *self, LullNodeId longest)
{
  const LullNode *nodes = self->graph->nodes;
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (LullNodeId));
  guint n_quick = 0;

  for (guint i = 0; i < self->streams->len; i++)
    {
      const LullChain *stream = g_ptr_array_index (self->streams, i);

      for (LullNodeId id = stream->first; id < stream->end; id++)
        if (nodes[id].name == nodes[longest].name
            && (lull_node_get_duration (&nodes[id]) < LULL_NOTABLE_NS || may_be_slow (self, id)))
          {
            g_array_append_val (runs, id);
            n_quick += lull_node_get_duration (&nodes[id]) <= lull_node_get_duration (&nodes[longest]) / SLOW_FACTOR;
          }
    }
  if (n_quick >= MIN_RUNS - 1)
    examine_runs (self, runs, longest);
  else if (n_quick > 0)
    examine_rare_runs (self, runs);
}

/* A crop may lack the other runs of a kernel, so it flags the slow ones and stores their usual time in `value`. */
static void
add_stated_run (const LullWorkload *self, LullNodeId id)
{
  LullEvent work;

  lull_capture_get_event (self->graph->capture, lull_graph_get_ref (self->graph, id), &work);
  if (work.value >= 0 && work.value < lull_event_get_duration (&work)
      && lull_event_get_overlap (&work, self->steady) > 0)
    lull_workload_add (self, id, (LullSpan){ work.start_ns + work.value, work.end_ns }, LULL_CAUSE_SLOW_KERNEL, 0)
        ->culprit = work.name;
}

/* Looks at the longest run of each kernel that has a long one. */
void
lull_workload_find_slow_runs (const LullWorkload *self)
{
  const LullNode *nodes = self->graph->nodes;
  gint64 least_ns = MAX (LULL_NOTABLE_NS, lull_span_length (self->steady) / LULL_WORTHWHILE);
  LullNodeId longest[MAX_SLOW_NAMES];
  guint n_names = 0;

  for (guint i = 0; i < self->streams->len; i++)
    {
      const LullChain *stream = g_ptr_array_index (self->streams, i);

      for (LullNodeId id = stream->first; id < stream->end; id++)
        {
          guint at = 0;

          if (nodes[id].flags & LULL_NODE_SLOW)
            add_stated_run (self, id);
          if (lull_node_get_duration (&nodes[id]) < least_ns || !may_be_slow (self, id))
            continue;
          while (at < n_names && nodes[longest[at]].name != nodes[id].name)
            at++;
          if (at == n_names && n_names < MAX_SLOW_NAMES)
            longest[n_names++] = id;
          else if (at < n_names && lull_node_get_duration (&nodes[id]) > lull_node_get_duration (&nodes[longest[at]]))
            longest[at] = id;
        }
    }
  for (guint i = 0; i < n_names && lull_source_get_fact (self->gpu->source, LULL_FACT_SLOW_RUNS) == NULL; i++)
    examine_kernel (self, longest[i]);
}
