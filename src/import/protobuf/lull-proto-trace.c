#include "import/protobuf/lull-proto-trace.h"

#include "import/json/chrome/lull-chrome-details.h"

#include <glib/gi18n-lib.h>

typedef struct
{
  LullChromeTrace *trace;
  LullProtoDecodeFunc decode;
  GPtrArray *buffers; /* of each worker: LullChromeRecord */
} Run;

static gboolean
run_job (LullBatch *batch, guint job, guint worker, gpointer data, GError **error)
{
  Run *run = data;
  GArray *records = g_array_set_size (run->buffers->pdata[worker], 0);

  run->decode (run->trace->source, job, records);
  lull_batch_wait_turn (batch);
  lull_chrome_trace_consume (batch, records->data, records->len, run->trace);
  return TRUE;
}

GPtrArray *
lull_proto_new_buffers (guint element_size)
{
  GPtrArray *buffers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (guint i = 0; i < lull_count_workers (); i++)
    g_ptr_array_add (buffers, g_array_new (FALSE, FALSE, element_size));
  return buffers;
}

gboolean
lull_proto_trace_run (LullChromeTrace *trace, const char *format, guint n_jobs, LullProtoDecodeFunc decode,
                      GError **error)
{
  g_autoptr (GPtrArray) buffers = lull_proto_new_buffers (sizeof (LullChromeRecord));
  Run run = { trace, decode, buffers };

  lull_builder_set_format (trace->builder, format);
  if (!lull_builder_run (trace->builder, n_jobs, run_job, &run, error))
    return FALSE;
  lull_chrome_trace_finish (trace);

  /* A dialect names its JSON. */
  lull_builder_set_format (trace->builder, format);
  return TRUE;
}

LullChromeRecord *
lull_proto_add_record (GArray *records)
{
  g_array_append_vals (records, &lull_chrome_blank_record, 1);
  return &g_array_index (records, LullChromeRecord, records->len - 1);
}

typedef struct
{
  char *path; /* NULL once it was tried */
  gpointer (*open_source) (const char *path);
  LullChromeArgsFunc write_args;
  GDestroyNotify free_source;
  gpointer source;
} Reader;

gpointer
lull_proto_reader_new (const char *path, gpointer (*open_source) (const char *path), LullChromeArgsFunc write_args,
                       GDestroyNotify free_source)
{
  Reader *self = g_new (Reader, 1);

  *self = (Reader){ g_strdup (path), open_source, write_args, free_source };
  return self;
}

/* An event's detail is its record's offset plus one. */
void
lull_proto_read_details (gpointer reader, const LullEvent *event, LullDetails *details)
{
  Reader *self = reader;
  g_autofree char *path = g_steal_pointer (&self->path);
  g_autoptr (GString) json = g_string_new ("{\"args\":");

  if (path != NULL)
    self->source = self->open_source (path);
  if (self->source == NULL || event->detail == 0)
    return;
  self->write_args (self->source, &(LullChromeRecord){ .base.offset = event->detail - 1 }, json);
  g_string_append_c (json, '}');
  lull_chrome_add_details ((LullJsonValue){ json->str, json->len, LULL_JSON_OBJECT }, details);
}

void
lull_proto_reader_free (gpointer reader)
{
  Reader *self = reader;

  if (self->source != NULL)
    self->free_source (self->source);
  g_free (self->path);
  g_free (self);
}

gboolean
lull_proto_fail_empty (const char *title, gboolean is_damaged, GError **error)
{
  if (is_damaged)
    g_set_error (error, LULL_ERROR, LULL_ERROR_DAMAGED, _ ("“%s” is cut off or damaged before its first event."),
                 title);
  else
    g_set_error (error, LULL_ERROR, LULL_ERROR_NOT_A_CAPTURE,
                 _ ("“%s” is a trace without any events that can be read."), title);
  return FALSE;
}

gboolean
lull_proto_next_in_head (LullWire *head, LullWireField *field)
{
  LullWire rest = *head;
  guint64 tag, size;

  if (lull_wire_next (head, field))
    return TRUE;
  if (!lull_wire_read_varint (&rest, &tag) || (tag & 7) != LULL_WIRE_BYTES || tag > G_MAXUINT32
      || !lull_wire_read_varint (&rest, &size))
    return FALSE;
  *field = (LullWireField){ tag >> 3, LULL_WIRE_BYTES, MIN (size, lull_wire_left (&rest)), rest.at };
  return TRUE;
}

LullJsonValue
lull_proto_find_text (LullWire message, guint32 number)
{
  LullWireField field;

  return lull_wire_find (message, number, LULL_WIRE_BYTES, &field) ? lull_proto_text (&field) : (LullJsonValue){ 0 };
}

void
lull_args_begin_element (GString *json)
{
  if (strchr ("{[", json->str[json->len - 1]) == NULL)
    g_string_append_c (json, ',');
}

void
lull_args_add_key (GString *json, LullJsonValue key)
{
  lull_args_begin_element (json);
  lull_args_add_text (json, key);
  g_string_append_c (json, ':');
}

void
lull_args_add_text (GString *json, LullJsonValue text)
{
  guint32 length = MIN (text.length, LULL_MAX_NAME_BYTES), plain = 0;

  g_string_append_c (json, '"');
  for (guint32 i = 0; i < length; i++)
    if ((guchar) text.text[i] < ' ' || text.text[i] == '"' || text.text[i] == '\\')
      {
        g_string_append_len (json, text.text + plain, i - plain);
        g_string_append_printf (json, "\\u%04x", text.text[i]);
        plain = i + 1;
      }
  if (plain < length)
    g_string_append_len (json, text.text + plain, length - plain);
  g_string_append_c (json, '"');
}

void
lull_args_add_real (GString *json, const char *format, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (json, g_ascii_formatd (text, sizeof text, format, value));
}
