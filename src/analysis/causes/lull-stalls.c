#include "analysis/causes/lull-rules.h"

/* Following roots takes only a few steps. The limit ends cycles, as when a stall is its own root. */
#define MAX_ROOT_STEPS 16

guint32
lull_stalls_add (LullStalls *self, const LullStall *stall)
{
  guint32 index = g_array_append_vals (self->stalls, stall, 1)->len - 1;
  LullStall *added = lull_stalls_get (self, index);

  if (added->lost_ns == 0)
    added->lost_ns = lull_span_length (added->span);
  return index;
}

LullStall *
lull_stalls_get_root (const LullStalls *self, guint32 index)
{
  for (guint i = 0; i < MAX_ROOT_STEPS && lull_stalls_get (self, index)->root != LULL_NO_STALL; i++)
    index = lull_stalls_get (self, index)->root;
  return lull_stalls_get (self, index);
}

guint32
lull_stalls_find (const LullStalls *self, guint32 chain, gint64 time_ns)
{
  guint32 low = self->chain_starts[chain];
  guint32 high = self->chain_starts[chain + 1];

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (lull_stalls_get (self, middle)->span.end_ns <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

void
lull_stall_link_blocker_node (LullStall *self, const LullGraph *graph, LullNodeId work)
{
  lull_stall_link_node (self, graph, LULL_PART_BLOCKER, work);
  if (graph->nodes[work].type == LULL_NODE_WORK)
    lull_stall_link_node (self, graph, LULL_PART_LAUNCH, graph->nodes[work].partner);
}

void
lull_stall_link_blocker (LullStall *self, const LullGraph *graph, const LullFound *work)
{
  LullNodeId node = lull_graph_find_node (graph, work);

  if (node != LULL_NO_NODE)
    lull_stall_link_blocker_node (self, graph, node);
  else
    lull_stall_link (self, LULL_PART_BLOCKER, work->ref);
}

void
lull_stall_drop_culprit (LullStall *self)
{
  while (
      self->n_links > 0
      && (self->parts[self->n_links - 1] == LULL_PART_CULPRIT || self->parts[self->n_links - 1] == LULL_PART_EVIDENCE))
    self->n_links--;
}

LullEventRef
lull_stall_get_link (const LullStall *self, LullPart part)
{
  for (guint i = 0; i < self->n_links; i++)
    if (self->parts[i] == part)
      return self->links[i];
  return LULL_NO_EVENT;
}

static void
explain_stream (LullStalls *self, const LullChain *stream)
{
  const LullGraph *graph = self->graph;
  const LullProcessShape *process = &graph->shape->processes[stream->track->process->index];
  gboolean may_be_slowed =
      process->migrations->len > 0 || graph->shape->gpus[stream->track->gpu->index].contexts != NULL;
  gint64 free_ns = LULL_NEVER;

  for (LullNodeId id = stream->first; id < stream->end; id++)
    {
      const LullNode *work = &graph->nodes[id];

      if (work->partner != LULL_NO_NODE
          && work->times_ns[0] - MAX (free_ns, graph->nodes[work->partner].times_ns[0]) > LULL_BRIEF_NS / 2)
        lull_explain_start (self, id, free_ns);
      if (work->edges[1] != 0
          || (lull_node_get_duration (work) >= LULL_DELAY_NS && (may_be_slowed || work->kind == LULL_EVENT_COPY)))
        lull_explain_running (self, id);
      free_ns = MAX (free_ns, work->times_ns[1]);
    }
}

static void
append_part (GArray *parts, const LullStall *stall, LullSpan span, gboolean is_inherited)
{
  LullStall *part;

  if (lull_span_length (span) == 0)
    return;
  part = &g_array_index (g_array_append_vals (parts, stall, 1), LullStall, parts->len - 1);
  part->span = span;
  part->lost_ns = MIN (part->lost_ns, lull_span_length (span));
  part->cut_ns = is_inherited ? 0 : MIN (part->cut_ns, lull_span_length (span));
  /* For now, this only flags the part as having a root. find_roots() sets the real index once all parts are in
   * place. */
  if (is_inherited)
    part->root = parts->len - 1;
}

/* Splits a wait for other work at the times when that work was itself stalled. Those parts get the other stall as their
 * root, so that the time counts only once. */
static void
split_at_roots (const LullStalls *self, const LullStall *stall, GArray *parts)
{
  guint32 source = self->graph->nodes[stall->behind].chain;
  gint64 least_ns = MIN (LULL_NOTABLE_NS, lull_span_length (stall->span) / 4);
  LullSpan rest = stall->span;

  for (guint32 i = lull_stalls_find (self, source, rest.start_ns);
       i < self->chain_starts[source + 1] && source != stall->chain; i++)
    {
      const LullStall *root = lull_stalls_get (self, i);
      LullSpan shared = lull_span_intersect (root->span, rest);

      if (root->span.start_ns >= rest.end_ns || lull_node_of (root->point) > stall->behind)
        break;
      if (lull_span_length (shared) < MAX (least_ns, 1) || (!lull_stall_counts (root) && root->behind == LULL_NO_NODE))
        continue;
      /* A real stall keeps its own cause where the work that it waited for was only in a harmless wait. */
      if (!lull_stall_counts (root) && lull_stall_counts (stall))
        continue;
      append_part (parts, stall, (LullSpan){ rest.start_ns, shared.start_ns }, FALSE);
      append_part (parts, stall, shared, TRUE);
      rest.start_ns = shared.end_ns;
    }
  append_part (parts, stall, rest, FALSE);
}

static void
find_roots (LullStalls *self)
{
  guint n_chains = self->graph->chains->len;
  GArray *parts = g_array_sized_new (FALSE, FALSE, sizeof (LullStall), self->stalls->len + self->stalls->len / 2);
  guint32 *starts = g_new (guint32, n_chains + 1);

  for (guint32 chain = 0; chain < n_chains; chain++)
    {
      starts[chain] = parts->len;
      for (guint32 i = self->chain_starts[chain]; i < self->chain_starts[chain + 1]; i++)
        if (lull_stalls_get (self, i)->behind != LULL_NO_NODE)
          split_at_roots (self, lull_stalls_get (self, i), parts);
        else
          g_array_append_vals (parts, lull_stalls_get (self, i), 1);
    }
  starts[n_chains] = parts->len;
  g_array_unref (self->stalls);
  g_free (self->chain_starts);
  self->stalls = parts;
  self->chain_starts = starts;

  for (guint32 i = 0; i < parts->len; i++)
    {
      LullStall *stall = lull_stalls_get (self, i);
      guint32 source = self->graph->nodes[stall->behind].chain;

      if (stall->root == LULL_NO_STALL)
        continue;
      stall->root = lull_stalls_find (self, source, lull_span_get_middle (stall->span));
      if (stall->root == starts[source + 1])
        stall->root = LULL_NO_STALL;
    }
}

LullStalls *
lull_stalls_new (const LullGraph *graph)
{
  const LullCapture *capture = graph->capture;
  LullStalls *self = g_new (LullStalls, 1);

  *self = (LullStalls){
    .graph = graph,
    .stalls = g_array_new (FALSE, FALSE, sizeof (LullStall)),
    .chain_starts = g_new (guint32, graph->chains->len + 1),
    .idle = g_array_new (FALSE, FALSE, sizeof (LullIdle)),
    .gpu_starts = g_new0 (guint32, capture->n_gpus + 1),
    .stems = lull_stems_new (capture),
    .counted_until_ns = g_new (gint64, graph->n_nodes),
    .scratch = g_array_new (FALSE, FALSE, sizeof (LullFound)),
  };
  for (LullNodeId id = 0; id < graph->n_nodes; id++)
    self->counted_until_ns[id] = LULL_NEVER;

  for (guint32 i = 0; i < graph->chains->len; i++)
    {
      const LullChain *chain = lull_graph_get_chain (graph, i);

      self->chain_starts[i] = self->stalls->len;
      if (chain->track != NULL && chain->track->kind == LULL_TRACK_STREAM)
        explain_stream (self, chain);
      else if (chain->track != NULL)
        lull_explain_calls (self, i);
    }
  self->chain_starts[graph->chains->len] = self->stalls->len;
  find_roots (self);

  for (guint i = 0; i < capture->n_gpus; i++)
    {
      lull_explain_idle (self, &capture->gpus[i]);
      self->gpu_starts[i + 1] = self->idle->len;
    }
  lull_explain_late_ranks (self);
  return self;
}

void
lull_stalls_free (LullStalls *self)
{
  g_array_unref (self->stalls);
  g_array_unref (self->idle);
  g_array_unref (self->scratch);
  lull_stems_free (self->stems);
  g_free (self->chain_starts);
  g_free (self->gpu_starts);
  g_free (self->counted_until_ns);
  g_free (self);
}
