/* The critical path: from the end of the run backwards, the dependency that was met last. */

#include "analysis/replay/lull-plan.h"

/* Returns the dependency of @point with the least slack, or 0 if it has none. BEAT and FOLLOW edges are skipped, so
 * that such waits count as the waiting thread's own time. */
static LullPoint
step_back (const LullPlan *self, LullPoint point)
{
  gint64 least_ns = self->slacks_ns[point];
  LullPoint best = least_ns != LULL_UNBOUND ? point - 1 : 0;

  for (guint32 i = self->edge_starts[point]; i < self->edge_starts[point + 1]; i++)
    {
      const LullPlanEdge *edge = &self->edges[i];

      if (edge->slack_ns < least_ns && edge->kind != LULL_EDGE_BEAT && edge->kind != LULL_EDGE_FOLLOW)
        {
          least_ns = edge->slack_ns;
          best = edge->from;
        }
    }
  return best;
}

static void
add_segment (const LullGraph *graph, const LullTrack *track, LullSpan span, GArray *segments)
{
  LullPathSegment segment = { lull_span_intersect (span, graph->span), track != NULL ? track->id : 0 };

  if (track != NULL && lull_span_length (segment.span) > 0)
    g_array_append_val (segments, segment);
}

void
lull_plan_trace_path (const LullPlan *self, guint run, GArray *segments)
{
  const LullGraph *graph = self->graph;
  const LullTrack *track = NULL;
  LullPoint point = 0;
  LullSpan span;

  for (guint i = 0; i < self->goals->len; i++)
    {
      const LullGoal *goal = &g_array_index (self->goals, LullGoal, i);

      if (goal->run == run && lull_graph_get_time (graph, goal->point) > lull_graph_get_time (graph, point))
        point = goal->point;
    }
  span = (LullSpan){ lull_graph_get_time (graph, point), lull_graph_get_time (graph, point) };

  for (guint32 i = 0; i < self->n_points && point != 0 && span.start_ns > graph->span.start_ns; i++)
    {
      const LullTrack *own = lull_graph_get_track (graph, lull_node_of (point));

      if (own != NULL && own != track)
        {
          add_segment (graph, track, span, segments);
          track = own;
          span.end_ns = span.start_ns;
        }
      point = step_back (self, point);
      if (point != 0)
        span.start_ns = MIN (span.start_ns, lull_graph_get_time (graph, point));
    }
  add_segment (graph, track, span, segments);
}
