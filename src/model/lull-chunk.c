#include "model/lull-chunk.h"

static inline gint64
get_cell (const LullEvent *event, LullColumnId id)
{
  switch (id)
    {
    case LULL_COLUMN_START:
      return event->start_ns;
    case LULL_COLUMN_DURATION:
      return event->end_ns - event->start_ns;
    case LULL_COLUMN_NAME:
      return event->name;
    case LULL_COLUMN_TRAITS:
      return (gint64) lull_traits_pack (event);
    case LULL_COLUMN_LINK:
      return (gint64) event->link;
    case LULL_COLUMN_VALUE:
      return event->value;
    default:
      return (gint64) event->detail;
    }
}

/* Inlined for each column, so that the switch above folds away. */
__attribute__ ((always_inline)) static inline void
pack_column (LullChunk *self, const LullEvent *events, LullColumnId id, GByteArray *columns)
{
  gsize n_events = self->n_events;
  gint64 low = G_MAXINT64;
  gint64 high = G_MININT64;
  gsize width = 0;
  guint at = columns->len;
  guint8 *cells;

  for (gsize i = 0; i < n_events; i++)
    {
      gint64 cell = get_cell (&events[i], id);

      low = MIN (low, cell);
      high = MAX (high, cell);
    }
  for (guint64 range = (guint64) high - (guint64) low; range != 0; range >>= 8)
    width++;

  self->base[id] = (guint64) low;
  self->width[id] = (guint8) width;
  if (id == LULL_COLUMN_LINK)
    self->last_link = (guint64) high;
  if (width == 0)
    return;

  g_byte_array_set_size (columns, (guint) (at + n_events * width + LULL_CHUNK_PADDING));
  cells = columns->data + at;
  for (gsize i = 0; i < n_events; i++)
    {
      guint64 word = GUINT64_TO_LE ((guint64) get_cell (&events[i], id) - (guint64) low);

      memcpy (cells + i * width, &word, sizeof word);
    }
  g_byte_array_set_size (columns, columns->len - LULL_CHUNK_PADDING);
}

static LullNode
summarize_events (const LullEvent *events, guint n_events, gboolean is_counter)
{
  LullNode node = { .span = { events[0].start_ns, events[n_events - 1].end_ns }, .peak = G_MININT64 };
  guint best = 0;

  for (guint i = 0; i < n_events; i++)
    {
      gint64 weight = is_counter ? events[i].value : events[i].end_ns - events[i].start_ns;

      node.total = lull_add_wrapping (node.total, weight);
      best = weight > node.peak ? i : best;
      node.peak = MAX (node.peak, weight);
    }
  node.name = events[best].name;
  node.kind = events[best].kind;
  return node;
}

static LullNode
summarize_nodes (const LullNode *nodes, guint n_nodes)
{
  const LullNode *best = nodes;
  gint64 total = 0;

  for (guint i = 0; i < n_nodes; i++)
    {
      total = lull_add_wrapping (total, nodes[i].total);
      if (nodes[i].peak > best->peak)
        best = &nodes[i];
    }
  return (LullNode){
    { nodes[0].span.start_ns, nodes[n_nodes - 1].span.end_ns }, total, best->peak, best->name, best->kind
  };
}

/* Returns the number of nodes below the root. */
static guint
count_levels (guint n_events, LullTree *tree)
{
  guint n_nodes = (n_events + LULL_LEAF_EVENTS - 1) / LULL_LEAF_EVENTS;
  guint below = 0;

  for (tree->top = 0; n_nodes > 1; tree->top++)
    {
      tree->n_nodes[tree->top] = n_nodes;
      below += n_nodes;
      n_nodes = (n_nodes + LULL_FAN_OUT - 1) / LULL_FAN_OUT;
    }
  tree->n_nodes[tree->top] = 1;
  return below;
}

static void
build_tree (LullChunk *self, const LullEvent *events, gboolean is_counter, GArray *nodes)
{
  LullTree tree;
  guint at = nodes->len;
  guint below = count_levels (self->n_events, &tree);
  LullNode *children;
  LullNode *next;

  g_array_set_size (nodes, at + below + 1);
  children = next = &g_array_index (nodes, LullNode, at);
  for (guint i = 0; i < self->n_events; i += LULL_LEAF_EVENTS)
    *next++ = summarize_events (events + i, MIN (LULL_LEAF_EVENTS, self->n_events - i), is_counter);
  for (guint level = 0; level < tree.top; children += tree.n_nodes[level++])
    for (guint i = 0; i < tree.n_nodes[level]; i += LULL_FAN_OUT)
      *next++ = summarize_nodes (children + i, MIN (LULL_FAN_OUT, tree.n_nodes[level] - i));

  self->root = next[-1];
  self->nodes_at = at * sizeof (LullNode);
  g_array_set_size (nodes, at + below);
}

void
lull_chunk_pack (LullChunk *self, const LullEvent *events, guint n_events, gboolean is_counter, GByteArray *columns,
                 GArray *nodes)
{
  g_assert (n_events > 0 && n_events <= LULL_CHUNK_EVENTS);

  *self = (LullChunk){ .n_events = n_events, .columns_at = columns->len };
  pack_column (self, events, LULL_COLUMN_START, columns);
  pack_column (self, events, LULL_COLUMN_DURATION, columns);
  pack_column (self, events, LULL_COLUMN_NAME, columns);
  pack_column (self, events, LULL_COLUMN_TRAITS, columns);
  pack_column (self, events, LULL_COLUMN_LINK, columns);
  pack_column (self, events, LULL_COLUMN_VALUE, columns);
  pack_column (self, events, LULL_COLUMN_DETAIL, columns);
  build_tree (self, events, is_counter, nodes);
}

gboolean
lull_chunk_fits (const LullChunk *self, guint64 size)
{
  guint64 row_bytes = 0;
  LullTree tree;

  if (self->n_events == 0 || self->n_events > LULL_CHUNK_EVENTS || self->columns_at > size || self->nodes_at > size
      || self->nodes_at % 8 != 0)
    return FALSE;
  for (guint i = 0; i < LULL_N_COLUMNS; i++)
    {
      if (self->width[i] > 8)
        return FALSE;
      row_bytes += self->width[i];
    }
  return row_bytes * self->n_events + LULL_CHUNK_PADDING <= size - self->columns_at
         && count_levels (self->n_events, &tree) * sizeof (LullNode) <= size - self->nodes_at;
}

void
lull_chunk_get_tree (const LullChunk *self, const guint8 *data, LullTree *tree)
{
  const LullNode *nodes = (const LullNode *) (gconstpointer) (data + self->nodes_at);

  count_levels (self->n_events, tree);
  for (guint level = 0; level < tree->top; nodes += tree->n_nodes[level++])
    tree->nodes[level] = nodes;
  tree->nodes[tree->top] = &self->root;
}
