#include <math.h>

#include "analysis/lull-analysis-private.h"
#include "model/lull-parallel.h"

/* So many of the largest findings always get a gain. */
#define N_ALWAYS_REPLAYED 10

/* Below this many events a sweep is so quick that every listed finding gets one, replayed from the very start. */
#define FEW_EVENTS 1000000

/* A stretch is explained from this many calls of each thread before it. */
#define CALLS_BEFORE_STRETCH 20000

/* Sums of times must not overflow. No real capture comes near this: it is 63 years. */
#define MAX_EXTENT_NS (LULL_TIME_MAX / 2)

enum
{
  JOB_SWEEP,
  JOB_STEPS,
  JOB_FIRST_GPU
};

typedef struct
{
  LullAnalysisPrivate *self;
  LullSweepOptions options;
  LullLedger *ledger;
  LullSweepResult *result;
} Work;

static LullSpan
find_run (const LullCapture *capture)
{
  LullSpan run = LULL_NO_SPAN;

  for (const LullTrack *track = capture->tracks; track < capture->tracks + capture->n_tracks; track++)
    if (track->kind == LULL_TRACK_CALLS || track->kind == LULL_TRACK_STREAM)
      run = (LullSpan){ MIN (run.start_ns, track->span.start_ns), MAX (run.end_ns, track->span.end_ns) };
  return run.start_ns <= run.end_ns ? run : (LullSpan){ capture->span.start_ns, capture->span.start_ns };
}

static gboolean
is_small (const LullCapture *capture)
{
  return capture->counts[LULL_EVENT_CALL] + capture->counts[LULL_EVENT_KERNEL] < FEW_EVENTS;
}

static void
find_paces (LullAnalysisPrivate *self)
{
  const LullCapture *capture = self->analysis.capture;
  gint64 whole_pace_ns = lull_source_get_time_fact (capture->sources, LULL_FACT_PACE, 0);
  LullPace *paces = (LullPace *) (gpointer) g_array_set_size (self->tables[LULL_TABLE_PACES], capture->n_threads)->data;

  for (guint i = 0; i < capture->n_threads; i++)
    paces[i] = lull_find_pace (capture, &capture->threads[i], whole_pace_ns);
}

static void
sweep (Work *work, const guint64 *keys, guint n_keys)
{
  const LullAnalysis *analysis = &work->self->analysis;
  gint64 replay_from_ns = n_keys > 0 ? G_MAXINT64 : lull_span_length (analysis->run) / 2000;

  work->options.ledger = work->ledger =
      lull_ledger_new (analysis->capture->n_tracks, work->options.span, replay_from_ns);
  for (guint i = 0; i < n_keys; i++)
    lull_ledger_reserve (work->ledger, keys[i]);
  work->result = lull_sweep (&work->options);
}

static void
run_job (guint job, guint worker, gpointer data)
{
  Work *work = data;
  const LullAnalysis *analysis = &work->self->analysis;

  if (g_cancellable_is_cancelled (work->options.cancellable))
    return;
  if (job == JOB_SWEEP)
    sweep (work, NULL, 0);
  else if (job == JOB_STEPS)
    lull_find_steps (work->self);
  else
    lull_measure_work (analysis->capture, &analysis->capture->gpus[job - JOB_FIRST_GPU], analysis->run,
                       &LULL_TABLE (work->self, LullBreakdown, LULL_TABLE_BREAKDOWNS)[job - JOB_FIRST_GPU]);
}

static int
compare_totals (gconstpointer left, gconstpointer right)
{
  const LullFinding *a = &(*(const LullAccount *const *) left)->finding;
  const LullFinding *b = &(*(const LullAccount *const *) right)->finding;

  if (a->is_startup != b->is_startup)
    return a->is_startup ? 1 : -1;
  return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

/* Sweeps again for the accounts, and gives each the gain that a scenario of its own from the start yields. */
static void
replay_again (const Work *first, LullAccount **accounts, guint n_accounts)
{
  Work again = { first->self, first->options };
  guint64 keys[LULL_N_SCENARIOS];

  for (guint i = 0; i < n_accounts; i++)
    keys[i] = accounts[i]->key;
  sweep (&again, keys, n_accounts);
  for (guint i = 0; i < n_accounts; i++)
    lull_set_gains (&first->self->analysis, &accounts[i]->finding, i + 1, again.result);
  lull_sweep_result_free (again.result);
  lull_ledger_free (again.ledger);
}

static void
find_gains (const Work *work, GPtrArray *accounts)
{
  const LullAnalysis *analysis = &work->self->analysis;
  g_autoptr (GPtrArray) wanted = lull_rank_accounts (analysis, accounts);
  guint n_wanted = is_small (analysis->capture) ? wanted->len : 0;

  g_ptr_array_sort (wanted, compare_totals);
  for (guint i = 0; i < wanted->len; i++)
    {
      LullAccount *account = g_ptr_array_index (wanted, i);

      lull_set_gains (analysis, &account->finding, account->scenario, work->result);
      if (n_wanted == 0 && i < N_ALWAYS_REPLAYED && account->scenario == 0
          && account->finding.total_ns >= analysis->threshold_ns)
        n_wanted = MIN (wanted->len, LULL_N_SCENARIOS - 1);
    }
  for (guint i = 0; i < n_wanted && !g_cancellable_is_cancelled (work->options.cancellable); i += LULL_N_SCENARIOS - 1)
    replay_again (work, (LullAccount **) wanted->pdata + i, MIN (LULL_N_SCENARIOS - 1, n_wanted - i));
}

static void
list_findings (LullAnalysisPrivate *self, GPtrArray *accounts)
{
  g_autoptr (GPtrArray) listed = lull_rank_accounts (&self->analysis, accounts);

  for (guint i = 0; i < listed->len; i++)
    {
      LullAccount *account = g_ptr_array_index (listed, i);

      account->finding.n_occurrences = account->occurrences->len;
      g_array_append_val (self->tables[LULL_TABLE_FINDINGS], account->finding);
      g_array_append_vals (self->tables[LULL_TABLE_OCCURRENCES], account->occurrences->data, account->occurrences->len);
    }
}

static void
take_result (Work *work)
{
  LullAnalysisPrivate *self = work->self;
  LullAnalysis *analysis = &self->analysis;
  const LullCapture *capture = analysis->capture;
  const LullSweepResult *result = work->result;
  GPtrArray *accounts = lull_ledger_close (work->ledger);
  LullStep *steps = LULL_TABLE (self, LullStep, LULL_TABLE_STEPS);
  gint64 length_ns = lull_span_length (analysis->run);

  /* A helper that wakes every second paces nothing: the GPU must wait for the beat. */
  for (guint i = 0; i < capture->n_threads; i++)
    if (result->fed_gpus[i] >= 0
        && result->breakdowns[result->fed_gpus[i]].idle_ns[LULL_CAUSE_PACING] > length_ns / 100)
      analysis->pace_ns = MAX (analysis->pace_ns, work->options.paces[i].period_ns);
  for (guint i = 0; i < self->tables[LULL_TABLE_STEPS]->len; i++)
    if (capture->tracks[steps[i].range.track].thread != NULL)
      steps[i].gpu = result->fed_gpus[capture->tracks[steps[i].range.track].thread->index];
  for (guint i = 0; i < capture->n_gpus; i++)
    lull_add_idle (&LULL_TABLE (self, LullBreakdown, LULL_TABLE_BREAKDOWNS)[i], &result->breakdowns[i], length_ns);

  analysis->startup_ns =
      lull_span_length (lull_span_intersect (analysis->run, (LullSpan){ LULL_NEVER, result->startup_end_ns }));
  analysis->threshold_ns = lull_source_get_time_fact (capture->sources, LULL_FACT_THRESHOLD,
                                                      MAX (LULL_NOTABLE_NS, (length_ns - analysis->startup_ns) / 100));
  if (result->end.time_ns != LULL_NEVER && length_ns > 0)
    analysis->replay_error = fabs (result->end.leads[0]) / (double) length_ns;
  lull_trace_path (self, &result->end);
  find_gains (work, accounts);
  list_findings (self, accounts);
}

static void
analyze (LullAnalysisPrivate *self, LullSpan span, GCancellable *cancellable)
{
  const LullCapture *capture = self->analysis.capture;
  LullSpan run = find_run (capture);
  Work work = { self };

  g_array_set_size (self->tables[LULL_TABLE_BREAKDOWNS], capture->n_gpus);
  g_array_set_size (self->tables[LULL_TABLE_PACES], capture->n_threads);
  if (capture->span.start_ns < -MAX_EXTENT_NS || capture->span.end_ns > MAX_EXTENT_NS)
    return;

  span = lull_span_intersect (span, capture->stretch);
  self->analysis.run = lull_span_intersect (run, span);
  self->analysis.run.end_ns = MAX (self->analysis.run.start_ns, self->analysis.run.end_ns);
  find_paces (self);
  work.options = (LullSweepOptions){
    .capture = capture,
    .paces = LULL_TABLE (self, LullPace, LULL_TABLE_PACES),
    .run = run,
    .window = lull_find_window (capture, NULL, span, is_small (capture) ? G_MAXUINT : CALLS_BEFORE_STRETCH),
    .span = span,
    .cancellable = cancellable,
  };

  lull_parallel_for (JOB_FIRST_GPU + capture->n_gpus, run_job, &work);
  if (!g_cancellable_is_cancelled (cancellable))
    take_result (&work);
  g_clear_pointer (&work.result, lull_sweep_result_free);
  g_clear_pointer (&work.ledger, lull_ledger_free);
}

LullAnalysis *
lull_analyze (const LullCapture *capture, LullSpan span, GCancellable *cancellable, GError **error)
{
  g_autoptr (LullAnalysis) analysis = lull_analysis_load (capture, span);
  LullAnalysisPrivate *self;

  if (analysis != NULL)
    return g_steal_pointer (&analysis);

  self = lull_analysis_new (capture);
  analyze (self, lull_span_intersect (span, LULL_SPAN_ALL), cancellable);
  analysis = lull_analysis_publish (self);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  lull_complete_chains (capture, LULL_TABLE (self, LullFinding, LULL_TABLE_FINDINGS), analysis->n_findings);
  lull_analysis_store (analysis, span);
  return g_steal_pointer (&analysis);
}
