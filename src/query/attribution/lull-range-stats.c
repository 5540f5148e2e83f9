/* The statistics of ranges, with what the call tree knows of each name. */

#include "query/attribution/lull-attribution.h"
#include "query/lull-large.h"

typedef struct
{
  gint64 self_ns;
  gint64 gpu_ns;
  gint64 self_gpu_ns;
  guint64 n_open; /* how often the name is on the path from the top */
} NameSums;

typedef struct
{
  gint64 gpu_ns; /* with that of all below */
  guint32 first_child;
  guint32 next_sibling;
} Branch;

static Branch *
make_branches (const LullCallTree *tree)
{
  Branch *branches = lull_new_large (Branch, tree->nodes->len);

  for (guint i = tree->nodes->len; i-- > LULL_NODE_TOP + 1;)
    {
      const LullCallNode *node = lull_call_tree_get (tree, i);
      Branch *parent = &branches[node->parent];

      branches[i].gpu_ns = lull_add_saturating (branches[i].gpu_ns, node->self_gpu_ns);
      branches[i].next_sibling = parent->first_child;
      parent->gpu_ns = lull_add_saturating (parent->gpu_ns, branches[i].gpu_ns);
      parent->first_child = i;
    }
  return branches;
}

/* A range nested in another of the same name is not counted twice. */
static NameSums *
sum_by_name (const LullCallTree *tree)
{
  g_autofree Branch *branches = make_branches (tree);
  NameSums *by_name = lull_new_large (NameSums, tree->capture->n_names);

  for (guint32 at = branches[LULL_NODE_TOP].first_child, next; at != 0; at = next)
    {
      const LullCallNode *node = lull_call_tree_get (tree, at);
      NameSums *sums = &by_name[node->name];

      if (node->flags & LULL_NODE_FOUND)
        sums->self_ns = lull_add_saturating (sums->self_ns, node->self_ns);
      sums->self_gpu_ns = lull_add_saturating (sums->self_gpu_ns, node->self_gpu_ns);
      if (sums->n_open++ == 0)
        sums->gpu_ns = lull_add_saturating (sums->gpu_ns, branches[at].gpu_ns);

      for (next = branches[at].first_child; next == 0 && at != LULL_NODE_TOP;
           at = lull_call_tree_get (tree, at)->parent)
        {
          by_name[lull_call_tree_get (tree, at)->name].n_open--;
          next = branches[at].next_sibling;
        }
    }
  return by_name;
}

LullStats *
lull_range_stats_new (const LullCapture *capture, const LullScope *scope, GCancellable *cancellable, GError **error)
{
  LullCallTree *tree = lull_call_tree_new (capture, scope, LULL_CALL_TREE_BY_NAME, cancellable, error);
  g_autofree NameSums *by_name = NULL;
  LullScope of_threads = *scope;
  LullStats *self;

  if (tree == NULL)
    return NULL;
  if (!tree->picks_threads)
    of_threads.tracks = NULL;
  by_name = sum_by_name (tree);
  lull_call_tree_free (tree);

  self = lull_stats_new (capture, LULL_GROUP_RANGE, &of_threads, cancellable, error);
  for (guint i = 0; self != NULL && i < self->n_rows; i++)
    {
      LullStatsRow *row = &self->rows[i];

      row->self_ns = by_name[row->name].self_ns;
      row->gpu_ns = by_name[row->name].gpu_ns;
      row->self_gpu_ns = by_name[row->name].self_gpu_ns;
      self->self_gpu_ns = lull_add_saturating (self->self_gpu_ns, row->self_gpu_ns);
    }
  return self;
}
