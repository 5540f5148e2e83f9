#pragma once

/* The state of writing one crop, and the JSON that its parts are made of. */

#include "export/crop/lull-crop-sink.h"
#include "export/crop/lull-selection.h"
#include "import/json/crop/lull-crop-format.h"

typedef struct
{
  const LullAnalysis *analysis;
  const LullCapture *capture;
  const LullSelection *selection;
  LullNamer *namer;
  gint64 *gpu_ids;      /* by GPU: distinct, though several files each have a GPU 0 */
  guint *track_numbers; /* by track: its place in the file's list */

  LullCropSink *sink;
  GString *text; /* not yet written */
} LullCropWriter;

/* Writes out what has gathered, if that is much or @is_due. FALSE after a failure. Only for after a whole
 * value, since an empty text is taken to follow one. */
gboolean lull_crop_flush (LullCropWriter *self, gboolean is_due);

/* These add a member, or with a NULL @key an element, and any comma before it. */
void lull_crop_open (LullCropWriter *self, const char *key, char bracket);
void lull_crop_add_text (LullCropWriter *self, const char *key, const char *text);
void lull_crop_add_integer (LullCropWriter *self, const char *key, gint64 number);
void lull_crop_add_real (LullCropWriter *self, const char *key, double number);
void lull_crop_add_microseconds (LullCropWriter *self, const char *key, gint64 time_ns);
void lull_crop_add_true (LullCropWriter *self, const char *key);

/* Add nothing for @unknown, or for a value without a word. */
void lull_crop_add_known (LullCropWriter *self, const char *key, gint64 number, gint64 unknown);
void lull_crop_add_word (LullCropWriter *self, const char *key, const LullCropWords *words, guint value);

/* Of what the namer makes of a text. */
void lull_crop_add_privacy (LullCropWriter *self, LullPrivacy privacy);

/* An object on a line of its own. */
void lull_crop_open_line (LullCropWriter *self);

static inline void
lull_crop_close (LullCropWriter *self, char bracket)
{
  g_string_append_c (self->text, bracket);
}

/* lull-crop-head.c: the `lull` key. Sets gpu_ids and track_numbers. */
void lull_crop_write_head (LullCropWriter *self);

/* lull-crop-events.c: the `traceEvents` key. */
void lull_crop_write_events (LullCropWriter *self);
