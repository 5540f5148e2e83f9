/* Rows of the work that Vulkan, OpenGL and Direct3D gave a GPU. */

#include "import/sqlite/nsys/lull-nsys.h"
#include "import/vocabulary/lull-vocabulary.h"

enum
{
  START,
  END,
  THREAD,
  NAME,
  GPU,
  LABEL,
};

static LullNameId
name_work (LullScan *scan, LullEventKind kind_of_name, gint64 id)
{
  g_autofree char *storage = NULL;
  LullName name =
      lull_vocabulary_classify (kind_of_name, lull_text_find (scan->database, &lull_nsys_strings, id), &storage);

  name.role = LULL_ROLE_GRAPHICS_WORK;
  return lull_builder_intern (scan->builder, name);
}

static LullNameId
name_after_call (LullScan *scan, gint64 id)
{
  return name_work (scan, LULL_EVENT_CALL, id);
}

static LullNameId
name_after_label (LullScan *scan, gint64 id)
{
  return name_work (scan, LULL_EVENT_RANGE, id);
}

/* It runs on no CUDA stream, so each API has a track of its own on the GPU. */
void
lull_nsys_read_workload (LullScan *scan, LullSqlRow row)
{
  guint64 global_pid = lull_nsys_global_pid (lull_int (row, THREAD));
  LullEvent event;

  if (!lull_scan_begin_event (scan, LULL_EVENT_RANGE, row, &event))
    return;

  LullTrackKey key = {
    .kind = LULL_TRACK_GPU_RANGES,
    .title = lull_scan_name_constant (scan, scan->table->title),
    .gpu = lull_nsys_gpu_of_id (scan, lull_int (row, GPU)),
    .process = lull_nsys_process (global_pid),
    .id = LULL_NO_ID,
  };

  if (lull_is_null (row, LABEL))
    event.name = lull_scan_recall_name (scan, name_after_call, lull_int (row, NAME));
  else
    event.name = lull_scan_recall_name (scan, name_after_label, lull_int (row, LABEL));
  lull_batch_add (scan->batch, lull_nsys_gpu_track (scan, &key), &event);
}
