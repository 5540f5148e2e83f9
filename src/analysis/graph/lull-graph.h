#pragma once

/* The dependency graph of one window of time: what each call and each piece of GPU work waited for.
 *
 * - A node is a call or a piece of GPU work.
 * - A point is the start or the end of a node. Node n has the points 2n and 2n + 1.
 * - A chain is the nodes of one thread or stream, in order. (It is unrelated to a finding's chain of evidence.)
 * - An edge says that one point could not happen before another.
 * - A join or a meeting is an extra node, in a chain of its own, that waits for several others.
 *
 * The nodes of a chain have consecutive ids, so within a chain each point p depends on point p - 1. That order is
 * implicit. Every other dependency is stored as an edge. */

#include "analysis/shape/lull-shape.h"

typedef guint32 LullNodeId;
typedef guint32 LullPoint;

/* Node 0 is a dummy. Its points never move in a replay, so an edge from it stands for a wait for the clock. */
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
  LULL_NODE_CAPTURED = 1 << 1,  /* a call made during stream capture: it was recorded into a CUDA graph */
  LULL_NODE_FIRST_RUN = 1 << 2, /* as LULL_EVENT_FIRST_RUN */
  LULL_NODE_UNSURE = 1 << 3,    /* a copy call that blocked, though its memory is not known to be pageable */
  LULL_NODE_SLOW = 1 << 4,      /* as LULL_EVENT_SLOW */
} LullNodeFlags;

typedef struct
{
  gint64 times_ns[2]; /* of its start and its end */
  guint32 edges[2];   /* the first edge into each point, or 0 */
  guint64 position;   /* with the lane, where its event lies on the chain's track */
  guint32 lane;
  guint32 chain;
  LullNameId name;
  LullNodeId partner; /* of a call: the first work it launched. Of work: the call that launched it */
  LullNodeId sibling; /* of work: the next work of the same call. Of a call: its sync record's index + 1 */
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
  LULL_EDGE_ORDER,  /* stream order, or the order of a graph's nodes */
  LULL_EDGE_LAUNCH, /* from a call to the work that it launched */
  LULL_EDGE_EVENT,  /* a stream waits for a CUDA event */
  LULL_EDGE_DEFAULT_STREAM,
  LULL_EDGE_BARRIER,       /* from a call that blocks a stream, such as a semaphore wait, to that stream's work */
  LULL_EDGE_LOOSE_BARRIER, /* the same, where the stream is only a guess */
  LULL_EDGE_AWAIT,         /* a call returns once work has ended */
  LULL_EDGE_WAKE,          /* a thread resumed because another thread had finished something */
  LULL_EDGE_FOLLOW,        /* a thread moves in step with another, but that one is not blamed for the wait */
  LULL_EDGE_BEAT,          /* a paced thread waits for its next period (see lull-pacing.h) */
  LULL_EDGE_PART,          /* into a join, and into or out of a meeting */
  LULL_N_EDGE_KINDS
} LullEdgeKind;

typedef struct
{
  LullPoint from;
  guint32 next; /* the next edge into the same point, or 0 */
  guint32 via;  /* the call that made the dependency. For WAKE and BEAT, an index into the graph's handoffs */
  guint8 kind;  /* LullEdgeKind */
  guint8 cause; /* the LullCause to report if this edge held something up, or LULL_N_CAUSES */
  guint8 confidence;
} LullEdge;

/* The end of a thread's wait between two calls: when it could resume, and the event that shows the wait, if any. */
typedef struct
{
  gint64 time_ns;
  LullEventRef wait;
} LullHandoff;

typedef struct
{
  const LullTrack *track; /* NULL for a join or a meeting */
  LullNodeId first;
  LullNodeId end;     /* one past the last node */
  gint64 work_ns;     /* the GPU time that the stream ran, or that the thread launched */
  guint32 feeder;     /* a chain: the thread that launches most on this stream, or this thread's main stream */
  guint64 streams;    /* of a thread: a bit for each stream that it feeds, by chain modulo 64 */
  gboolean is_helper; /* a thread that launches almost none of its process's work */
} LullChain;

typedef struct
{
  LullSpan loaded;      /* the window, widened to the calls and work in flight at its ends */
  guint32 first_stream; /* its chains: streams from here, then threads from first_thread up to end */
  guint32 first_thread;
  guint32 end;
  GArray *long_calls; /* LullNodeId, by start: calls long enough to have held a lock in the driver */
  gboolean uses_events;
} LullProcessGraph;

typedef struct
{
  const LullShape *shape;
  const LullCapture *capture;
  LullSpan span; /* the window. The graph also holds what is in flight at either end */

  LullNode *nodes;
  guint32 n_nodes;
  LullEdge *edges;
  guint32 n_edges;
  GArray *chains;
  GArray *handoffs;
  LullProcessGraph *processes;

  gint64 latencies_ns[LULL_N_EDGE_KINDS]; /* the usual delay after a dependency of each kind is met */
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

/* Rebuilds the graph for the window @span. @only is the one process to include, or NULL for all. */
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

/* Whether the node is GPU work other than a copy or communication. */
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

/* The node before @node in its chain, or LULL_NO_NODE. */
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

/* These two iterate over the edges into @point, and return NULL after the last. */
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

/* For a join or a meeting, returns the work that reached it last. Returns any other node unchanged. */
LullNodeId lull_graph_resolve (const LullGraph *self, LullNodeId node);

/* The chain of a track, or 0 if the graph does not hold the track. */
static inline guint32
lull_graph_find_chain (const LullGraph *self, LullTrackId track)
{
  return self->chain_of_track[track];
}

/* Returns: (transfer container): the LullChain of each of the GPU's streams that the graph holds. */
GPtrArray *lull_graph_list_streams (const LullGraph *self, const LullGpu *gpu);

/* The first node of @chain that starts after @time_ns or, with @by_end, that ends after it. Returns the chain's `end`
 * if there is none. */
LullNodeId lull_graph_find_after (const LullGraph *self, guint32 chain, gint64 time_ns, gboolean by_end);

/* The node of a call or of work, or LULL_NO_NODE if it lies outside the window. */
LullNodeId lull_graph_find_node (const LullGraph *self, const LullFound *found);

LullFound lull_graph_get_event (const LullGraph *self, LullNodeId node);

/* Returns: (nullable): another track of the thread that made @call. */
const LullTrack *lull_graph_get_thread_track (const LullGraph *self, LullNodeId call, LullTrackKind kind);

/* lull-claims.c */

/* A kernel's claim: the share of its GPU that its blocks can occupy, from 0 to 1. Negative if the capture lacks its
 * launch configuration or the GPU's size. */
double lull_graph_get_claim (const LullGraph *self, const LullFound *kernel);

/* A kernel's reach: the share of the multiprocessors that get at least one of its blocks. Negative if unknown. */
double lull_graph_get_reach (const LullGraph *self, LullNodeId work);

/* lull-loading.c */

/* How much of @span is covered by the profiler's overhead records with @role, or -1 if there are none. Searches the
 * thread of @call, or else the records that name no thread. */
gint64 lull_graph_find_overhead (const LullGraph *self, LullNodeId call, LullSpan span, LullRole role,
                                 LullFound *record);

/* Whether the call launches a kernel that the process has not run before, as far as the capture goes back. */
gboolean lull_graph_is_first_launch (const LullGraph *self, LullNodeId call);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullGraph, lull_graph_free)
