#pragma once

#include <glib.h>

/* An interned string. Equal ids mean equal names throughout a capture; their order means nothing. */
typedef guint32 LullNameId;

/* The empty name. */
#define LULL_NO_NAME ((LullNameId) 0)

/* Longer names are cut, with an ellipsis. */
#define LULL_MAX_NAME_BYTES 65536

/* Who may see a text; see lull-namer.h. */
typedef enum
{
  LULL_PRIVACY_USER,    /* the user's own: kernels, ranges, threads, frames. Replaced by --redact */
  LULL_PRIVACY_VENDOR,  /* API and library names, numbers, hardware. Always passes */
  LULL_PRIVACY_PRIVATE, /* hosts, accounts, arguments, paths. Stays out of outputs */
} LullPrivacy;

/* What a name stands for, whichever vendor it comes from. */
typedef enum
{
  LULL_ROLE_NONE,

  /* GPU API calls */
  LULL_ROLE_LAUNCH,
  LULL_ROLE_GRAPH_LAUNCH,
  LULL_ROLE_COPY,
  LULL_ROLE_COPY_ASYNC,
  LULL_ROLE_MEMSET,
  LULL_ROLE_MEMSET_ASYNC,
  LULL_ROLE_ALLOCATE, /* device or managed memory, stream-ordered too */
  LULL_ROLE_PIN,      /* allocates or registers pinned host memory */
  LULL_ROLE_FREE,     /* frees or unregisters, and may wait for the device */
  LULL_ROLE_SYNC_DEVICE,
  LULL_ROLE_SYNC_STREAM,
  LULL_ROLE_SYNC_EVENT,
  LULL_ROLE_QUERY, /* asks a stream or event whether it is done */
  LULL_ROLE_EVENT_RECORD,
  LULL_ROLE_STREAM_WAIT,    /* makes a stream wait for an event */
  LULL_ROLE_SEMAPHORE_WAIT, /* makes a stream wait for an external semaphore or a value in memory */
  LULL_ROLE_HOST_FUNCTION,
  LULL_ROLE_MODULE_LOAD,   /* also overhead records of loading and compiling, and instantiating a graph */
  LULL_ROLE_CONTEXT,       /* initializes the driver, or creates or selects a context */
  LULL_ROLE_TEARDOWN,      /* resets the device or destroys a context */
  LULL_ROLE_CAPTURE_BEGIN, /* launches between these two build a graph and run nothing */
  LULL_ROLE_CAPTURE_END,
  LULL_ROLE_PROFILER, /* starts or stops the profiler; also the profiler's own overhead records */

  /* OS and library calls. Others, such as ioctl and mmap, have no role. */
  LULL_ROLE_SLEEP,
  LULL_ROLE_IO,   /* reads, writes, opens */
  LULL_ROLE_LOCK, /* takes a mutex or a read-write lock */
  LULL_ROLE_WAIT, /* waits for another thread or process: condition, semaphore, futex, join, poll, MPI */

  /* Kernels */
  LULL_ROLE_COLLECTIVE, /* every rank takes part and they end together, as in an all-reduce */
  LULL_ROLE_TRANSFER,   /* other communication: send, receive, broadcast */

  /* Overhead records */
  LULL_ROLE_QUEUE_FULL,

  /* Kernel log lines */
  LULL_ROLE_GPU_FAULT, /* a context-switch timeout or an Xid error */

  LULL_N_ROLES
} LullRole;

typedef struct
{
  const char *text; /* valid UTF-8 without control characters */
  LullPrivacy privacy;
  LullRole role;
} LullName;
