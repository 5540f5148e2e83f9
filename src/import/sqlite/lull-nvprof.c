/* nvprof and the Visual Profiler: CUPTI's records as they came, one process to a file, in epoch time. */

#include "import/sqlite/lull-cupti.h"
#include "import/sqlite/lull-row-details.h"
#include "import/vocabulary/lull-callback-ids.h"
#include "import/vocabulary/lull-vocabulary.h"

#include <glib/gi18n-lib.h>

#define WORK "start end deviceId streamId correlationId"
#define COPY WORK " bytes copyKind srcKind dstKind runtimeCorrelationId"
#define CALL "start end threadId cbid correlationId returnValue"
#define SYNC "start contextId streamId correlationId cudaEventId|eventId"

#define UUID_BYTES 16
#define MAX_MARKERS_PER_ID 8

enum
{
  OBJECT_PROCESS = 1,
  OBJECT_THREAD = 2,
  OBJECT_STREAM = 5,
};

enum
{
  MARKER_START = 2,
  MARKER_END = 4,
};

enum
{
  PAGING_TO_DEVICE = 1,
  PAGING_TO_HOST = 2,
  PAGING_CPU_FAULT = 3,
  PAGING_GPU_FAULT = 4,
};

static const LullLookup strings = { "StringTable", "_id_", "value" };

static gint64
get_process (const LullScan *scan)
{
  return GPOINTER_TO_UINT (scan->state);
}

/* An object's id is a process and a thread, or a device, a context and a stream. */
static guint32
get_object_part (LullSqlRow row, guint column, guint part)
{
  const guint8 *blob = sqlite3_value_blob (row[column].stored);
  guint32 value = 0;

  if (blob != NULL && (gsize) sqlite3_value_bytes (row[column].stored) >= (part + 1) * sizeof value)
    memcpy (&value, blob + part * sizeof value, sizeof value);
  return GUINT32_FROM_LE (value);
}

/* From the columns objectKind and objectId. */
static gint64
get_object_thread (LullSqlRow row, guint column)
{
  return lull_int (row, column) == OBJECT_THREAD ? get_object_part (row, column + 1, 1) : LULL_NO_ID;
}

static void
add_work (LullScan *scan, LullSqlRow row, LullEvent *event)
{
  if (event->link == 0)
    event->link = (guint32) lull_int (row, 4);
  lull_scan_add_to_gpu (scan, LULL_TRACK_STREAM, (guint32) lull_int (row, 2), get_process (scan),
                        (guint32) lull_int (row, 3), event);
}

static void
read_kernel (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_KERNEL, row, &event))
    return;
  event.name = lull_scan_name (scan, LULL_EVENT_KERNEL, lull_int (row, 5));
  add_work (scan, row, &event);
}

static void
read_copy (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_COPY, row, &event))
    return;
  event.value = lull_int (row, 5);
  event.link = (guint32) lull_int (row, 9);
  lull_cupti_describe_copy (scan, &event, lull_int (row, 6), (guint8) lull_int (row, 7) - 1,
                            (guint8) lull_int (row, 8) - 1);
  add_work (scan, row, &event);
}

static void
read_memset (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_MEMSET, row, &event))
    return;
  event.value = lull_int (row, 5);
  event.link = (guint32) lull_int (row, 6);
  event.name = lull_scan_name_memset (scan);
  add_work (scan, row, &event);
}

static LullNameId
name_callback (LullScan *scan, const char *name, const char *api, gint64 id)
{
  g_autofree char *number = g_strdup_printf ("CUDA %s call %" G_GINT64_FORMAT, api, id);

  return name != NULL ? lull_vocabulary_intern (scan->builder, LULL_EVENT_CALL, name)
                      : lull_builder_intern (scan->builder, (LullName){ number, LULL_PRIVACY_VENDOR });
}

static LullNameId
name_runtime_call (LullScan *scan, gint64 id)
{
  return name_callback (scan, lull_runtime_callback_name (id), "runtime", id);
}

static LullNameId
name_driver_call (LullScan *scan, gint64 id)
{
  return name_callback (scan, lull_driver_callback_name (id), "driver", id);
}

static void
add_call (LullScan *scan, LullSqlRow row, LullNameFunc name, guint32 link)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_CALL, row, &event))
    return;
  event.name = lull_scan_recall_name (scan, name, lull_int (row, 3));
  event.link = link;
  event.flags = lull_cupti_result_flags (lull_int (row, 5));
  lull_scan_add_to_thread (scan, LULL_TRACK_CALLS, get_process (scan), (guint32) lull_int (row, 2), &event);
}

static void
read_runtime_call (LullScan *scan, LullSqlRow row)
{
  add_call (scan, row, name_runtime_call, lull_int (row, 4));
}

/* A driver call made by a runtime call shares its correlation id. Only the runtime call is linked to the work. */
static void
read_driver_call (LullScan *scan, LullSqlRow row)
{
  static const LullLookup runtime_calls = { LULL_CUPTI "RUNTIME", "correlationId", "cbid" };
  gint64 link = lull_int (row, 4);

  add_call (scan, row, name_driver_call, lull_sql_row_find (scan->database, &runtime_calls, link) == NULL ? link : 0);
}

static void
read_sync (LullScan *scan, LullSqlRow row)
{
  static const LullLookup contexts = { LULL_CUPTI "CONTEXT", "contextId", "deviceId" };
  LullSqlRow context = lull_sql_row_find (scan->database, &contexts, lull_int (row, 1));

  lull_batch_add_sync (scan->batch, context != NULL ? (guint32) lull_int (context, 0) : 0, get_process (scan),
                       lull_cupti_id (row, 2), (guint32) lull_int (row, 3), lull_cupti_id (row, 4));
}

/* Returns: (nullable): the time of the other end of the range @id. */
static LullSqlRow
find_marker (LullScan *scan, gint64 id, gint64 flag)
{
  static const LullLookup markers = { LULL_CUPTI "MARKER", "id", "timestamp flags" };
  LullSqlRows *rows = lull_sql_rows_seek (scan->database, &markers, id);
  LullSqlRow row;

  for (guint i = 0; i < MAX_MARKERS_PER_ID && (row = lull_sql_rows_next (rows)) != NULL; i++)
    if (lull_int (row, 1) & flag)
      return row;
  return NULL;
}

static void
read_marker (LullScan *scan, LullSqlRow row)
{
  gint64 time = lull_int (row, 0);
  gint64 flags = lull_int (row, 1);
  gint64 domain = lull_int (row, 6);
  LullEvent event;

  if (flags & MARKER_END)
    {
      if (find_marker (scan, lull_int (row, 2), MARKER_START) == NULL)
        lull_builder_add_notice (scan->builder, LULL_NOTICE_UNMATCHED, 1, NULL);
      return;
    }

  LullSqlRow end = flags & MARKER_START ? find_marker (scan, lull_int (row, 2), MARKER_END) : NULL;

  if (!lull_scan_make_event (scan, flags & MARKER_START ? LULL_EVENT_RANGE : LULL_EVENT_MARK, time,
                             end != NULL ? lull_int (end, 0) : time, &event))
    return;

  LullTrackKey key = { LULL_TRACK_RANGES, domain != 0 ? lull_scan_name (scan, LULL_EVENT_RANGE, domain) : LULL_NO_NAME,
                       LULL_NO_ID, get_process (scan), get_object_thread (row, 3) };

  event.flags = event.kind == LULL_EVENT_RANGE && end == NULL ? LULL_EVENT_UNFINISHED : 0;
  event.name = lull_scan_name (scan, LULL_EVENT_RANGE, lull_int (row, 5));
  lull_batch_add (scan->batch, lull_batch_track (scan->batch, &key), &event);
}

static LullNameId
name_overhead (LullScan *scan, gint64 kind)
{
  static const char *const names[] = {
    "Driver Compiler",
    "CUPTI Buffer Flush",
    "CUPTI Instrumentation",
    "CUPTI Resource Management",
    "Runtime Triggered Module Loading",
    "Lazy Function Loading",
    "Command Buffer Full",
    "CUPTI Buffer Request",
  };
  guint64 index = (guint64) kind >> 16;

  return lull_vocabulary_intern (scan->builder, LULL_EVENT_OVERHEAD,
                                 kind != 0 && index < G_N_ELEMENTS (names) ? names[index] : "Unknown");
}

static void
read_overhead (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_OVERHEAD, row, &event))
    return;
  event.name = lull_scan_recall_name (scan, name_overhead, lull_int (row, 2));
  lull_scan_add_to_thread (scan, LULL_TRACK_OVERHEAD, get_process (scan), get_object_thread (row, 3), &event);
}

/* nvprof reports migrations with the faults, and not among the copies. */
static void
read_unified_memory (LullScan *scan, LullSqlRow row)
{
  static const char *const names[] = {
    NULL,        "Migration HtoD", "Migration DtoH", LULL_CPU_FAULT_NAME, LULL_GPU_FAULT_NAME,
    "Thrashing", "Throttling",     "Remote map",     "Migration DtoD",
  };
  guint64 kind = lull_int (row, 2);
  gint64 start = lull_int (row, 0);
  gint32 device = kind == PAGING_CPU_FAULT ? 0 : (gint32) lull_int (row, kind == PAGING_TO_HOST ? 4 : 5);
  LullEvent event;

  if (kind == 0 || kind >= G_N_ELEMENTS (names))
    lull_builder_add_notice (scan->builder, LULL_NOTICE_NOT_SHOWN, 1, scan->table->name);
  else if (lull_scan_make_event (scan, LULL_EVENT_FAULT, start, MAX (start, lull_int (row, 1)), &event))
    {
      event.value = kind == PAGING_GPU_FAULT ? lull_int (row, 3) : 1;
      event.name = lull_scan_name_constant (scan, names[kind]);
      if (kind == PAGING_TO_DEVICE || kind == PAGING_TO_HOST)
        event.flags = lull_cupti_migration_flags (lull_int (row, 6));
      lull_scan_add_to_gpu (scan, LULL_TRACK_MIGRATIONS, MAX (device, 0), get_process (scan), LULL_NO_ID, &event);
    }
}

static guint32
find_process (LullDatabase *database)
{
  g_autoptr (LullSqlRows) runtime = lull_sql_rows_new (database, LULL_CUPTI "RUNTIME", "processId");
  g_autoptr (LullSqlRows) driver = lull_sql_rows_new (database, LULL_CUPTI "DRIVER", "processId");
  g_autoptr (LullSqlRows) names =
      lull_sql_rows_new_where (database, LULL_CUPTI "NAME", "objectId", "objectKind", OBJECT_PROCESS);
  LullSqlRow row = lull_sql_rows_next (runtime);

  if (row == NULL)
    row = lull_sql_rows_next (driver);
  if (row != NULL)
    return lull_int (row, 0);

  row = lull_sql_rows_next (names);
  return row != NULL ? get_object_part (row, 0, 0) : 0;
}

static void
set_names (LullDatabase *database, LullBuilder *builder, gint64 process)
{
  g_autoptr (LullSqlRows) rows = lull_sql_rows_new (database, LULL_CUPTI "NAME", "objectKind objectId name");
  LullSqlRow row;

  while ((row = lull_sql_rows_next (rows)) != NULL)
    {
      const char *text = lull_text_find (database, &strings, lull_int (row, 2));

      if (lull_int (row, 0) == OBJECT_PROCESS)
        lull_set_command (builder, process, process, text);
      else if (lull_int (row, 0) == OBJECT_THREAD)
        lull_builder_name_thread (builder, process, get_object_thread (row, 0),
                                  lull_builder_intern (builder, (LullName){ text }));
      else if (lull_int (row, 0) == OBJECT_STREAM)
        lull_builder_name_stream (builder, LULL_NO_ID, process, get_object_part (row, 1, 2),
                                  lull_builder_intern (builder, (LullName){ text }));
    }
}

/* Spelled as Nsight Systems does, so that one GPU is recognised in the files of both. */
static char *
dup_uuid (LullSqlRow row, guint column)
{
  const guint8 *bytes = sqlite3_value_blob (row[column].stored);

  if (sqlite3_value_bytes (row[column].stored) != UUID_BYTES)
    return NULL;

  GString *text = g_string_new (NULL);

  for (guint i = 0; i < UUID_BYTES; i++)
    g_string_append_printf (text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
  return g_string_free (text, FALSE);
}

static void
set_gpus (LullDatabase *database, LullBuilder *builder)
{
  g_autoptr (LullSqlRows) rows = lull_sql_rows_new (
      database, LULL_CUPTI "DEVICE",
      "id name uuid isCudaVisible globalMemorySize numMultiprocessors maxWarpsPerMultiprocessor "
      "maxBlocksPerMultiprocessor maxRegistersPerMultiprocessor maxSharedMemoryPerMultiprocessor numMemcpyEngines");
  LullSqlRow row;

  while ((row = lull_sql_rows_next (rows)) != NULL)
    {
      g_autofree char *uuid = dup_uuid (row, 2);
      LullGpuFacts facts = lull_cupti_read_gpu (row + 4);

      facts.name = lull_text_find (database, &strings, lull_int (row, 1));
      facts.uuid = uuid;
      if (lull_is_null (row, 3) || lull_int (row, 3) != 0)
        lull_builder_set_gpu (builder, (guint32) lull_int (row, 0), &facts);
    }
}

static void
set_streams (LullDatabase *database, LullBuilder *builder, gint64 process)
{
  g_autoptr (LullSqlRows) streams = lull_sql_rows_new (database, LULL_CUPTI "STREAM", "streamId contextId flag");
  g_autoptr (LullSqlRows) contexts = lull_sql_rows_new (database, LULL_CUPTI "CONTEXT", "nullStreamId contextId");
  LullSqlRow row;

  while ((row = lull_sql_rows_next (streams)) != NULL)
    lull_builder_set_stream (builder, LULL_NO_ID, process, lull_int (row, 0),
                             lull_cupti_stream_kind (lull_int (row, 2)), lull_int (row, 1));
  while ((row = lull_sql_rows_next (contexts)) != NULL)
    if (!lull_is_null (row, 0))
      lull_builder_set_stream (builder, LULL_NO_ID, process, lull_int (row, 0), LULL_STREAM_LEGACY, lull_int (row, 1));
}

static gpointer
begin (LullDatabase *database, LullBuilder *builder)
{
  guint32 process = find_process (database);

  lull_builder_set_fact (builder, LULL_FACT_TOOL, LULL_TOOL_NVPROF, LULL_PRIVACY_VENDOR);
  lull_builder_set_clock (builder, (LullClock){ .known = LULL_CLOCK_UTC });
  set_names (database, builder, process);
  set_gpus (database, builder);
  set_streams (database, builder, process);
  return GUINT_TO_POINTER (process);
}

static const LullSqlTable tables[] = {
  { LULL_CUPTI "CONCURRENT_KERNEL", WORK " name", read_kernel, .describe = lull_cupti_describe_kernel },
  { LULL_CUPTI "KERNEL", WORK " name", read_kernel, .describe = lull_cupti_describe_kernel },
  { LULL_CUPTI "MEMCPY", COPY, read_copy },
  { LULL_CUPTI "MEMCPY2", COPY, read_copy },
  { LULL_CUPTI "MEMSET", WORK " bytes runtimeCorrelationId", read_memset },
  { LULL_CUPTI "RUNTIME", CALL, read_runtime_call },
  { LULL_CUPTI "DRIVER", CALL, read_driver_call },
  { LULL_CUPTI "SYNCHRONIZATION", SYNC, read_sync },
  { LULL_CUPTI "CUDA_EVENT", SYNC, read_sync, .flags = LULL_SQL_TABLE_UNTIMED },
  { LULL_CUPTI "MARKER", "timestamp flags id objectKind objectId name domain", read_marker },
  { LULL_CUPTI "OVERHEAD", "start end overheadKind objectKind objectId", read_overhead },
  { LULL_CUPTI "UNIFIED_MEMORY_COUNTER", "start end counterKind value srcId dstId flags", read_unified_memory },
};

static const LullFieldFormat fields[] = {
  { "copyKind", N_ ("Kind of copy"), LULL_FIELD_CHOICE, LULL_CUPTI_COPY_KINDS },
  { "srcKind", N_ ("Source memory"), LULL_FIELD_CHOICE, "Unknown|" LULL_CUPTI_MEMORY_KINDS },
  { "dstKind", N_ ("Destination memory"), LULL_FIELD_CHOICE, "Unknown|" LULL_CUPTI_MEMORY_KINDS },
  { "memoryKind", N_ ("Memory"), LULL_FIELD_CHOICE, "Unknown|" LULL_CUPTI_MEMORY_KINDS },
  { "launchType", N_ ("Kind of launch"), LULL_FIELD_CHOICE, "Regular|Cooperative|Cooperative, several devices" },
  { "queued", N_ ("Queued at (ns)"), LULL_FIELD_ID },
  { "submitted", N_ ("Submitted at (ns)"), LULL_FIELD_ID },
  { 0 },
};

const LullSchema lull_nvprof_schema = {
  .format = "nvprof",
  .signature = "StringTable",
  .tables = tables,
  .n_tables = G_N_ELEMENTS (tables),
  .other_tables = "StringTable Version *_KIND_DEVICE *_DEVICE_ATTRIBUTE *_KIND_CONTEXT *_KIND_STREAM *_KIND_NAME "
                  "*_MARKER_DATA *_KIND_PCIE *_KIND_NVLINK",
  .strings = &strings,
  .begin = begin,
  .fields = fields,
  .hidden_columns = "_id_ id start end completed timestamp name domain cbid processId threadId streamId bytes flags "
                    "objectKind overheadKind counterKind gridX gridY gridZ blockX blockY blockZ registersPerThread",
};
