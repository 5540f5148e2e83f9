#include "query/lull-flame.h"

#include "model/index/lull-merge.h"
#include "query/lull-stems.h"
#include "query/lull-walk.h"

#define NO_NODE G_MAXUINT32

/* Texts are interned, so their addresses tell them apart. */
typedef struct
{
  const char *text;
  guint32 parent;
  guint32 node;
} Edge;

typedef struct
{
  const LullCapture *capture;
  LullSpan span;
  GCancellable *cancellable;
  GArray *nodes;
  GHashTable *edges;
  const LullTrackSet *tracks;
  LullStems *stems;
  GStringChunk *texts;
  const LullSearch *search;
} Tree;

static guint
edge_hash (gconstpointer data)
{
  const Edge *edge = data;

  return g_direct_hash (edge->text) + edge->parent * 2654435761U;
}

static gboolean
edge_equal (gconstpointer first, gconstpointer second)
{
  const Edge *a = first;
  const Edge *b = second;

  return a->text == b->text && a->parent == b->parent;
}

static LullFlameNode *
get_node (const Tree *tree, guint32 index)
{
  return &g_array_index (tree->nodes, LullFlameNode, index);
}

static guint32
find_child (Tree *tree, guint32 parent, const char *text)
{
  Edge *edge = g_hash_table_lookup (tree->edges, &(Edge){ text, parent });
  LullFlameNode node = { .text = text, .parent = parent, .example_ns = -1 };

  if (edge != NULL)
    return edge->node;
  if (parent == NO_NODE || tree->nodes->len == LULL_FLAME_MAX_NODES)
    return NO_NODE;

  edge = g_new (Edge, 1);
  *edge = (Edge){ text, parent, tree->nodes->len };
  g_hash_table_add (tree->edges, edge);
  node.depth = get_node (tree, parent)->depth + 1;
  g_array_append_val (tree->nodes, node);
  return edge->node;
}

static guint32
add_to_child (Tree *tree, guint32 parent, const char *text, LullEventRef event, gint64 weight)
{
  guint32 index = find_child (tree, parent, text);
  LullFlameNode *node;

  if (index == NO_NODE)
    return NO_NODE;

  node = get_node (tree, index);
  node->count++;
  node->weight = lull_add_saturating (node->weight, weight);
  if (weight > node->example_ns)
    {
      node->example = event;
      node->example_ns = weight;
    }
  return index;
}

static gboolean
reads_track (const Tree *tree, LullFlameKind kind, const LullTrack *track)
{
  return lull_flame_reads_track (kind, track) && lull_track_set_has (tree->tracks, track->id);
}

/* Ranges */

typedef struct
{
  gint64 end_ns;
  guint32 node;
} OpenRange;

/* A node shows the name of its first range. Once a range with another name joins it, it shows their common stem. */
static void
name_node (Tree *tree, LullFlameNode *node, LullNameId name)
{
  const char *text = lull_capture_get_name (tree->capture, name).text;

  if (node->count == 1)
    node->text = text;
  if (node->text == text || node->is_merged)
    return;

  g_autofree char *label = lull_stem_dup_label (tree->capture, name, NULL);

  node->text = g_string_chunk_insert_const (tree->texts, label);
  node->is_merged = TRUE;
}

static void
add_range (Tree *tree, GArray *stack, const LullEvent *event, LullEventRef ref)
{
  const OpenRange *top = &g_array_index (stack, OpenRange, stack->len - 1);
  OpenRange range = { .end_ns = event->end_ns };
  const char *stem_text = lull_capture_get_name (tree->capture, lull_stems_get (tree->stems, event->name)).text;

  while (top->end_ns < event->end_ns || top->end_ns <= event->start_ns)
    top--;
  if (top->node == 0 && tree->search != NULL && !lull_search_matches (tree->search, event))
    return;
  range.node = add_to_child (tree, top->node, stem_text, ref,
                             lull_span_length (lull_span_intersect (lull_event_span (event), tree->span)));
  if (range.node != NO_NODE)
    name_node (tree, get_node (tree, range.node), event->name);
  g_array_set_size (stack, top - (const OpenRange *) stack->data + 1);
  g_array_append_val (stack, range);
}

static void
nest_ranges (Tree *tree, const LullTrack *tracks, guint n_tracks)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (OpenRange));
  g_autoptr (LullMerge) merge = lull_merge_new ();
  const LullEvent *event;
  LullEventRef ref;

  g_array_append_vals (stack, &(OpenRange){ G_MAXINT64, 0 }, 1);
  for (guint i = 0; i < n_tracks; i++)
    if (reads_track (tree, LULL_FLAME_RANGES, &tracks[i]))
      lull_merge_add_track (merge, &tracks[i], tree->span.start_ns);

  while ((event = lull_merge_next (merge, &ref)) != NULL && event->start_ns < tree->span.end_ns
         && !g_cancellable_is_cancelled (tree->cancellable))
    if (event->kind == LULL_EVENT_RANGE)
      add_range (tree, stack, event, ref);
}

/* A thread's tracks nest into each other, as an operator does into a Python frame. Others stand alone. */
static void
add_ranges (Tree *tree, const LullTrack *tracks, guint n_tracks)
{
  for (guint i = 0, n_together; i < n_tracks; i += n_together)
    {
      n_together = tracks[i].thread != NULL ? tracks[i].thread->n_tracks : 1;
      nest_ranges (tree, &tracks[i], n_together);
    }
}

/* Samples */

static void
add_sample (Tree *tree, LullEventRef ref)
{
  g_autoptr (LullDetails) details = lull_capture_load_details (tree->capture, ref);
  guint32 node = 0;

  if (details->stack->len == 0)
    {
      LullEvent event;

      lull_capture_get_event (tree->capture, ref, &event);
      lull_details_add_frame (details, lull_capture_get_name (tree->capture, event.name), (LullName){ "" });
    }
  for (guint i = details->stack->len; i-- > 0;)
    {
      const LullFrame *frame = &g_array_index (details->stack, LullFrame, i);

      node = add_to_child (tree, node, g_string_chunk_insert_const (tree->texts, frame->symbol), ref, 1);
    }
}

static gboolean
is_found (const Tree *tree, LullEventRef ref)
{
  LullEvent event;

  lull_capture_get_event (tree->capture, ref, &event);
  return tree->search == NULL || lull_search_matches (tree->search, &event);
}

typedef struct
{
  LullEventRef first;
  guint64 end;
} SampleRun;

/* Returns: how many samples the runs hold. */
static guint64
list_runs (const Tree *tree, const LullTrack *track, GArray *runs)
{
  guint64 n_samples = 0;

  for (guint32 i = 0; i < track->n_lanes && reads_track (tree, LULL_FLAME_SAMPLES, track); i++)
    {
      SampleRun run = { { track->id, i, lull_lane_find (&track->lanes[i], tree->span.start_ns) },
                        lull_lane_find_start (&track->lanes[i], tree->span.end_ns) };

      n_samples += run.end - MIN (run.first.position, run.end);
      g_array_append_val (runs, run);
    }
  return n_samples;
}

/* Picks samples at random, since taking every nth could fall in step with a loop of the program.
 * Returns: how many were left out. */
static guint64
add_samples (Tree *tree, const LullTrack *tracks, guint n_tracks)
{
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (SampleRun));
  g_autoptr (GRand) lots = g_rand_new_with_seed (0);
  guint64 n_left = 0;
  guint64 n_wanted;
  guint64 n_left_out;

  for (guint i = 0; i < n_tracks; i++)
    n_left += list_runs (tree, &tracks[i], runs);
  n_wanted = MIN (n_left, LULL_FLAME_MAX_SAMPLES);
  n_left_out = n_left - n_wanted;

  for (guint i = 0; i < runs->len; i++)
    for (SampleRun run = g_array_index (runs, SampleRun, i); run.first.position < run.end; run.first.position++)
      if (g_rand_double (lots) * (double) n_left-- < (double) n_wanted
          && !g_cancellable_is_cancelled (tree->cancellable))
        {
          n_wanted--;
          if (is_found (tree, run.first))
            add_sample (tree, run.first);
        }
  return n_left_out;
}

static int
compare_lightest_first (gconstpointer first, gconstpointer second)
{
  const LullFlameNode *a = *(LullFlameNode *const *) first;
  const LullFlameNode *b = *(LullFlameNode *const *) second;

  return a->weight != b->weight ? LULL_COMPARE (a->weight, b->weight) : strcmp (b->text, a->text);
}

static void
link_children (LullFlame *self)
{
  g_autoptr (GPtrArray) order = g_ptr_array_sized_new (self->n_nodes);

  for (guint i = 1; i < self->n_nodes; i++)
    g_ptr_array_add (order, &self->nodes[i]);
  g_ptr_array_sort (order, compare_lightest_first);
  for (guint i = 0; i < order->len; i++)
    {
      LullFlameNode *node = order->pdata[i];
      LullFlameNode *parent = &self->nodes[node->parent];

      node->next_sibling = parent->first_child;
      parent->first_child = node - self->nodes;
      parent->children_weight = lull_add_saturating (parent->children_weight, node->weight);
      self->depth = MAX (self->depth, node->depth);
    }
  self->nodes[0].weight = self->nodes[0].children_weight;
}

gboolean
lull_flame_reads_track (LullFlameKind kind, const LullTrack *track)
{
  if (kind == LULL_FLAME_SAMPLES)
    return track->kind == LULL_TRACK_SAMPLES;
  return lull_track_kind_encloses (track->kind);
}

LullFlame *
lull_flame_new (const LullCapture *capture, LullFlameKind kind, const LullThread *thread, const LullScope *scope,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (LullFlame) self = g_new (LullFlame, 1);
  g_autoptr (GHashTable) edges = g_hash_table_new_full (edge_hash, edge_equal, g_free, NULL);
  g_autoptr (LullStems) stems = lull_stems_new (capture);
  Tree tree = { capture,      scope->span,   cancellable, g_array_new (FALSE, FALSE, sizeof (LullFlameNode)),
                edges,        scope->tracks, stems,       g_string_chunk_new (4096),
                scope->search };
  const LullTrack *tracks = thread != NULL ? thread->tracks : capture->tracks;
  guint n_tracks = thread != NULL ? thread->n_tracks : capture->n_tracks;
  LullFlameNode root = { .text = "", .example = LULL_NO_EVENT };

  *self = (LullFlame){ lull_capture_ref (capture), kind, .texts = tree.texts };
  g_array_append_val (tree.nodes, root);
  if (kind == LULL_FLAME_RANGES)
    add_ranges (&tree, tracks, n_tracks);
  else
    self->n_left_out = add_samples (&tree, tracks, n_tracks);

  self->n_nodes = tree.nodes->len;
  self->nodes = (LullFlameNode *) g_array_free (tree.nodes, FALSE);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  link_children (self);
  return g_steal_pointer (&self);
}

void
lull_flame_free (LullFlame *self)
{
  lull_capture_unref ((LullCapture *) self->capture);
  g_string_chunk_free (self->texts);
  g_free (self->nodes);
  g_free (self);
}
