#pragma once

/* The terms in which findings are stated: causes and their families, confidences, phases and bounds. docs/causes
 * describes every cause. */

#include <glib.h>

typedef enum
{
  LULL_CAUSE_EXTERNAL_SEMAPHORE,
  LULL_CAUSE_EVENT_WAIT,
  LULL_CAUSE_DEFAULT_STREAM,
  LULL_CAUSE_HOST_CALLBACK,
  LULL_CAUSE_GPU_SATURATED,
  LULL_CAUSE_COPY_ENGINE,
  LULL_CAUSE_FALSE_DEPENDENCY,
  LULL_CAUSE_OTHER_PROCESS,
  LULL_CAUSE_SUBMIT_BATCHING,
  LULL_CAUSE_COLLECTIVE_WAIT,
  LULL_CAUSE_PAGE_FAULT,
  LULL_CAUSE_PAGEABLE_COPY,
  LULL_CAUSE_SYNC_COPY,
  LULL_CAUSE_IMPLICIT_SYNC,
  LULL_CAUSE_EXPLICIT_SYNC,
  LULL_CAUSE_QUEUE_FULL,
  LULL_CAUSE_DRIVER_LOCK,
  LULL_CAUSE_ALLOCATION,
  LULL_CAUSE_CONTEXT_INIT,
  LULL_CAUSE_MODULE_LOAD,
  LULL_CAUSE_LAUNCH_BOUND,
  LULL_CAUSE_HOST_WAIT,
  LULL_CAUSE_HOST_COMPUTE,
  LULL_CAUSE_GPU_FAULT,
  LULL_CAUSE_PROFILER_OVERHEAD,
  LULL_CAUSE_MISSING_RECORDS,
  LULL_CAUSE_UNEXPLAINED,

  /* What a busy GPU spends its time on */
  LULL_CAUSE_SLOW_KERNEL,
  LULL_CAUSE_SERIAL_COPY,
  LULL_CAUSE_STAGED_COPY,
  LULL_CAUSE_EXPOSED_COMMUNICATION,
  LULL_CAUSE_SLOW_MATH,
  LULL_CAUSE_LAYOUT_CONVERSION,
  LULL_CAUSE_UNFUSED_KERNELS,

  /* Harmless waits. They are never findings, and appear only in breakdowns and as answers to "why?". */
  LULL_CAUSE_PACING,
  LULL_CAUSE_LATENCY,      /* the usual microseconds from a launch, or from one piece of work, to the next */
  LULL_CAUSE_AWAITED_WORK, /* a thread or a stream waits for work whose result it needs */
  LULL_CAUSE_NO_WORK,      /* nothing was launched: a stream between its jobs, or a GPU after its last */
  LULL_N_CAUSES
} LullCause;

typedef enum
{
  LULL_FAMILY_STREAMS,  /* launched work waits for something in its stream */
  LULL_FAMILY_SHARING,  /* ready work waits for the GPU, or for another rank */
  LULL_FAMILY_BLOCKING, /* a call blocks its thread */
  LULL_FAMILY_HOST,     /* the host is late */
  LULL_FAMILY_SETUP,    /* starting, loading, allocating */
  LULL_FAMILY_UNKNOWN,  /* the profiler, lost records, the unexplained */
  LULL_FAMILY_WORK,     /* the GPU is busy, with work that could take less time */
  LULL_FAMILY_HARMLESS,
  LULL_N_FAMILIES
} LullFamily;

typedef enum
{
  LULL_CONFIDENCE_POSSIBLE,
  LULL_CONFIDENCE_INFERRED,
  LULL_CONFIDENCE_RECORDED,
} LullConfidence;

/* In the order in which a run goes through them. */
typedef enum
{
  LULL_PHASE_SET_UP, /* before the GPU's first work */
  LULL_PHASE_WARM_UP,
  LULL_PHASE_STEADY,
  LULL_PHASE_TEARDOWN,
  LULL_N_PHASES
} LullPhase;

/* What limits a run. */
typedef enum
{
  LULL_BOUND_COMPUTE,
  LULL_BOUND_TRANSFERS,
  LULL_BOUND_COMMUNICATION,
  LULL_BOUND_HOST,
  LULL_N_BOUNDS
} LullBound;

/* Ids for JSON, such as "external-semaphore". They never change. */
const char *lull_cause_get_id (LullCause cause);
const char *lull_confidence_get_id (LullConfidence confidence);
const char *lull_phase_get_id (LullPhase phase);
const char *lull_bound_get_id (LullBound bound);

/* Translated, as in "Semaphore wait". */
const char *lull_cause_get_label (LullCause cause);
const char *lull_confidence_get_label (LullConfidence confidence);
const char *lull_phase_get_label (LullPhase phase);
const char *lull_bound_get_label (LullBound bound);

LullFamily lull_cause_get_family (LullCause cause);

/* Whether the time is lost on the host: in its own code, in a call that blocks, or in setting something up. */
gboolean lull_cause_is_on_host (LullCause cause);
