/* Which calls wait for the GPU, and for which work. */

#include "analysis/graph/lull-graph-private.h"

static void
await (LullGraph *graph, LullNodeId call, LullNodeId work, LullCause cause)
{
  if (work == LULL_NO_NODE)
    return;
  graph->nodes[call].blocking = (guint8) cause;
  lull_graph_add_edge (
      graph, lull_end_of (call),
      (LullEdge){ lull_end_of (work), 0, call, LULL_EDGE_AWAIT, (guint8) cause, LULL_CONFIDENCE_INFERRED });
}

/* The cause to report if the call blocks for its own copy or memset, else LULL_N_CAUSES. The work can also be a kernel,
 * because some runtimes copy with one. */
static LullCause
get_copy_cause (const LullGraph *graph, LullNode *call)
{
  const LullNode *work = &graph->nodes[call->partner];
  LullRole role = lull_node_get_base_role (call);
  gint64 duration_ns = lull_node_get_duration (call);
  gboolean touches_host = work->direction == LULL_DIRECTION_TO_DEVICE || work->direction == LULL_DIRECTION_TO_HOST
                          || work->direction == LULL_DIRECTION_ON_HOST;
  gboolean saw_it_end = work->times_ns[1] <= call->times_ns[1] + LULL_SKEW_NS;
  gboolean was_queued = graph->nodes[lull_graph_get_previous (graph, call->partner)].times_ns[1] > call->times_ns[0];

  if (role == LULL_ROLE_COPY_ASYNC && work->memory == LULL_MEMORY_PAGEABLE)
    return LULL_CAUSE_PAGEABLE_COPY;
  if (role == LULL_ROLE_COPY_ASYNC && work->memory == LULL_MEMORY_UNKNOWN
      && (touches_host || work->direction == LULL_DIRECTION_UNKNOWN) && saw_it_end && duration_ns >= LULL_LONG_NS)
    {
      call->flags |= LULL_NODE_UNSURE;
      return LULL_CAUSE_PAGEABLE_COPY;
    }
  if (role == LULL_ROLE_COPY && touches_host)
    return LULL_CAUSE_SYNC_COPY;
  if ((role == LULL_ROLE_COPY || role == LULL_ROLE_MEMSET) && saw_it_end
      && call->times_ns[1] - work->times_ns[1] < LULL_DELAY_NS && duration_ns >= 2 * LULL_DELAY_NS
      && (was_queued || lull_node_get_duration (work) >= duration_ns / 2))
    return LULL_CAUSE_SYNC_COPY;
  return LULL_N_CAUSES;
}

static LullNodeId
get_last_work (const LullGraph *graph, LullNodeId call)
{
  LullNodeId last = graph->nodes[call].partner;

  for (LullNodeId work = graph->nodes[last].sibling; work != LULL_NO_NODE; work = graph->nodes[work].sibling)
    if (graph->nodes[work].times_ns[1] >= graph->nodes[last].times_ns[1])
      last = work;
  return last;
}

/* Under CUDA_LAUNCH_BLOCKING, a launch returns just after its kernel ends. That can happen by chance with a short
 * kernel, so a thread's launches count as blocking only after a long one has shown it. */
static gboolean
is_blocking_launch (LullThreadLinks *thread, const LullNode *call, const LullNode *last)
{
  gint64 after_ns = call->times_ns[1] - last->times_ns[1];
  gint64 running_ns = last->times_ns[1] - MAX (last->times_ns[0], call->times_ns[0]);

  if (lull_node_get_base_role (call) != LULL_ROLE_LAUNCH)
    return thread->launches_block && after_ns >= 0 && after_ns < LULL_NOTABLE_NS;
  if (after_ns < 0)
    thread->launches_block = FALSE;
  else if (after_ns < LULL_MATCH_NS && running_ns >= MAX (2 * LULL_DELAY_NS, lull_node_get_duration (call) / 2))
    thread->launches_block = TRUE;
  return thread->launches_block && after_ns < LULL_NOTABLE_NS
         && last->times_ns[0] - call->times_ns[0] < LULL_NOTABLE_NS;
}

gboolean
lull_linker_note_staying (LullLinker *self, LullNodeId call)
{
  LullGraph *graph = self->graph;
  LullNode *node = &graph->nodes[call];

  if (lull_node_has (node, LULL_TRAIT_MOVES_DATA))
    node->blocking = (guint8) get_copy_cause (graph, node);
  if (node->blocking == LULL_N_CAUSES
      && is_blocking_launch (lull_linker_get_thread (self, call), node, &graph->nodes[get_last_work (graph, call)]))
    node->blocking = LULL_CAUSE_EXPLICIT_SYNC;
  return node->blocking != LULL_N_CAUSES;
}

void
lull_linker_await_own_work (LullLinker *self, LullNodeId call)
{
  LullGraph *graph = self->graph;
  LullNodeId work = get_last_work (graph, call);
  LullNodeId ahead = lull_graph_get_previous (graph, graph->nodes[call].partner);
  gint64 limit_ns = graph->nodes[call].times_ns[1] + LULL_MATCH_NS;

  /* A copy to the device returns once its data is staged, which can be before the transfer starts. A long call has then
   * waited for the stream's previous work. */
  if (graph->nodes[work].times_ns[0] > limit_ns)
    work = graph->nodes[ahead].times_ns[1] <= limit_ns && lull_node_get_duration (&graph->nodes[call]) >= LULL_LONG_NS
               ? ahead
               : LULL_NO_NODE;
  await (graph, call, work, (LullCause) graph->nodes[call].blocking);
}

/* Returns a node for the end of all work on the thread's current device. That device is not recorded, so this joins
 * every context that was idle by the time the call returned. */
static LullNodeId
join_devices (LullLinker *self, LullNodeId call)
{
  LullGraph *graph = self->graph;
  LullNodeId joined = LULL_NO_NODE;

  for (guint i = 0; i < self->contexts->len; i++)
    {
      LullNodeId all = lull_linker_join_context (self, g_ptr_array_index (self->contexts, i));
      LullNodeId both;

      if (all == LULL_NO_NODE || graph->nodes[all].times_ns[1] > graph->nodes[call].times_ns[1] + LULL_SKEW_NS)
        continue;
      if (joined != LULL_NO_NODE)
        {
          both = lull_graph_add_hub (graph, LULL_NODE_JOIN);
          lull_graph_add_to_hub (graph, both, lull_plain_edge (lull_end_of (joined), LULL_EDGE_PART));
          lull_graph_add_to_hub (graph, both, lull_plain_edge (lull_end_of (all), LULL_EDGE_PART));
          all = both;
        }
      joined = all;
    }
  return joined;
}

static void
synchronize (LullLinker *self, LullNodeId call, LullRole role)
{
  LullGraph *graph = self->graph;
  LullSpan span = lull_node_get_span (&graph->nodes[call]);
  gint64 event;
  const LullStreamLinks *stream = lull_linker_find_subject (self, call, &event);
  LullNodeId known = LULL_NO_NODE;
  LullNodeId guess;

  if (role == LULL_ROLE_SYNC_EVENT && event != LULL_NO_ID)
    known = GPOINTER_TO_UINT (g_hash_table_lookup (self->events, GSIZE_TO_POINTER (event)));
  else if (role == LULL_ROLE_SYNC_STREAM && stream != NULL)
    known = lull_linker_join_stream (self, stream);
  if (graph->nodes[known].times_ns[1] > span.end_ns + LULL_MATCH_NS)
    known = LULL_NO_NODE;
  await (graph, call, known, LULL_CAUSE_EXPLICIT_SYNC);
  if (known != LULL_NO_NODE && span.end_ns - MAX (graph->nodes[known].times_ns[1], span.start_ns) < LULL_DELAY_NS)
    return;

  guess = lull_linker_guess_awaited (self, role != LULL_ROLE_SYNC_STREAM, span.end_ns + LULL_SKEW_NS);
  if (role == LULL_ROLE_QUERY && graph->nodes[guess].times_ns[1] <= span.start_ns)
    return;
  if (known == LULL_NO_NODE || span.end_ns - graph->nodes[guess].times_ns[1] < 2 * LULL_MATCH_NS)
    await (graph, call, guess, LULL_CAUSE_EXPLICIT_SYNC);
}

/* Whether the call waited for all work on the device, which ended at @drained_ns. A free normally does. Any other call
 * is taken to have waited if it returned soon after that. */
static gboolean
drains_device (const LullNode *call, gint64 drained_ns)
{
  LullRole role = lull_node_get_base_role (call);
  gint64 duration_ns = lull_node_get_duration (call);
  gint64 wait_ns = CLAMP (drained_ns, call->times_ns[0], call->times_ns[1]) - call->times_ns[0];

  if (role == LULL_ROLE_FREE)
    return TRUE;
  /* Allocating takes milliseconds by itself, in which some work can end by chance. */
  if (role == LULL_ROLE_ALLOCATE || role == LULL_ROLE_PIN)
    return wait_ns >= 5 * LULL_MS && duration_ns - wait_ns < MIN (duration_ns / 50, LULL_MS / 2);
  return wait_ns >= LULL_NOTABLE_NS && duration_ns - wait_ns < MIN (duration_ns / 5, 5 * LULL_MS);
}

static LullCause
get_draining_cause (const LullGraph *graph, LullNodeId call)
{
  const LullNode *node = &graph->nodes[call];
  LullRole role = lull_node_get_base_role (node);
  LullFound record;

  if (role == LULL_ROLE_COPY)
    return LULL_CAUSE_SYNC_COPY;
  if (role == LULL_ROLE_MODULE_LOAD
      || (role == LULL_ROLE_LAUNCH
          && (lull_graph_find_overhead (graph, call, lull_node_get_span (node), LULL_ROLE_MODULE_LOAD, &record) > 0
              || lull_graph_is_first_launch (graph, call))))
    return LULL_CAUSE_MODULE_LOAD;
  return LULL_CAUSE_IMPLICIT_SYNC;
}

void
lull_linker_block (LullLinker *self, LullNodeId call)
{
  LullGraph *graph = self->graph;
  const LullThreadLinks *thread = lull_linker_get_thread (self, call);
  LullRole role = lull_node_get_base_role (&graph->nodes[call]);
  LullNodeId all;

  if (lull_node_has (&graph->nodes[call], LULL_TRAIT_SYNCHRONIZES)
      || (role == LULL_ROLE_QUERY && thread->launch.number != 0))
    {
      LullEdge barrier = { lull_start_of (thread->barrier.node), 0, thread->barrier.node, LULL_EDGE_BARRIER,
                           LULL_N_CAUSES };

      if (role == LULL_ROLE_SYNC_DEVICE)
        await (graph, call, join_devices (self, call), LULL_CAUSE_EXPLICIT_SYNC);
      else
        synchronize (self, call, role);
      if (role != LULL_ROLE_QUERY)
        graph->nodes[call].blocking = LULL_CAUSE_EXPLICIT_SYNC;
      /* The call also waits for a host function or a semaphore that was queued after the thread's last launch. */
      if (thread->barrier.number > thread->launch.number)
        lull_graph_add_edge (graph, lull_end_of (call), barrier);
      return;
    }
  if (role != LULL_ROLE_FREE
      && (lull_node_get_duration (&graph->nodes[call]) < LULL_NOTABLE_NS || role == LULL_ROLE_QUERY))
    return;
  all = join_devices (self, call);
  if (all != LULL_NO_NODE && drains_device (&graph->nodes[call], graph->nodes[all].times_ns[1]))
    await (graph, call, all, get_draining_cause (graph, call));
}
