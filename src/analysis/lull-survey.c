#include "analysis/lull-survey.h"

#include "analysis/graph/lull-overlap.h"
#include "model/lull-parallel.h"

/* Each survey holds a graph, so their number bounds the memory. */
#define MAX_SURVEYS 8

typedef struct
{
  const LullShape *shape;
  const GArray *windows;
  LullTakeFunc take;
  LullMergeFunc merge;
  gpointer data;
  GCancellable *cancellable;

  gint next_window;
  GMutex mutex;
  gpointer *results; /* by window, until merged */
  guint n_merged;
} Tour;

LullSurvey *
lull_survey_new (const LullShape *shape)
{
  LullSurvey *self = g_new0 (LullSurvey, 1);

  self->graph = lull_graph_new (shape);
  self->plan = lull_plan_new ();
  self->path = g_array_new (FALSE, FALSE, sizeof (LullPathSegment));
  self->exposures = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  return self;
}

static void
clear_stalls (LullSurvey *self)
{
  g_clear_pointer (&self->inquiry, lull_inquiry_free);
  g_clear_pointer (&self->stalls, lull_stalls_free);
}

void
lull_survey_free (LullSurvey *self)
{
  clear_stalls (self);
  lull_plan_free (self->plan);
  lull_graph_free (self->graph);
  g_array_unref (self->path);
  g_ptr_array_unref (self->exposures);
  g_free (self);
}

static void
find_causes (LullSurvey *self, LullSpan span, const LullProcess *only)
{
  clear_stalls (self);
  lull_graph_build (self->graph, span, only);
  self->stalls = lull_stalls_new (self->graph);
}

void
lull_survey_take_stalls (LullSurvey *self, LullSpan span, const LullProcess *only)
{
  find_causes (self, span, only);
  self->inquiry = lull_inquiry_new (self->stalls);
}

void
lull_survey_take_plan (LullSurvey *self, LullSpan span)
{
  find_causes (self, span, NULL);
  lull_plan_build (self->plan, self->stalls);
}

/* Host code on the critical path delays the run even while other work keeps the GPU busy. */
static void
explain_path (LullSurvey *self, guint run)
{
  const LullGraph *graph = self->graph;
  LullSpan steady = lull_run_get_phase (&graph->shape->runs[run], LULL_PHASE_STEADY);

  for (guint i = self->path->len; i-- > 0;)
    {
      const LullPathSegment *segment = &g_array_index (self->path, LullPathSegment, i);
      LullSpan span = lull_span_intersect (segment->span, steady);

      if (graph->capture->tracks[segment->track].kind == LULL_TRACK_CALLS && lull_span_length (span) >= LULL_NOTABLE_NS
          && lull_shape_measure (graph->shape, span) == lull_span_length (span))
        {
          guint32 chain = lull_graph_find_chain (graph, (LullTrackId) segment->track);

          lull_stalls_explain_host (self->stalls, chain, span, FALSE);
          lull_stalls_explain_starving (self->stalls, chain, span);
        }
    }
}

void
lull_survey_take_all (LullSurvey *self, LullSpan span, guint run)
{
  const LullCapture *capture = self->graph->capture;

  lull_survey_take_plan (self, span);
  lull_plan_trace_path (self->plan, run, g_array_set_size (self->path, 0));
  explain_path (self, run);
  self->inquiry = lull_inquiry_new (self->stalls);

  g_ptr_array_set_size (self->exposures, 0);
  for (guint i = 0; i < capture->n_gpus; i++)
    g_ptr_array_add (self->exposures, lull_list_exposures (self->graph, &capture->gpus[i]));
  lull_inquiry_examine_work (self->inquiry, (GArray *const *) self->exposures->pdata);
}

static void
take_windows (guint job, guint worker, gpointer data)
{
  Tour *tour = data;
  g_autoptr (LullSurvey) survey = lull_survey_new (tour->shape);

  while (!g_cancellable_is_cancelled (tour->cancellable))
    {
      guint index = (guint) g_atomic_int_add (&tour->next_window, 1);
      gpointer result;

      if (index >= tour->windows->len)
        return;
      result = tour->take (survey, g_array_index (tour->windows, LullSpan, index), tour->windows->len == 1, tour->data);
      g_mutex_lock (&tour->mutex);
      for (tour->results[index] = result; tour->results[tour->n_merged] != NULL; tour->n_merged++)
        tour->merge (tour->results[tour->n_merged], tour->data);
      g_mutex_unlock (&tour->mutex);
    }
}

void
lull_survey_windows (const LullShape *shape, LullSpan span, LullTakeFunc take, LullMergeFunc merge, gpointer data,
                     GCancellable *cancellable)
{
  g_autoptr (GArray) windows = lull_shape_split (shape, span);
  g_autofree gpointer *results = g_new0 (gpointer, windows->len + 1);
  Tour tour = { shape, windows, take, merge, data, cancellable, .results = results };

  g_mutex_init (&tour.mutex);
  lull_parallel_for (MIN (MIN (lull_count_workers (), MAX_SURVEYS), windows->len), take_windows, &tour);
  g_mutex_clear (&tour.mutex);
}
