/* The second reading: from an event's packet to its record. */

#include "import/protobuf/perfetto/lull-perfetto-fields.h"
#include "import/protobuf/perfetto/lull-perfetto.h"

/* Of a repeated field, packed or not. Returns 0 if there is none. */
static guint64
get_first_number (const LullWireField *field, gboolean is_fixed)
{
  LullWire packed = lull_wire_enter (field);
  guint64 number = field->value;

  if (field->type == LULL_WIRE_BYTES && is_fixed)
    lull_wire_read_fixed (&packed, sizeof number, &number);
  else if (field->type == LULL_WIRE_BYTES)
    lull_wire_read_varint (&packed, &number);
  return number;
}

static LullJsonValue
get_name (LullIdMap *names, LullInternedKind kind, guint64 iid)
{
  return lull_interned_get (names, kind, iid)->name;
}

/* Most annotations are only for the details, and writers put the name first. */
static gboolean
is_noted (LullIdMap *names, LullWire annotation)
{
  LullWireField first;

  if (!lull_wire_next (&annotation, &first))
    return FALSE;
  if (first.number == ANNOTATION_NAME_IID)
    return lull_interned_get (names, LULL_INTERNED_ANNOTATION_NAME, first.value)->is_noted;
  return first.number != ANNOTATION_NAME || lull_chrome_record_notes (lull_proto_text (&first));
}

static void
note_annotation (LullIdMap *names, LullWireField holder, LullChromeRecord *record)
{
  LullPerfettoAnnotation annotation;

  lull_perfetto_annotation_read (&annotation, names, &holder);
  if (annotation.text.type != LULL_JSON_ABSENT)
    lull_chrome_record_note_text (record, annotation.name, annotation.text);
  else if (annotation.value.number == ANNOTATION_INT || annotation.value.number == ANNOTATION_UINT)
    lull_chrome_record_note_number (record, annotation.name, (gint64) annotation.value.value);
}

/* A link is never 0, and a stage's id may be. */
static void
note_submission (LullWire correlation, LullChromeRecord *record)
{
  LullWireField field;

  record->is_gpu_call = TRUE;
  while (record->flow == 0 && lull_wire_next (&correlation, &field))
    if (field.number == CORRELATION_SUBMITTED_IDS)
      record->flow = get_first_number (&field, FALSE) + 1;
}

static void
read_track_event (LullIdMap *names, LullWire message, LullChromeRecord *record)
{
  LullWireField field;

  while (lull_wire_next (&message, &field))
    switch (field.number)
      {
      case EVENT_ANNOTATIONS:
        if (is_noted (names, lull_wire_enter (&field)))
          note_annotation (names, field, record);
        break;
      case EVENT_NAME_IID:
        record->name = get_name (names, LULL_INTERNED_NAME, field.value);
        break;
      case EVENT_NAME:
        record->name = lull_proto_text (&field);
        break;
      case EVENT_CATEGORY_IIDS:
      case EVENT_CATEGORIES:
        if (record->cat.length == 0)
          record->cat = field.number == EVENT_CATEGORIES
                            ? lull_proto_text (&field)
                            : get_name (names, LULL_INTERNED_CATEGORY, get_first_number (&field, FALSE));
        break;
      case EVENT_FLOW_IDS:
      case EVENT_TERMINATING_FLOW_IDS:
      case EVENT_OLD_FLOW_IDS:
      case EVENT_OLD_TERMINATING_FLOW_IDS:
        if (record->flow == 0)
          record->flow = get_first_number (&field, field.number >= EVENT_FLOW_IDS);
        break;
      case EVENT_GPU_CORRELATION:
        record->flow = 0;
        note_submission (lull_wire_enter (&field), record);
        break;
      case EVENT_GPU_API:
        record->is_gpu_call = TRUE;
        break;
      default:
        break;
      }
  record->has_start = !message.damaged;
  lull_chrome_record_classify (record);
}

/* By the names that PyTorch gives its stages. All others are work of some kind. */
static LullCategory
classify_stage (LullJsonValue stage)
{
  if (lull_json_is (stage, "Memcpy"))
    return LULL_CATEGORY_COPY;
  if (lull_json_is (stage, "Memset"))
    return LULL_CATEGORY_MEMSET;
  if (lull_json_is (stage, "Annotation") || lull_json_is (stage, "EventRecord") || lull_json_is (stage, "HostNode"))
    return LULL_CATEGORY_GPU_RANGE;
  return LULL_CATEGORY_KERNEL;
}

static void
note_extra (LullWire message, LullChromeRecord *record)
{
  LullJsonValue name = { 0 }, value = { 0 };
  LullWireField field;

  while (lull_wire_next (&message, &field))
    if (field.number == EXTRA_NAME)
      name = lull_proto_text (&field);
    else if (field.number == EXTRA_VALUE)
      value = lull_proto_text (&field);
  lull_chrome_record_note_text (record, name, value);
}

static guint64
find_link (const LullPerfetto *self, guint64 id)
{
  gpointer first;

  if (g_hash_table_lookup_extended (self->launches, GSIZE_TO_POINTER (id), NULL, &first))
    id = GPOINTER_TO_SIZE (first);
  return id + 1;
}

static void
read_stage (const LullPerfetto *self, LullIdMap *names, LullWire message, LullChromeRecord *record)
{
  LullJsonValue stage = { 0 }, kernel = { 0 };
  LullWireField field;
  guint64 queue = 0, pid;

  record->device = 0;
  while (lull_wire_next (&message, &field))
    switch (field.number)
      {
      case STAGE_EXTRA_DATA:
        note_extra (lull_wire_enter (&field), record);
        break;
      case STAGE_EVENT_ID:
        record->flow = find_link (self, field.value);
        break;
      case STAGE_DURATION:
        record->duration_ns = (gint64) MIN (field.value, (guint64) LULL_TIME_MAX);
        record->has_duration = TRUE;
        break;
      case STAGE_GPU_ID:
        record->device = MAX ((gint32) field.value, 0);
        break;
      case STAGE_QUEUE_IID:
      case STAGE_OLD_QUEUE_ID:
        queue = field.value;
        break;
      case STAGE_STAGE_IID:
      case STAGE_OLD_STAGE_ID:
        stage = get_name (names,
                          field.number == STAGE_STAGE_IID ? LULL_INTERNED_GPU_SPECIFICATION : LULL_INTERNED_OLD_STAGE,
                          field.value);
        break;
      case STAGE_CONTEXT:
        pid = lull_wire_find_varint (lull_interned_get (names, LULL_INTERNED_CONTEXT, field.value)->message,
                                     CONTEXT_PID, 0);
        record->process = (gint32) pid;
        record->has_process = pid != 0;
        break;
      case STAGE_KERNEL_IID:
        kernel = get_name (names, LULL_INTERNED_KERNEL, field.value);
        break;
      case STAGE_NAME:
        record->name = lull_proto_text (&field);
        break;
      case STAGE_NAME_IID:
        record->name = get_name (names, LULL_INTERNED_NAME, field.value);
        break;
      default:
        break;
      }

  if (record->name.length == 0)
    record->name = kernel.length > 0 ? kernel : stage;
  if (record->stream == LULL_NO_ID)
    record->stream = (guint32) queue;
  record->thread = record->stream;
  record->category = classify_stage (stage);
}

static LullWire
get_data (const LullPerfetto *self, const LullPerfettoEvent *event, guint32 number)
{
  LullWire packet = lull_perfetto_get_packet (self, event->key);
  LullWireField field;

  while (lull_wire_next (&packet, &field))
    if (field.number == number)
      return lull_wire_enter (&field);
  return lull_wire_new (NULL, 0);
}

static LullChromeRecord *
add_record (const LullPerfettoEvent *event, char phase, GArray *records)
{
  LullChromeRecord *record = lull_proto_add_record (records);

  record->base.offset = event->key;
  record->phase = phase;
  record->start_ns = event->start_ns;
  record->has_start = TRUE;
  return record;
}

static void
read_gpu_readings (const LullPerfettoEvent *event, LullIdMap *names, LullWire message, GArray *records)
{
  guint64 iid = lull_wire_find_varint (message, GPU_COUNTER_DESCRIPTOR_IID, 0);
  LullWire descriptor = lull_interned_get (names, LULL_INTERNED_COUNTER_DESCRIPTOR, iid)->message;
  guint64 gpu = lull_wire_find_varint (descriptor, INTERNED_DESCRIPTOR_GPU_ID,
                                       lull_wire_find_varint (message, GPU_COUNTER_GPU_ID, 0));
  LullWireField field, real;

  while (lull_wire_next (&message, &field))
    if (field.number == GPU_COUNTER_READINGS)
      {
        LullChromeRecord *record = add_record (event, 'C', records);
        LullWire reading = lull_wire_enter (&field);

        record->name = lull_interned_get_gpu_counter (names, iid, lull_wire_find_varint (reading, READING_ID, 0));
        record->device = MAX ((gint32) gpu, 0);
        record->reading = lull_wire_find (reading, READING_DOUBLE, LULL_WIRE_FIXED64, &real)
                              ? lull_wire_real (&real)
                              : (double) (gint64) lull_wire_find_varint (reading, READING_INT, 0);
      }
}

static void
read_event_on_track (const LullPerfetto *self, const LullPerfettoEvent *event, LullChromeRecord *record)
{
  const LullPerfettoTrack *track = self->tracks->pdata[event->track];

  record->process = track->pid;
  record->thread = track->tid;
  if (event->kind == LULL_PERFETTO_READING)
    {
      record->phase = 'C';
      record->name = track->name;
      record->reading = event->reading;
      record->unit = track->unit;
      return;
    }
  if (event->kind == LULL_PERFETTO_INSTANT)
    record->phase = 'i';
  else if (event->end_ns != LULL_PERFETTO_NO_END)
    {
      record->duration_ns = event->end_ns - event->start_ns;
      record->has_duration = TRUE;
    }
  read_track_event (lull_perfetto_get_names (self, event->key), get_data (self, event, PACKET_TRACK_EVENT), record);
}

/* A call can submit many stages, which must all get one link. */
static void
note_submissions (LullPerfetto *self, LullWire correlation)
{
  gboolean has_first = FALSE;
  LullWireField field;
  guint64 first = 0, id;

  while (lull_wire_next (&correlation, &field))
    {
      LullWire packed = lull_wire_enter (&field);
      gboolean has_id = field.number == CORRELATION_SUBMITTED_IDS;

      id = field.value;
      if (has_id && field.type == LULL_WIRE_BYTES)
        has_id = lull_wire_read_varint (&packed, &id);
      for (; has_id; has_id = lull_wire_read_varint (&packed, &id))
        {
          if (has_first)
            g_hash_table_insert (self->launches, GSIZE_TO_POINTER (id), GSIZE_TO_POINTER (first));
          else
            first = id;
          has_first = TRUE;
        }
    }
}

void
lull_perfetto_link_stages (LullPerfetto *self)
{
  const LullPerfettoEvent *events = &g_array_index (self->events, LullPerfettoEvent, 0);
  LullChromeRecord first = lull_chrome_blank_record;
  guint i = 0;

  while (i < self->events->len && events[i].kind != LULL_PERFETTO_GPU_STAGE)
    i++;
  if (i == self->events->len)
    return;
  read_stage (self, lull_perfetto_get_names (self, events[i].key), get_data (self, &events[i], PACKET_GPU_STAGE),
              &first);
  for (i = 0; first.correlation == LULL_NO_ID && i < self->events->len; i++)
    note_submissions (self,
                      lull_wire_find_message (get_data (self, &events[i], PACKET_TRACK_EVENT), EVENT_GPU_CORRELATION));
}

LULL_PROTO_HOT void
lull_perfetto_decode (const LullPerfetto *self, const LullPerfettoEvent *event, GArray *records)
{
  LullIdMap *names = lull_perfetto_get_names (self, event->key);
  LullChromeRecord *record;

  if (event->kind == LULL_PERFETTO_GPU_READINGS)
    {
      read_gpu_readings (event, names, get_data (self, event, PACKET_GPU_COUNTER), records);
      return;
    }
  record = add_record (event, 'X', records);
  if (event->kind != LULL_PERFETTO_GPU_STAGE)
    {
      read_event_on_track (self, event, record);
      return;
    }

  /* One without a duration only brings the names of queues and stages. */
  read_stage (self, names, get_data (self, event, PACKET_GPU_STAGE), record);
  if (!record->has_duration)
    g_array_set_size (records, records->len - 1);
}
