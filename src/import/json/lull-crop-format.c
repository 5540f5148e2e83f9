#include "import/json/lull-crop-format.h"
#include "model/lull-facts.h"

static const char *const event_kinds[LULL_N_EVENT_KINDS] = {
  [LULL_EVENT_KERNEL] = "kernel",   [LULL_EVENT_COPY] = "copy",       [LULL_EVENT_MEMSET] = "memset",
  [LULL_EVENT_GRAPH] = "graph",     [LULL_EVENT_CALL] = "call",       [LULL_EVENT_RANGE] = "range",
  [LULL_EVENT_MARK] = "mark",       [LULL_EVENT_OS_CALL] = "os-call", [LULL_EVENT_OVERHEAD] = "overhead",
  [LULL_EVENT_OFF_CPU] = "off-cpu", [LULL_EVENT_SAMPLE] = "sample",   [LULL_EVENT_RESIDENCY] = "residency",
  [LULL_EVENT_FAULT] = "fault",     [LULL_EVENT_COUNTER] = "counter", [LULL_EVENT_LOG] = "log",
};

static const char *const track_kinds[LULL_N_TRACK_KINDS] = {
  [LULL_TRACK_CONTEXTS] = "contexts",
  [LULL_TRACK_GPU_RANGES] = "gpu-ranges",
  [LULL_TRACK_STREAM] = "stream",
  [LULL_TRACK_MIGRATIONS] = "migrations",
  [LULL_TRACK_THREAD_STATE] = "thread-state",
  [LULL_TRACK_RANGES] = "ranges",
  [LULL_TRACK_FRAMES] = "frames",
  [LULL_TRACK_LIBRARY] = "library",
  [LULL_TRACK_CALLS] = "calls",
  [LULL_TRACK_OS] = "os",
  [LULL_TRACK_OVERHEAD] = "overhead",
  [LULL_TRACK_SAMPLES] = "samples",
  [LULL_TRACK_COUNTER] = "counter",
  [LULL_TRACK_LOG] = "log",
  [LULL_TRACK_SYNCS] = "syncs",
};

static const char *const stream_kinds[] = {
  [LULL_STREAM_BLOCKING] = "blocking",
  [LULL_STREAM_NON_BLOCKING] = "non-blocking",
  [LULL_STREAM_LEGACY] = "legacy",
};

static const char *const roles[LULL_N_ROLES] = {
  [LULL_ROLE_LAUNCH] = "launch",
  [LULL_ROLE_GRAPH_LAUNCH] = "graph-launch",
  [LULL_ROLE_COPY] = "copy",
  [LULL_ROLE_COPY_ASYNC] = "copy-async",
  [LULL_ROLE_MEMSET] = "memset",
  [LULL_ROLE_MEMSET_ASYNC] = "memset-async",
  [LULL_ROLE_ALLOCATE] = "allocate",
  [LULL_ROLE_PIN] = "pin",
  [LULL_ROLE_FREE] = "free",
  [LULL_ROLE_SYNC_DEVICE] = "sync-device",
  [LULL_ROLE_SYNC_STREAM] = "sync-stream",
  [LULL_ROLE_SYNC_EVENT] = "sync-event",
  [LULL_ROLE_QUERY] = "query",
  [LULL_ROLE_EVENT_RECORD] = "event-record",
  [LULL_ROLE_STREAM_WAIT] = "stream-wait",
  [LULL_ROLE_SEMAPHORE_WAIT] = "semaphore-wait",
  [LULL_ROLE_HOST_FUNCTION] = "host-function",
  [LULL_ROLE_MODULE_LOAD] = "module-load",
  [LULL_ROLE_CONTEXT] = "context",
  [LULL_ROLE_TEARDOWN] = "teardown",
  [LULL_ROLE_CAPTURE_BEGIN] = "capture-begin",
  [LULL_ROLE_CAPTURE_END] = "capture-end",
  [LULL_ROLE_PROFILER] = "profiler",
  [LULL_ROLE_SLEEP] = "sleep",
  [LULL_ROLE_IO] = "io",
  [LULL_ROLE_LOCK] = "lock",
  [LULL_ROLE_WAIT] = "wait",
  [LULL_ROLE_COLLECTIVE] = "collective",
  [LULL_ROLE_TRANSFER] = "transfer",
  [LULL_ROLE_QUEUE_FULL] = "queue-full",
  [LULL_ROLE_GPU_FAULT] = "gpu-fault",
};

static const char *const privacies[] = {
  [LULL_PRIVACY_VENDOR] = "vendor",
  [LULL_PRIVACY_PRIVATE] = "private",
};

static const char *const directions[] = {
  [LULL_DIRECTION_TO_DEVICE] = "to-device", [LULL_DIRECTION_TO_HOST] = "to-host",
  [LULL_DIRECTION_ON_DEVICE] = "on-device", [LULL_DIRECTION_PEER] = "peer",
  [LULL_DIRECTION_ON_HOST] = "on-host",
};

static const char *const memories[] = {
  [LULL_MEMORY_PAGEABLE] = "pageable",
  [LULL_MEMORY_PINNED] = "pinned",
  [LULL_MEMORY_MANAGED] = "managed",
};

static const char *const flags[] = {
  [LULL_EVENT_HAS_STACK] = "stack",
  [LULL_EVENT_UNFINISHED] = "unfinished",
  [LULL_EVENT_FAILED] = "failed",
  [LULL_EVENT_FIRST_RUN] = "first_run",
};

const LullCropWords lull_crop_event_kinds = { event_kinds, G_N_ELEMENTS (event_kinds) };
const LullCropWords lull_crop_track_kinds = { track_kinds, G_N_ELEMENTS (track_kinds) };
const LullCropWords lull_crop_stream_kinds = { stream_kinds, G_N_ELEMENTS (stream_kinds) };
const LullCropWords lull_crop_roles = { roles, G_N_ELEMENTS (roles) };
const LullCropWords lull_crop_privacies = { privacies, G_N_ELEMENTS (privacies) };
const LullCropWords lull_crop_directions = { directions, G_N_ELEMENTS (directions) };
const LullCropWords lull_crop_memories = { memories, G_N_ELEMENTS (memories) };
const LullCropWords lull_crop_flags = { flags, G_N_ELEMENTS (flags) };

guint
lull_crop_find_word (const LullCropWords *self, LullJsonValue word, guint fallback)
{
  for (guint i = 0; i < self->n_words && word.length > 0; i++)
    if (self->words[i] != NULL && lull_json_is (word, self->words[i]))
      return i;
  return fallback;
}
