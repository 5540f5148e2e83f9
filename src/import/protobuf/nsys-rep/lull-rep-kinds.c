/* docs/reports.md says what each of these was checked against. */

#include "import/protobuf/nsys-rep/lull-rep-kinds.h"

#include "import/sqlite/nsys/lull-nsys.h"

#define INNER LULL_REP_INNER
#define REQUIRED LULL_REP_REQUIRED
#define STRING LULL_REP_STRING_ID

static const LullRepColumn work[] = {
  { "start", LULL_REP_START, REQUIRED },
  { "end", LULL_REP_END, REQUIRED },
  { "deviceId", 4, REQUIRED },
  { "contextId", 5 },
  { "greenContextId", 9 },
  { "streamId", 6, REQUIRED },
  { "correlationId", LULL_REP_LINK, REQUIRED },
  { "globalPid", 8, REQUIRED },
  { 0 },
};

static const LullRepColumn kernel[] = {
  { "demangledName", INNER (1), REQUIRED | STRING },
  { "launchType", INNER (24) },
  { "cacheConfig", INNER (23) },
  { "registersPerThread", INNER (21) },
  { "gridX", INNER (10), REQUIRED },
  { "gridY", INNER (11) },
  { "gridZ", INNER (12) },
  { "blockX", INNER (13), REQUIRED },
  { "blockY", INNER (14) },
  { "blockZ", INNER (15) },
  { "staticSharedMemory", INNER (16) },
  { "dynamicSharedMemory", INNER (17) },
  { "localMemoryPerThread", INNER (18) },
  { "localMemoryTotal", INNER (19) },
  { "gridId", INNER (20) },
  { "sharedMemoryExecuted", INNER (22) },
  { "sharedMemoryLimitConfig", INNER (28) },
  { 0 },
};

static const LullRepColumn copy[] = {
  { "bytes", INNER (1), REQUIRED },
  { "copyKind", INNER (2), REQUIRED },
  { "srcKind", INNER (4) },
  { "dstKind", INNER (5) },
  { "srcDeviceId", INNER (6) },
  { "srcContextId", INNER (7) },
  { "dstDeviceId", INNER (8) },
  { "dstContextId", INNER (9) },
  { "migrationCause", INNER (10) },
  { "graphNodeId", INNER (11) },
  { "virtualAddress", INNER (12) },
  { "copyCount", INNER (16) },
  { 0 },
};

static const LullRepColumn fill[] = {
  { "value", INNER (2) },
  { "bytes", INNER (1), REQUIRED },
  { "memKind", INNER (4) },
  { 0 },
};

static const LullRepColumn cuda_event[] = { { "eventId", INNER (1), REQUIRED }, { 0 } };
static const LullRepColumn graph[] = { { "graphId", INNER (1), REQUIRED }, { "graphExecId", INNER (2) }, { 0 } };

static const LullRepColumn host[] = {
  { "start", LULL_REP_START, REQUIRED },
  { "end", LULL_REP_END, REQUIRED },
  { "eventClass", LULL_REP_HOST_CLASS, REQUIRED },
  { "globalTid", LULL_REP_HOST_THREAD, REQUIRED },
  { "nameId", 7, REQUIRED | STRING },
  { 0 },
};

static const LullRepColumn call[] = {
  { "correlationId", LULL_REP_LINK, REQUIRED },
  { "returnValue", 8 },
  { "callchainId", 15, LULL_REP_FRAMES },
  { 0 },
};

static const LullRepColumn os_call[] = { { "returnValue", 8 }, { "callchainId", 15, LULL_REP_FRAMES }, { 0 } };
static const LullRepColumn cuda_overhead[] = { { "correlationId", LULL_REP_LINK }, { 0 } };

static const LullRepColumn workload[] = {
  { "correlationId", LULL_REP_LINK }, { "endCorrelationId", 10 }, { "endNameId", 12, STRING }, { "gpu", 21 }, { 0 },
};

static const LullRepColumn nvtx[] = {
  { "start", 2, REQUIRED },
  { "end", 10 },
  { "eventType", LULL_REP_NVTX_TYPE, REQUIRED },
  { "rangeId", 4 },
  { "color", 6 },
  { "text", LULL_REP_NVTX_TEXT, LULL_REP_TEXT },
  { "globalTid", LULL_REP_NVTX_THREAD, REQUIRED },
  { "endGlobalTid", LULL_REP_NVTX_END_THREAD },
  { "textId", LULL_REP_NVTX_TEXT_ID, STRING },
  { "domainId", LULL_REP_NVTX_DOMAIN },
  { 0 },
};

static const LullRepColumn sample[] = {
  { "start", 1, REQUIRED }, { "cpu", 3 }, { "globalTid", 11, REQUIRED }, { "callchainId", 4, LULL_REP_FRAMES }, { 0 },
};

static const LullRepColumn scheduling[] = {
  { "start", 1, REQUIRED },     { "cpu", 3 },         { "isSchedIn", 4, REQUIRED },
  { "globalTid", 6, REQUIRED }, { "threadState", 5 }, { 0 },
};

static const LullRepColumn context_switch[] = {
  { "timestamp", 6, REQUIRED }, { "tag", 1, REQUIRED }, { "contextId", 4, REQUIRED },
  { "globalPid", 7 },           { "gpuId", 8 },         { 0 },
};

static const LullRepColumn cpu_fault[] = {
  { "start", 1, REQUIRED },
  { "globalPid", 2, REQUIRED },
  { "address", 3, REQUIRED },
  { "CpuInstruction", INNER (LULL_REP_FRAME_SYMBOL), STRING },
  { "module", INNER (LULL_REP_FRAME_MODULE), STRING },
  { 0 },
};

static const LullRepColumn gpu_fault[] = {
  { "start", 1, REQUIRED },
  { "end", 2, REQUIRED },
  { "globalPid", 4, REQUIRED },
  { "deviceId", 3, REQUIRED },
  { "address", 5, REQUIRED },
  { "numberOfPageFaults", 6, REQUIRED },
  { "faultAccessType", LULL_REP_FAULT_ACCESS, REQUIRED },
  { 0 },
};

static const LullRepColumn diagnostic[] = { { "severity", 3, REQUIRED }, { "text", 4, LULL_REP_TEXT }, { 0 } };

static const LullRepColumn allocation[] = {
  { "start", 1, REQUIRED },
  { "globalPid", 5, REQUIRED },
  { "deviceId", 3 },
  { "contextId", 4 },
  { "address", 6 },
  { "bytes", 8, REQUIRED },
  { "memKind", 9, REQUIRED },
  { "memoryOperationType", 10, REQUIRED },
  { "name", 11, LULL_REP_TEXT },
  { "correlationId", 12 },
  { "localMemoryPoolAddress", INNER (1) },
  { "localMemoryPoolReleaseThreshold", INNER (2) },
  { "localMemoryPoolSize", INNER (3) },
  { "localMemoryPoolUtilizedSize", INNER (4) },
  { 0 },
};

static const LullRepColumn pool[] = {
  { "start", 1, REQUIRED },
  { "globalPid", 5, REQUIRED },
  { "deviceId", 6 },
  { "address", 7 },
  { "operationType", 2, REQUIRED },
  { "poolType", 3 },
  { "correlationId", 4 },
  { "minBytesToKeep", 8 },
  { "localMemoryPoolReleaseThreshold", INNER (10) },
  { "localMemoryPoolSize", INNER (9) },
  { "localMemoryPoolUtilizedSize", INNER (11) },
  { 0 },
};

#define WORK(variety, table, columns, inner)                                                                           \
  {                                                                                                                    \
    LULL_REP_GPU, variety, LULL_REP_USE_ROW, LULL_CUPTI table, { work, columns }, inner                                \
  }
#define HOST(classes, table, columns)                                                                                  \
  {                                                                                                                    \
    LULL_REP_HOST, classes, LULL_REP_USE_ROW, table, { host, columns }                                                 \
  }
#define LOST(body, varieties, how, what)                                                                               \
  {                                                                                                                    \
    body, varieties, .loss = LULL_REP_##how, .title = what                                                             \
  }

const LullRepKind lull_rep_kinds[] = {
  [LULL_REP_KIND_UNKNOWN] = { LULL_REP_BY_TYPE, "", .loss = LULL_REP_NEEDS_EXPORT },
  [LULL_REP_KIND_UNKNOWN_WORK] = { LULL_REP_GPU,
                                   "",
                                   LULL_REP_USE_ROW,
                                   LULL_NSYS_UNKNOWN_WORK,
                                   { work },
                                   .loss = LULL_REP_NEEDS_EXPORT },

  WORK ("1", "MEMCPY", copy, 102),
  WORK ("2", "MEMSET", fill, 103),
  WORK ("3", "KERNEL", kernel, 101),
  WORK ("5", "SYNCHRONIZATION", cuda_event, 105),
  WORK ("6", "CUDA_EVENT", cuda_event, 106),
  WORK ("7", "GRAPH_TRACE", graph, 107),

  { LULL_REP_HOST, "0 1", LULL_REP_USE_CALL, LULL_CUPTI "RUNTIME", { host, call } },
  { LULL_REP_HOST, "67", LULL_REP_USE_BACKTRACE, LULL_CUPTI "RUNTIME", { host, call }, .title = "CUDA backtraces" },
  HOST ("27", "OSRT_API", os_call),
  HOST ("3", "PROFILER_OVERHEAD", NULL),
  HOST ("103", LULL_CUPTI "OVERHEAD", cuda_overhead),
  HOST ("28", "CUDNN_EVENTS", NULL),
  HOST ("29", "CUBLAS_EVENTS", NULL),
  HOST ("48", LULL_CUPTI "OPENACC_OTHER", NULL),
  HOST ("2", "OPENGL_API", NULL),
  HOST ("5", "OPENGL_WORKLOAD", workload),
  HOST ("53 60", "VULKAN_API", NULL),
  HOST ("54", "VULKAN_WORKLOAD", workload),
  HOST ("41 59", "DX12_API", NULL),
  HOST ("42", "DX12_WORKLOAD", workload),
  HOST ("38", "TRACE_PROCESS_EVENT_NVMEDIA", NULL),
  HOST ("83", "NVVIDEO_ENCODER_API", NULL),
  HOST ("86", "NVVIDEO_DECODER_API", NULL),
  HOST ("89", "NVVIDEO_JPEG_API", NULL),

  { LULL_REP_NVTX, NULL, LULL_REP_USE_NVTX, "NVTX_EVENTS", { nvtx } },
  { 104, NULL, LULL_REP_USE_SAMPLE, "COMPOSITE_EVENTS", { sample } },
  { 106, NULL, LULL_REP_USE_ROW, "SCHED_EVENTS", { scheduling } },
  { 110, NULL, LULL_REP_USE_DIAGNOSTIC, NULL, { diagnostic } },
  { 113, NULL, LULL_REP_USE_PROCESS },
  { 114, NULL, LULL_REP_USE_ROW, "GPU_CONTEXT_SWITCH_EVENTS", { context_switch } },
  { 123, NULL, LULL_REP_USE_ROW, "CUDA_GPU_MEMORY_USAGE_EVENTS", { allocation }, 13 },
  { 124, NULL, LULL_REP_USE_ROW, "CUDA_UM_CPU_PAGE_FAULT_EVENTS", { cpu_fault }, 4 },
  { 125, NULL, LULL_REP_USE_GPU_FAULT, "CUDA_UM_GPU_PAGE_FAULT_EVENTS", { gpu_fault } },
  { 129, NULL, LULL_REP_USE_ROW, "CUDA_GPU_MEMORY_POOL_EVENTS", { pool }, 9 },

  /* The tracing of an API began, ended or failed; a library was mapped. */
  { LULL_REP_HOST, "6 7 8 9 10 11 12 31 32 33 34 35 36 39 40 43 44 45 46 47 55 56 63 64 68 69 72 73 79 80 84 85 87 88 "
                   "90 91 99 100 101 105 106 109 110" },
  { LULL_REP_BY_TYPE, "28 146" },

  LOST (LULL_REP_HOST, "102", NOT_SHOWN, "CUDA JIT records"),
  LOST (LULL_REP_HOST, "77 94 95 96 111", NOT_SHOWN, "CUDA graph creation"),
  LOST (LULL_REP_HOST, "4 18 49 50 52 65 66 75", NOT_SHOWN, "graphics frames and markers"),
  LOST (LULL_REP_HOST, "57 58 61", NOT_SHOWN, "system events of Windows"),
  LOST (LULL_REP_HOST, "71 74 76 81 98 104 107 108", NOT_SHOWN, "calls of other APIs"),
  LOST (LULL_REP_BY_TYPE, "40 51 81 93 115 116 128 139 140 143", NOT_SHOWN, "CPU counters"),
  LOST (LULL_REP_HOST, "78", NEEDS_EXPORT, "OpenMP events"),
  LOST (LULL_REP_HOST, "92 93", NEEDS_EXPORT, "batches of graphics work"),
  LOST (LULL_REP_BY_TYPE, "109 118", NEEDS_EXPORT, "WDDM queues"),
  LOST (LULL_REP_BY_TYPE, "121 122 137", NEEDS_EXPORT, "network metrics"),
  LOST (LULL_REP_BY_TYPE, "151", NEEDS_EXPORT, "CUDA host functions"),
};

const guint lull_rep_n_kinds = G_N_ELEMENTS (lull_rep_kinds);

G_STATIC_ASSERT (G_N_ELEMENTS (lull_rep_kinds) <= LULL_REP_MAX_KINDS);
