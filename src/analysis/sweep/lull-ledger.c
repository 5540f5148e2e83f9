#include "analysis/sweep/lull-ledger.h"

#include <string.h>

#include "analysis/sweep/lull-replay.h"

/* Small waits make one run while they fill at least one part in this many of its span. */
#define RUN_SPARSENESS 10
#define OPEN_RUNS_PER_TRACK 4

/* Beyond this, new culprits are grouped by cause alone. */
#define MAX_ACCOUNTS 2000

typedef struct
{
  LullAccount *account;
  LullOccurrence occurrence;
} Run;

struct _LullLedger
{
  LullSpan span;
  gint64 replay_from_ns;
  guint n_scenarios;
  GPtrArray *accounts;
  GHashTable *by_key;
  LullAccount *latest[LULL_N_CAUSES];
  guint n_accounts[LULL_N_CAUSES];
  Run **runs; /* by track */
  guint n_tracks;
};

static guint64
make_key (LullCause cause, LullNameId culprit, guint32 party, gboolean is_startup, gboolean is_possible)
{
  return (guint64) party << 40 | (guint64) culprit << 8 | (guint64) cause << 2 | (is_startup ? 2 : 0)
         | (is_possible ? 1 : 0);
}

static guint
hash_key (gconstpointer key)
{
  return (guint) (*(const guint64 *) key * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32);
}

static void
free_account (gpointer data)
{
  LullAccount *account = data;

  g_array_unref (account->occurrences);
  g_free (account);
}

LullLedger *
lull_ledger_new (guint n_tracks, LullSpan span, gint64 replay_from_ns)
{
  LullLedger *self = g_new0 (LullLedger, 1);

  self->span = span;
  self->replay_from_ns = replay_from_ns;
  self->n_scenarios = 1;
  self->accounts = g_ptr_array_new_with_free_func (free_account);
  self->by_key = g_hash_table_new (hash_key, g_int64_equal);
  self->runs = g_new0 (Run *, n_tracks);
  self->n_tracks = n_tracks;
  return self;
}

void
lull_ledger_free (LullLedger *self)
{
  for (guint i = 0; i < self->n_tracks; i++)
    g_free (self->runs[i]);
  g_free (self->runs);
  g_hash_table_unref (self->by_key);
  g_ptr_array_unref (self->accounts);
  g_free (self);
}

static LullCause
get_cause (guint64 key)
{
  return (LullCause) (key >> 2 & 63);
}

static LullAccount *
find_account (LullLedger *self, guint64 key)
{
  LullAccount **latest = &self->latest[get_cause (key)];
  LullAccount *account;

  if (*latest == NULL || (*latest)->key == key)
    return *latest;
  if ((account = g_hash_table_lookup (self->by_key, &key)) != NULL)
    *latest = account;
  return account;
}

static LullAccount *
get_account (LullLedger *self, guint64 key)
{
  LullAccount *account = find_account (self, key);

  if (account == NULL && self->n_accounts[get_cause (key)] >= MAX_ACCOUNTS)
    account = find_account (self, key &= 0xff);
  if (account != NULL)
    return account;

  account = g_new0 (LullAccount, 1);
  account->key = key;
  account->finding = (LullFinding){
    .cause = get_cause (key),
    .confidence = key & 1 ? LULL_CONFIDENCE_POSSIBLE : LULL_CONFIDENCE_INFERRED,
    .culprit = (LullNameId) (key >> 8),
    .is_startup = (key & 2) != 0,
    .gain_ns = LULL_NO_GAIN,
    .step_gain_ns = LULL_NO_GAIN,
  };
  account->occurrences = g_array_new (FALSE, FALSE, sizeof (LullOccurrence));
  g_ptr_array_add (self->accounts, account);
  g_hash_table_add (self->by_key, account);
  self->n_accounts[get_cause (key)]++;
  return self->latest[get_cause (key)] = account;
}

static void
give_scenario (LullLedger *self, LullAccount *account)
{
  if (account->scenario == 0 && self->n_scenarios < LULL_N_SCENARIOS)
    account->scenario = self->n_scenarios++;
}

void
lull_ledger_reserve (LullLedger *self, guint64 key)
{
  give_scenario (self, get_account (self, key));
}

guint
lull_ledger_find_scenario (LullLedger *self, LullCause cause, LullNameId culprit, guint32 party)
{
  const LullAccount *account = find_account (self, make_key (cause, culprit, party, FALSE, FALSE));

  return account != NULL ? account->scenario : 0;
}

static int
compare_occurrences (gconstpointer left, gconstpointer right)
{
  const LullOccurrence *a = left;
  const LullOccurrence *b = right;

  if (a->lost_ns != b->lost_ns)
    return a->lost_ns > b->lost_ns ? -1 : 1;
  return (a->span.start_ns > b->span.start_ns) - (a->span.start_ns < b->span.start_ns);
}

static void
keep_longest (LullAccount *account)
{
  g_array_sort (account->occurrences, compare_occurrences);
  if (account->occurrences->len < LULL_MAX_OCCURRENCES)
    return;
  g_array_set_size (account->occurrences, LULL_MAX_OCCURRENCES);
  account->shortest_kept_ns = g_array_index (account->occurrences, LullOccurrence, LULL_MAX_OCCURRENCES - 1).lost_ns;
}

static void
close_run (Run *run)
{
  LullAccount *account = g_steal_pointer (&run->account);

  if (account == NULL)
    return;
  account->finding.count++;
  if (run->occurrence.lost_ns > account->shortest_kept_ns)
    g_array_append_val (account->occurrences, run->occurrence);
  if (account->occurrences->len == 2 * LULL_MAX_OCCURRENCES)
    keep_longest (account);
}

/* Returns the account's open run on the track, or else the one that has waited longest for more. */
static Run *
find_run (LullLedger *self, LullTrackId track, const LullAccount *account)
{
  Run *oldest;

  if (self->runs[track] == NULL)
    self->runs[track] = g_new0 (Run, OPEN_RUNS_PER_TRACK);
  oldest = self->runs[track];
  for (Run *run = oldest; run < self->runs[track] + OPEN_RUNS_PER_TRACK; run++)
    if (run->account == account)
      return run;
    else if (oldest->account != NULL
             && (run->account == NULL || run->occurrence.span.end_ns < oldest->occurrence.span.end_ns))
      oldest = run;
  return oldest;
}

static gboolean
continues_run (const LullOccurrence *run, const LullStall *stall, LullSpan span)
{
  gint64 distance_ns = span.start_ns - run->span.end_ns;
  gint64 mean_ns = run->lost_ns / run->chain[0].repeats;

  if (distance_ns < 0)
    return FALSE;
  if (stall->cause == LULL_CAUSE_MISSING_RECORDS)
    return distance_ns < LULL_NOTABLE_NS;
  /* The pieces of one wait that something short interrupted. */
  if (stall->n_links > 0 && lull_event_ref_equal (run->chain[0].event, stall->chain[0].event))
    return distance_ns < MAX (LULL_NOTABLE_NS, MIN (run->lost_ns, lull_span_length (span)) / RUN_SPARSENESS);
  return lull_span_length (span) < LULL_NOTABLE_NS && mean_ns < LULL_NOTABLE_NS
         && distance_ns / (3 * RUN_SPARSENESS) <= mean_ns
         && (span.end_ns - run->span.start_ns) / RUN_SPARSENESS <= run->lost_ns + lull_span_length (span);
}

static void
add_to_run (LullLedger *self, LullAccount *account, const LullStall *stall, LullSpan span)
{
  Run *run = find_run (self, stall->track, account);
  LullOccurrence *occurrence = &run->occurrence;
  guint32 repeats = 1;

  if (run->account == account && continues_run (occurrence, stall, span))
    {
      gboolean is_bulk = lull_span_length (span) > occurrence->lost_ns;

      repeats =
          occurrence->chain[0].repeats + !lull_event_ref_equal (occurrence->chain[0].event, stall->chain[0].event);
      occurrence->span.end_ns = span.end_ns;
      occurrence->lost_ns += lull_span_length (span);
      occurrence->chain[0].repeats = repeats;
      if (!is_bulk)
        return;
    }
  else
    {
      close_run (run);
      run->account = account;
      occurrence->span = span;
      occurrence->lost_ns = lull_span_length (span);
      occurrence->track = stall->track;
    }
  occurrence->n_links = stall->n_links;
  memcpy (occurrence->chain, stall->chain, stall->n_links * sizeof (LullLink));
  occurrence->chain[0].repeats = repeats;
}

guint
lull_ledger_add (LullLedger *self, const LullStall *stall)
{
  LullSpan span = lull_span_intersect (stall->span, self->span);
  gint64 length_ns = lull_span_length (span);
  LullAccount *account;

  if (length_ns == 0 || stall->n_links == 0)
    return 0;

  account = get_account (self, make_key (stall->cause, stall->culprit, stall->party, stall->is_startup,
                                         stall->confidence == LULL_CONFIDENCE_POSSIBLE));
  account->finding.total_ns += MIN (length_ns, LULL_TIME_MAX - account->finding.total_ns);

  account->longest_ns = MAX (account->longest_ns, length_ns);
  if (stall->confidence == LULL_CONFIDENCE_RECORDED)
    account->recorded_ns += MIN (length_ns, LULL_TIME_MAX - account->recorded_ns);
  if (account->finding.total_ns >= self->replay_from_ns)
    give_scenario (self, account);

  add_to_run (self, account, stall, span);
  return account->scenario;
}

GPtrArray *
lull_ledger_close (LullLedger *self)
{
  for (guint i = 0; i < self->n_tracks; i++)
    for (guint k = 0; self->runs[i] != NULL && k < OPEN_RUNS_PER_TRACK; k++)
      close_run (&self->runs[i][k]);
  for (guint i = 0; i < self->accounts->len; i++)
    {
      LullAccount *account = g_ptr_array_index (self->accounts, i);

      keep_longest (account);
      if (account->recorded_ns > account->finding.total_ns / 2)
        account->finding.confidence = LULL_CONFIDENCE_RECORDED;
    }
  return self->accounts;
}
