#pragma once

/* What waited for what, in one window of time.
 *
 * A node is a call or a piece of GPU work, and has two points: its start and its end. The nodes of one thread or stream
 * form a chain, and are numbered in a row. So each point follows the point before it by number, except at the start of
 * a chain. Every other dependency is an edge. */

#include "analysis/shape/lull-shape.h"

typedef guint32 LullNodeId;
typedef guint32 LullPoint;

/* Also stands for the clock: nothing that a program changes can move it. */
#define LULL_NO_NODE ((LullNodeId) 0)

typedef enum
{
  LULL_NODE_CALL,
  LULL_NODE_WORK,
  LULL_NODE_JOIN,    /* the moment when several pieces of work have all ended */
  LULL_NODE_MEETING, /* the moment when all ranks have arrived in a collective */
} LullNodeType;

typedef enum
{
  LULL_NODE_LOST = 1 << 0,      /* a launch whose work is not in the capture */
  LULL_NODE_CAPTURED = 1 << 1,  /* a call that went into a graph, and ran nothing */
  LULL_NODE_FIRST_RUN = 1 << 2, /* as LULL_EVENT_FIRST_RUN */
  LULL_NODE_UNSURE = 1 << 3,    /* a copy that blocked, though its memory is not known to be pageable */
  LULL_NODE_SLOW = 1 << 4,      /* as LULL_EVENT_SLOW */
} LullNodeFlags;

typedef struct
{
  gint64 times_ns[2];
  guint32 edges[2]; /* the first edge into each point, or 0 */
  guint64 position;
  guint32 lane;
  guint32 chain;
  LullNameId name;
  LullNodeId partner; /* a call's first work, or the call that launched this work */
  LullNodeId sibling; /* the next work of the same call. For a call, its place among the sync records, from 1 */
  guint8 type;        /* LullNodeType */
  guint8 role;        /* LullRole */
  guint8 kind;        /* these three are as in LullEvent */
  guint8 direction;
  guint8 memory;
  guint8 flags;    /* LullNodeFlags */
  guint8 blocking; /* the LullCause for which a call waits for the GPU, or LULL_N_CAUSES */
} LullNode;

typedef enum
{
  LULL_EDGE_ORDER, /* stream order, or the order of a graph's nodes */
  LULL_EDGE_LAUNCH,
  LULL_EDGE_EVENT,
  LULL_EDGE_DEFAULT_STREAM,
  LULL_EDGE_BARRIER,       /* from a call that holds a stream, such as a semaphore wait, to its thread's next work */
  LULL_EDGE_LOOSE_BARRIER, /* to other work that it may have held */
  LULL_EDGE_AWAIT,         /* a call returns once work has ended */
  LULL_EDGE_WAKE,          /* a thread waited for another to hand over */
  LULL_EDGE_FOLLOW,        /* a thread keeps pace with another, which is no reason to blame that one */
  LULL_EDGE_BEAT,          /* a paced thread waits for the clock */
  LULL_EDGE_PART,          /* into a join, and into or out of a meeting */
  LULL_N_EDGE_KINDS
} LullEdgeKind;

typedef struct
{
  LullPoint from;
  guint32 next; /* into the same point, or 0 */
  guint32 via;  /* the call that made the dependency. For WAKE and BEAT, an index into the graph's handoffs */
  guint8 kind;  /* LullEdgeKind */
  guint8 cause; /* the LullCause of waiting for it, or LULL_N_CAUSES */
  guint8 confidence;
} LullEdge;

/* When a thread could go on after waiting between its calls, and the record of that wait. */
typedef struct
{
  gint64 time_ns;
  LullEventRef wait;
} LullHandoff;

typedef struct
{
  const LullTrack *track; /* NULL for a join or a meeting */
  LullNodeId first;
  LullNodeId end;
  gint64 work_ns;     /* that it ran or launched */
  guint32 feeder;     /* of a stream, the thread that launched most of it. Of a thread, the stream that it gave most */
  guint64 streams;    /* of a thread: a bit for each stream that it feeds, by chain modulo 64 */
  gboolean is_helper; /* a thread that launches next to nothing of its process's work */
} LullChain;

typedef struct
{
  LullSpan loaded;
  guint32 first_stream; /* chains */
  guint32 first_thread;
  guint32 end;
  GArray *long_calls; /* LullNodeId, by start: those that could have held a lock in the driver */
  gboolean uses_events;
} LullProcessGraph;

typedef struct
{
  const LullShape *shape;
  const LullCapture *capture;
  LullSpan span; /* it also holds what is in flight at either end */

  LullNode *nodes;
  guint32 n_nodes;
  LullEdge *edges;
  guint32 n_edges;
  GArray *chains;
  GArray *handoffs;
  LullProcessGraph *processes;

  gint64 latencies_ns[LULL_N_EDGE_KINDS]; /* what usually passes after each kind of dependency was met */
  gint64 contradiction_ns;                /* the most by which work starts before its launch */
  gboolean has_meetings;

  /* private */
  guint32 max_nodes;
  guint32 max_edges;
  guint32 *chain_of_track;
  GHashTable *launch_sizes;
} LullGraph;

LullGraph *lull_graph_new (const LullShape *shape);
void lull_graph_free (LullGraph *self);

/* Replaces the graph with that of @span. @only is the one process to take, or NULL for all. */
void lull_graph_build (LullGraph *self, LullSpan span, const LullProcess *only);

static inline LullPoint
lull_start_of (LullNodeId node)
{
  return node * 2;
}

static inline LullPoint
lull_end_of (LullNodeId node)
{
  return node * 2 + 1;
}

static inline LullNodeId
lull_node_of (LullPoint point)
{
  return point / 2;
}

static inline gint64
lull_graph_get_time (const LullGraph *self, LullPoint point)
{
  return self->nodes[point / 2].times_ns[point % 2];
}

static inline LullSpan
lull_node_get_span (const LullNode *self)
{
  return (LullSpan){ self->times_ns[0], self->times_ns[1] };
}

static inline gint64
lull_node_get_duration (const LullNode *self)
{
  return self->times_ns[1] - self->times_ns[0];
}

static inline LullRole
lull_node_get_base_role (const LullNode *self)
{
  return lull_role_get_base ((LullRole) self->role);
}

static inline gboolean
lull_node_has (const LullNode *self, LullTraits traits)
{
  return lull_role_has ((LullRole) self->role, traits);
}

/* Whether it is work other than a copy or communication. */
static inline gboolean
lull_node_computes (const LullNode *self)
{
  return self->type == LULL_NODE_WORK && self->kind != LULL_EVENT_COPY
         && !lull_node_has (self, LULL_TRAIT_COMMUNICATES);
}

static inline LullChain *
lull_graph_get_chain (const LullGraph *self, guint32 chain)
{
  return &g_array_index (self->chains, LullChain, chain);
}

/* Returns: (nullable) */
static inline const LullTrack *
lull_graph_get_track (const LullGraph *self, LullNodeId node)
{
  return lull_graph_get_chain (self, self->nodes[node].chain)->track;
}

static inline const LullProcessShape *
lull_graph_get_process (const LullGraph *self, LullNodeId node)
{
  return &self->shape->processes[lull_graph_get_track (self, node)->process->index];
}

/* The node before it in its chain, or LULL_NO_NODE. */
static inline LullNodeId
lull_graph_get_previous (const LullGraph *self, LullNodeId node)
{
  return node > lull_graph_get_chain (self, self->nodes[node].chain)->first ? node - 1 : LULL_NO_NODE;
}

static inline LullEventRef
lull_graph_get_ref (const LullGraph *self, LullNodeId node)
{
  const LullTrack *track = lull_graph_get_track (self, node);

  return track != NULL ? (LullEventRef){ track->id, self->nodes[node].lane, self->nodes[node].position }
                       : LULL_NO_EVENT;
}

/* These two return NULL after the last. */
static inline const LullEdge *
lull_graph_first_edge (const LullGraph *self, LullPoint point)
{
  guint32 index = self->nodes[point / 2].edges[point % 2];

  return index != 0 ? &self->edges[index] : NULL;
}

static inline const LullEdge *
lull_graph_next_edge (const LullGraph *self, const LullEdge *edge)
{
  return edge->next != 0 ? &self->edges[edge->next] : NULL;
}

static inline const LullHandoff *
lull_graph_get_handoff (const LullGraph *self, const LullEdge *edge)
{
  return &g_array_index (self->handoffs, LullHandoff, edge->via);
}

/* When the dependency was met. */
static inline gint64
lull_graph_get_edge_time (const LullGraph *self, const LullEdge *edge)
{
  return edge->kind == LULL_EDGE_BEAT ? lull_graph_get_handoff (self, edge)->time_ns
                                      : lull_graph_get_time (self, edge->from);
}

/* Returns: (nullable): the edge of this kind into @point that was met last. */
const LullEdge *lull_graph_find_edge (const LullGraph *self, LullPoint point, LullEdgeKind kind);

/* For a join or a meeting, the work that completed it. Any other node stands for itself. */
LullNodeId lull_graph_resolve (const LullGraph *self, LullNodeId node);

/* The chain of a track, or 0. */
static inline guint32
lull_graph_find_chain (const LullGraph *self, LullTrackId track)
{
  return self->chain_of_track[track];
}

/* Returns: (transfer container): the LullChain of each of the GPU's streams that the graph holds. */
GPtrArray *lull_graph_list_streams (const LullGraph *self, const LullGpu *gpu);

/* The first node of the chain whose start, or with @by_end whose end, lies after @time_ns; else the chain's end. */
LullNodeId lull_graph_find_after (const LullGraph *self, guint32 chain, gint64 time_ns, gboolean by_end);

/* The node of a call or of work, or LULL_NO_NODE if it lies outside the window. */
LullNodeId lull_graph_find_node (const LullGraph *self, const LullFound *found);

LullFound lull_graph_get_event (const LullGraph *self, LullNodeId node);

/* Returns: (nullable): another track of the thread that made @call. */
const LullTrack *lull_graph_get_thread_track (const LullGraph *self, LullNodeId call, LullTrackKind kind);

/* lull-claims.c */

/* The share of its GPU that a kernel can fill, from 0 to 1, or a negative number if its launch size is unknown. */
double lull_graph_get_claim (const LullGraph *self, const LullFound *kernel);

/* The share of the multiprocessors that get any of the kernel's blocks, or a negative number likewise. */
double lull_graph_get_reach (const LullGraph *self, LullNodeId work);

/* lull-loading.c */

/* How much of @span the overhead records of @role on the thread of @call cover, or -1. Some profilers name no thread.
 */
gint64 lull_graph_find_overhead (const LullGraph *self, LullNodeId call, LullSpan span, LullRole role,
                                 LullFound *record);

/* Whether the call launches a kernel that the process has not run before, as far as the capture goes back. */
gboolean lull_graph_is_first_launch (const LullGraph *self, LullNodeId call);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullGraph, lull_graph_free)
