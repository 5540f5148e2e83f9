#pragma once

/* XPlanes and Perfetto's traces hold the events that their tools also write as Chrome's JSON. Their readers make the
 * same records of them, so that one dialect says what an event means, whatever its encoding. */

#include "import/json/chrome/lull-chrome-trace.h"
#include "import/protobuf/lull-id-map.h"
#include "import/protobuf/lull-wire.h"
#include "model/capture/lull-details.h"

/* For a function that runs for every field of a file: the compiler would not inline the wire reader by itself. */
#define LULL_PROTO_HOT __attribute__ ((flatten))

/* That makes a good job. */
#define LULL_PROTO_JOB_EVENTS 32768

/* Appends the LullChromeRecords of one job. Runs on any thread. */
typedef void (*LullProtoDecodeFunc) (gpointer source, guint job, GArray *records);

/* Returns: (transfer full): an empty GArray for each worker */
GPtrArray *lull_proto_new_buffers (guint element_size);

/* Decodes on all cores, passes the records on in order, and finishes the trace. */
gboolean lull_proto_trace_run (LullChromeTrace *trace, const char *format, guint n_jobs, LullProtoDecodeFunc decode,
                               GError **error);

/* Returns: a blank record at the end of @records. */
LullChromeRecord *lull_proto_add_record (GArray *records);

/* An importer's reader of details, which opens its source when the first are asked for. @open_source may return NULL.
 */
gpointer lull_proto_reader_new (const char *path, gpointer (*open_source) (const char *path),
                                LullChromeArgsFunc write_args, GDestroyNotify free_source);
void lull_proto_read_details (gpointer reader, const LullEvent *event, LullDetails *details);
void lull_proto_reader_free (gpointer reader);

/* For a file without events. Returns FALSE. */
gboolean lull_proto_fail_empty (const char *title, gboolean is_damaged, GError **error);

/* The fields of a message that may be cut off, with what there is of the last one. */
gboolean lull_proto_next_in_head (LullWire *head, LullWireField *field);

/* Absent unless @field holds bytes. */
static inline LullJsonValue
lull_proto_text (const LullWireField *field)
{
  return field->bytes != NULL ? lull_json_span ((const char *) field->bytes, field->value) : (LullJsonValue){ 0 };
}

LullJsonValue lull_proto_find_text (LullWire message, guint32 number);

static inline LullWire
lull_proto_map (GMappedFile *file)
{
  return lull_wire_new (g_mapped_file_get_contents (file), g_mapped_file_get_length (file));
}

/* For writing arguments. The first two put a comma first where one is due. */
void lull_args_begin_element (GString *json);
void lull_args_add_key (GString *json, LullJsonValue key);
void lull_args_add_text (GString *json, LullJsonValue text);
void lull_args_add_real (GString *json, const char *format, double value);
