#include "import/json/crop/lull-crop-format.h"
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
  [LULL_EVENT_HAS_STACK] = "stack",     [LULL_EVENT_UNFINISHED] = "unfinished", [LULL_EVENT_FAILED] = "failed",
  [LULL_EVENT_FIRST_RUN] = "first_run", [LULL_EVENT_PREFETCHED] = "prefetched", [LULL_EVENT_SLOW] = "slow",
};

const LullCropWords lull_crop_event_kinds = { event_kinds, G_N_ELEMENTS (event_kinds) };
const LullCropWords lull_crop_track_kinds = { track_kinds, G_N_ELEMENTS (track_kinds) };
const LullCropWords lull_crop_stream_kinds = { stream_kinds, G_N_ELEMENTS (stream_kinds) };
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

LullRole
lull_crop_find_role (LullJsonValue word)
{
  for (LullRole role = 0; role < LULL_N_ROLES; role++)
    if (lull_roles[role].id != NULL && lull_json_is (word, lull_roles[role].id))
      return role;
  return LULL_ROLE_NONE;
}
