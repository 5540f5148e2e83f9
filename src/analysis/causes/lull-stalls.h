#pragma once

/* Finds the stalls in a graph, and the cause of each. Harmless waits are stored as stalls too, so that every moment has
 * an explanation.
 *
 * - A stall's root is another stall that caused it. Only roots count towards findings, so no time counts twice.
 * - A stall's links are the events that prove it. They become the chain of an occurrence (lull-finding.h).
 * - A drain is a call that waits until the GPU has finished its queued work, such as a synchronization. The GPU then
 *   idles until the next launch. The host time in between is exposed: without the drain, it would have overlapped GPU
 *   work. */

#include <string.h>

#include "analysis/graph/lull-graph.h"
#include "query/lull-stems.h"

#define LULL_MAX_STALL_LINKS 7

#define LULL_NO_STALL G_MAXUINT32

/* One wait, or the part of a wait that has one cause. */
typedef struct
{
  LullSpan span;
  gint64 lost_ns; /* the length of the span, unless a rule sets less */

  /* What a fix changes in the replay */
  gint64 cut_ns;       /* the fix takes this much out of the time before @point */
  gint64 launching_ns; /* for launch overhead that was passed to a drain: its former cut_ns */
  LullPoint point;     /* what was delayed */
  LullPoint blocker;   /* a dependency of @point that a rule found and the graph lacks, or 0 */

  guint32 chain;     /* the thread or stream that waited */
  guint32 root;      /* the index of the stall that counts instead of this one, or LULL_NO_STALL */
  LullNodeId behind; /* the work that it waited for */
  LullNodeId drain;  /* for host time: the drain that exposed it */
  LullNodeId waiter; /* if this stall made its rank late: another rank's collective that waited */
  LullNodeId late;   /* and this rank's kernel in the same collective */

  LullNameId culprit; /* stalls with the same cause and culprit make one finding */
  guint32 party;      /* splits that finding further, as by late GPU or by held-up process */
  guint8 cause;       /* LullCause */
  guint8 confidence;  /* LullConfidence */
  LullMistake mistake;
  guint8 has_site; /* the culprit is a range; all host time in it makes one finding, whatever the cause */
  guint8 n_links;
  guint8 parts[LULL_MAX_STALL_LINKS]; /* the LullPart of each link */
  LullEventRef links[LULL_MAX_STALL_LINKS];
} LullStall;

/* A span in which a GPU was idle, and the index of the stall that explains it. */
typedef struct
{
  LullSpan span;
  guint32 stall;
} LullIdle;

typedef struct
{
  const LullGraph *graph;
  GArray *stalls;        /* LullStall: those of calls and work, by chain and time; then all later additions */
  guint32 *chain_starts; /* by chain: the index of its first stall. An extra entry ends the last chain's */
  GArray *idle;          /* the idle list: LullIdle items, by GPU and then by time */
  guint32 *gpu_starts;   /* by GPU: the index of its first LullIdle, again with an extra entry */

  /* private */
  LullStems *stems;
  gint64 *counted_until_ns; /* by node: how far the host time before it has been counted */
  GArray *scratch;
} LullStalls;

/* Finds the waits of calls and work, and explains each GPU's idle time. */
LullStalls *lull_stalls_new (const LullGraph *graph);
void lull_stalls_free (LullStalls *self);

static inline LullStall *
lull_stalls_get (const LullStalls *self, guint32 index)
{
  return &g_array_index (self->stalls, LullStall, index);
}

/* Follows `root` to the stall that counts. That can be the stall at @index itself. */
LullStall *lull_stalls_get_root (const LullStalls *self, guint32 index);

/* Appends a copy of @stall and returns its index. This may move all other stalls. */
guint32 lull_stalls_add (LullStalls *self, const LullStall *stall);

/* The index of the first stall in @chain's calls or work that ends after @time_ns, or chain_starts[chain + 1]. */
guint32 lull_stalls_find (const LullStalls *self, guint32 chain, gint64 time_ns);

static inline gboolean
lull_stall_counts (const LullStall *self)
{
  return self->root == LULL_NO_STALL && lull_cause_get_family ((LullCause) self->cause) != LULL_FAMILY_HARMLESS;
}

static inline void
lull_stall_begin (LullStall *self, const LullGraph *graph, LullPoint point, LullSpan span)
{
  memset (self, 0, G_STRUCT_OFFSET (LullStall, links));
  self->span = span;
  self->point = point;
  self->chain = graph->nodes[lull_node_of (point)].chain;
  self->root = LULL_NO_STALL;
}

static inline void
lull_stall_link (LullStall *self, LullPart part, LullEventRef event)
{
  if (event.track == LULL_NO_TRACK || self->n_links == LULL_MAX_STALL_LINKS)
    return;
  self->parts[self->n_links] = (guint8) part;
  self->links[self->n_links++] = event;
}

static inline void
lull_stall_link_node (LullStall *self, const LullGraph *graph, LullPart part, LullNodeId node)
{
  lull_stall_link (self, part, lull_graph_get_ref (graph, node));
}

/* Links the work that was waited for, and the call that launched it. */
void lull_stall_link_blocker (LullStall *self, const LullGraph *graph, const LullFound *work);
void lull_stall_link_blocker_node (LullStall *self, const LullGraph *graph, LullNodeId work);

/* Removes the culprit and its evidence from the end of the links, so that another culprit can take its place. */
void lull_stall_drop_culprit (LullStall *self);

/* The first link that plays @part, or LULL_NO_EVENT. */
LullEventRef lull_stall_get_link (const LullStall *self, LullPart part);

/* Sets the cause. Always returns TRUE, so that a rule can end with "return lull_stall_blame (...)". */
static inline gboolean
lull_stall_blame (LullStall *self, LullCause cause, LullConfidence confidence, LullNameId culprit)
{
  self->cause = (guint8) cause;
  self->confidence = (guint8) confidence;
  self->culprit = culprit;
  return TRUE;
}

/* lull-host.c */

/* Adds stalls for what a thread did between its calls during @span, whether or not a GPU was idle. Unless @all is set,
 * only stretches of at least LULL_NOTABLE_NS are added. */
void lull_stalls_explain_host (LullStalls *self, guint32 chain, LullSpan span, gboolean all);

/* Adds stalls for the short gaps in which the thread launched work more slowly than its stream ran it, although other
 * work kept the GPU busy. Such time is lost only on the critical path, so @span must lie on that path. */
void lull_stalls_explain_starving (LullStalls *self, guint32 chain, LullSpan span);

/* lull-exposure.c */

/* Blames exposed host time on the drain before it, because removing the drain would hide that time. Stalls that belong
 * to another mistake than the drain's are left alone. @owners gives the mistake of each node. */
void lull_stalls_pass_to_drains (LullStalls *self, const LullMistake *owners);

/* lull-sites.c */

/* Finds a site: the range that best tells a user where @thread was during most of @span. @thread may be NULL. */
gboolean lull_find_site (const LullShape *shape, const LullThread *thread, LullSpan span, LullFound *site);

/* The innermost frame of the user's own code that covers most of @span, or LULL_NO_EVENT. */
LullEventRef lull_find_user_frame (const LullShape *shape, const LullThread *thread, LullSpan span);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullStalls, lull_stalls_free)
