#include "model/index/lull-chunk.h"

static inline void
get_cells (const LullEvent *event, gint64 cells[LULL_N_COLUMNS])
{
  cells[LULL_COLUMN_START] = event->start_ns;
  cells[LULL_COLUMN_DURATION] = event->end_ns - event->start_ns;
  cells[LULL_COLUMN_NAME] = event->name;
  cells[LULL_COLUMN_TRAITS] = (gint64) lull_traits_pack (event);
  cells[LULL_COLUMN_LINK] = (gint64) event->link;
  cells[LULL_COLUMN_VALUE] = event->value;
  cells[LULL_COLUMN_DETAIL] = (gint64) event->detail;
}

/* The four bytes from `kind` on, as one word. */
static inline guint32
get_trait_bytes (const LullEvent *event)
{
  guint32 bytes;

  G_STATIC_ASSERT (offsetof (LullEvent, kind) + sizeof bytes == sizeof (LullEvent));
  memcpy (&bytes, (const guint8 *) event + offsetof (LullEvent, kind), sizeof bytes);
  return bytes;
}

static gint64
pack_trait_bytes (guint32 bytes)
{
  LullEvent event = { 0 };

  memcpy ((guint8 *) &event + offsetof (LullEvent, kind), &bytes, sizeof bytes);
  return (gint64) lull_traits_pack (&event);
}

/* Starts are sorted, and traits are bounded by the bits that all and that any of them have. */
static void
bound_columns (const LullEvent *events, guint n_events, gint64 *restrict low, gint64 *restrict high)
{
  guint32 bits_of_all = G_MAXUINT32;
  guint32 bits_of_any = 0;

  get_cells (&events[0], low);
  get_cells (&events[n_events - 1], high);
  for (guint i = 0; i < n_events; i++)
    {
      gint64 cells[LULL_N_COLUMNS];

      get_cells (&events[i], cells);
#pragma GCC unroll 8
      for (guint id = 0; id < LULL_N_COLUMNS; id++)
        if (id != LULL_COLUMN_START && id != LULL_COLUMN_TRAITS)
          {
            low[id] = MIN (low[id], cells[id]);
            high[id] = MAX (high[id], cells[id]);
          }
      bits_of_all &= get_trait_bytes (&events[i]);
      bits_of_any |= get_trait_bytes (&events[i]);
    }
  low[LULL_COLUMN_TRAITS] = pack_trait_bytes (bits_of_all);
  high[LULL_COLUMN_TRAITS] = pack_trait_bytes (bits_of_any);
}

/* Sets the bases and widths, and returns the bytes that one event takes. */
static gsize
measure_columns (LullChunk *self, const LullEvent *events)
{
  gint64 low[LULL_N_COLUMNS];
  gint64 high[LULL_N_COLUMNS];
  gsize row_bytes = 0;

  bound_columns (events, self->n_events, low, high);
  for (guint id = 0; id < LULL_N_COLUMNS; id++)
    {
      for (guint64 range = (guint64) high[id] - (guint64) low[id]; range != 0; range >>= 8)
        self->width[id]++;
      self->base[id] = (guint64) low[id];
      row_bytes += self->width[id];
    }
  self->last_link = (guint64) high[LULL_COLUMN_LINK];
  return row_bytes;
}

/* Writes whole words, each over the tail of the one before. Inlined for each column, so that only its cell is made. */
__attribute__ ((always_inline)) static inline guint8 *
pack_column (const LullChunk *self, const LullEvent *events, LullColumnId id, guint8 *restrict bytes)
{
  const LullEvent *end = events + self->n_events;
  guint64 base = self->base[id];
  gsize width = self->width[id];

  for (const LullEvent *event = events; event < end && width > 0; event++, bytes += width)
    {
      gint64 cells[LULL_N_COLUMNS];
      guint64 word;

      get_cells (event, cells);
      word = GUINT64_TO_LE ((guint64) cells[id] - base);
      memcpy (bytes, &word, sizeof word);
    }
  return bytes;
}

static void
pack_columns (LullChunk *self, const LullEvent *events, GByteArray *columns)
{
  guint end = (guint) (columns->len + measure_columns (self, events) * self->n_events);
  guint8 *bytes = g_byte_array_set_size (columns, end + LULL_CHUNK_PADDING)->data + self->columns_at;

  bytes = pack_column (self, events, LULL_COLUMN_START, bytes);
  bytes = pack_column (self, events, LULL_COLUMN_DURATION, bytes);
  bytes = pack_column (self, events, LULL_COLUMN_NAME, bytes);
  bytes = pack_column (self, events, LULL_COLUMN_TRAITS, bytes);
  bytes = pack_column (self, events, LULL_COLUMN_LINK, bytes);
  bytes = pack_column (self, events, LULL_COLUMN_VALUE, bytes);
  pack_column (self, events, LULL_COLUMN_DETAIL, bytes);
  g_byte_array_set_size (columns, end);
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
  pack_columns (self, events, columns);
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
