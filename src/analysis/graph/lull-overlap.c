#include "analysis/graph/lull-overlap.h"
#include "model/lull-sorted.h"

static int
compare_starts (gconstpointer left, gconstpointer right)
{
  const LullExposure *a = left;
  const LullExposure *b = right;

  if (a->span.start_ns != b->span.start_ns)
    return LULL_COMPARE (a->span.start_ns, b->span.start_ns);
  return LULL_COMPARE (a->node, b->node);
}

static GArray *
make_list (void)
{
  return g_array_new (FALSE, FALSE, sizeof (LullExposure));
}

/* Sorts the list and joins the items that touch. */
static void
unite (GArray *list)
{
  LullExposure *items = (LullExposure *) (gpointer) list->data;
  guint n_kept = 0;

  g_array_sort (list, compare_starts);
  for (guint i = 0; i < list->len; i++)
    if (n_kept > 0 && items[i].span.start_ns <= items[n_kept - 1].span.end_ns)
      items[n_kept - 1].span = lull_span_join (items[n_kept - 1].span, items[i].span);
    else
      items[n_kept++] = items[i];
  g_array_set_size (list, n_kept);
}

/* Appends the stream's compute that touches one of @others, which are united. */
static void
list_cover (const LullGraph *graph, const LullChain *stream, const GArray *others, GArray *cover)
{
  const LullExposure *other = (const LullExposure *) (gpointer) others->data;
  const LullExposure *end = other + others->len;

  for (const LullNode *work = &graph->nodes[stream->first]; work < &graph->nodes[stream->end] && other < end; work++)
    {
      for (gsize step = 1; other < end && other->span.end_ns <= work->times_ns[0]; step *= 2)
        {
          step = step < (gsize) (end - other) && other[step].span.end_ns <= work->times_ns[0] ? step : 1;
          other += step;
        }
      if (other < end && other->span.start_ns < work->times_ns[1] && lull_node_computes (work))
        g_array_append_vals (cover, &(LullExposure){ lull_node_get_span (work) }, 1);
    }
}

/* Appends the parts of @work that lie outside @cover, which is united, and outside earlier work. */
static void
subtract (GArray *work, const GArray *cover, GArray *exposures)
{
  gint64 reached_ns = LULL_NEVER;
  guint at = 0;

  g_array_sort (work, compare_starts);
  for (guint i = 0; i < work->len; i++)
    {
      LullExposure rest = g_array_index (work, LullExposure, i);

      rest.span.start_ns = MAX (rest.span.start_ns, reached_ns);
      reached_ns = MAX (reached_ns, rest.span.end_ns);
      while (rest.span.start_ns < rest.span.end_ns)
        {
          LullSpan covered = at < cover->len ? g_array_index (cover, LullExposure, at).span
                                             : (LullSpan){ LULL_TIME_MAX, LULL_TIME_MAX };

          if (covered.start_ns > rest.span.start_ns)
            g_array_append_vals (
                exposures,
                &(LullExposure){ { rest.span.start_ns, MIN (rest.span.end_ns, covered.start_ns) }, rest.node }, 1);
          rest.span.start_ns = MAX (rest.span.start_ns, covered.end_ns);
          at += at < cover->len && covered.end_ns <= rest.span.end_ns;
        }
    }
}

GArray *
lull_list_exposures (const LullGraph *graph, const LullGpu *gpu)
{
  g_autoptr (GPtrArray) streams = lull_graph_list_streams (graph, gpu);
  g_autoptr (GArray) communication = make_list ();
  g_autoptr (GArray) copies = make_list ();
  g_autoptr (GArray) both = make_list ();
  g_autoptr (GArray) cover = make_list ();
  GArray *exposures = make_list ();

  for (guint i = 0; i < streams->len; i++)
    {
      const LullChain *stream = g_ptr_array_index (streams, i);

      for (LullNodeId id = stream->first; id < stream->end; id++)
        if (!lull_node_computes (&graph->nodes[id]))
          g_array_append_vals (graph->nodes[id].kind == LULL_EVENT_COPY ? copies : communication,
                               &(LullExposure){ lull_node_get_span (&graph->nodes[id]), id }, 1);
    }
  g_array_append_vals (both, communication->data, communication->len);
  g_array_append_vals (both, copies->data, copies->len);
  unite (both);
  for (guint i = 0; i < streams->len && both->len > 0; i++)
    list_cover (graph, g_ptr_array_index (streams, i), both, cover);
  unite (cover);
  subtract (communication, cover, exposures);

  g_array_append_vals (cover, communication->data, communication->len);
  if (communication->len > 0)
    unite (cover);
  subtract (copies, cover, exposures);
  return exposures;
}
