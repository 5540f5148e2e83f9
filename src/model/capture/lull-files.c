#include "model/capture/lull-files.h"

#include "model/capture/lull-capture-private.h"

static void
clear_file (gpointer file)
{
  lull_index_unref (((LullFile *) file)->index);
}

void
lull_capture_add_left_out (LullCapture *self, LullFile file)
{
  LullCapturePrivate *private = (LullCapturePrivate *) self;

  if (private->left_out == NULL)
    {
      private->left_out = g_array_new (FALSE, FALSE, sizeof (LullFile));
      g_array_set_clear_func (private->left_out, clear_file);
    }
  lull_index_ref (file.index);
  g_array_append_val (private->left_out, file);
}

guint
lull_capture_count_files (const LullCapture *self)
{
  const GArray *left_out = ((const LullCapturePrivate *) self)->left_out;

  return lull_capture_count_recordings ((const LullCapturePrivate *) self) + (left_out != NULL ? left_out->len : 0);
}

LullFile
lull_capture_get_file (const LullCapture *self, guint number)
{
  const LullCapturePrivate *private = (const LullCapturePrivate *) self;

  if (number < self->n_sources && !self->sources[number].is_log)
    return (LullFile){ private->states[number].info.index, number, self->sources[number].offset_ns };
  return g_array_index (private->left_out, LullFile, number - lull_capture_count_recordings (private));
}

LullCapture *
lull_file_open (const LullFile *self)
{
  return lull_capture_new (&(LullCaptureInfo){
      .sources = &(LullSourceInfo){ .index = self->index, .has_offset = TRUE },
      .n_sources = 1,
  });
}

const LullSpan *
lull_file_get_overlong (const LullFile *self, guint *n_spans)
{
  *n_spans = lull_index_count (self->index, LULL_SECTION_OVERLONG);
  return self->index->overlong;
}
