/* An end closes the latest open slice of its track, in order of time. The file's order may be any: PyTorch writes all
 * beginnings and then all ends. */

#include "import/protobuf/perfetto/lull-perfetto.h"

#define END G_MAXUINT32

typedef struct
{
  gint64 time_ns;
  guint32 slice; /* or END */
} Edge;

/* Where slices touch, the first ends before the second begins. */
static inline gboolean
precedes (const Edge *a, const Edge *b)
{
  return a->time_ns < b->time_ns || (a->time_ns == b->time_ns && a->slice == END && b->slice != END);
}

/* Unlike the library's, this stable sort costs little for long stretches that are in order already. */
static void
sort_edges (Edge *edges, guint n_edges, Edge *scratch)
{
  guint half = n_edges / 2, left = 0, right = half;

  if (half == 0)
    return;
  sort_edges (edges, half, scratch);
  sort_edges (edges + half, n_edges - half, scratch);
  if (!precedes (&edges[half], &edges[half - 1]))
    return;

  while (!precedes (&edges[half], &edges[left]))
    left++;
  memcpy (scratch + left, edges + left, (half - left) * sizeof (Edge));
  for (guint to = left; left < half; to++)
    edges[to] = right < n_edges && precedes (&edges[right], &scratch[left]) ? edges[right++] : scratch[left++];
}

static void
put_in_order (GArray *array)
{
  Edge *edges = &g_array_index (array, Edge, 0);

  for (guint i = 1; i < array->len; i++)
    if (edges[i].time_ns < edges[i - 1].time_ns)
      {
        g_autofree Edge *scratch = g_new (Edge, array->len / 2);

        sort_edges (edges, array->len, scratch);
        return;
      }
}

/* Returns: how many ends have no beginning. Open slices stand on a stack, linked through their ends. */
static guint64
pair (GArray *edges, GArray *events)
{
  LullPerfettoEvent *slices = &g_array_index (events, LullPerfettoEvent, 0);
  guint64 n_unmatched = 0, n_just_ended = 0;
  gint64 last_unmatched_ns = 0;
  guint32 top = END;

  put_in_order (edges);
  for (const Edge *edge = &g_array_index (edges, Edge, 0); edge < &g_array_index (edges, Edge, edges->len); edge++)
    {
      guint32 slice = edge->slice != END ? edge->slice : top;

      if (edge->time_ns != last_unmatched_ns)
        n_just_ended = 0;
      if (slice == END)
        {
          last_unmatched_ns = edge->time_ns;
          n_unmatched++;
          n_just_ended++;
        }
      else if (edge->slice == END)
        {
          top = slices[slice].end_ns;
          slices[slice].end_ns = edge->time_ns;
        }
      else if (n_just_ended > 0)
        {
          /* It takes no time, so its end was sorted before it. */
          slices[slice].end_ns = edge->time_ns;
          n_unmatched--;
          n_just_ended--;
        }
      else
        {
          slices[slice].end_ns = top;
          top = slice;
        }
    }
  while (top != END)
    {
      LullPerfettoEvent *open = &slices[top];

      top = open->end_ns;
      open->end_ns = LULL_PERFETTO_NO_END;
    }
  return n_unmatched;
}

static void
add_edge (LullPerfettoPairs *self, Edge edge)
{
  if (self->edges == NULL)
    self->edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  g_array_set_size (self->edges, self->edges->len + 1);
  g_array_index (self->edges, Edge, self->edges->len - 1) = edge;
}

void
lull_perfetto_pairs_begin (LullPerfettoPairs *self, GArray *events)
{
  add_edge (self, (Edge){ g_array_index (events, LullPerfettoEvent, events->len - 1).start_ns, events->len - 1 });
  self->depth++;
}

void
lull_perfetto_pairs_end (LullPerfettoPairs *self, GArray *events, gint64 time_ns)
{
  guint n_edges = self->edges != NULL ? self->edges->len : 0;
  const Edge *last = n_edges > 0 ? &g_array_index (self->edges, Edge, n_edges - 1) : NULL;

  /* An end right after its beginning needs no sorting, which also keeps overlapping work of ROCm as it was. */
  if (last != NULL && last->slice != END && (last->time_ns == time_ns || (n_edges == 1 && last->time_ns < time_ns)))
    {
      g_array_index (events, LullPerfettoEvent, last->slice).end_ns = time_ns;
      g_array_set_size (self->edges, n_edges - 1);
    }
  else
    add_edge (self, (Edge){ time_ns, END });

  self->is_tangled |= --self->depth < 0;
  if (self->depth != 0 || self->is_tangled || self->edges->len == 0)
    return;
  self->is_tangled = pair (self->edges, events) > 0;
  if (!self->is_tangled)
    g_array_set_size (self->edges, 0);
}

guint64
lull_perfetto_pairs_finish (LullPerfettoPairs *self, GArray *events)
{
  g_autoptr (GArray) edges = g_steal_pointer (&self->edges);

  if (edges == NULL || edges->len == 0)
    return 0;
  return events->len > 0 ? pair (edges, events) : edges->len;
}
