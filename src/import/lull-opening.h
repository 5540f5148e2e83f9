#pragma once

/* What the stages of one lull_open() share. Every function is thread-safe. */

#include "import/lull-input.h"
#include "import/lull-open.h"

typedef struct _LullOpening LullOpening;

/* The work on one input during a stage. */
typedef struct
{
  LullOpening *opening;
  GCancellable *cancellable;
  LullInput *input;

  /* private */
  double weight;
  double fraction;
} LullStep;

typedef void (*LullStepFunc) (LullStep *step);

LullOpening *lull_opening_new (const LullOpenOptions *options, GCancellable *cancellable);

/* Trims the cache if it has grown. */
void lull_opening_free (LullOpening *self);

/* Calls @func for each of @inputs with this @content, several at once. @stage is translated. */
void lull_opening_run (LullOpening *self, const char *stage, GPtrArray *inputs, LullContent content, LullStepFunc func);

/* Says how far the step has come. */
void lull_step_advance (LullStep *self, double fraction);

/* Its share of the cores; at least one. */
guint lull_step_count_cores (const LullStep *self);

/* Whether this step is to show a preview: only the first that asks is, and only if anyone watches. */
gboolean lull_step_claim_preview (LullStep *self);

/* Reads the beginning of the step's capture from the file at @path, and shows it until the real thing arrives. */
void lull_step_preview (LullStep *self, const LullImporter *importer, const char *path);

/* Shows what @builder has so far together with the other inputs, if that is due. */
void lull_step_show_builder (LullStep *self, LullBuilder *builder);

/* Has later partial captures include @index for the step's input. */
void lull_step_show_index (LullStep *self, LullIndex *index);

/* Returns: (transfer none): a temporary folder, for copies that the cache cannot take. */
LullScratch *lull_opening_get_scratch (LullOpening *self, GError **error);

void lull_opening_note_cache_growth (LullOpening *self);

/* Held while a large file is indexed, which takes all cores by itself. */
GMutex *lull_opening_get_turn (LullOpening *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullOpening, lull_opening_free)
