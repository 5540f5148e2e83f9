#pragma once

/* From causes to what a programmer did. A mistake is recognised by its mechanism and by frameworks' own names, never
 * by a name that the user chose. It takes over the stalls that it causes, so that they make one finding. */

#include "analysis/causes/lull-stalls.h"
#include "analysis/words/lull-phrases.h"

/* A stretch of one thread's time that a mistake takes up. */
typedef struct
{
  LullSpan span;
  guint32 chain;
  LullMistake mistake;
  LullEventRef range; /* that shows it, or LULL_NO_EVENT */
} LullEpisode;

/* A framework's range. */
typedef struct
{
  LullFound range;
  const LullThread *thread;
  guint32 chain; /* of that thread's calls, or 0 */
} LullMark;

typedef struct
{
  const LullGraph *graph;
  LullStalls *stalls;
  LullMistake *owners; /* by node: the mistake in whose episode a call lies */
  GArray *episodes;

  /* For a fix that lets work run beside compute: the most that this can gain. */
  gint64 limits_ns[LULL_N_CAUSES];
  gint64 roles_ns[LULL_N_ROLES]; /* the steady state's work, by role */

  /* private */
  GArray *marks[LULL_N_ROLES];
} LullInquiry;

/* One GPU's work in the steady state. */
typedef struct
{
  LullInquiry *inquiry;
  const LullGraph *graph;
  const LullGpu *gpu;
  LullSpan steady;          /* within the window */
  const GPtrArray *streams; /* LullChain */
  guint32 first_stall;      /* those from here on are about this work */
} LullWorkload;

/* What a mistake's fix takes out of the replay. */
typedef enum
{
  LULL_FIX_STALLS,   /* its stalls */
  LULL_FIX_HOST,     /* all host time in its episodes, and their waits for the GPU */
  LULL_FIX_EPISODES, /* also the GPU work that they launch */
  LULL_FIX_BALANCE,  /* nothing, but all GPUs get the same amount to compute */
} LullFix;

typedef struct
{
  const char *id; /* public, so it never changes */
  const char *label;
  void (*find) (LullInquiry *inquiry, LullMistake mistake);            /* nullable, as are the next two */
  void (*guess) (LullInquiry *inquiry, LullMistake mistake);           /* gets only what no find() has taken */
  void (*examine) (const LullWorkload *workload, LullMistake mistake); /* looks at a busy GPU */
  LullFix fix;
  LullPhrases phrases;
} LullMistakeInfo;

/* Returns: (nullable) */
const LullMistakeInfo *lull_mistake_get_info (LullMistake mistake);

/* Sets the mistake of the stalls that have one. */
LullInquiry *lull_inquiry_new (LullStalls *stalls);
void lull_inquiry_free (LullInquiry *self);

/* lull-busy.c: adds stalls of the work family. @exposures holds what lull_list_exposures() gives for each GPU. */
void lull_inquiry_examine_work (LullInquiry *self, GArray *const *exposures);

/* Adds a stall for @span of @work, which a fix would scale by @factor. */
LullStall *lull_workload_add (const LullWorkload *self, LullNodeId work, LullSpan span, LullCause cause, double factor);

/* Whether the work is of the steady state, and does not go away with the mistake that launched it. */
gboolean lull_workload_includes (const LullWorkload *self, const LullNode *work);

/* Whether so much time is worth a finding. */
gboolean lull_workload_is_substantial (const LullWorkload *self, gint64 total_ns);

void lull_workload_find_slow_runs (const LullWorkload *self); /* lull-slow-runs.c */
void lull_workload_examine_kinds (const LullWorkload *self);  /* lull-kinds.c */
void lull_workload_find_mistakes (const LullWorkload *self);  /* lull-mistakes.c */

/* lull-inquiry.c: tools for recognising a mistake. */

/* Returns: (transfer none): LullMark items with this role or a variety of it, by thread and start, outer ones first. */
const GArray *lull_inquiry_get_marks (LullInquiry *self, LullRole role);

/* Episodes come in order within a thread. What lies inside the previous one is left out. */
void lull_inquiry_add_episode (LullInquiry *self, LullMistake mistake, guint32 chain, LullSpan span,
                               LullEventRef range);

/* Gives the mistake the stalls in its episodes that have none yet. */
void lull_inquiry_claim_episodes (LullInquiry *self, LullMistake mistake, LullConfidence confidence);

/* Both of the above, for each mark with @role. */
void lull_inquiry_claim_marks (LullInquiry *self, LullMistake mistake, LullRole role);

/* Gives the calls that drained the GPU, and their mistakes, the host time that they expose. */
void lull_inquiry_pass_to_drains (LullInquiry *self);

/* Whether the stall is the program's, and belongs to no mistake yet. */
gboolean lull_stall_is_open (const LullStall *self);
void lull_stall_claim (LullStall *self, LullMistake mistake, LullConfidence confidence);

/* From the end of the thread's last call before @span to the start of its first call after it. */
LullSpan lull_inquiry_widen (const LullInquiry *self, guint32 chain, LullSpan span);

gboolean lull_inquiry_is_steady (const LullInquiry *self, guint32 chain, gint64 time_ns);
gboolean lull_inquiry_runs_python (const LullInquiry *self, guint32 chain);

static inline gboolean
lull_chain_is_thread (const LullChain *self)
{
  return self->track != NULL && self->track->kind == LULL_TRACK_CALLS;
}

extern const LullMistakeInfo lull_garbage_collection, lull_interpreter_lock;                  /* lull-python.c */
extern const LullMistakeInfo lull_loader_restart, lull_data_loader;                           /* lull-loading.c */
extern const LullMistakeInfo lull_compilation, lull_autotuning, lull_graph_rebuild;           /* lull-compiling.c */
extern const LullMistakeInfo lull_checkpoint, lull_allocator_churn;                           /* lull-chores.c */
extern const LullMistakeInfo lull_read_back, lull_blocking_upload, lull_anomaly_detection;    /* lull-reading.c */
extern const LullMistakeInfo lull_unfused_optimizer, lull_serving_host, lull_eager_execution; /* lull-launching.c */
extern const LullMistakeInfo lull_host_operator, lull_input_preparation;                      /* lull-host-code.c */
extern const LullMistakeInfo lull_unfused_attention, lull_small_collectives;                  /* lull-pieces.c */
extern const LullMistakeInfo lull_small_grid;                                                 /* lull-small-grids.c */
extern const LullMistakeInfo lull_cpu_quota, lull_too_few_cores;                              /* lull-cores.c */
extern const LullMistakeInfo lull_pipeline_bubble, lull_uneven_ranks;                         /* lull-balance.c */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullInquiry, lull_inquiry_free)
