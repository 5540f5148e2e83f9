#include "cli/lull-stalls-json.h"

#include "analysis/findings/lull-summary.h"
#include "model/capture/lull-labels.h"

#define USUAL_SLOW_STEPS 10
#define MAX_DIFFERENCES 10

typedef struct
{
  const LullSubject *subject;
  const LullCapture *capture;
  const LullAnalysis *analysis;
  LullJson *json;
  GPtrArray *track_paths; /* made when first needed; thousands of links share a few */
} Writer;

static void
put_track (Writer *self, LullTrackId track)
{
  gpointer *path = &self->track_paths->pdata[track];

  if (*path == NULL)
    *path = lull_track_dup_path (self->capture, &self->capture->tracks[track], self->subject->namer);
  lull_json_add_text (self->json, "track", *path);
}

static void
put_name (Writer *self, const char *key, LullNameId name)
{
  lull_json_add_text (self->json, key, name != LULL_NO_NAME ? lull_subject_get_name (self->subject, name) : NULL);
}

static void
put_link (Writer *self, const LullLink *link)
{
  LullEvent event;

  lull_capture_get_event (self->capture, link->event, &event);
  lull_json_begin_object (self->json, NULL);
  lull_json_add_text (self->json, "name", lull_subject_get_name (self->subject, event.name));
  put_track (self, link->event.track);
  lull_json_add_span (self->json, lull_event_span (&event));
  lull_json_add_text (self->json, "part", lull_part_get_id (link->part));
  lull_json_add_integer (self->json, "repeats", link->repeats);
  lull_json_end_object (self->json);
}

static void
put_occurrence (Writer *self, const LullOccurrence *occurrence)
{
  lull_json_begin_row (self->json, NULL);
  lull_json_add_span (self->json, occurrence->span);
  lull_json_add_integer (self->json, "lost_ns", occurrence->lost_ns);
  put_track (self, occurrence->track);
  lull_json_begin_array (self->json, "chain");
  for (guint i = 0; i < occurrence->n_links; i++)
    put_link (self, &occurrence->chain[i]);
  lull_json_end_array (self->json);
  lull_json_end_row (self->json);
}

static void
put_source (Writer *self, const LullFinding *finding)
{
  g_autoptr (LullSourceLine) source = lull_finding_dup_source (finding, self->capture, self->subject->namer);

  if (source == NULL)
    {
      lull_json_add_text (self->json, "source", NULL);
      return;
    }
  lull_json_begin_row (self->json, "source");
  lull_json_add_text (self->json, "file", source->file);
  lull_json_add_optional (self->json, "line", source->line > 0, source->line);
  lull_json_add_text (self->json, "function", source->function);
  lull_json_end_row (self->json);
}

static void
put_finding (Writer *self, guint index)
{
  const LullFinding *finding = &self->analysis->findings[index];
  guint told = MAX (self->subject->options->occurrence, 1) - 1;
  g_autoptr (LullWords) words = lull_finding_describe (finding, told, self->capture, self->subject->namer);
  LullJson *json = self->json;

  lull_json_begin_object (json, NULL);
  lull_json_add_integer (json, "number", index + 1);
  lull_json_add_text (json, "cause", lull_cause_get_id (finding->cause));
  lull_json_add_text (json, "mistake", lull_mistake_get_id (finding->mistake));
  lull_json_add_text (json, "title", words->title);
  put_source (self, finding);
  put_name (self, "culprit", finding->culprit);
  lull_json_add_text (json, "confidence", lull_confidence_get_id (finding->confidence));
  lull_json_add_text (json, "phase", lull_phase_get_id (finding->phase));
  lull_json_add_boolean (json, "startup", finding->is_startup);
  lull_json_add_integer (json, "count", (gint64) finding->count);
  lull_json_add_integer (json, "total_ns", finding->total_ns);
  lull_json_add_optional (json, "gain_ns", finding->gain_ns != LULL_NO_GAIN, finding->gain_ns);
  lull_json_add_optional (json, "step_gain_ns", finding->step_gain_ns != LULL_NO_GAIN, finding->step_gain_ns);
  lull_json_add_text (json, "explanation", words->explanation);
  lull_json_add_text (json, "evidence", words->evidence);
  lull_json_add_text (json, "advice", words->advice);
  lull_json_add_texts (json, "recapture", (const char *const *) words->recapture);
  lull_json_begin_array (json, "occurrences");
  for (guint i = 0; i < finding->n_occurrences; i++)
    put_occurrence (self, &finding->occurrences[i]);
  lull_json_end_array (json);
  lull_json_end_object (json);
}

static void
put_gpu (Writer *self, const LullGpu *gpu)
{
  const LullBreakdown *breakdown = &self->analysis->breakdowns[gpu->index];
  g_autoptr (GArray) causes = lull_summary_causes (breakdown);
  LullJson *json = self->json;

  lull_json_begin_object (json, NULL);
  lull_json_take_text (json, "label", lull_gpu_dup_label (self->capture, gpu, self->subject->namer));
  lull_json_add_text (json, "name", lull_namer_apply_product (self->subject->namer, gpu->facts.name));
  lull_json_add_integer (json, "compute_ns", breakdown->compute_ns);
  lull_json_add_integer (json, "communication_ns", breakdown->communication_ns);
  lull_json_add_integer (json, "copy_ns", breakdown->copy_ns);
  lull_json_add_integer (json, "idle_ns", lull_breakdown_get_idle_ns (breakdown));
  lull_json_add_integer (json, "profiler_overhead_ns", breakdown->idle_ns[LULL_CAUSE_PROFILER_OVERHEAD]);
  lull_json_add_integer (json, "missing_records_ns", breakdown->idle_ns[LULL_CAUSE_MISSING_RECORDS]);
  lull_json_add_integer (json, "possible_ns", breakdown->possible_ns);
  lull_json_begin_object (json, "idle_by_cause");
  for (guint i = 0; i < causes->len; i++)
    {
      LullPortion cause = g_array_index (causes, LullPortion, i);

      if (lull_cause_is_idle (cause.index))
        lull_json_add_integer (json, lull_cause_get_id (cause.index), cause.length_ns);
    }
  lull_json_end_object (json);
  lull_json_end_object (json);
}

static void
put_difference (Writer *self, const LullStepDifference *difference)
{
  gboolean is_wait = difference->cause < LULL_N_CAUSES;

  lull_json_begin_row (self->json, NULL);
  lull_json_add_text (self->json, "cause", is_wait ? lull_cause_get_id (difference->cause) : NULL);
  put_name (self, "name", difference->name);
  lull_json_add_integer (self->json, "step_ns", difference->step_ns);
  lull_json_add_integer (self->json, "typical_ns", difference->typical_ns);
  lull_json_end_row (self->json);
}

static void
put_slow_step (Writer *self, guint index)
{
  const LullStep *step = &self->analysis->steps[index];
  g_autoptr (GArray) differences = lull_analysis_compare_step (self->analysis, index);

  lull_json_begin_object (self->json, NULL);
  lull_json_add_span (self->json, step->span);
  lull_json_add_optional (self->json, "gpu", step->gpu >= 0, step->gpu);
  lull_json_begin_array (self->json, "differences");
  for (guint i = 0; i < MIN (differences->len, MAX_DIFFERENCES); i++)
    put_difference (self, &g_array_index (differences, LullStepDifference, i));
  lull_json_end_array (self->json);
  lull_json_end_object (self->json);
}

static void
put_steps (Writer *self)
{
  const LullAnalysis *analysis = self->analysis;
  g_autoptr (GArray) slow = lull_summary_slow_steps (analysis);
  guint n_listed = self->subject->options->all ? slow->len : MIN (slow->len, USUAL_SLOW_STEPS);
  LullJson *json = self->json;

  lull_json_begin_object (json, "steps");
  put_name (self, "name", analysis->step_name);
  lull_json_add_integer (json, "count", analysis->n_steps);
  lull_json_add_optional (json, "median_ns", analysis->n_steps > 0, analysis->median_step_ns);
  lull_json_add_optional (json, "mean_ns", analysis->n_steps > 0, analysis->mean_step_ns);
  lull_json_add_optional (json, "pace_ns", analysis->pace_ns > 0, analysis->pace_ns);
  lull_json_add_integer (json, "slow_count", slow->len);
  lull_json_begin_array (json, "slow");
  for (guint i = 0; i < n_listed; i++)
    put_slow_step (self, g_array_index (slow, LullPortion, i).index);
  lull_json_end_array (json);
  lull_json_end_object (json);
}

static void
put_path_segments (Writer *self)
{
  lull_json_begin_array (self->json, "segments");
  for (guint i = 0; i < self->analysis->n_path; i++)
    {
      lull_json_begin_row (self->json, NULL);
      put_track (self, (LullTrackId) self->analysis->path[i].track);
      lull_json_add_span (self->json, self->analysis->path[i].span);
      lull_json_end_row (self->json);
    }
  lull_json_end_array (self->json);
}

static void
put_path (Writer *self)
{
  const LullPathSummary *summary = &self->analysis->path_summary;
  g_autoptr (GArray) tracks = lull_summary_path_tracks (self->analysis);
  LullJson *json = self->json;

  lull_json_begin_object (json, "critical_path");
  lull_json_add_integer (json, "host_ns", summary->host_ns);
  lull_json_add_integer (json, "gpu_ns", summary->gpu_ns);
  lull_json_add_integer (json, "wait_ns", summary->wait_ns);
  lull_json_begin_array (json, "tracks");
  for (guint i = 0; i < tracks->len; i++)
    {
      lull_json_begin_object (json, NULL);
      put_track (self, g_array_index (tracks, LullPortion, i).index);
      lull_json_add_integer (json, "total_ns", g_array_index (tracks, LullPortion, i).length_ns);
      lull_json_end_object (json);
    }
  lull_json_end_array (json);
  if (self->subject->options->all)
    put_path_segments (self);
  lull_json_end_object (json);
}

static void
put_phases (Writer *self)
{
  lull_json_begin_array (self->json, "phases");
  for (LullPhase phase = 0; phase < LULL_N_PHASES; phase++)
    if (lull_span_length (self->analysis->phases[phase]) > 0)
      {
        lull_json_begin_row (self->json, NULL);
        lull_json_add_text (self->json, "phase", lull_phase_get_id (phase));
        lull_json_add_span (self->json, self->analysis->phases[phase]);
        lull_json_end_row (self->json);
      }
  lull_json_end_array (self->json);
}

static void
put_forecast (LullJson *json, const LullForecast *forecast)
{
  lull_json_begin_row (json, "what_if");
  lull_json_add_integer (json, "run_ns", forecast->run_ns);
  lull_json_add_integer (json, "gain_ns", forecast->gain_ns);
  lull_json_add_text (json, "bound", lull_bound_get_id (forecast->bound));
  lull_json_end_row (json);
}

static void
put_findings (Writer *self, gboolean are_work, guint first, guint end)
{
  guint n_left = lull_options_count_rows (self->subject->options, LULL_ALL_ROWS);

  lull_json_begin_array (self->json, are_work ? "work" : "findings");
  for (guint i = first; i < end && n_left > 0; i++)
    if (lull_finding_is_work (&self->analysis->findings[i]) == are_work)
      {
        put_finding (self, i);
        n_left--;
      }
  lull_json_end_array (self->json);
}

static void
put_summary (Writer *self)
{
  const LullAnalysis *analysis = self->analysis;
  LullBreakdown sum = lull_summary_breakdown (analysis);
  LullJson *json = self->json;

  lull_json_take_text (json, "verdict", lull_analysis_dup_verdict (analysis));
  lull_json_add_span (json, analysis->run);
  put_phases (self);
  lull_json_add_text (json, "bound", lull_bound_get_id (analysis->bound));
  lull_json_add_integer (json, "startup_ns", analysis->startup_ns);
  lull_json_add_integer (json, "run_ns", analysis->run_ns);
  lull_json_add_integer (json, "threshold_ns", analysis->threshold_ns);
  lull_json_add_real (json, "largest_gain_percent", 100 * lull_summary_largest_gain_share (analysis));
  lull_json_add_real (json, "replay_error", analysis->replay_error);
  lull_json_add_real (json, "uncertain_idle_share", lull_breakdown_get_doubt (&sum));
}

void
lull_print_stalls_json (const LullSubject *subject, guint first, guint end, const LullForecast *forecast)
{
  g_autoptr (LullJson) json = lull_json_new ();
  g_autoptr (GPtrArray) track_paths = g_ptr_array_new_with_free_func (g_free);
  Writer writer = { subject, subject->capture, subject->analysis, json, track_paths };

  g_ptr_array_set_size (track_paths, (int) subject->capture->n_tracks);
  put_summary (&writer);
  if (forecast != NULL)
    put_forecast (json, forecast);
  put_findings (&writer, FALSE, first, end);
  put_findings (&writer, TRUE, first, end);

  lull_json_begin_array (json, "gpus");
  for (guint i = 0; i < subject->capture->n_gpus; i++)
    put_gpu (&writer, &subject->capture->gpus[i]);
  lull_json_end_array (json);

  put_steps (&writer);
  put_path (&writer);
  lull_subject_put_sources (subject, json);
  lull_subject_put_warnings (subject, json);
}
