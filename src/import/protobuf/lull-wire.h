/* Reads Protocol Buffers' wire format in place, without a schema and without allocating.
 * https://protobuf.dev/programming-guides/encoding/
 *
 *   LullWireField field;
 *
 *   while (lull_wire_next (&wire, &field))
 *     if (lull_wire_is (&field, 1, LULL_WIRE_VARINT))
 *       id = field.value;
 *   if (wire.damaged)
 *     ...
 */
#pragma once

#include <glib.h>

typedef enum
{
  LULL_WIRE_VARINT = 0,
  LULL_WIRE_FIXED64 = 1,
  LULL_WIRE_BYTES = 2, /* a string, a message or a packed list */
  LULL_WIRE_FIXED32 = 5,
} LullWireType;

/* What is left to read of a message. It borrows the bytes. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
  gboolean damaged; /* reading stopped early, at bytes that are cut off or are no protobuf */
} LullWire;

typedef struct
{
  guint32 number;
  LullWireType type;
  guint64 value;       /* the number as stored, or the length of @bytes */
  const guint8 *bytes; /* NULL unless @type is LULL_WIRE_BYTES */
} LullWireField;

#define LULL_WIRE_LONGEST_VARINT 10
#define LULL_WIRE_LAST_FIELD ((1U << 29) - 1)

static inline LullWire
lull_wire_new (gconstpointer bytes, gsize size)
{
  const guint8 *start = bytes;

  return (LullWire){ .at = start, .end = size > 0 ? start + size : start };
}

static inline gsize
lull_wire_left (const LullWire *self)
{
  return self->end - self->at;
}

/* Marks @self as damaged and ends it. Returns: FALSE */
static inline gboolean
lull_wire_fail (LullWire *self)
{
  self->at = self->end;
  self->damaged = TRUE;
  return FALSE;
}

/* The next three read a value that has no tag, as in a packed list. Reading past the end is damage. */
static inline gboolean
lull_wire_read_varint (LullWire *self, guint64 *value)
{
  const guint8 *at = self->at;
  gsize left;
  guint64 sum = 0;

  if (G_LIKELY (at < self->end && *at < 0x80))
    {
      *value = *at;
      self->at = at + 1;
      return TRUE;
    }

  left = lull_wire_left (self);
#pragma GCC unroll 10
  for (gsize i = 0; i < LULL_WIRE_LONGEST_VARINT; i++)
    {
      if (G_UNLIKELY (i == left))
        break;
      sum |= (guint64) (at[i] & 0x7f) << (7 * i);
      if (at[i] < 0x80)
        {
          *value = sum;
          self->at = at + i + 1;
          return TRUE;
        }
    }
  *value = 0;
  return lull_wire_fail (self);
}

/* @size is at most 8. */
static inline gboolean
lull_wire_read_fixed (LullWire *self, gsize size, guint64 *value)
{
  guint64 stored = 0;

  *value = 0;
  if (lull_wire_left (self) < size)
    return lull_wire_fail (self);
  memcpy (&stored, self->at, size);
  *value = GUINT64_FROM_LE (stored);
  self->at += size;
  return TRUE;
}

/* Reads a length and that many bytes. */
static inline gboolean
lull_wire_read_delimited (LullWire *self, LullWire *content)
{
  guint64 size;

  *content = lull_wire_new (NULL, 0);
  if (!lull_wire_read_varint (self, &size) || size > lull_wire_left (self))
    return lull_wire_fail (self);
  *content = lull_wire_new (self->at, size);
  self->at += size;
  return TRUE;
}

/* Returns: FALSE at the end of the message, and at damage. Groups, which no trace uses, count as damage. */
static inline gboolean
lull_wire_next (LullWire *self, LullWireField *field)
{
  LullWire content;
  guint64 tag;

  if (self->at == self->end || !lull_wire_read_varint (self, &tag))
    return FALSE;
  if (G_UNLIKELY ((tag >> 3) - 1 >= LULL_WIRE_LAST_FIELD))
    return lull_wire_fail (self);

  field->number = tag >> 3;
  field->type = tag & 7;
  field->bytes = NULL;
  if (field->type == LULL_WIRE_VARINT)
    return lull_wire_read_varint (self, &field->value);
  if (field->type == LULL_WIRE_FIXED64)
    return lull_wire_read_fixed (self, 8, &field->value);
  if (field->type == LULL_WIRE_FIXED32)
    return lull_wire_read_fixed (self, 4, &field->value);
  if (field->type != LULL_WIRE_BYTES || !lull_wire_read_delimited (self, &content))
    return lull_wire_fail (self);
  field->bytes = content.at;
  field->value = lull_wire_left (&content);
  return TRUE;
}

static inline gboolean
lull_wire_is (const LullWireField *field, guint32 number, LullWireType type)
{
  return field->number == number && field->type == type;
}

/* Returns: the message or packed list in @field; an empty one if @field holds a number */
static inline LullWire
lull_wire_enter (const LullWireField *field)
{
  return lull_wire_new (field->bytes, field->type == LULL_WIRE_BYTES ? field->value : 0);
}

/* Returns: the float or double in @field; 0 if it holds neither */
double lull_wire_real (const LullWireField *field);

/* Returns: (transfer full): the string in @field as valid UTF-8; "" if it holds a number */
char *lull_wire_dup_text (const LullWireField *field);

/* These search all of @message, so a hot loop uses lull_wire_next() instead. The last match wins, as protobuf defines.
 */
gboolean lull_wire_find (LullWire message, guint32 number, LullWireType type, LullWireField *found);
guint64 lull_wire_find_varint (LullWire message, guint32 number, guint64 fallback);
LullWire lull_wire_find_message (LullWire message, guint32 number); /* empty if absent */
char *lull_wire_find_text (LullWire message, guint32 number);       /* (transfer full), NULL if absent */
