#include "lull-rep-writer.h"

#include <lz4.h>

#define MAX_DEPTH 16

typedef enum
{
  SESSION,
  COUNTS,
  THREADS,
  TARGET,
  CLOCKS,
  RECORDER,
  SCHEMAS,
  OFFSETS,
  N_MESSAGES,
} Message;

static const char *const message_names[N_MESSAGES] = { "session", "counts",   "threads", "target",
                                                       "clocks",  "recorder", "schemas", "offsets" };

struct _LullRepWriter
{
  GByteArray *messages[N_MESSAGES];
  GByteArray *strings;
  GByteArray *blocks;
  GByteArray *records; /* of the block that is being filled */
  guint records_per_block;
  guint64 n_events;
  guint64 n_generic_events;
  guint n_strings;
  guint n_threads;
};

static const char *parse_fields (GByteArray *out, const char *text, guint depth);

static const char *
parse_bytes (GByteArray *out, guint32 field, const char *text)
{
  GByteArray *bytes = g_byte_array_new ();

  for (; g_ascii_isxdigit (text[0]) && g_ascii_isxdigit (text[1]); text += 2)
    g_byte_array_append (bytes, &(guint8){ g_ascii_xdigit_value (text[0]) << 4 | g_ascii_xdigit_value (text[1]) }, 1);
  lull_encode_message (out, field, bytes);
  return text;
}

/* These return where the text goes on. */
static const char *
parse_value (GByteArray *out, guint32 field, const char *text)
{
  char *end;

  if (*text == '#')
    return parse_bytes (out, field, text + 1);
  if (*text == '"')
    {
      gsize length = strcspn (++text, "\"");

      lull_encode_bytes (out, field, text, length);
      return text + length + (text[length] == '"');
    }

  guint64 number = g_ascii_strtoull (text, &end, 0);

  if (*end == '.')
    lull_encode_double (out, field, g_ascii_strtod (text, &end));
  else
    lull_encode_number (out, field, number);
  return end;
}

static const char *
parse_fields (GByteArray *out, const char *text, guint depth)
{
  while (*text != '\0' && *text != '}')
    {
      char *end;
      guint32 field = g_ascii_strtoull (text, &end, 10);

      if (*end == ':')
        text = parse_value (out, field, end + 1);
      else if (*end == '{' && depth < MAX_DEPTH)
        {
          GByteArray *inner = g_byte_array_new ();

          text = parse_fields (inner, end + 1, depth + 1);
          lull_encode_message (out, field, inner);
        }
      else
        text++;
    }
  return text + (*text == '}');
}

/* Empties @message. */
static void
append_block (GByteArray *out, GByteArray *message)
{
  g_autoptr (GByteArray) frame = g_byte_array_new ();

  lull_encode_delimited (frame, message->data, message->len);

  int room = LZ4_compressBound ((int) frame->len);
  g_autofree char *packed = g_malloc (room);
  int size = LZ4_compress_default ((const char *) frame->data, packed, (int) frame->len, room);

  lull_encode_varint (out, size);
  lull_encode_varint (out, frame->len);
  g_byte_array_append (out, (const guint8 *) packed, size);
  g_byte_array_set_size (message, 0);
}

LullRepWriter *
lull_rep_writer_new (void)
{
  LullRepWriter *self = g_new0 (LullRepWriter, 1);

  for (Message i = 0; i < N_MESSAGES; i++)
    self->messages[i] = g_byte_array_new ();
  self->strings = g_byte_array_new ();
  self->blocks = g_byte_array_new ();
  self->records = g_byte_array_new ();
  self->records_per_block = 7000;
  return self;
}

static void
add_record (LullRepWriter *self, guint32 field, const GByteArray *record)
{
  lull_encode_bytes (self->records, field, record->data, record->len);
  if ((self->n_events + self->n_generic_events) % self->records_per_block == 0)
    append_block (self->blocks, self->records);
}

void
lull_rep_writer_add_event (LullRepWriter *self, const GByteArray *event)
{
  self->n_events++;
  add_record (self, 1, event);
}

void
lull_rep_writer_add_line (LullRepWriter *self, const char *line)
{
  g_autofree char *word = g_strndup (line, strcspn (line, " "));
  const char *rest = line + strlen (word) + (line[strlen (word)] == ' ');
  g_autoptr (GByteArray) fields = g_byte_array_new ();

  parse_fields (fields, rest, 0);
  if (g_str_equal (word, "string"))
    {
      lull_encode_text (self->strings, 1, rest);
      self->n_strings++;
    }
  else if (g_str_equal (word, "block"))
    self->records_per_block = CLAMP (g_ascii_strtoull (rest, NULL, 10), 1, G_MAXINT32);
  else if (g_str_equal (word, "event"))
    lull_rep_writer_add_event (self, fields);
  else if (g_str_equal (word, "generic"))
    {
      self->n_generic_events++;
      add_record (self, 2, fields);
    }

  self->n_threads += g_str_equal (word, "threads");
  for (Message i = 0; i < N_MESSAGES; i++)
    if (g_str_equal (word, message_names[i]) && fields->len > 0)
      g_byte_array_append (self->messages[i], fields->data, fields->len);
}

static void
append_text (GByteArray *out, const char *text)
{
  g_byte_array_append (out, (const guint8 *) text, strlen (text));
}

static void
append_bytes (GByteArray *out, const GByteArray *bytes)
{
  if (bytes->len > 0)
    g_byte_array_append (out, bytes->data, bytes->len);
}

static void
append_frame (GByteArray *out, const GByteArray *message)
{
  lull_encode_delimited (out, message->data, message->len);
}

/* The text's own counts come last, and so overrule the true ones. */
static void
append_events_section (LullRepWriter *self, GByteArray *out, GByteArray *offsets)
{
  g_autoptr (GByteArray) counts = g_byte_array_new ();

  lull_encode_number (counts, 1, self->n_events);
  lull_encode_number (counts, 3, self->n_strings);
  lull_encode_number (counts, 5, self->n_threads);
  lull_encode_text (counts, 9, "lz4");
  lull_encode_number (counts, 15, self->n_generic_events);
  append_bytes (counts, self->messages[COUNTS]);

  append_text (out, "QDTEXT00");

  guint origin = out->len;

  append_frame (out, self->messages[SESSION]);
  append_frame (out, counts);
  append_bytes (out, self->blocks);
  if (self->records->len > 0)
    append_block (out, self->records);
  lull_encode_number (offsets, 2, out->len - origin);
  append_bytes (offsets, self->messages[OFFSETS]);
  append_block (out, self->strings);
  if (self->n_threads > 0)
    append_frame (out, self->messages[THREADS]);
  append_frame (out, self->messages[TARGET]);
  if (self->messages[SCHEMAS]->len > 0)
    append_block (out, self->messages[SCHEMAS]);
}

/* Lists what @out holds from @start on. Returns where the next section starts. */
static guint
list_section (GByteArray *directory, const char *name, const GByteArray *out, guint start)
{
  GByteArray *entry = g_byte_array_new ();

  lull_encode_text (entry, 1, name);
  lull_encode_number (entry, 2, start);
  lull_encode_number (entry, 3, out->len - start);
  lull_encode_message (directory, 1, entry);
  return out->len;
}

GBytes *
lull_rep_writer_finish (LullRepWriter *self)
{
  g_autoptr (GByteArray) directory = g_byte_array_new ();
  g_autoptr (GByteArray) offsets = g_byte_array_new ();
  GByteArray *out = g_byte_array_new ();
  guint start;

  append_text (out, "NVIDIA Tegra Profiler Report 2026@2@1@210-1v0.");
  start = out->len;
  append_bytes (out, self->messages[CLOCKS]);
  start = list_section (directory, "Time Conversion Data", out, start);
  append_events_section (self, out, offsets);
  start = list_section (directory, "Raw Sampling Data", out, start);
  append_bytes (out, offsets);
  start = list_section (directory, "Sampling Data Offsets", out, start);
  append_bytes (out, self->messages[RECORDER]);
  start = list_section (directory, "UI Data", out, start);
  append_bytes (out, directory);
  g_byte_array_append (out, (const guint8 *) &(guint64){ GUINT64_TO_LE (start) }, sizeof (guint64));
  append_text (out, "U3w[END]");

  for (Message i = 0; i < N_MESSAGES; i++)
    g_byte_array_unref (self->messages[i]);
  g_byte_array_unref (self->strings);
  g_byte_array_unref (self->blocks);
  g_byte_array_unref (self->records);
  g_free (self);
  return g_byte_array_free_to_bytes (out);
}

GBytes *
lull_rep_write (const char *lines)
{
  g_auto (GStrv) list = g_strsplit (lines, "\n", -1);
  LullRepWriter *writer = lull_rep_writer_new ();

  for (char **line = list; *line != NULL; line++)
    lull_rep_writer_add_line (writer, *line);
  return lull_rep_writer_finish (writer);
}
