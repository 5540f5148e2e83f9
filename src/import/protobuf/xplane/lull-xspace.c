#include "import/protobuf/xplane/lull-xspace.h"

#include "import/vocabulary/lull-words.h"

#include <glib/gi18n-lib.h>

#include "model/lull-sorted.h"

#define MAX_PLANES 65536
#define MAX_STATS 256

enum
{
  MAP_KEY = 1,
  MAP_VALUE = 2,

  METADATA_NAME = 2,
  METADATA_DISPLAY_NAME = 4,
  METADATA_STATS = 5,

  STAT_METADATA_ID = 1,
  STAT_DOUBLE = 2,
  STAT_UINT64 = 3,
  STAT_INT64 = 4,
  STAT_STRING = 5,
  STAT_REFERENCE = 7,
  STAT_LAST_VALUE = 8,
};

/* What XLA leaves out of its timelines. */
static const char internal_events[] =
    "MemoryAllocation MemoryDeallocation PrefetchProduce PrefetchConsume ParallelInterleaveProduce "
    "ParallelInterleaveConsume ParallelInterleaveInitializeInput ParallelMapProduce ParallelMapConsume "
    "MapAndBatchProduce MapAndBatchConsume ParseExampleProduce ParseExampleConsume";
static const char internal_stats[] = "_pt _p _ct _c _r flops program_id symbol_id";

static void
add_metadata (LullXPlane *plane, const LullWireField *entry)
{
  guint64 id = lull_wire_find_varint (lull_wire_enter (entry), MAP_KEY, 0);
  LullWire message = lull_wire_find_message (lull_wire_enter (entry), MAP_VALUE);
  LullJsonValue name = lull_proto_find_text (message, METADATA_NAME);
  LullXType type = { lull_proto_find_text (message, METADATA_DISPLAY_NAME), name, message };

  if (entry->number == LULL_XPLANE_STAT_METADATA)
    {
      lull_id_map_put (plane->stat_names, id, &name, sizeof name);
      return;
    }
  if (type.name.length == 0)
    type = (LullXType){ name, .message = message };
  type.is_internal = lull_words_match_len (internal_events, name.text, name.length);
  lull_id_map_put (plane->types, id, &type, sizeof type);
}

static void
add_plane (LullXSpace *self, LullWire message)
{
  LullXPlane plane = {
    .message = message,
    .types = lull_id_map_new (),
    .stat_names = lull_id_map_new (),
  };
  LullWireField field;

  while (lull_wire_next (&message, &field))
    if (lull_wire_is (&field, LULL_XPLANE_ID, LULL_WIRE_VARINT))
      plane.id = (gint64) field.value;
    else if (field.number == LULL_XPLANE_NAME)
      plane.name = lull_proto_text (&field);
    else if (field.number == LULL_XPLANE_EVENT_METADATA || field.number == LULL_XPLANE_STAT_METADATA)
      add_metadata (&plane, &field);
  self->is_damaged |= message.damaged;
  g_array_append_val (self->planes, plane);
}

static void
clear_plane (gpointer data)
{
  LullXPlane *plane = data;

  lull_id_map_free (plane->types);
  lull_id_map_free (plane->stat_names);
}

LullXSpace *
lull_xspace_open (const char *path, GError **error)
{
  GMappedFile *file = g_mapped_file_new (path, FALSE, error);
  g_autoptr (LullXSpace) self = NULL;
  LullWireField field;
  LullWire rest;

  if (file == NULL)
    return NULL;
  self = g_new (LullXSpace, 1);
  *self = (LullXSpace){ file, lull_proto_map (file), g_array_new (FALSE, FALSE, sizeof (LullXPlane)) };
  g_array_set_clear_func (self->planes, clear_plane);

  /* A plane that is cut off is of no use, as its names come last. */
  for (rest = self->message; self->planes->len <= MAX_PLANES && lull_wire_next (&rest, &field);)
    if (lull_wire_is (&field, LULL_XSPACE_PLANES, LULL_WIRE_BYTES))
      add_plane (self, lull_wire_enter (&field));
  if (self->planes->len > MAX_PLANES)
    {
      g_set_error (error, LULL_ERROR, LULL_ERROR_LIMIT,
                   _ ("The profile has more than %d planes, which is Lull’s limit."), MAX_PLANES);
      return NULL;
    }
  self->is_damaged |= rest.damaged;
  return g_steal_pointer (&self);
}

void
lull_xspace_free (LullXSpace *self)
{
  g_array_unref (self->planes);
  g_mapped_file_unref (self->file);
  g_free (self);
}

const LullXType *
lull_xplane_get_type (const LullXPlane *self, guint64 id)
{
  static const LullXType unknown;
  const LullXType *type = lull_id_map_get (self->types, id);

  return type != NULL ? type : &unknown;
}

static LullJsonValue
get_stat_name (const LullXPlane *self, guint64 id)
{
  const LullJsonValue *name = lull_id_map_get (self->stat_names, id);

  return name != NULL ? *name : (LullJsonValue){ 0 };
}

LULL_PROTO_HOT LullXStat
lull_xplane_read_stat (const LullXPlane *self, LullWire message)
{
  LullXStat stat = { 0 };
  LullWireField field;
  guint64 id = 0;

  while (lull_wire_next (&message, &field))
    if (field.number == STAT_METADATA_ID)
      id = field.value;
    else if (field.number <= STAT_LAST_VALUE)
      stat.value = field;
  if (stat.value.number == 0)
    return stat;

  stat.name = get_stat_name (self, id);
  if (stat.value.number == STAT_STRING)
    stat.text = lull_proto_text (&stat.value);
  else if (stat.value.number == STAT_REFERENCE)
    stat.text = get_stat_name (self, stat.value.value);
  else if (stat.value.type == LULL_WIRE_BYTES)
    stat.text = lull_json_text ("<opaque bytes>");
  return stat;
}

LullXStat
lull_xplane_find_stat (const LullXPlane *self, const char *name)
{
  LullWire message = self->message;
  LullWireField field;

  while (lull_wire_next (&message, &field))
    if (field.number == LULL_XPLANE_STATS)
      {
        LullXStat stat = lull_xplane_read_stat (self, lull_wire_enter (&field));

        if (lull_json_is (stat.name, name))
          return stat;
      }
  return (LullXStat){ 0 };
}

/* Arguments */

typedef struct
{
  LullXStat stats[MAX_STATS]; /* by name */
  guint length;
} Arguments;

static int
compare_names (LullJsonValue a, LullJsonValue b)
{
  int order = memcmp (a.text, b.text, MIN (a.length, b.length));

  return order != 0 ? order : LULL_COMPARE (a.length, b.length);
}

/* A later one replaces an earlier one of its name. */
static void
insert_argument (Arguments *self, LullXStat stat)
{
  guint at = 0;

  while (at < self->length && compare_names (self->stats[at].name, stat.name) < 0)
    at++;
  if (at == self->length || compare_names (self->stats[at].name, stat.name) > 0)
    {
      if (self->length == MAX_STATS)
        return;
      memmove (&self->stats[at + 1], &self->stats[at], (self->length++ - at) * sizeof stat);
    }
  self->stats[at] = stat;
}

static void
insert_stats (Arguments *self, const LullXPlane *plane, LullWire message, guint32 number)
{
  LullWireField field;

  for (guint n_fields = 0; n_fields < MAX_STATS && lull_wire_next (&message, &field); n_fields++)
    if (field.number == number)
      {
        LullXStat stat = lull_xplane_read_stat (plane, lull_wire_enter (&field));

        if (stat.name.length > 0 && !lull_words_match_len (internal_stats, stat.name.text, stat.name.length))
          insert_argument (self, stat);
      }
}

static void
write_value (const LullXStat *stat, GString *json)
{
  if (stat->value.number == STAT_DOUBLE)
    {
      lull_args_add_real (g_string_append_c (json, '"'), "%g", lull_wire_real (&stat->value));
      g_string_append_c (json, '"');
    }
  else if (stat->value.number == STAT_UINT64)
    g_string_append_printf (json, "\"%" G_GUINT64_FORMAT "\"", stat->value.value);
  else if (stat->value.number == STAT_INT64)
    g_string_append_printf (json, "\"%" G_GINT64_FORMAT "\"", (gint64) stat->value.value);
  else
    lull_args_add_text (json, stat->text);
}

static int
locate_in_plane (gconstpointer key, gconstpointer element)
{
  const guint8 *at = key;
  const LullWire *message = &((const LullXPlane *) element)->message;

  return (at >= message->end) - (at < message->at);
}

void
lull_xspace_write_args (gpointer space, const LullChromeRecord *record, GString *json)
{
  const LullXSpace *self = space;
  const LullXPlane *plane = NULL;
  LullWire rest = self->message;
  LullWireField event;
  Arguments arguments;

  arguments.length = 0;
  rest.at += MIN (record->base.offset, lull_wire_left (&rest));
  if (self->planes->len > 0)
    plane = bsearch (rest.at, self->planes->data, self->planes->len, sizeof *plane, locate_in_plane);
  if (plane != NULL && lull_wire_next (&rest, &event))
    {
      const LullXType *type =
          lull_xplane_get_type (plane, lull_wire_find_varint (lull_wire_enter (&event), LULL_XEVENT_METADATA_ID, 0));

      if (type->long_name.length > 0)
        insert_argument (&arguments, (LullXStat){ lull_json_text ("long_name"), type->long_name });
      insert_stats (&arguments, plane, type->message, METADATA_STATS);
      insert_stats (&arguments, plane, lull_wire_enter (&event), LULL_XEVENT_STATS);
    }

  g_string_append_c (json, '{');
  for (guint i = 0; i < arguments.length; i++)
    {
      lull_args_add_key (json, arguments.stats[i].name);
      write_value (&arguments.stats[i], json);
    }
  g_string_append_c (json, '}');
}
