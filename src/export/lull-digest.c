#include "export/lull-digest.h"

gint64
lull_digest_run_ns (const LullAnalysis *analysis)
{
  return MAX (lull_span_length (analysis->run) - analysis->startup_ns, 0);
}

double
lull_digest_gain_share (const LullAnalysis *analysis, const LullFinding *finding)
{
  if (finding->is_startup || finding->gain_ns <= 0)
    return 0;
  return lull_share (finding->gain_ns, lull_digest_run_ns (analysis));
}

double
lull_digest_largest_gain_share (const LullAnalysis *analysis)
{
  double largest = 0;

  for (guint i = 0; i < analysis->n_findings; i++)
    if (lull_cause_is_idle (analysis->findings[i].cause))
      largest = MAX (largest, lull_digest_gain_share (analysis, &analysis->findings[i]));
  return largest;
}

/* Many GPUs in a damaged capture can add up to more than a time can hold. */
static void
add_time (gint64 *sum_ns, gint64 more_ns)
{
  *sum_ns = MIN (*sum_ns + more_ns, LULL_TIME_MAX / LULL_N_CAUSES);
}

LullBreakdown
lull_digest_breakdown (const LullAnalysis *analysis)
{
  LullBreakdown sum = { 0 };

  for (guint i = 0; i < analysis->capture->n_gpus; i++)
    {
      const LullBreakdown *breakdown = &analysis->breakdowns[i];

      add_time (&sum.compute_ns, breakdown->compute_ns);
      add_time (&sum.communication_ns, breakdown->communication_ns);
      add_time (&sum.copy_ns, breakdown->copy_ns);
      add_time (&sum.possible_ns, breakdown->possible_ns);
      for (guint cause = 0; cause < LULL_N_CAUSES; cause++)
        add_time (&sum.idle_ns[cause], breakdown->idle_ns[cause]);
    }
  return sum;
}

gboolean
lull_cause_is_idle (LullCause cause)
{
  return cause != LULL_CAUSE_PROFILER_OVERHEAD && cause != LULL_CAUSE_MISSING_RECORDS;
}

gint64
lull_breakdown_get_idle_ns (const LullBreakdown *self)
{
  gint64 idle_ns = 0;

  for (LullCause cause = 0; cause < LULL_N_CAUSES; cause++)
    idle_ns += lull_cause_is_idle (cause) ? self->idle_ns[cause] : 0;
  return idle_ns;
}

gint64
lull_breakdown_get_busy_ns (const LullBreakdown *self)
{
  return self->compute_ns + self->communication_ns + self->copy_ns;
}

double
lull_breakdown_get_doubt (const LullBreakdown *self)
{
  return lull_share (self->idle_ns[LULL_CAUSE_UNEXPLAINED] + self->possible_ns, lull_breakdown_get_idle_ns (self));
}

static int
compare_portions (gconstpointer a, gconstpointer b)
{
  const LullPortion *first = a;
  const LullPortion *second = b;

  return (first->length_ns < second->length_ns) - (first->length_ns > second->length_ns);
}

static void
add_portion (GArray *portions, guint index, gint64 length_ns)
{
  LullPortion portion = { index, length_ns };

  if (length_ns > 0)
    g_array_append_val (portions, portion);
}

static GArray *
rank_lengths (const gint64 *lengths_ns, guint n_lengths)
{
  GArray *portions = g_array_new (FALSE, FALSE, sizeof (LullPortion));

  for (guint i = 0; i < n_lengths; i++)
    add_portion (portions, i, lengths_ns[i]);
  g_array_sort (portions, compare_portions);
  return portions;
}

GArray *
lull_digest_causes (const LullBreakdown *breakdown)
{
  return rank_lengths (breakdown->idle_ns, LULL_N_CAUSES);
}

GArray *
lull_digest_path_tracks (const LullAnalysis *analysis)
{
  g_autofree gint64 *lengths_ns = g_new0 (gint64, analysis->capture->n_tracks);

  for (guint i = 0; i < analysis->n_path; i++)
    lengths_ns[analysis->path[i].track] += lull_span_length (analysis->path[i].span);
  return rank_lengths (lengths_ns, analysis->capture->n_tracks);
}

GArray *
lull_digest_slow_steps (const LullAnalysis *analysis)
{
  g_autofree gint64 *lengths_ns = g_new0 (gint64, analysis->n_steps);

  for (guint i = 0; i < analysis->n_steps; i++)
    lengths_ns[i] = analysis->steps[i].is_slow ? lull_span_length (analysis->steps[i].span) : 0;
  return rank_lengths (lengths_ns, analysis->n_steps);
}
