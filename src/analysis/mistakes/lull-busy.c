/* What a busy GPU spends time on that it need not. */

#include "analysis/graph/lull-overlap.h"
#include "analysis/mistakes/lull-mistakes.h"
#include "model/capture/lull-hardware.h"
#include "model/lull-median.h"

/* A run of a kernel is slow if it takes this many times as long as usual, which takes at least so many runs to know. */
#define SLOW_FACTOR 10
#define MIN_RUNS 5
#define SLOW_STEPS 3
#define RUNS_SAMPLED 11
#define MAX_SLOW_NAMES 64

/* Elementwise kernels are worth fusing from so many in a row, and small if they take no longer than this. */
#define MIN_FUSABLE 3
#define SMALL_KERNEL_NS (100 * LULL_US)

/* The least that each fix is known to bring. Tensor cores are 2 to 16 times as fast as the other units at matrix
 * products, and a fused kernel reads and writes its data once. */
#define TENSOR_CORE_FACTOR 0.5
#define FUSED_FACTOR 0.5

static gboolean
is_steady (const LullWorkload *self, const LullNode *work)
{
  return work->times_ns[1] > self->steady.start_ns && work->times_ns[0] < self->steady.end_ns;
}

LullStall *
lull_workload_add (const LullWorkload *self, LullNodeId work, LullSpan span, LullCause cause, double factor)
{
  const LullGraph *graph = self->graph;
  LullStall stall;

  lull_stall_begin (&stall, graph, lull_end_of (work), span);
  lull_stall_link_node (&stall, graph, LULL_PART_CULPRIT, work);
  lull_stall_link_node (&stall, graph, LULL_PART_LAUNCH, graph->nodes[work].partner);
  lull_stall_blame (&stall, cause, LULL_CONFIDENCE_INFERRED, LULL_NO_NAME);
  stall.cut_ns = (gint64) ((double) lull_span_length (span) * (1 - factor));
  return lull_stalls_get (self->inquiry->stalls, lull_stalls_add (self->inquiry->stalls, &stall));
}

gboolean
lull_workload_includes (const LullWorkload *self, const LullNode *work)
{
  const LullMistakeInfo *owner = lull_mistake_get_info (self->inquiry->owners[work->partner]);

  return is_steady (self, work) && (owner == NULL || owner->fix != LULL_FIX_EPISODES);
}

gboolean
lull_workload_is_substantial (const LullWorkload *self, gint64 total_ns)
{
  return total_ns > 0 && total_ns >= lull_span_length (self->steady) / LULL_SUBSTANTIAL;
}

static void
add_by_role (const LullWorkload *self, LullRole role, LullCause cause, double factor)
{
  for (guint i = 0; i < self->streams->len; i++)
    {
      const LullChain *stream = g_ptr_array_index (self->streams, i);

      for (LullNodeId id = stream->first; id < stream->end; id++)
        if (self->graph->nodes[id].role == role && lull_workload_includes (self, &self->graph->nodes[id]))
          lull_workload_add (self, id, lull_node_get_span (&self->graph->nodes[id]), cause, factor)->party =
              role == LULL_ROLE_CAST;
    }
}

static gboolean
is_fusable (const LullWorkload *self, const LullNode *work)
{
  return work->role == LULL_ROLE_ELEMENTWISE && lull_node_get_duration (work) <= SMALL_KERNEL_NS
         && lull_workload_includes (self, work);
}

/* Returns their total. With @adds, they also become stalls. */
static gint64
find_fusable (const LullWorkload *self, gboolean adds)
{
  const LullNode *nodes = self->graph->nodes;
  gint64 total_ns = 0;

  for (guint i = 0; i < self->streams->len; i++)
    {
      const LullChain *stream = g_ptr_array_index (self->streams, i);

      for (LullNodeId first = stream->first, end = first; first < stream->end; first = ++end)
        {
          while (end < stream->end && is_fusable (self, &nodes[end]))
            end++;
          for (LullNodeId id = first; id < end && end - first >= MIN_FUSABLE; id++)
            {
              total_ns += lull_node_get_duration (&nodes[id]);
              if (adds)
                lull_workload_add (self, id, lull_node_get_span (&nodes[id]), LULL_CAUSE_UNFUSED_KERNELS, FUSED_FACTOR);
            }
        }
    }
  return total_ns;
}

static void
examine_kinds (const LullWorkload *self, const gint64 *roles_ns)
{
  if (lull_gpu_has_tensor_cores (self->gpu)
      && lull_workload_is_substantial (self,
                                       (roles_ns[LULL_ROLE_MATRIX_FP32] + roles_ns[LULL_ROLE_CONVOLUTION_FP32]) / 2))
    {
      add_by_role (self, LULL_ROLE_MATRIX_FP32, LULL_CAUSE_SLOW_MATH, TENSOR_CORE_FACTOR);
      add_by_role (self, LULL_ROLE_CONVOLUTION_FP32, LULL_CAUSE_SLOW_MATH, TENSOR_CORE_FACTOR);
    }
  if (lull_workload_is_substantial (self, roles_ns[LULL_ROLE_TRANSPOSE]))
    add_by_role (self, LULL_ROLE_TRANSPOSE, LULL_CAUSE_LAYOUT_CONVERSION, 0);
  /* Mixed precision casts its weights in every step, which no fix takes away. */
  if (lull_workload_is_substantial (self, roles_ns[LULL_ROLE_CAST] / 3))
    add_by_role (self, LULL_ROLE_CAST, LULL_CAUSE_LAYOUT_CONVERSION, FUSED_FACTOR);
  if (lull_workload_is_substantial (self, roles_ns[LULL_ROLE_ELEMENTWISE] / 2)
      && lull_workload_is_substantial (self, find_fusable (self, FALSE) / 2))
    find_fusable (self, TRUE);
}

static gboolean
has_same_size (const LullDetails *a, const LullDetails *b)
{
  return memcmp (a->grid, b->grid, sizeof a->grid) == 0 && memcmp (a->block, b->block, sizeof a->block) == 0;
}

/* @runs are all of one kernel's, and @longest the longest of them. */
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

  /* A kernel with two regular sizes of input has no single slow run, so the usual time is that of most runs. */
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

/* A kernel that is known to wait for pages, for other ranks or for its turn is not slow. */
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

/* A crop may lack the other runs of a kernel, so it says which were slow. */
static void
add_stated_run (const LullWorkload *self, LullNodeId id)
{
  LullEvent work;

  lull_capture_get_event (self->graph->capture, lull_graph_get_ref (self->graph, id), &work);
  if (work.value >= 0 && work.value < lull_event_get_duration (&work) && is_steady (self, &self->graph->nodes[id]))
    lull_workload_add (self, id, (LullSpan){ work.start_ns + work.value, work.end_ns }, LULL_CAUSE_SLOW_KERNEL, 0)
        ->culprit = work.name;
}

/* Sums up the kernels' time by role, and looks at the longest run of each kernel that has a long one. */
static void
examine_kernels (const LullWorkload *self)
{
  const LullNode *nodes = self->graph->nodes;
  gint64 least_ns = MAX (LULL_NOTABLE_NS, lull_span_length (self->steady) / LULL_WORTHWHILE);
  gint64 roles_ns[LULL_N_ROLES] = { 0 };
  LullNodeId longest[MAX_SLOW_NAMES];
  guint n_names = 0;

  for (guint i = 0; i < self->streams->len; i++)
    {
      const LullChain *stream = g_ptr_array_index (self->streams, i);

      for (LullNodeId id = stream->first; id < stream->end; id++)
        {
          gint64 steady_ns = lull_span_length (lull_span_intersect (lull_node_get_span (&nodes[id]), self->steady));
          guint at = 0;

          roles_ns[nodes[id].role] += MIN (steady_ns, LULL_TIME_MAX / 2 - roles_ns[nodes[id].role]);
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
  examine_kinds (self, roles_ns);
  for (LullRole role = 0; role < LULL_N_ROLES; role++)
    lull_add_time (&self->inquiry->roles_ns[role], roles_ns[role]);
}

/* Without peer access, one call's copy between GPUs runs as a copy to the host and a copy from there. */
static gboolean
is_staged (const LullGraph *graph, LullNodeId copy)
{
  gboolean goes_down = FALSE;
  gboolean goes_up = FALSE;

  if (!lull_node_has (&graph->nodes[graph->nodes[copy].partner], LULL_TRAIT_MOVES_DATA))
    return FALSE;
  for (LullNodeId work = graph->nodes[graph->nodes[copy].partner].partner, n = 0;
       work != LULL_NO_NODE && n < LULL_MAX_DEPTH; work = graph->nodes[work].sibling, n++)
    {
      goes_down |= graph->nodes[work].direction == LULL_DIRECTION_TO_HOST;
      goes_up |= graph->nodes[work].direction == LULL_DIRECTION_TO_DEVICE;
    }
  return goes_down && goes_up && graph->capture->n_gpus > 1;
}

/* The cause for a stretch with no compute beside it, or LULL_N_CAUSES. Narrows a collective to its transfer. */
static LullCause
classify_exposure (const LullWorkload *self, LullExposure *exposure)
{
  const LullNode *work = &self->graph->nodes[exposure->node];
  const LullEdge *meeting = lull_graph_first_edge (self->graph, lull_end_of (exposure->node));

  exposure->span = lull_span_intersect (exposure->span, self->steady);
  if (meeting != NULL)
    exposure->span.start_ns = MAX (exposure->span.start_ns, lull_graph_get_time (self->graph, meeting->from));
  if (lull_span_length (exposure->span) == 0 || !lull_workload_includes (self, work))
    return LULL_N_CAUSES;
  if (work->kind != LULL_EVENT_COPY)
    return LULL_CAUSE_EXPOSED_COMMUNICATION;
  if (is_staged (self->graph, exposure->node))
    return LULL_CAUSE_STAGED_COPY;
  return work->direction != LULL_DIRECTION_ON_DEVICE && lull_node_get_duration (work) >= LULL_BRIEF_NS
             ? LULL_CAUSE_SERIAL_COPY
             : LULL_N_CAUSES;
}

static void
examine_exposures (const LullWorkload *self, const GArray *exposures)
{
  gint64 *limits_ns = self->inquiry->limits_ns;
  gint64 totals_ns[LULL_N_CAUSES + 1] = { 0 };
  gint64 compute_ns = lull_track_get_busy_time (self->gpu->busy, self->steady);
  gint64 pageable_ns = 0;

  for (guint i = 0; i < exposures->len; i++)
    {
      LullExposure exposure = g_array_index (exposures, LullExposure, i);
      LullCause cause;

      compute_ns -= lull_span_length (lull_span_intersect (exposure.span, self->steady));
      cause = classify_exposure (self, &exposure);
      totals_ns[cause] += lull_span_length (exposure.span);
      if (cause == LULL_CAUSE_SERIAL_COPY && self->graph->nodes[exposure.node].memory == LULL_MEMORY_PAGEABLE)
        pageable_ns += lull_span_length (exposure.span);
    }
  for (guint i = 0; i < exposures->len; i++)
    {
      LullExposure exposure = g_array_index (exposures, LullExposure, i);
      LullCause cause = classify_exposure (self, &exposure);

      if (cause == LULL_CAUSE_STAGED_COPY
          || (cause != LULL_N_CAUSES && lull_workload_is_substantial (self, totals_ns[cause])))
        lull_workload_add (self, exposure.node, exposure.span, cause, cause == LULL_CAUSE_STAGED_COPY ? 0.5 : 0)
            ->party =
            cause == LULL_CAUSE_SERIAL_COPY && self->graph->nodes[exposure.node].direction == LULL_DIRECTION_TO_HOST;
    }

  /* Transfers hide only behind as much compute as there is. From pinned memory they also take at most half as long. */
  limits_ns[LULL_CAUSE_EXPOSED_COMMUNICATION] = MAX (limits_ns[LULL_CAUSE_EXPOSED_COMMUNICATION], MAX (compute_ns, 1));
  limits_ns[LULL_CAUSE_SERIAL_COPY] = MAX (limits_ns[LULL_CAUSE_SERIAL_COPY], MAX (compute_ns + pageable_ns / 2, 1));
}

void
lull_inquiry_examine_work (LullInquiry *self, GArray *const *exposures)
{
  const LullGraph *graph = self->graph;

  for (const LullGpu *gpu = graph->capture->gpus; gpu < graph->capture->gpus + graph->capture->n_gpus; gpu++)
    {
      g_autoptr (GPtrArray) streams = lull_graph_list_streams (graph, gpu);
      LullWorkload workload = {
        self,
        graph,
        gpu,
        lull_span_intersect (graph->span, lull_run_get_phase (&graph->shape->runs[gpu->run], LULL_PHASE_STEADY)),
        streams,
        self->stalls->stalls->len
      };

      if (lull_span_length (workload.steady) == 0)
        continue;
      examine_kernels (&workload);
      examine_exposures (&workload, exposures[gpu->index]);
      lull_workload_find_mistakes (&workload);
    }
}
