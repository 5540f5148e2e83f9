/* Which findings are listed, and in which order. */

#include "analysis/lull-analysis-private.h"

#define MAX_FINDINGS 50
#define MAX_STARTUP_FINDINGS 10

void
lull_set_gains (const LullAnalysis *analysis, LullFinding *finding, guint scenario, const LullSweepResult *result)
{

  double limit_ns = (double) MIN (finding->total_ns,
                                  lull_span_length (analysis->run) - (finding->is_startup ? 0 : analysis->startup_ns));

  if (scenario == 0 || finding->cause == LULL_CAUSE_MISSING_RECORDS || analysis->capture->counts[LULL_EVENT_CALL] == 0)
    return;
  /* No fix is credited with more than its own waits. A host that never synchronized, say, would also hide other stalls
   * behind queued work, but those are findings of their own. */
  finding->gain_ns = (gint64) CLAMP (result->gains[scenario], 0, limit_ns);
  /* What the late rank was doing decides the gain, and that is a finding of its own. */
  if (finding->cause == LULL_CAUSE_COLLECTIVE_WAIT && finding->gain_ns < finding->total_ns / 100)
    finding->gain_ns = LULL_NO_GAIN;
  else if (analysis->pace_ns > 0)
    finding->step_gain_ns = (gint64) MIN (result->step_gains[scenario] + (double) finding->gain_ns, limit_ns);
}

/* The gain, or what stands in for one that cannot be said. Among findings that gain nothing, the time lost decides. */
static gint64
get_worth (const LullFinding *finding)
{
  if (finding->cause == LULL_CAUSE_MISSING_RECORDS)
    return finding->total_ns;
  if (finding->cause == LULL_CAUSE_COLLECTIVE_WAIT && finding->gain_ns == LULL_NO_GAIN)
    return finding->total_ns / (gint64) MAX (finding->count, 1);
  return MAX (MAX (finding->gain_ns, finding->step_gain_ns), finding->total_ns / 1000);
}

static int
compare_accounts (gconstpointer left, gconstpointer right)
{
  const LullFinding *a = &(*(const LullAccount *const *) left)->finding;
  const LullFinding *b = &(*(const LullAccount *const *) right)->finding;

  if (a->is_startup != b->is_startup)
    return a->is_startup ? 1 : -1;
  if (get_worth (a) != get_worth (b))
    return get_worth (a) > get_worth (b) ? -1 : 1;
  if (a->total_ns != b->total_ns)
    return a->total_ns > b->total_ns ? -1 : 1;
  return (int) a->cause - (int) b->cause;
}

/* Small waits are listed only if they add up, and not if the replay shows that they cost nothing. */
static gboolean
is_worth_listing (const LullAnalysis *analysis, const LullAccount *account)
{
  const LullFinding *finding = &account->finding;

  if (account->occurrences->len == 0)
    return FALSE;
  if (account->longest_ns >= LULL_NOTABLE_NS)
    return TRUE;
  if (g_array_index (account->occurrences, LullOccurrence, 0).lost_ns < LULL_NOTABLE_NS
      && finding->total_ns < analysis->threshold_ns)
    return FALSE;
  return finding->gain_ns == LULL_NO_GAIN || get_worth (finding) >= MIN (analysis->threshold_ns, finding->total_ns) / 8;
}

GPtrArray *
lull_rank_accounts (const LullAnalysis *analysis, GPtrArray *accounts)
{
  g_autoptr (GPtrArray) ranked = g_ptr_array_new ();
  GPtrArray *listed = g_ptr_array_new ();
  guint n_startup = 0;

  for (guint i = 0; i < accounts->len; i++)
    if (is_worth_listing (analysis, g_ptr_array_index (accounts, i)))
      g_ptr_array_add (ranked, g_ptr_array_index (accounts, i));
  g_ptr_array_sort (ranked, compare_accounts);
  for (guint i = 0; i < ranked->len; i++)
    {
      LullAccount *account = g_ptr_array_index (ranked, i);

      if (account->finding.is_startup ? n_startup++ < MAX_STARTUP_FINDINGS : listed->len < MAX_FINDINGS)
        g_ptr_array_add (listed, account);
    }
  return listed;
}
