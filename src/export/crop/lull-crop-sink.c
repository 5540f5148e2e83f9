#include "export/crop/lull-crop-sink.h"

#include <zlib.h>

/* The last of zlib's fast levels; higher ones take twice as long for a sixth less. */
#define COMPRESSION_LEVEL 3
#define MEMORY_LEVEL 8

/* Beyond deflateBound(), for the empty block that ends a part on a whole byte. */
#define FLUSH_BYTES 16

/* RFC 1952: deflate, without a name or a time, from Unix. */
static const guint8 gzip_header[] = { 0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3 };

/* RFC 1951: an empty block that is marked as the last. */
static const guint8 last_block[] = { 3, 0 };

LullCropPart
lull_crop_sink_pack (const LullCropSink *self, GString *text)
{
  LullCropPart part = { text, text->len };
  z_stream stream = { .next_in = (Bytef *) text->str, .avail_in = (uInt) text->len };

  if (!self->is_compressed)
    return part;
  if (deflateInit2 (&stream, COMPRESSION_LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    g_error ("No memory for compressing");

  part.checksum = crc32 (0, stream.next_in, stream.avail_in);
  stream.avail_out = (uInt) deflateBound (&stream, text->len) + FLUSH_BYTES;
  part.bytes = g_string_sized_new (stream.avail_out);
  stream.next_out = (Bytef *) part.bytes->str;
  deflate (&stream, Z_SYNC_FLUSH);
  g_string_set_size (part.bytes, stream.total_out);
  deflateEnd (&stream);
  g_string_free (text, TRUE);
  return part;
}

static void
write_bytes (LullCropSink *self, gconstpointer bytes, gsize size)
{
  if (self->error == NULL && !g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
    g_output_stream_write_all (self->stream, bytes, size, NULL, NULL, &self->error);
}

gboolean
lull_crop_sink_write (LullCropSink *self, LullCropPart part)
{
  if (part.size > 0)
    {
      if (self->is_compressed && self->size == 0)
        write_bytes (self, gzip_header, sizeof gzip_header);
      write_bytes (self, part.bytes->str, part.bytes->len);
      self->checksum = crc32_combine (self->checksum, part.checksum, (z_off_t) part.size);
      self->size += part.size;
    }
  g_string_free (part.bytes, TRUE);
  return self->error == NULL;
}

gboolean
lull_crop_sink_finish (LullCropSink *self, GError **error)
{
  const guint32 trailer[] = { GUINT32_TO_LE ((guint32) self->checksum), GUINT32_TO_LE ((guint32) self->size) };

  if (self->is_compressed)
    {
      write_bytes (self, last_block, sizeof last_block);
      write_bytes (self, trailer, sizeof trailer);
    }
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}
