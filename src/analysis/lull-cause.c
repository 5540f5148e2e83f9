#include "analysis/lull-cause.h"

#include <glib/gi18n.h>

static const struct
{
  const char *id;
  const char *label;
  LullFamily family;
} causes[LULL_N_CAUSES] = {
  [LULL_CAUSE_EXTERNAL_SEMAPHORE] = { "external-semaphore", N_ ("Semaphore wait"), LULL_FAMILY_STREAMS },
  [LULL_CAUSE_EVENT_WAIT] = { "event-wait", N_ ("Event wait"), LULL_FAMILY_STREAMS },
  [LULL_CAUSE_DEFAULT_STREAM] = { "default-stream", N_ ("Default stream"), LULL_FAMILY_STREAMS },
  [LULL_CAUSE_HOST_CALLBACK] = { "host-callback", N_ ("Host callback"), LULL_FAMILY_STREAMS },
  [LULL_CAUSE_GPU_SATURATED] = { "gpu-saturated", N_ ("GPU full"), LULL_FAMILY_SHARING },
  [LULL_CAUSE_COPY_ENGINE] = { "copy-engine", N_ ("Copy engine busy"), LULL_FAMILY_SHARING },
  [LULL_CAUSE_FALSE_DEPENDENCY] = { "false-dependency", N_ ("Shared hardware queue"), LULL_FAMILY_SHARING },
  [LULL_CAUSE_OTHER_PROCESS] = { "other-process", N_ ("Other process"), LULL_FAMILY_SHARING },
  [LULL_CAUSE_SUBMIT_BATCHING] = { "submit-batching", N_ ("Batched submission"), LULL_FAMILY_SHARING },
  [LULL_CAUSE_COLLECTIVE_WAIT] = { "collective-wait", N_ ("Late rank"), LULL_FAMILY_SHARING },
  [LULL_CAUSE_PAGE_FAULT] = { "page-fault", N_ ("Page faults"), LULL_FAMILY_SHARING },
  [LULL_CAUSE_PAGEABLE_COPY] = { "pageable-copy", N_ ("Pageable copy"), LULL_FAMILY_BLOCKING },
  [LULL_CAUSE_SYNC_COPY] = { "sync-copy", N_ ("Blocking copy"), LULL_FAMILY_BLOCKING },
  [LULL_CAUSE_IMPLICIT_SYNC] = { "implicit-sync", N_ ("Hidden synchronization"), LULL_FAMILY_BLOCKING },
  [LULL_CAUSE_EXPLICIT_SYNC] = { "explicit-sync", N_ ("Synchronizing too often"), LULL_FAMILY_BLOCKING },
  [LULL_CAUSE_QUEUE_FULL] = { "queue-full", N_ ("Launch queue full"), LULL_FAMILY_BLOCKING },
  [LULL_CAUSE_DRIVER_LOCK] = { "driver-lock", N_ ("Driver lock"), LULL_FAMILY_BLOCKING },
  [LULL_CAUSE_ALLOCATION] = { "allocation", N_ ("Allocation"), LULL_FAMILY_SETUP },
  [LULL_CAUSE_CONTEXT_INIT] = { "context-init", N_ ("Context creation"), LULL_FAMILY_SETUP },
  [LULL_CAUSE_MODULE_LOAD] = { "module-load", N_ ("Code loading"), LULL_FAMILY_SETUP },
  [LULL_CAUSE_LAUNCH_BOUND] = { "launch-bound", N_ ("Launch overhead"), LULL_FAMILY_HOST },
  [LULL_CAUSE_HOST_WAIT] = { "host-wait", N_ ("Host waiting"), LULL_FAMILY_HOST },
  [LULL_CAUSE_HOST_COMPUTE] = { "host-compute", N_ ("Host code"), LULL_FAMILY_HOST },
  [LULL_CAUSE_GPU_FAULT] = { "gpu-fault", N_ ("Driver fault"), LULL_FAMILY_SHARING },
  [LULL_CAUSE_PROFILER_OVERHEAD] = { "profiler-overhead", N_ ("Profiler overhead"), LULL_FAMILY_UNKNOWN },
  [LULL_CAUSE_MISSING_RECORDS] = { "missing-records", N_ ("Missing records"), LULL_FAMILY_UNKNOWN },
  [LULL_CAUSE_UNEXPLAINED] = { "unexplained", N_ ("Unexplained"), LULL_FAMILY_UNKNOWN },
  [LULL_CAUSE_SLOW_KERNEL] = { "slow-kernel", N_ ("Slow run of a kernel"), LULL_FAMILY_WORK },
  [LULL_CAUSE_SERIAL_COPY] = { "serial-copy", N_ ("Copies without overlap"), LULL_FAMILY_WORK },
  [LULL_CAUSE_STAGED_COPY] = { "staged-copy", N_ ("Copies through the host"), LULL_FAMILY_WORK },
  [LULL_CAUSE_EXPOSED_COMMUNICATION] = { "exposed-communication", N_ ("Exposed communication"), LULL_FAMILY_WORK },
  [LULL_CAUSE_SLOW_MATH] = { "slow-math", N_ ("No tensor cores"), LULL_FAMILY_WORK },
  [LULL_CAUSE_LAYOUT_CONVERSION] = { "layout-conversion", N_ ("Layout conversion"), LULL_FAMILY_WORK },
  [LULL_CAUSE_UNFUSED_KERNELS] = { "unfused-kernels", N_ ("Unfused kernels"), LULL_FAMILY_WORK },
  [LULL_CAUSE_PACING] = { "pacing", N_ ("Pacing"), LULL_FAMILY_HARMLESS },
  [LULL_CAUSE_LATENCY] = { "latency", N_ ("Usual latency"), LULL_FAMILY_HARMLESS },
  [LULL_CAUSE_AWAITED_WORK] = { "awaited-work", N_ ("Waiting for work"), LULL_FAMILY_HARMLESS },
  [LULL_CAUSE_NO_WORK] = { "no-work", N_ ("Nothing launched"), LULL_FAMILY_HARMLESS },
};

typedef struct
{
  const char *id;
  const char *label;
} Term;

static const Term phases[LULL_N_PHASES] = {
  [LULL_PHASE_SET_UP] = { "set-up", N_ ("Set-up") },
  [LULL_PHASE_WARM_UP] = { "warm-up", N_ ("Warm-up") },
  [LULL_PHASE_STEADY] = { "steady", N_ ("Steady state") },
  [LULL_PHASE_TEARDOWN] = { "teardown", N_ ("Teardown") },
};

static const Term bounds[LULL_N_BOUNDS] = {
  [LULL_BOUND_COMPUTE] = { "compute", N_ ("Bound by compute") },
  [LULL_BOUND_TRANSFERS] = { "transfers", N_ ("Bound by transfers") },
  [LULL_BOUND_COMMUNICATION] = { "communication", N_ ("Bound by communication") },
  [LULL_BOUND_HOST] = { "host", N_ ("Bound by the host") },
};

static const Term confidences[] = {
  [LULL_CONFIDENCE_POSSIBLE] = { "possible", N_ ("possible") },
  [LULL_CONFIDENCE_INFERRED] = { "inferred", N_ ("inferred") },
  [LULL_CONFIDENCE_RECORDED] = { "recorded", N_ ("recorded") },
};

const char *
lull_cause_get_id (LullCause cause)
{
  return causes[cause].id;
}

const char *
lull_cause_get_label (LullCause cause)
{
  return _ (causes[cause].label);
}

LullFamily
lull_cause_get_family (LullCause cause)
{
  return causes[cause].family;
}

gboolean
lull_cause_is_on_host (LullCause cause)
{
  LullFamily family = causes[cause].family;

  return family == LULL_FAMILY_HOST || family == LULL_FAMILY_BLOCKING || family == LULL_FAMILY_SETUP;
}

const char *
lull_confidence_get_id (LullConfidence confidence)
{
  return confidences[confidence].id;
}

const char *
lull_confidence_get_label (LullConfidence confidence)
{
  return _ (confidences[confidence].label);
}

const char *
lull_phase_get_id (LullPhase phase)
{
  return phases[phase].id;
}

const char *
lull_phase_get_label (LullPhase phase)
{
  return _ (phases[phase].label);
}

const char *
lull_bound_get_id (LullBound bound)
{
  return bounds[bound].id;
}

const char *
lull_bound_get_label (LullBound bound)
{
  return _ (bounds[bound].label);
}
