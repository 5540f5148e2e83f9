#pragma once

/* The one pass over a capture's calls, in the order in which they were made. It follows what waits for what, holding
 * only the work in flight, names the cause of each wait, and replays the run as it goes. */

#include "analysis/lull-analysis.h"
#include "analysis/lull-pacing.h"
#include "analysis/sweep/lull-ledger.h"
#include "analysis/sweep/lull-replay.h"

/* Sees what a sweep over a short window finds. Any of the functions may be NULL. */
typedef struct
{
  /* Says why @track did nothing during the stall's span. A GPU is its BUSY track. Later answers are better ones. */
  void (*on_answer) (LullTrackId track, const LullStall *stall, gpointer data);

  /* @call is that which launched the work, or in whose course the stall was found. */
  void (*on_stall) (LullEventRef call, const LullStall *stall, gpointer data);
  void (*on_work) (LullEventRef call, LullEventRef ref, const LullEvent *work, gpointer data);
  gpointer data;
} LullObserver;

typedef struct
{
  const LullCapture *capture;
  const LullPace *paces; /* by thread */
  LullSpan run;
  LullSpan window;              /* the calls to read */
  LullSpan span;                /* what to count */
  guint64 max_calls;            /* 0 for all */
  LullLedger *ledger;           /* nullable */
  const LullObserver *observer; /* nullable */
  GCancellable *cancellable;
} LullSweepOptions;

typedef struct
{
  LullMoment end; /* of the run */
  double gains[LULL_N_SCENARIOS];
  double step_gains[LULL_N_SCENARIOS];
  gint64 startup_end_ns;
  LullBreakdown *breakdowns; /* by GPU; only idle time that has a cause */
  gint32 *fed_gpus;          /* by thread: the GPU that it launched on last, or -1 */
} LullSweepResult;

LullSweepResult *lull_sweep (const LullSweepOptions *options);
void lull_sweep_result_free (LullSweepResult *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullSweepResult, lull_sweep_result_free)
