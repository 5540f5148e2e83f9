#include "import/sqlite/lull-edges.h"

#include "model/lull-sorted.h"

typedef struct
{
  guint64 owner;
  guint table;
  GArray *edges;
} Group;

struct _LullEdges
{
  GHashTable *by_owner;
  GPtrArray *groups; /* in order of arrival */
};

static guint
hash_group (gconstpointer data)
{
  const Group *group = data;

  return (guint) (group->owner ^ group->owner >> 24) + group->table;
}

static gboolean
groups_equal (gconstpointer a, gconstpointer b)
{
  const Group *first = a;
  const Group *second = b;

  return first->owner == second->owner && first->table == second->table;
}

static void
free_group (gpointer data)
{
  Group *group = data;

  g_array_unref (group->edges);
  g_free (group);
}

LullEdges *
lull_edges_new (void)
{
  LullEdges *self = g_new0 (LullEdges, 1);

  self->by_owner = g_hash_table_new (hash_group, groups_equal);
  self->groups = g_ptr_array_new_with_free_func (free_group);
  return self;
}

void
lull_edges_free (LullEdges *self)
{
  g_hash_table_unref (self->by_owner);
  g_ptr_array_unref (self->groups);
  g_free (self);
}

static GArray *
get_edges (LullEdges *self, guint table, guint64 owner)
{
  Group *group = g_hash_table_lookup (self->by_owner, &(Group){ owner, table });

  if (group == NULL)
    {
      group = g_new (Group, 1);
      *group = (Group){ owner, table, g_array_new (FALSE, FALSE, sizeof (LullEdge)) };
      g_hash_table_add (self->by_owner, group);
      g_ptr_array_add (self->groups, group);
    }
  return group->edges;
}

void
lull_edges_add (LullEdges *self, guint table, guint64 owner, const LullEdge *edge)
{
  g_array_append_vals (get_edges (self, table, owner), edge, 1);
}

void
lull_edges_take (LullEdges *self, LullEdges *other)
{
  for (guint i = 0; i < other->groups->len; i++)
    {
      const Group *group = other->groups->pdata[i];

      g_array_append_vals (get_edges (self, group->table, group->owner), group->edges->data, group->edges->len);
    }
  g_hash_table_remove_all (other->by_owner);
  g_ptr_array_set_size (other->groups, 0);
}

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  const LullEdge *first = a;
  const LullEdge *second = b;

  if (first->order != second->order)
    return LULL_COMPARE (first->order, second->order);
  return LULL_COMPARE (first->detail, second->detail);
}

static gboolean
is_sorted (const GArray *edges)
{
  for (guint i = 1; i < edges->len; i++)
    if (compare_edges (&g_array_index (edges, LullEdge, i - 1), &g_array_index (edges, LullEdge, i)) > 0)
      return FALSE;
  return TRUE;
}

void
lull_edges_foreach (LullEdges *self, LullEdgesFunc func, gpointer data)
{
  for (guint i = 0; i < self->groups->len; i++)
    {
      const Group *group = self->groups->pdata[i];

      if (!is_sorted (group->edges))
        g_array_sort (group->edges, compare_edges);
      func (group->table, group->owner, &g_array_index (group->edges, LullEdge, 0), group->edges->len, data);
    }
}
