/* Long kernels that are launched with too few blocks to reach most of the GPU. */

#include <glib/gi18n.h>

#include "analysis/mistakes/lull-mistakes.h"

/* A grid is small if it reaches at most this share of the multiprocessors. */
#define SMALL_REACH 0.25

/* A divisor: such kernels are a finding if they take a third of the run. */
#define LARGE_PART 3

/* Spreading the work could gain four times and more, but not all work can be spread. */
#define SPREAD_FACTOR 0.5

/* Returns: (nullable): the stream that has nearly all of the work. Several streams may fill the GPU together. */
static const LullChain *
find_only_stream (const LullWorkload *workload)
{
  const LullChain *busiest = NULL;
  gint64 total_ns = 0;

  for (guint i = 0; i < workload->streams->len; i++)
    {
      const LullChain *stream = g_ptr_array_index (workload->streams, i);

      lull_add_time (&total_ns, stream->work_ns);
      if (busiest == NULL || stream->work_ns > busiest->work_ns)
        busiest = stream;
    }
  return busiest != NULL && total_ns - busiest->work_ns <= total_ns / LULL_SUBSTANTIAL ? busiest : NULL;
}

static gboolean
has_small_grid (const LullWorkload *workload, LullNodeId id)
{
  const LullNode *work = &workload->graph->nodes[id];
  double reach;

  if (lull_node_get_duration (work) < LULL_LONG_NS || work->kind != LULL_EVENT_KERNEL || !lull_node_computes (work)
      || work->role == LULL_ROLE_SPIN || !lull_workload_includes (workload, work))
    return FALSE;
  reach = lull_graph_get_reach (workload->graph, id);
  return reach > 0 && reach <= SMALL_REACH;
}

static void
examine_grids (const LullWorkload *workload, LullMistake mistake)
{
  const LullChain *stream = find_only_stream (workload);
  const LullNode *nodes = workload->graph->nodes;
  gint64 total_ns = 0;

  /* This gain is a guess, and must not outrank a stall whose gain is known. So the GPU must be at least 90% busy. */
  if (stream == NULL
      || lull_track_get_busy_time (workload->gpu->busy, workload->steady)
             < lull_span_length (workload->steady) / 10 * 9)
    return;
  for (LullNodeId id = stream->first; id < stream->end; id++)
    if (has_small_grid (workload, id))
      lull_add_time (&total_ns, lull_node_get_duration (&nodes[id]));
  for (LullNodeId id = stream->first; id < stream->end && total_ns >= lull_span_length (workload->steady) / LARGE_PART;
       id++)
    if (has_small_grid (workload, id))
      lull_stall_claim (
          lull_workload_add (workload, id, lull_node_get_span (&nodes[id]), LULL_CAUSE_SLOW_KERNEL, SPREAD_FACTOR),
          mistake, LULL_CONFIDENCE_POSSIBLE);
}

const LullMistakeInfo lull_small_grid = {
  .id = "small-grid",
  .label = N_ ("Small grids"),
  .examine = examine_grids,
  .phrases = {
    .titles = { { N_ ("{culprit} has too few blocks to use most of the GPU") } },
    .explanation = { { N_ ("{where} spent {time} in {culprit}.") }, { N_ ("A block runs on one multiprocessor, so three quarters of them or more have nothing to do, although the GPU counts as busy.") } },
    .evidence = { { N_ ("Its grid is recorded, and no other stream runs beside it. The gain assumes that it becomes twice as fast.") } },
    .advice = { { N_ ("Launch it with a larger grid: split the work into several blocks for each multiprocessor, or use a larger batch. If it cannot be split, run other work beside it in another stream.") } },
  },
};
