#include "export/crop/lull-crop-writer.h"
#include "export/lull-output.h"

#include <glib/gi18n-lib.h>

static gboolean
write_file (GOutputStream *stream, gpointer data, GError **error)
{
  LullCropWriter *self = data;

  self->sink->stream = stream;
  self->text = g_string_new ("{");
  lull_crop_add_text (self, "displayTimeUnit", "ns");
  lull_crop_write_head (self);
  lull_crop_write_events (self);
  g_string_append (self->text, "}\n");
  lull_crop_flush (self, TRUE);
  g_string_free (self->text, TRUE);
  return lull_crop_sink_finish (self->sink, error);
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
  LullCropSink sink = { .is_compressed = !g_str_has_suffix (lower, ".json"), .cancellable = cancellable };
  LullCropWriter writer = { analysis, capture, &selection, namer, gpu_ids, track_numbers, &sink };

  if (analysis == NULL)
    return FALSE;
  if (!lull_selection_init (&selection, analysis, options))
    {
      g_set_error (error, LULL_ERROR, LULL_ERROR_USAGE, _ ("There is nothing to export in that part of the capture."));
      return FALSE;
    }
  return lull_output_save_with (path, options->inputs, write_file, &writer, error);
}
