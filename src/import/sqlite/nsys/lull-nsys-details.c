/* What details say beyond the index. */

#include "import/sqlite/lull-row-details.h"
#include "import/sqlite/nsys/lull-nsys.h"
#include "import/vocabulary/lull-vocabulary.h"

#include <glib/gi18n-lib.h>

#include "model/lull-sorted.h"

const LullFieldFormat lull_nsys_fields[] = {
  { "copyKind", N_ ("Kind of copy"), LULL_FIELD_CHOICE, LULL_CUPTI_COPY_KINDS },
  { "srcKind", N_ ("Source memory"), LULL_FIELD_CHOICE, LULL_CUPTI_MEMORY_KINDS },
  { "dstKind", N_ ("Destination memory"), LULL_FIELD_CHOICE, LULL_CUPTI_MEMORY_KINDS },
  { "memKind", N_ ("Memory"), LULL_FIELD_CHOICE, LULL_CUPTI_MEMORY_KINDS },
  { "memoryOperationType", N_ ("Operation"), LULL_FIELD_CHOICE, "Allocation|Deallocation" },
  { "poolType", N_ ("Kind of pool"), LULL_FIELD_CHOICE, "Unknown|Local|Imported" },
  { "minBytesToKeep", N_ ("Bytes to keep") },
  { "localMemoryPoolAddress", N_ ("Address of the pool"), LULL_FIELD_HEX },
  { "localMemoryPoolSize", N_ ("Size of the pool (bytes)") },
  { "localMemoryPoolUtilizedSize", N_ ("In use in the pool (bytes)") },
  { "localMemoryPoolReleaseThreshold", N_ ("Release threshold (bytes)"), LULL_FIELD_ID },
  { "endNameId", N_ ("Last call"), LULL_FIELD_STRING },
  { "endCorrelationId", N_ ("Last correlation ID"), LULL_FIELD_ID },
  { "migrationCause", N_ ("Cause of migration"), LULL_FIELD_CHOICE,
    "Unknown|Prefetch|Page fault|Speculative prefetch|Eviction|Access counters" },
  { "faultAccessType", N_ ("Access"), LULL_FIELD_CHOICE, "Unknown|Read|Write|Atomic|Prefetch" },
  { "launchType", N_ ("Kind of launch"), LULL_FIELD_CHOICE,
    "Unknown|Regular|Cooperative|Cooperative, several devices" },
  { "cacheConfig", N_ ("Cache preference"), LULL_FIELD_CHOICE, "Unknown|None|Shared memory|L1 cache|Equal" },
  { "threadState", N_ ("Thread state"), LULL_FIELD_CHOICE,
    "Unknown|Running|Interruptible|Uninterruptible|Stopped|Terminated|Unscheduled|Waiting|In an OS call" },
  { "numberOfPageFaults", N_ ("Page faults") },
  { "CpuInstruction", N_ ("Function"), LULL_FIELD_STRING },
  { "funcName", N_ ("Function"), LULL_FIELD_STRING },
  { "kernelName", N_ ("Kernel"), LULL_FIELD_STRING },
  { "varName", N_ ("Variable"), LULL_FIELD_STRING },
  { "objectNameId", N_ ("Object"), LULL_FIELD_STRING },
  { "module", N_ ("Module"), LULL_FIELD_PATH },
  { "srcFile sourceFile", N_ ("Source file"), LULL_FIELD_PATH },
  { "lineNo sourceLine", N_ ("Source line") },
  { "cpu", N_ ("CPU") },
  { "color", N_ ("Colour"), LULL_FIELD_HEX },
  { "category", N_ ("Category"), LULL_FIELD_ID },
  { "rangeId", N_ ("Range ID"), LULL_FIELD_ID },
  { "*64Value *32Value doubleValue floatValue jsonText", N_ ("Payload"), LULL_FIELD_TEXT },
  { "jsonTextId", N_ ("Payload"), LULL_FIELD_STRING },
  { "remoteRank", N_ ("Other rank") },
  { "rootRank", N_ ("Root rank") },
  { "size", N_ ("Bytes") },
  { "recvSize", N_ ("Bytes received") },
  { "commHandle commUid", N_ ("Communicator"), LULL_FIELD_HEX },
  { 0 },
};

const LullLookup lull_nsys_sample_frames = { "SAMPLING_CALLCHAINS", "id", "stackDepth symbol module" };

typedef struct
{
  gint64 depth;
  gint64 symbol;
  gint64 module;
} Frame;

static int
compare_frames (gconstpointer a, gconstpointer b)
{
  const Frame *first = a;
  const Frame *second = b;

  return LULL_COMPARE (first->depth, second->depth);
}

void
lull_nsys_add_frame (LullDatabase *database, gint64 symbol, gint64 module, LullDetails *details)
{
  g_autofree char *name = g_strdup (lull_text_find (database, &lull_nsys_strings, symbol));

  lull_vocabulary_add_frame (details, name, lull_text_find (database, &lull_nsys_strings, module));
}

/* @owner holds the id of the stack. */
static void
add_stack (LullDatabase *database, const LullLookup *query, LullSqlRow owner, LullDetails *details)
{
  if (owner == NULL || lull_is_null (owner, 0))
    return;

  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  LullSqlRows *rows = lull_sql_rows_seek (database, query, lull_int (owner, 0));
  LullSqlRow row;

  while (frames->len < LULL_NSYS_MAX_FRAMES && (row = lull_sql_rows_next (rows)) != NULL)
    g_array_append_vals (frames, (&(Frame){ lull_int (row, 0), lull_int (row, 1), lull_int (row, 2) }), 1);
  g_array_sort (frames, compare_frames);

  for (guint i = 0; i < frames->len; i++)
    {
      const Frame *frame = &g_array_index (frames, Frame, i);

      lull_nsys_add_frame (database, frame->symbol, frame->module, details);
    }
}

void
lull_nsys_set_launch (LullDatabase *database, LullSqlRow kernel, LullDetails *details)
{
  static const LullLookup contexts = { "TARGET_INFO_CUDA_CONTEXT_INFO", "contextId",
                                       "hwId vmId processId isGreenContext numMultiprocessors", "processId" };
  enum
  {
    PROCESS = 9,
    GREEN_CONTEXT,
    CONTEXT,
  };
  gint64 id = lull_int (kernel, lull_int (kernel, GREEN_CONTEXT) != 0 ? GREEN_CONTEXT : CONTEXT);
  LullSqlRow context = lull_nsys_find_in_process (database, &contexts, lull_int (kernel, PROCESS), id);

  if (context != NULL && lull_int (context, 3) != 0)
    details->multiprocessors = lull_int (context, 4);
  lull_details_set_launch (details, kernel);
}

void
lull_nsys_describe_kernel (LullDatabase *database, const char *table, gint64 rowid, LullDetails *details)
{
  LullSqlRow kernel = lull_sql_row_get (database, table, LULL_NSYS_LAUNCH, rowid);

  if (kernel != NULL)
    lull_nsys_set_launch (database, kernel, details);
}

void
lull_nsys_describe_call (LullDatabase *database, const char *table, gint64 rowid, LullDetails *details)
{
  static const LullLookup frames = { "CUDA_CALLCHAINS", "id", "stackDepth symbol module" };

  add_stack (database, &frames, lull_sql_row_get (database, table, "callchainId", rowid), details);
}

static void
add_file_access (LullDatabase *database, LullSqlRow call, LullDetails *details)
{
  static const LullLookup accesses = { "OSRT_FILE_ACCESS_EVENTS", "startedAt", "fileAccessId bytesProcessed",
                                       "threadId" };
  static const LullLookup files = { "OSRT_FILE_ACCESS_DESCRIPTORS", "fileAccessId", "filePath", "processId" };
  LullSqlRow access =
      call != NULL ? lull_sql_row_find (database, &accesses,
                                        lull_pair_key (lull_int (call, 0), lull_int (call, 1) & LULL_NSYS_ID_MASK))
                   : NULL;

  if (access == NULL)
    return;

  gint64 pid = lull_nsys_process (lull_int (call, 1)) & LULL_NSYS_ID_MASK;
  const char *path = lull_text_find (database, &files, lull_pair_key (lull_int (access, 0), pid));

  if (!g_str_has_prefix (path, "Unknown file"))
    lull_details_add_text (details, N_ ("File"), path, LULL_PRIVACY_PRIVATE);
  if (lull_int (access, 1) > 0)
    lull_details_add_text (details, N_ ("Bytes"), lull_text (access, 1), LULL_PRIVACY_VENDOR);
}

void
lull_nsys_describe_os_call (LullDatabase *database, const char *table, gint64 rowid, LullDetails *details)
{
  static const LullLookup frames = { "OSRT_CALLCHAINS", "id", "stackDepth symbol module" };

  add_file_access (database, lull_sql_row_get (database, table, "start globalTid", rowid), details);
  add_stack (database, &frames, lull_sql_row_get (database, table, "callchainId", rowid), details);
}

void
lull_nsys_describe_sample (LullDatabase *database, const char *table, gint64 rowid, LullDetails *details)
{
  add_stack (database, &lull_nsys_sample_frames, lull_sql_row_get (database, table, "id", rowid), details);
}
