/* An event's annotations, as the arguments that its tool's JSON would have. */

#include "import/protobuf/perfetto/lull-perfetto-fields.h"
#include "import/protobuf/perfetto/lull-perfetto.h"

#define MAX_DEPTH 16

/* An interned string can be repeated at no cost to the file. */
#define MAX_ARGS_BYTES (1 << 20)

LULL_PROTO_HOT void
lull_perfetto_annotation_read (LullPerfettoAnnotation *self, LullIdMap *names, const LullWireField *holder)
{
  LullWire message = lull_wire_enter (holder);
  LullWireField field;

  *self = (LullPerfettoAnnotation){ 0 };
  while (lull_wire_next (&message, &field))
    if (field.number == ANNOTATION_NAME_IID)
      self->name = lull_interned_get (names, LULL_INTERNED_ANNOTATION_NAME, field.value)->name;
    else if (field.number == ANNOTATION_NAME)
      self->name = lull_proto_text (&field);
    else
      self->value = field;

  if (self->value.number == ANNOTATION_STRING || self->value.number == ANNOTATION_JSON)
    self->text = lull_proto_text (&self->value);
  else if (self->value.number == ANNOTATION_STRING_IID)
    self->text = lull_interned_get (names, LULL_INTERNED_ANNOTATION_STRING, self->value.value)->name;
}

static void write_annotations (LullIdMap *names, LullWire parent, guint32 number, guint depth, GString *json);

static void
write_value (LullIdMap *names, LullWire message, const LullPerfettoAnnotation *annotation, guint depth, GString *json)
{
  const LullWireField *value = &annotation->value;
  gboolean is_array = value->number == ANNOTATION_ARRAY;

  if (annotation->text.type != LULL_JSON_ABSENT)
    lull_args_add_text (json, annotation->text);
  else if (value->number == ANNOTATION_BOOL)
    g_string_append (json, value->value != 0 ? "true" : "false");
  else if (value->number == ANNOTATION_UINT)
    g_string_append_printf (json, "%" G_GUINT64_FORMAT, value->value);
  else if (value->number == ANNOTATION_INT)
    g_string_append_printf (json, "%" G_GINT64_FORMAT, (gint64) value->value);
  else if (value->number == ANNOTATION_POINTER)
    g_string_append_printf (json, "\"0x%" G_GINT64_MODIFIER "x\"", value->value);
  else if (value->number == ANNOTATION_DOUBLE)
    lull_args_add_real (json, "%.15g", lull_wire_real (value));
  else if ((is_array || value->number == ANNOTATION_DICTIONARY) && depth < MAX_DEPTH)
    {
      write_annotations (names, message, value->number, depth + 1, g_string_append_c (json, is_array ? '[' : '{'));
      g_string_append_c (json, is_array ? ']' : '}');
    }
  else
    g_string_append (json, depth > 0 && value->number == 0 ? "[]" : "null"); /* an empty list leaves no field */
}

/* Those in the field @number of @parent. */
static void
write_annotations (LullIdMap *names, LullWire parent, guint32 number, guint depth, GString *json)
{
  LullWireField field;

  while (json->len < MAX_ARGS_BYTES && lull_wire_next (&parent, &field))
    if (field.number == number)
      {
        LullPerfettoAnnotation annotation;

        lull_perfetto_annotation_read (&annotation, names, &field);
        if (number == ANNOTATION_ARRAY)
          lull_args_begin_element (json);
        else
          lull_args_add_key (json, annotation.name);
        write_value (names, lull_wire_enter (&field), &annotation, depth, json);
      }
}

static void
write_sizes (const char *key, LullWire sizes, GString *json)
{
  lull_args_add_key (json, lull_json_text (key));
  g_string_append_printf (json, "[%u,%u,%u]", (guint) lull_wire_find_varint (sizes, 1, 1),
                          (guint) lull_wire_find_varint (sizes, 2, 1), (guint) lull_wire_find_varint (sizes, 3, 1));
}

static LullJsonValue
get_launch_argument_name (LullIdMap *names, LullWire argument)
{
  guint64 iid = lull_wire_find_varint (argument, LAUNCH_ARGUMENT_NAME_IID, 0);

  return iid != 0 ? lull_interned_get (names, LULL_INTERNED_LAUNCH_ARGUMENT_NAME, iid)->name
                  : lull_proto_find_text (argument, LAUNCH_ARGUMENT_NAME);
}

static void
write_launch_argument (LullIdMap *names, LullWire argument, GString *json)
{
  LullJsonValue name = get_launch_argument_name (names, argument);
  LullWireField value;

  if (!lull_wire_find (argument, LAUNCH_ARGUMENT_UINT, LULL_WIRE_VARINT, &value)
      && !lull_wire_find (argument, LAUNCH_ARGUMENT_INT, LULL_WIRE_VARINT, &value))
    return;

  if (lull_json_is (name, "registers_per_thread"))
    name = lull_json_text ("registers per thread");
  else if (lull_json_is (name, "shared_mem_dynamic"))
    name = lull_json_text ("shared memory");
  lull_args_add_key (json, name);
  g_string_append_printf (json, "%" G_GINT64_FORMAT, (gint64) value.value);
}

static void
write_stage (LullIdMap *names, LullWire stage, GString *json)
{
  LullWire launch = lull_wire_find_message (stage, STAGE_LAUNCH);
  LullWireField field;

  while (json->len < MAX_ARGS_BYTES && lull_wire_next (&launch, &field))
    if (field.number == LAUNCH_GRID || field.number == LAUNCH_BLOCK)
      write_sizes (field.number == LAUNCH_GRID ? "grid" : "block", lull_wire_enter (&field), json);
    else if (field.number == LAUNCH_ARGUMENTS)
      write_launch_argument (names, lull_wire_enter (&field), json);

  while (json->len < MAX_ARGS_BYTES && lull_wire_next (&stage, &field))
    if (field.number == STAGE_EXTRA_DATA)
      {
        lull_args_add_key (json, lull_proto_find_text (lull_wire_enter (&field), EXTRA_NAME));
        lull_args_add_text (json, lull_proto_find_text (lull_wire_enter (&field), EXTRA_VALUE));
      }
}

static gboolean
knows_annotations (LullIdMap *names, LullWire parent, guint32 number, guint depth)
{
  LullWireField field;

  while (depth <= MAX_DEPTH && lull_wire_next (&parent, &field))
    if (field.number == number)
      {
        LullPerfettoAnnotation annotation;

        lull_perfetto_annotation_read (&annotation, names, &field);

        guint32 kind = annotation.value.number;

        if ((number != ANNOTATION_ARRAY && annotation.name.type == LULL_JSON_ABSENT)
            || (kind == ANNOTATION_STRING_IID && annotation.text.type == LULL_JSON_ABSENT))
          return FALSE;
        if ((kind == ANNOTATION_ARRAY || kind == ANNOTATION_DICTIONARY)
            && !knows_annotations (names, lull_wire_enter (&field), kind, depth + 1))
          return FALSE;
      }
  return TRUE;
}

gboolean
lull_perfetto_knows_args (const LullPerfetto *self, guint64 key)
{
  LullIdMap *names = lull_perfetto_get_names (self, key);
  LullWire packet = lull_perfetto_get_packet (self, key);
  LullWire launch = lull_wire_find_message (lull_wire_find_message (packet, PACKET_GPU_STAGE), STAGE_LAUNCH);
  LullWireField field;

  if (key >> LULL_PERFETTO_OFFSET_BITS >= self->names->len || lull_wire_left (&packet) == 0)
    return FALSE;
  while (lull_wire_next (&launch, &field))
    if (field.number == LAUNCH_ARGUMENTS && get_launch_argument_name (names, lull_wire_enter (&field)).length == 0)
      return FALSE;
  return knows_annotations (names, lull_wire_find_message (packet, PACKET_TRACK_EVENT), EVENT_ANNOTATIONS, 0);
}

void
lull_perfetto_write_args (gpointer perfetto, const LullChromeRecord *record, GString *json)
{
  LullIdMap *names = lull_perfetto_get_names (perfetto, record->base.offset);
  LullWire packet = lull_perfetto_get_packet (perfetto, record->base.offset);

  g_string_append_c (json, '{');
  write_annotations (names, lull_wire_find_message (packet, PACKET_TRACK_EVENT), EVENT_ANNOTATIONS, 0, json);
  write_stage (names, lull_wire_find_message (packet, PACKET_GPU_STAGE), json);
  g_string_append_c (json, '}');
}
