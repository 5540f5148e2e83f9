/* Signs that a call had to load code. */

#include "analysis/graph/lull-graph.h"

/* A kernel counts as new if it is not among this many earlier pieces of work on any stream. */
#define MAX_WORK_SEARCHED 20000

gint64
lull_graph_find_overhead (const LullGraph *self, LullNodeId call, LullSpan span, LullRole role, LullFound *record)
{
  const LullTrack *own = lull_graph_get_thread_track (self, call, LULL_TRACK_OVERHEAD);

  return lull_find_dominant (self->capture, own != NULL ? own : lull_graph_get_process (self, call)->common_overhead,
                             span, role, record);
}

static gboolean
has_run_before (const LullLane *lane, const LullNode *work)
{
  guint64 end = lull_lane_find_start (lane, work->times_ns[0]);
  gint64 durations[256];
  LullNameId names[256];
  guint8 kinds[256];

  for (guint64 first = end - MIN (end, MAX_WORK_SEARCHED); end > first;)
    {
      guint n_read = (guint) MIN (end - first, G_N_ELEMENTS (names));

      end -= n_read;
      lull_lane_read_brief (lane, end, NULL, durations, names, kinds, n_read);
      for (guint i = 0; i < n_read; i++)
        if (names[i] == work->name)
          return TRUE;
    }
  return FALSE;
}

gboolean
lull_graph_is_first_launch (const LullGraph *self, LullNodeId call)
{
  const LullNode *work = &self->nodes[self->nodes[call].partner];
  const LullProcessShape *process = lull_graph_get_process (self, call);

  if (work->type != LULL_NODE_WORK || work->kind != LULL_EVENT_KERNEL
      || lull_node_get_base_role (&self->nodes[call]) != LULL_ROLE_LAUNCH
      || g_strcmp0 (lull_source_get_fact (process->process->source, LULL_FACT_MODULE_LOADING), "EAGER") == 0)
    return FALSE;
  if (work->flags & LULL_NODE_FIRST_RUN)
    return TRUE;
  for (guint i = 0; i < MIN (process->streams->len, LULL_MAX_DEPTH); i++)
    if (has_run_before (((const LullTrack *) process->streams->pdata[i])->lanes, work))
      return FALSE;
  return TRUE;
}
