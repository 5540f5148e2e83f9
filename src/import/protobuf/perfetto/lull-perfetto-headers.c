#include "import/protobuf/perfetto/lull-perfetto-headers.h"

#include "import/protobuf/lull-proto-trace.h"
#include "import/protobuf/perfetto/lull-perfetto-fields.h"

/* Random bytes are unlikely to parse as this many packets in a row. */
#define CONVINCING_PACKETS 8

static void
read_track_event (LullPerfettoHeader *self, LullWire message)
{
  LullWireField field;

  while (!(self->has_track && self->type != 0 && self->type != TYPE_COUNTER) && lull_wire_next (&message, &field))
    if (field.number == EVENT_TYPE)
      self->type = MIN (field.value, G_MAXUINT32);
    else if (field.number == EVENT_TRACK_UUID)
      {
        self->track = field.value;
        self->has_track = true;
      }
    else if (field.number == EVENT_COUNTER_VALUE)
      self->reading = (double) (gint64) field.value;
    else if (field.number == EVENT_DOUBLE_COUNTER_VALUE)
      self->reading = lull_wire_real (&(LullWireField){ field.number, field.type, field.value });
  self->is_event_damaged = message.damaged;
}

static void
read_packet (LullPerfettoHeader *self, LullWire message)
{
  LullWire data = { 0 };
  LullWireField field;

  while (lull_wire_next (&message, &field))
    if (field.number == PACKET_TIMESTAMP)
      {
        self->timestamp = field.value;
        self->has_timestamp = true;
      }
    else if (field.number == PACKET_SEQUENCE_ID)
      self->sequence = field.value;
    else if (field.number == PACKET_CLOCK_ID)
      self->clock = field.value;
    else if (field.number == PACKET_SEQUENCE_FLAGS || field.number == PACKET_STATE_CLEARED)
      self->clears |= (field.value & SEQUENCE_FLAG_CLEARED) != 0;
    else if (field.number == PACKET_PREVIOUS_DROPPED)
      self->follows_gap = field.value != 0;
    else if (field.number == PACKET_INTERNED_DATA || field.number == PACKET_DEFAULTS)
      self->has_definitions = true;
    else if (field.type == LULL_WIRE_BYTES)
      {
        self->kind = field.number;
        data = lull_wire_enter (&field);
      }

  self->is_damaged = message.damaged;
  if (self->kind == PACKET_TRACK_EVENT)
    read_track_event (self, data);
}

LULL_PROTO_HOT gboolean
lull_perfetto_header_read (LullPerfettoHeader *self, LullWire *trace)
{
  LullWireField field;

  *self = (LullPerfettoHeader){ .start = trace->at, .is_damaged = true };
  if (!lull_wire_next (trace, &field))
    return FALSE;
  if (field.number == TRACE_PACKET)
    read_packet (self, lull_wire_enter (&field));
  return TRUE;
}

/* Returns: where a row of packets at the start of @bytes ends, or NULL. A false start tends to join the true packets,
 * so the row's end is a better guess than its start. */
static const guint8 *
pass_packets (LullWire bytes)
{
  LullWireField field;

  for (guint i = 0; i < CONVINCING_PACKETS; i++)
    if (!lull_wire_next (&bytes, &field) || !lull_wire_is (&field, TRACE_PACKET, LULL_WIRE_BYTES))
      return NULL;
  return bytes.at;
}

static const guint8 *
guess_packet (LullWire piece)
{
  for (; piece.at < piece.end; piece.at++)
    {
      const guint8 *guess = pass_packets (piece);

      if (guess != NULL)
        return guess;
    }
  return piece.end;
}

const guint8 *
lull_perfetto_headers_guess (GArray *headers, LullWire piece)
{
  const guint growth = 1024;
  LullPerfettoHeader *header;
  guint count = 0;

  piece.at = guess_packet (piece);
  for (;; count++)
    {
      if (count == headers->len)
        g_array_set_size (headers, count + growth);
      header = &g_array_index (headers, LullPerfettoHeader, count);
      if (!lull_perfetto_header_read (header, &piece))
        break;
    }

  const guint8 *end = header->start;

  g_array_set_size (headers, count);
  return end;
}
