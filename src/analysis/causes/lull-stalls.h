#pragma once

/* The waits in a graph, each with its cause. */

#include <string.h>

#include "analysis/graph/lull-graph.h"
#include "query/lull-stems.h"

#define LULL_MAX_STALL_LINKS 7

#define LULL_NO_STALL G_MAXUINT32

/* One stretch of one wait. */
typedef struct
{
  LullSpan span;
  gint64 lost_ns; /* its length, unless set to less */

  /* What a fix changes */
  gint64 cut_ns;       /* so much of the time before @point goes away */
  gint64 launching_ns; /* what its cut was, for a gap between launches that went to a drain */
  LullPoint point;     /* what was delayed */
  LullPoint blocker;   /* what that turned out to wait for, beyond the graph's edges; or 0 */

  guint32 chain;     /* where the waiting happened */
  guint32 root;      /* the stall that counts in its place, or LULL_NO_STALL */
  LullNodeId behind; /* the work that it waited for */
  LullNodeId drain;  /* for host time, the call that had just waited for the GPU to run dry */
  LullNodeId waiter; /* for a late rank's stall: a collective that waited on another rank, and the late one's own */
  LullNodeId late;

  LullNameId culprit; /* what groups it with others of its cause */
  guint32 party;      /* groups it further: the late rank's GPU, or the process that was held up */
  guint8 cause;       /* LullCause */
  guint8 confidence;  /* LullConfidence */
  LullMistake mistake;
  guint8 has_site; /* the culprit is a range, which groups host time of any cause */
  guint8 n_links;
  guint8 parts[LULL_MAX_STALL_LINKS];
  LullEventRef links[LULL_MAX_STALL_LINKS];
} LullStall;

/* A stretch in which a GPU was idle, and why. */
typedef struct
{
  LullSpan span;
  guint32 stall;
} LullIdle;

typedef struct
{
  const LullGraph *graph;
  GArray *stalls;        /* first those of calls and work, by chain and time; then those of host time */
  guint32 *chain_starts; /* where each chain's begin among the former, and one more */
  GArray *idle;          /* by GPU, then by time */
  guint32 *gpu_starts;   /* where each GPU's begin, and one more */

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

/* The stall that counts for this one, which may be itself. */
LullStall *lull_stalls_get_root (const LullStalls *self, guint32 index);

/* Returns its index. */
guint32 lull_stalls_add (LullStalls *self, const LullStall *stall);

/* The first of a chain's calls' or work's stalls that ends after @time_ns, or the end of that chain's. */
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

/* Takes the culprit and its evidence off the end of the chain, to make room for another. */
void lull_stall_drop_culprit (LullStall *self);

/* The first link that plays @part, or LULL_NO_EVENT. */
LullEventRef lull_stall_get_link (const LullStall *self, LullPart part);

/* Returns TRUE, so that a rule can end with it. */
static inline gboolean
lull_stall_blame (LullStall *self, LullCause cause, LullConfidence confidence, LullNameId culprit)
{
  self->cause = (guint8) cause;
  self->confidence = (guint8) confidence;
  self->culprit = culprit;
  return TRUE;
}

/* lull-host.c */

/* Adds stalls for what a thread did between its calls during @span, although no GPU need have been idle. Only those of
 * notable length are added unless @all is set. */
void lull_stalls_explain_host (LullStalls *self, guint32 chain, LullSpan span, gboolean all);

/* Adds stalls for the short times in which the thread launched more slowly than its stream ran, although other work
 * kept the GPU busy meanwhile. Only on the critical path is such time lost. */
void lull_stalls_explain_starving (LullStalls *self, guint32 chain, LullSpan span);

/* lull-exposure.c */

/* Host time that would have been hidden behind the GPU's work, had its thread not just waited for that work, goes to
 * the waiting call. Leaves the stalls that belong to a mistake. @owners has the mistake of each node. */
void lull_stalls_pass_to_drains (LullStalls *self, const LullMistake *owners);

/* lull-sites.c */

/* The range that best tells a user where @thread was during most of @span. @thread may be NULL. */
gboolean lull_find_site (const LullShape *shape, const LullThread *thread, LullSpan span, LullFound *site);

/* The innermost frame of the user's own code that covers most of @span, or LULL_NO_EVENT. */
LullEventRef lull_find_user_frame (const LullShape *shape, const LullThread *thread, LullSpan span);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullStalls, lull_stalls_free)
