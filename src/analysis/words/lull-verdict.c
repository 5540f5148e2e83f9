#include <glib/gi18n.h>

#include "analysis/lull-analysis.h"

/* A fix that gains less than one part in this many of the run is not worth making. */
#define WORTHWHILE 100

static gint64
sum_cause (const LullAnalysis *self, LullCause cause)
{
  gint64 total_ns = 0;

  for (guint i = 0; i < self->n_findings; i++)
    total_ns += self->findings[i].cause == cause && !self->findings[i].is_startup ? self->findings[i].total_ns : 0;
  return total_ns;
}

static gboolean
is_fixable (const LullFinding *finding)
{
  return !finding->is_startup && finding->cause != LULL_CAUSE_PROFILER_OVERHEAD
         && finding->cause != LULL_CAUSE_MISSING_RECORDS;
}

static const LullFinding *
find_longest (const LullAnalysis *self)
{
  const LullFinding *longest = NULL;

  for (const LullFinding *finding = self->findings; finding < self->findings + self->n_findings; finding++)
    if (is_fixable (finding) && (longest == NULL || finding->total_ns > longest->total_ns))
      longest = finding;
  return longest;
}

static const LullFinding *
find_best (const LullAnalysis *self)
{
  for (const LullFinding *finding = self->findings; finding < self->findings + self->n_findings; finding++)
    if (is_fixable (finding) && (finding->gain_ns != LULL_NO_GAIN || finding->cause != LULL_CAUSE_COLLECTIVE_WAIT))
      return finding;
  return NULL;
}

char *
lull_analysis_dup_verdict (const LullAnalysis *self)
{
  const LullFinding *best = find_best (self);
  const LullFinding *longest = find_longest (self);
  gint64 run_ns = MAX (1, lull_span_length (self->run) - self->startup_ns);
  gint64 missing_ns = sum_cause (self, LULL_CAUSE_MISSING_RECORDS);
  const char *label = best != NULL ? lull_cause_get_label (best->cause) : NULL;

  if (missing_ns > run_ns / 4)
    return g_strdup_printf (_ ("GPU records are missing for %s of the run, so little can be said about it."),
                            lull_format_duration (missing_ns).text);
  if (self->capture->n_gpus == 0)
    return g_strdup (_ ("The capture holds no GPU work, so there are no stalls to explain."));
  if (lull_span_length (self->run) == 0)
    return g_strdup (_ ("No GPU call or work lies in this stretch, so there are no stalls to explain."));
  if (self->capture->counts[LULL_EVENT_CALL] == 0 && best != NULL)
    return g_strdup (_ ("The capture holds GPU work but no API calls, so it shows the gaps and not their causes."));
  if (best != NULL && best->gain_ns >= run_ns / WORTHWHILE && best->gain_ns >= best->step_gain_ns)
    return g_strdup_printf (_ ("The largest stall is “%s”: without it the run would end up to %s (%d%%) sooner."),
                            label, lull_format_duration (best->gain_ns).text,
                            (int) MIN (100, 100.0 * (double) best->gain_ns / (double) run_ns + 0.5));
  if (best != NULL && self->pace_ns > 0 && best->occurrences[0].lost_ns > self->pace_ns / 4)
    return g_strdup_printf (_ ("The run is paced at %s a step, and “%s” holds up a step for as long as %s."),
                            lull_format_duration (self->pace_ns).text, label,
                            lull_format_duration (best->occurrences[0].lost_ns).text);
  if (longest != NULL && longest->total_ns >= run_ns / 10)
    return g_strdup_printf (
        _ ("“%s” makes streams or threads wait for %s in all, but no single fix would shorten the run by 1%%."),
        lull_cause_get_label (longest->cause), lull_format_duration (longest->total_ns).text);
  /* xgettext:no-c-format */
  return g_strdup (_ ("Nothing worth fixing: no stall costs as much as 1% of the run."));
}
