/* The PyTorch profiler's dialect. */

#include "import/json/dialects/lull-kineto.h"
#include "import/vocabulary/lull-callback-ids.h"
#include "model/lull-operator.h"

#define DEVICE_TYPE_CPU 0
#define OVERHEAD_PID G_MAXINT32

/* CUPTI's "none" is written signed or not. */
static gint64
normalize_id (gint64 id)
{
  return id < 0 || id == G_MAXUINT32 ? LULL_NO_ID : id;
}

static gint64
get_gpu (const LullChromeTrace *self, const LullChromeRecord *record)
{
  return record->device >= 0 ? record->device : MAX (self->process->number, 0);
}

static void
set_link (const LullChromeRecord *record, LullChromeItem *item)
{
  if (record->correlation != LULL_NO_ID)
    item->event.link = record->correlation;
  else
    item->needs |= LULL_NEEDS_LINK;
}

/* Kineto writes INVALID for the runtime functions that are newer than its own list. */
static LullJsonValue
get_call_name (LullChromeTrace *self, const LullChromeRecord *record)
{
  const char *name =
      lull_json_is (record->name, "INVALID")
          ? lull_runtime_callback_name (lull_json_get_integer (lull_chrome_get_args (self, record), "cbid", 0))
          : NULL;

  return name != NULL ? lull_json_text (name) : record->name;
}

/* The same on all ranks of a process group. */
static gint64
get_communicator (LullJsonValue args)
{
  guint64 hash = lull_json_hash (lull_json_get (args, "Process Group Name")) * 31
                 + lull_json_hash (lull_json_get (args, "Process Group Ranks"));

  return (gint64) (hash % G_MAXINT32) + 1;
}

static void
place_work (LullChromeTrace *self, const LullChromeRecord *record, LullChromeItem *item, LullEventKind kind)
{
  gint64 stream = record->stream != LULL_NO_ID ? record->stream : item->tid;

  lull_place_work (self, item, kind, record->name, get_gpu (self, record), MAX (stream, 0));
  set_link (record, item);
  item->context = (gint32) CLAMP (record->context, LULL_NO_ID, G_MAXINT32);
  if (kind != LULL_EVENT_KERNEL)
    item->event.value = MAX (record->bytes, 0);
  else if (record->has_group)
    item->event.value = get_communicator (lull_chrome_get_args (self, record));
}

/* A wait refers to the call that recorded its event, so that call's correlation id serves as the event's id. */
static void
queue_event_record (LullChromeTrace *self, LullKineto *kineto, LullChromeItem *item, gint64 stream, gint64 link)
{
  LullChromeGroup *known;

  if (stream == LULL_NO_ID || link == LULL_NO_ID)
    return;
  if (kineto->recorded == NULL)
    kineto->recorded = lull_chrome_groups_new ();
  known = lull_chrome_lookup (kineto->recorded, item->pid, link);
  if (known->stream != stream)
    lull_queue_sync (self, item, item->key.gpu, stream, link, link);
  known->stream = stream;
}

static void
read_sync (LullChromeTrace *self, LullKineto *kineto, const LullChromeRecord *record, LullChromeItem *item)
{
  LullJsonValue args = lull_chrome_get_args (self, record);
  gint64 recording = normalize_id (lull_json_get_integer (args, "wait_on_cuda_event_record_corr_id", -1));

  if (record->correlation <= 0 || lull_json_is (record->name, "Context Sync") || lull_json_is (record->cat, "xpu_sync"))
    return;
  item->key.gpu = get_gpu (self, record);
  if (record->category == LULL_CATEGORY_EVENT_RECORD)
    {
      queue_event_record (self, kineto, item, normalize_id (record->stream), record->correlation);
      return;
    }
  lull_queue_sync (self, item, item->key.gpu, normalize_id (record->stream), record->correlation, recording);
  queue_event_record (self, kineto, item, normalize_id (lull_json_get_integer (args, "wait_on_stream", -1)), recording);
}

/* Strides and masks change what a convolution or attention computes. Other scalars, such as a learning rate, would make
 * every step's call look different. */
static gint64
describe_operator (const LullChromeRecord *record)
{
  LullOperator call = { TRUE, record->forward_thread > 0, record->sequence < 0 ? 0 : (guint32) record->sequence + 1 };

  if (lull_json_is (record->cat, "user_annotation"))
    return 0;
  if (record->shapes != 0)
    {
      gboolean has_settings =
          lull_json_contains (record->name, "convolution") || lull_json_contains (record->name, "attention");

      call.shapes = (record->shapes ^ record->types * 3 ^ (has_settings ? record->scalars * 5 : 0)) | 1;
    }
  return lull_operator_pack (call);
}

static void
queue_memory (LullChromeTrace *self, LullChromeItem *item, const char *title, gint64 bytes)
{
  item->key.title = item->event.name = lull_chrome_intern_own (self, title);
  item->event.value = bytes;
  if (g_hash_table_add (self->scales, GUINT_TO_POINTER (item->key.title)))
    lull_builder_set_counter (self->builder, item->key.title, 1, "B");
  lull_chrome_add (self, item);
  item->event.link = 0; /* only the first curve, of what is allocated, names the block */
}

static void
queue_device_memory (LullChromeTrace *self, LullChromeItem *item, gint64 device, const char *state, gint64 bytes)
{
  g_autofree char *title = g_strdup_printf ("Memory %s on cuda:%" G_GINT64_FORMAT, state, device);

  item->key.gpu = LULL_NO_ID;
  if (bytes >= 0)
    queue_memory (self, item, title, bytes);
}

static void
read_memory (LullChromeTrace *self, LullKineto *kineto, const LullChromeRecord *record, LullChromeItem *item)
{
  gint64 type = DEVICE_TYPE_CPU, device = 0, change = 0, allocated = -1, reserved = -1, address = 0;
  LullJsonCursor members = lull_json_enter (lull_chrome_get_args (self, record), LULL_JSON_OBJECT);
  LullJsonValue key, value;

  while (lull_json_next_member (&members, &key, &value))
    {
      if (lull_json_is (key, "Device Type"))
        lull_json_to_integer (value, &type);
      else if (lull_json_is (key, "Device Id"))
        lull_json_to_integer (value, &device);
      else if (lull_json_is (key, "Bytes"))
        lull_json_to_integer (value, &change);
      else if (lull_json_is (key, "Total Allocated"))
        lull_json_to_integer (value, &allocated);
      else if (lull_json_is (key, "Total Reserved"))
        lull_json_to_integer (value, &reserved);
      else if (lull_json_is (key, "Addr"))
        lull_json_to_integer (value, &address);
    }

  item->key = (LullTrackKey){ LULL_TRACK_COUNTER, LULL_NO_NAME, type == DEVICE_TYPE_CPU ? LULL_NO_ID : MAX (device, 0),
                              item->pid, LULL_NO_ID };
  item->event.kind = LULL_EVENT_COUNTER;
  item->event.link = address != 0 ? lull_block_link ((guint64) address, change < 0) : 0;
  if (allocated < 0)
    {
      item->needs = LULL_NEEDS_SUM;
      queue_memory (self, item, "Memory allocated since the start", change);
      return;
    }
  if (kineto->counts_agents && type != DEVICE_TYPE_CPU)
    {
      queue_device_memory (self, item, device, "allocated", allocated);
      queue_device_memory (self, item, device, "reserved", reserved);
      return;
    }
  queue_memory (self, item, "Memory allocated", allocated);
  if (reserved >= 0 && type != DEVICE_TYPE_CPU)
    queue_memory (self, item, "Memory reserved", reserved);
}

static LullPlacement
place_instant (LullChromeTrace *self, gpointer kineto, const LullChromeRecord *record, LullChromeItem *item)
{
  if (lull_json_is (record->name, "[memory]"))
    {
      read_memory (self, kineto, record, item);
      return LULL_HANDLED;
    }
  if (record->scope == 'g' && record->pid.type == LULL_JSON_STRING
      && (lull_json_starts_with (record->name, "Iteration Start: ")
          || lull_json_is (record->name, "Record Window End")))
    return LULL_HANDLED;
  return LULL_NOT_MINE;
}

/* These join the forward and the backward pass, and their ids mean something else. */
static LullPlacement
place_flow (LullChromeTrace *self, gpointer kineto, const LullChromeRecord *record, LullChromeItem *item)
{
  return lull_json_is (record->cat, "fwdbwd") || lull_json_is (record->cat, "forward_backward") ? LULL_HANDLED
                                                                                                : LULL_NOT_MINE;
}

/* Before Kineto, PyTorch timed operators on the GPU, with the device as their tid. */
static gboolean
recognize (LullChromeTrace *self, gpointer kineto, LullChromeGroup *process)
{
  return g_str_equal (process->label, "CUDA functions");
}

static LullPlacement
place_timed_operator (LullChromeTrace *self, gpointer kineto, const LullChromeRecord *record, LullChromeItem *item)
{
  item->key = (LullTrackKey){ LULL_TRACK_GPU_RANGES, LULL_NO_NAME, MAX (item->tid, 0), LULL_NO_ID, LULL_NO_ID };
  return lull_place_range (self, item, record->name);
}

/* For Perfetto, PyTorch writes its overhead without a category, in a process of its own. */
static LullCategory
get_category (const LullChromeTrace *self, const LullChromeRecord *record)
{
  return record->process == OVERHEAD_PID && self->is_kineto ? LULL_CATEGORY_OVERHEAD : record->category;
}

static LullPlacement
place_slice (LullChromeTrace *self, gpointer kineto, const LullChromeRecord *record, LullChromeItem *item)
{
  if (!self->is_kineto && record->correlation == LULL_NO_ID && record->stream == LULL_NO_ID && !record->is_gpu_call)
    return LULL_NOT_MINE;

  switch (get_category (self, record))
    {
    case LULL_CATEGORY_KERNEL:
      place_work (self, record, item, LULL_EVENT_KERNEL);
      break;
    case LULL_CATEGORY_COPY:
      place_work (self, record, item, LULL_EVENT_COPY);
      break;
    case LULL_CATEGORY_MEMSET:
      place_work (self, record, item, LULL_EVENT_MEMSET);
      break;
    case LULL_CATEGORY_CALL:
      set_link (record, item);
      return lull_place_call (self, item, get_call_name (self, record));
    case LULL_CATEGORY_OVERHEAD:
      item->key.kind = LULL_TRACK_OVERHEAD;
      if (self->process->number <= 0 || record->process == OVERHEAD_PID)
        {
          item->key.id = LULL_NO_ID;
          item->needs = LULL_NEEDS_PROCESS;
        }
      lull_chrome_set_name (self, item, LULL_EVENT_OVERHEAD, record->name);
      break;
    case LULL_CATEGORY_GPU_RANGE:
      return lull_place_on_gpu (self, item, record->name, get_gpu (self, record), item->tid);
    case LULL_CATEGORY_FRAME:
      item->key.kind = LULL_TRACK_FRAMES;
      return lull_place_range (self, item, record->name);
    case LULL_CATEGORY_OPERATOR:
      lull_chrome_queue_suggest_process (self->queue, item->pid);
      item->event.value = describe_operator (record);
      return lull_place_range (self, item, record->name);
    case LULL_CATEGORY_SYNC:
    case LULL_CATEGORY_EVENT_RECORD:
      read_sync (self, kineto, record, item);
      return LULL_HANDLED;
    case LULL_CATEGORY_PROFILE:
      return LULL_HANDLED;
    case LULL_CATEGORY_OTHER:
      return LULL_NOT_MINE;
    }
  return LULL_PLACED;
}

static void
finish (LullChromeTrace *self, gpointer state)
{
  const LullKineto *kineto = state;

  if (self->is_kineto && self->tool == NULL && self->crop_tracks == NULL)
    {
      self->format = "kineto";
      self->tool = LULL_TOOL_TORCH;
    }
  if (kineto->flags != NULL && kineto->flags->len > 0)
    lull_builder_set_fact (self->builder, LULL_FACT_TOOL_FLAGS, kineto->flags->str, LULL_PRIVACY_VENDOR);
}

static void
clear (gpointer state)
{
  LullKineto *kineto = state;

  g_clear_pointer (&kineto->recorded, g_hash_table_unref);
  if (kineto->flags != NULL)
    g_string_free (kineto->flags, TRUE);
}

const LullDialect lull_kineto_dialect = {
  .state_size = sizeof (LullKineto),
  .recognize = recognize,
  .place_own = place_timed_operator,
  .place_slice = place_slice,
  .place_instant = place_instant,
  .place_flow = place_flow,
  .read_key = lull_kineto_read_key,
  .finish = finish,
  .clear = clear,
};
