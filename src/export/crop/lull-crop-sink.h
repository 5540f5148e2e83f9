#pragma once

/* Writes a file from parts that are compressed on any threads, and still make one gzip stream. */

#include <gio/gio.h>

typedef struct
{
  GOutputStream *stream;
  gboolean is_compressed;
  GCancellable *cancellable;
  GError *error; /* sticks */

  /* Of the text so far */
  guint64 size;
  gulong checksum;
} LullCropSink;

typedef struct
{
  GString *bytes;
  gsize size; /* of the text, like the checksum */
  gulong checksum;
} LullCropPart;

/* Takes @text. Any thread may call it. */
LullCropPart lull_crop_sink_pack (const LullCropSink *self, GString *text);

/* Takes @part. FALSE after a failure. */
gboolean lull_crop_sink_write (LullCropSink *self, LullCropPart part);

gboolean lull_crop_sink_finish (LullCropSink *self, GError **error);
