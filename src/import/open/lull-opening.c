#include "import/open/lull-opening.h"

#include "model/lull-parallel.h"

#define PROGRESS_INTERVAL_US 30000
#define PARTIAL_INTERVAL_US 300000
#define PARTIAL_COST_SHARE 10 /* partial captures take at most a tenth of one thread */
#define MAX_STEPS_AT_ONCE 16

struct _LullOpening
{
  const LullOpenOptions *options;
  GCancellable *cancellable;
  GMutex turn;

  /* Of the running stage */
  const char *stage;
  LullStepFunc func;
  GArray *tasks;
  guint next_step;
  double total_weight;

  GMutex lock; /* for the rest, and held during callbacks */
  double done_weight;
  gint64 next_progress_us;
  gint64 next_partial_us;
  GHashTable *shown; /* LullInput to LullIndex */
  guint64 n_events_shown;
  const LullInput *previewed;
  LullScratch *scratch;
  gboolean cache_has_grown;
};

LullOpening *
lull_opening_new (const LullOpenOptions *options, GCancellable *cancellable)
{
  LullOpening *self = g_new0 (LullOpening, 1);

  self->options = options;
  self->cancellable = cancellable;
  self->tasks = g_array_new (FALSE, FALSE, sizeof (LullOpenTask));
  self->shown = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) lull_index_unref);
  g_mutex_init (&self->turn);
  g_mutex_init (&self->lock);
  return self;
}

void
lull_opening_free (LullOpening *self)
{
  if (self->cache_has_grown)
    lull_cache_trim ();

  g_clear_pointer (&self->scratch, lull_scratch_unref);
  g_hash_table_unref (self->shown);
  g_array_unref (self->tasks);
  g_mutex_clear (&self->turn);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
run_steps (guint job, guint worker, gpointer data)
{
  LullOpening *self = data;
  guint i;

  while ((i = g_atomic_int_add (&self->next_step, 1)) < self->tasks->len
         && !g_cancellable_is_cancelled (self->cancellable))
    {
      LullOpenTask *task = &g_array_index (self->tasks, LullOpenTask, i);

      self->func (task);
      lull_open_task_advance (task, 1);
    }
}

void
lull_opening_run (LullOpening *self, const char *stage, GPtrArray *inputs, LullContent content, LullStepFunc func)
{
  self->stage = stage;
  self->func = func;
  self->next_step = 0;
  self->total_weight = self->done_weight = 0;
  self->next_progress_us = 0;
  g_array_set_size (self->tasks, 0);
  g_hash_table_remove_all (self->shown);

  for (guint i = 0; i < inputs->len; i++)
    {
      LullOpenTask task = { self, self->cancellable, inputs->pdata[i] };

      if (!lull_input_is (task.input, content))
        continue;
      task.weight = (double) task.input->size + 1;
      self->total_weight += task.weight;
      g_array_append_val (self->tasks, task);
    }

  lull_parallel_for (MIN (self->tasks->len, MAX_STEPS_AT_ONCE), run_steps, self);
}

void
lull_open_task_advance (LullOpenTask *self, double fraction)
{
  LullOpening *opening = self->opening;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&opening->lock);
  gint64 now_us = g_get_monotonic_time ();

  fraction = CLAMP (fraction, self->fraction, 1);
  opening->done_weight += (fraction - self->fraction) * self->weight;
  self->fraction = fraction;

  /* A stage that finishes at once, from the cache, reports no progress. */
  if (opening->options->on_progress == NULL || now_us < opening->next_progress_us
      || (fraction == 1 && opening->next_progress_us == 0))
    return;

  opening->next_progress_us = now_us + PROGRESS_INTERVAL_US;
  opening->options->on_progress (opening->stage,
                                 opening->done_weight > 0 ? MIN (opening->done_weight / opening->total_weight, 1) : -1,
                                 opening->options->data);
}

static void
publish_locked (LullOpening *self, gint64 began_us)
{
  g_autoptr (GArray) sources = g_array_new (FALSE, FALSE, sizeof (LullSourceInfo));
  g_autoptr (LullCapture) partial = NULL;
  guint64 n_events = 0;
  gint64 now_us;

  for (guint i = 0; i < self->tasks->len; i++)
    {
      const LullInput *input = g_array_index (self->tasks, LullOpenTask, i).input;
      LullSourceInfo source = { .title = input->title, .index = g_hash_table_lookup (self->shown, input) };

      if (source.index != NULL)
        g_array_append_val (sources, source);
    }

  partial = lull_capture_new (&(LullCaptureInfo){
      .sources = (const LullSourceInfo *) sources->data,
      .n_sources = sources->len,
      .alignment = self->options->alignment,
  });
  for (guint i = 0; i < partial->n_tracks; i++)
    n_events += partial->tracks[i].n_events;
  if (n_events == 0)
    return;

  /* A preview stays until there is more to show. */
  if (n_events > self->n_events_shown)
    {
      self->n_events_shown = n_events;
      self->options->on_partial (partial, self->options->data);
    }
  now_us = g_get_monotonic_time ();
  self->next_partial_us = now_us + MAX (PARTIAL_INTERVAL_US, PARTIAL_COST_SHARE * (now_us - began_us));
}

gboolean
lull_open_task_claim_preview (LullOpenTask *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->opening->lock);

  if (self->opening->previewed == NULL)
    self->opening->previewed = self->input;
  return self->opening->options->on_partial != NULL && self->opening->previewed == self->input;
}

void
lull_open_task_preview (LullOpenTask *self, const LullImporter *importer, const char *path)
{
  g_autoptr (LullBuilder) builder = lull_builder_new (-1, self->cancellable);
  g_autoptr (GMutexLocker) locker = NULL;
  LullIndex *index;
  gboolean stored;

  if (!importer->read (path, self->input->title, builder, NULL))
    return;
  index = lull_builder_finish (builder, &stored, NULL);
  if (index == NULL)
    return;

  locker = g_mutex_locker_new (&self->opening->lock);
  g_hash_table_insert (self->opening->shown, self->input, index);
  publish_locked (self->opening, g_get_monotonic_time ());
}

void
lull_open_task_show_builder (LullOpenTask *self, LullBuilder *builder)
{
  LullOpening *opening = self->opening;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&opening->lock);
  gint64 now_us = g_get_monotonic_time ();

  if (opening->options->on_partial == NULL || now_us < opening->next_partial_us)
    return;

  g_hash_table_insert (opening->shown, self->input, lull_builder_snapshot (builder));
  publish_locked (opening, now_us);
}

void
lull_open_task_show_index (LullOpenTask *self, LullIndex *index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->opening->lock);

  g_hash_table_insert (self->opening->shown, self->input, lull_index_ref (index));
}

LullScratch *
lull_opening_get_scratch (LullOpening *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->scratch == NULL)
    self->scratch = lull_scratch_new (LULL_SCRATCH_IN_TMP, error);
  return self->scratch;
}

void
lull_opening_note_cache_growth (LullOpening *self)
{
  g_atomic_int_set (&self->cache_has_grown, TRUE);
}

GMutex *
lull_opening_get_turn (LullOpening *self)
{
  return &self->turn;
}
