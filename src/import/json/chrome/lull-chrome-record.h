#pragma once

/* One event of a Chrome trace, as it is written. */

#include "import/json/syntax/lull-json-array.h"

/* Kineto's categories, under any of their names. */
typedef enum
{
  LULL_CATEGORY_OTHER,

  /* Other tools use some of these words too. */
  LULL_CATEGORY_KERNEL,
  LULL_CATEGORY_COPY,
  LULL_CATEGORY_MEMSET,
  LULL_CATEGORY_CALL,
  LULL_CATEGORY_OVERHEAD,
  LULL_CATEGORY_PROFILE,

  LULL_CATEGORY_OPERATOR,
  LULL_CATEGORY_FRAME,
  LULL_CATEGORY_SYNC,
  LULL_CATEGORY_EVENT_RECORD,
  LULL_CATEGORY_GPU_RANGE,
} LullCategory;

typedef struct
{
  LullJsonRecord base;
  LullJsonValue name, cat, pid, tid, id, args, lull;
  gint64 start_ns;
  gint64 duration_ns;

  /* From protobuf only */
  gint64 process, thread; /* in place of pid and tid */
  guint64 flow;           /* one that starts or ends here, or 0 */
  double reading;         /* of a counter */
  const char *unit;       /* nullable */

  /* From the arguments; LULL_NO_ID where missing. */
  gint64 correlation, device, context, stream, bytes, sequence, forward_thread;

  /* Hashes of an operator's inputs; 0 where missing. */
  guint32 shapes, types, scalars;

  char phase;
  char scope;
  guint8 category; /* LullCategory */
  guint8 has_start : 1;
  guint8 has_duration : 1;
  guint8 has_stack : 1;
  guint8 has_group : 1;    /* names a process group */
  guint8 has_begin_ns : 1; /* rocprof's exact times */
  guint8 is_kineto : 1;    /* has a category or arguments that only Kineto writes */
  guint8 has_process : 1;  /* GPU work that names the process which launched it */
  guint8 is_gpu_call : 1;
  guint8 has_step_number : 1; /* as XLA's step markers do */
} LullChromeRecord;

/* For making one from another format: copy this, note each argument, and classify once it has its category. */
extern const LullChromeRecord lull_chrome_blank_record;
gboolean lull_chrome_record_notes (LullJsonValue key);
void lull_chrome_record_note_text (LullChromeRecord *self, LullJsonValue key, LullJsonValue value);
void lull_chrome_record_note_number (LullChromeRecord *self, LullJsonValue key, gint64 value);
void lull_chrome_record_classify (LullChromeRecord *self);

/* ROCm's agent is 2, "Agent-2" or "GPU-2". */
void lull_chrome_read_agent (LullJsonValue agent, gint64 *number);

LullJsonVerdict lull_chrome_record_parse (LullJsonCursor *cursor, gpointer record);

/* FALSE unless @value is an event. */
gboolean lull_chrome_record_from_value (LullChromeRecord *self, LullJsonValue value);
