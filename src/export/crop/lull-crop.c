#include "export/crop/lull-crop-writer.h"
#include "export/lull-output.h"

#include <glib/gi18n-lib.h>

/* The last of zlib's fast levels; higher ones take twice as long for a sixth less. */
#define COMPRESSION_LEVEL 3

static gboolean
write_plain (GOutputStream *stream, gpointer data, GError **error)
{
  LullCropWriter *self = data;

  self->stream = stream;
  lull_crop_open (self, NULL, '{');
  lull_crop_add_text (self, "displayTimeUnit", "ns");
  lull_crop_write_head (self);
  lull_crop_write_events (self);
  g_string_append (self->text, "}\n");
  if (lull_crop_flush (self, TRUE))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}

static gboolean
write_compressed (GOutputStream *stream, gpointer data, GError **error)
{
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, COMPRESSION_LEVEL);
  g_autoptr (GOutputStream) compressed = g_converter_output_stream_new (stream, G_CONVERTER (compressor));

  return write_plain (compressed, data, error) && g_output_stream_close (compressed, NULL, error);
}

gboolean
lull_crop_write (const LullCapture *capture, const LullCropOptions *options, LullNamer *namer, const char *path,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (LullAnalysis) analysis = options->analysis != NULL
                                          ? lull_analysis_ref (options->analysis)
                                          : lull_analyze (capture, options->span, cancellable, error);
  g_auto (LullSelection) selection = { 0 };
  g_autofree gint64 *gpu_ids = g_new0 (gint64, capture->n_gpus);
  g_autofree guint *track_numbers = g_new0 (guint, capture->n_tracks);
  g_autofree char *lower = g_ascii_strdown (path, -1);
  g_autoptr (GString) text = g_string_new (NULL);
  LullCropWriter writer = {
    analysis, capture, &selection, namer, gpu_ids, track_numbers, .cancellable = cancellable, .text = text,
  };

  if (analysis == NULL)
    return FALSE;
  if (!lull_selection_init (&selection, analysis, options))
    {
      g_set_error (error, LULL_ERROR, LULL_ERROR_USAGE, _ ("There is nothing to export in that part of the capture."));
      return FALSE;
    }
  return lull_output_save_with (path, options->inputs,
                                g_str_has_suffix (lower, ".json") ? write_plain : write_compressed, &writer, error);
}
