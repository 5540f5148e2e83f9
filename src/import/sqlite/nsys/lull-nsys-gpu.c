/* Rows of what ran on a GPU. */

#include "import/sqlite/nsys/lull-nsys.h"
#include "import/vocabulary/lull-vocabulary.h"

/* The columns of LULL_NSYS_WORK. */
enum
{
  START,
  END,
  PROCESS,
  DEVICE,
  STREAM,
  LINK,
  CONTEXT,
  MORE,
};

static LullTrackId
make_track (LullScan *scan, LullTrackKind kind, guint64 global_pid, guint16 device, gint64 stream)
{
  LullTrackKey key = {
    .kind = kind,
    .gpu = lull_nsys_gpu_of_ordinal (scan, global_pid, device),
    .process = lull_nsys_process (global_pid),
    .id = kind == LULL_TRACK_MIGRATIONS ? LULL_NO_ID : stream,
  };

  return lull_nsys_gpu_track (scan, &key);
}

static void
add_fault (LullScan *scan, guint64 global_pid, guint16 device, const LullEvent *event)
{
  guint64 key = (guint64) device << 8 | LULL_TRACK_MIGRATIONS;
  const LullMemoSlot *slot = lull_memo_find (&scan->tracks, global_pid, key);
  LullTrackId track = slot->is_used ? slot->value
                                    : lull_memo_add (&scan->tracks, global_pid, key,
                                                     make_track (scan, LULL_TRACK_MIGRATIONS, global_pid, device, 0));

  lull_batch_add (scan->batch, track, event);
}

static inline void
add_work (LullScan *scan, LullTrackKind kind, LullSqlRow row, LullEvent *event)
{
  guint64 global_pid = lull_int (row, PROCESS);
  guint16 device = lull_int (row, DEVICE);
  guint32 stream = lull_int (row, STREAM);
  guint64 key = (guint64) stream << 24 | (guint64) device << 8 | kind;
  const LullMemoSlot *slot = lull_memo_find (&scan->tracks, global_pid, key);
  LullTrackId track = slot->value;

  if (G_UNLIKELY (!slot->is_used))
    {
      track = lull_memo_add (&scan->tracks, global_pid, key, make_track (scan, kind, global_pid, device, stream));
      if (kind != LULL_TRACK_MIGRATIONS && !lull_is_null (row, CONTEXT))
        lull_nsys_introduce_stream (scan, global_pid, stream, lull_int (row, CONTEXT));
    }
  event->link = lull_int (row, LINK);
  lull_batch_add (scan->batch, track, event);
}

void
lull_nsys_read_kernel (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_KERNEL, row, &event))
    return;
  event.name = lull_scan_name (scan, LULL_EVENT_KERNEL, lull_int (row, MORE));
  add_work (scan, LULL_TRACK_STREAM, row, &event);
}

static gint64
get_memory_kind (LullSqlRow row, guint column)
{
  return lull_is_null (row, column) ? -1 : lull_int (row, column);
}

void
lull_nsys_read_copy (LullScan *scan, LullSqlRow row)
{
  gint64 copy_kind = lull_int (row, MORE + 1);
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_COPY, row, &event))
    return;
  event.value = lull_int (row, MORE);
  lull_cupti_describe_copy (scan, &event, copy_kind, get_memory_kind (row, MORE + 2), get_memory_kind (row, MORE + 3));
  if (lull_cupti_is_migration (copy_kind))
    event.flags = lull_cupti_migration_flags (lull_int (row, MORE + 4));
  add_work (scan, lull_cupti_is_migration (copy_kind) ? LULL_TRACK_MIGRATIONS : LULL_TRACK_STREAM, row, &event);
}

void
lull_nsys_read_memset (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_MEMSET, row, &event))
    return;
  event.value = lull_int (row, MORE);
  event.name = lull_scan_name_memset (scan);
  add_work (scan, LULL_TRACK_STREAM, row, &event);
}

static LullNameId
name_graph (LullScan *scan, gint64 id)
{
  g_autofree char *text = g_strdup_printf ("Graph %" G_GINT64_FORMAT, id);

  return lull_vocabulary_intern (scan->builder, LULL_EVENT_GRAPH, text);
}

void
lull_nsys_read_graph (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_GRAPH, row, &event))
    return;
  event.name = lull_scan_recall_name (scan, name_graph, lull_int (row, MORE));
  add_work (scan, LULL_TRACK_STREAM, row, &event);
}

/* Work of an unknown kind is kept, so that its stream does not look idle. */
void
lull_nsys_read_unknown_work (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (lull_int (row, START) == lull_int (row, END) || !lull_scan_begin_event (scan, LULL_EVENT_GRAPH, row, &event))
    return;
  event.name = lull_scan_name_constant (scan, "Unknown GPU work");
  add_work (scan, LULL_TRACK_STREAM, row, &event);
}

static void
add_sync (LullScan *scan, LullSqlRow row, gint64 event)
{
  guint64 global_pid = lull_int (row, PROCESS);

  lull_batch_add_sync (scan->batch, lull_nsys_gpu_of_ordinal (scan, global_pid, lull_int (row, DEVICE)),
                       lull_nsys_process (global_pid), lull_cupti_id (row, STREAM), lull_int (row, LINK), event);
}

static LullNameId
name_host_function (LullScan *scan, gint64 key)
{
  return lull_builder_intern (scan->builder,
                              (LullName){ "Host function", LULL_PRIVACY_VENDOR, LULL_ROLE_HOST_FUNCTION });
}

/* It holds its stream without being GPU work. */
void
lull_nsys_read_host_function (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_RANGE, row, &event))
    return;
  event.name = lull_scan_recall_name (scan, name_host_function, 0);
  add_work (scan, LULL_TRACK_GPU_RANGES, row, &event);
  if (event.link != 0 && lull_int (row, MORE) == 0)
    add_sync (scan, row, LULL_NO_ID);
}

/* The row's type has meant something else in every other version. Its call says what it is. */
void
lull_nsys_read_sync (LullScan *scan, LullSqlRow row)
{
  const guint event_column = 1;

  if (lull_int (row, LINK) != 0)
    add_sync (scan, row, lull_cupti_id (row, event_column));
}

void
lull_nsys_read_gpu_fault (LullScan *scan, LullSqlRow row)
{
  const guint count_column = 4;
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_FAULT, row, &event))
    return;
  event.value = lull_int (row, count_column);
  event.name = lull_scan_name_constant (scan, LULL_GPU_FAULT_NAME);
  add_fault (scan, lull_int (row, PROCESS), lull_int (row, DEVICE), &event);
}

/* The row names no GPU, so it goes to the first of its process. */
void
lull_nsys_read_cpu_fault (LullScan *scan, LullSqlRow row)
{
  LullEvent event;

  if (!lull_scan_make_event (scan, LULL_EVENT_FAULT, lull_int (row, 0), lull_int (row, 0), &event))
    return;
  event.value = 1;
  event.name = lull_scan_name_constant (scan, LULL_CPU_FAULT_NAME);
  add_fault (scan, lull_int (row, 1), 0, &event);
}
