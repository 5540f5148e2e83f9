#pragma once

/* A part of a capture as gzipped Chrome trace JSON, which Perfetto opens and in which Lull finds the same stalls. */

#include "analysis/lull-analysis.h"

typedef struct
{
  LullSpan span; /* LULL_SPAN_ALL for everything */

  /* NULL for all tracks. What the stalls on these tracks need from the others is kept as well. */
  const LullTrackId *tracks;
  guint n_tracks;

  /* One of the findings of @analysis, or NULL. Narrows the span to its longest occurrence and as many others as make a
   * small file, and all tracks to those involved. */
  const LullFinding *finding;
  const LullAnalysis *analysis; /* may be NULL without a finding, and is otherwise that of the span */

  const char *const *inputs; /* nullable: what must not be overwritten, as for lull_output_new() */
} LullCropOptions;

/* Writes the file whole or not at all; it is gzipped unless its name ends in ".json". Blocks. Fails with
 * LULL_ERROR_USAGE if the choice holds no event. */
gboolean lull_crop_write (const LullCapture *capture, const LullCropOptions *options, LullNamer *namer,
                          const char *path, GCancellable *cancellable, GError **error);
