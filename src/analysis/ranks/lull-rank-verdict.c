/* Tells a fixed straggler, a moving one and a slow link apart. */

#include <glib/gi18n.h>

#include "analysis/ranks/lull-rank-table.h"
#include "analysis/words/lull-teller.h"
#include "model/capture/lull-labels.h"
#include "model/lull-median.h"

/* Shares of the run from which each is worth a verdict. Ranks never arrive at quite the same time. */
#define MIN_WAITING_SHARE 0.03
#define MIN_SLOW_SHARE 0.05
#define MIN_TRANSFER_SHARE 0.10
#define MIN_PARTING_SHARE 0.05

/* A rank is a fixed straggler if its lateness, summed over the steps, is at least this share of the sum for each step's
 * latest rank. */
#define FIXED_SHARE 0.6

/* A rank counts as late in a step from this share of the step's length, and of its own worst lateness. */
#define LATE_SHARE 0.05

#define NOTABLE_UNMATCHED_SHARE 0.2
#define MAX_NAMED_RANKS 4

#define TIME_OF(row, field) G_STRUCT_MEMBER (gint64, row, field)
#define WAITING G_STRUCT_OFFSET (LullRankRow, waiting_ns)
#define EXPOSED G_STRUCT_OFFSET (LullRankRow, exposed_ns)
#define SLOW G_STRUCT_OFFSET (LullRankRow, slow_ns)
#define RUN G_STRUCT_OFFSET (LullRankRow, run_ns)

const char *
lull_rank_pattern_get_id (LullRankPattern pattern)
{
  static const char *const ids[LULL_N_PATTERNS] = {
    [LULL_PATTERN_UNMATCHED] = "unmatched",
    [LULL_PATTERN_BALANCED] = "balanced",
    [LULL_PATTERN_FIXED_STRAGGLER] = "fixed-straggler",
    [LULL_PATTERN_MOVING_STRAGGLER] = "moving-straggler",
    [LULL_PATTERN_SLOW_LINK] = "slow-link",
    [LULL_PATTERN_COMMUNICATION] = "communication",
  };

  return ids[pattern];
}

static gint64
get_typical (const LullRankTable *self, glong field)
{
  g_autofree gint64 *times_ns = g_new (gint64, self->n_rows);

  for (guint i = 0; i < self->n_rows; i++)
    times_ns[i] = TIME_OF (&self->rows[i], field);
  return lull_median (times_ns, self->n_rows);
}

static const LullRankRow *
find_most (const LullRankTable *self, glong field)
{
  const LullRankRow *most = self->rows;

  for (const LullRankRow *row = self->rows; row < self->rows + self->n_rows; row++)
    if (TIME_OF (row, field) > TIME_OF (most, field))
      most = row;
  return most;
}

static double
share_of_run (const LullRankTable *self, gint64 time_ns)
{
  return (double) time_ns / (double) MAX (get_typical (self, RUN), 1);
}

/* Adds to @excesses how much later than a typical rank each was in the period. Returns the largest. */
static double
add_excesses (const LullRankTable *self, guint period, double *excesses)
{
  g_autofree gint64 *negated = g_new (gint64, self->n_rows);
  gint64 typical_ns;
  double largest = 0;

  /* The lower median, so that one of two ranks can stand out. */
  for (guint row = 0; row < self->n_rows; row++)
    negated[row] = -lull_rank_table_get_cell (self, row, period)->late_ns;
  typical_ns = -lull_median (negated, self->n_rows);

  for (guint row = 0; row < self->n_rows; row++)
    {
      double excess = (double) MAX (lull_rank_table_get_cell (self, row, period)->late_ns - typical_ns, 0);

      excesses[row] += excess;
      largest = MAX (largest, excess);
    }
  return largest;
}

static gboolean
mark_fixed_stragglers (LullRankTable *self, gint64 waiting_ns)
{
  g_autofree double *excesses = g_new0 (double, self->n_rows);
  gboolean has_any = FALSE;
  double largest = 0;

  for (guint period = 0; period < self->n_periods; period++)
    largest += add_excesses (self, period, excesses);

  /* If different ranks are late within each step, all are about equally late in it, and none stands out. */
  if (largest < (double) waiting_ns / 2)
    return FALSE;
  for (guint row = 0; row < self->n_rows; row++)
    {
      self->rows[row].stands_out = excesses[row] >= FIXED_SHARE * largest;
      has_any |= self->rows[row].stands_out;
    }
  return has_any;
}

void
lull_rank_table_judge (LullRankTable *self)
{
  gint64 waiting_ns = get_typical (self, WAITING);
  gint64 exposed_ns = get_typical (self, EXPOSED);
  gint64 slow_ns = find_most (self, SLOW)->slow_ns;

  /* Ranks behind a slow link come late to the next collective, so that is tested before stragglers. */
  if (self->n_meetings == 0)
    self->pattern = LULL_PATTERN_UNMATCHED;
  else if (share_of_run (self, slow_ns) >= MIN_SLOW_SHARE && slow_ns >= waiting_ns / 2)
    self->pattern = LULL_PATTERN_SLOW_LINK;
  else if (share_of_run (self, waiting_ns) >= MIN_WAITING_SHARE && waiting_ns >= exposed_ns / 3)
    self->pattern =
        mark_fixed_stragglers (self, waiting_ns) ? LULL_PATTERN_FIXED_STRAGGLER : LULL_PATTERN_MOVING_STRAGGLER;
  else if (share_of_run (self, exposed_ns + waiting_ns) >= MIN_TRANSFER_SHARE)
    self->pattern = LULL_PATTERN_COMMUNICATION;
  else
    self->pattern = LULL_PATTERN_BALANCED;

  for (guint row = 0; row < self->n_rows && self->pattern == LULL_PATTERN_SLOW_LINK; row++)
    self->rows[row].stands_out = self->rows[row].slow_ns >= slow_ns / 2;
}

/* Words */

/* As in "380 ms (43% of the run)". */
static char *
dup_cost (const LullRankTable *self, gint64 time_ns)
{
  return g_strdup_printf (_ ("%s (%.0f%% of the run)"), lull_format_duration (time_ns).text,
                          100 * share_of_run (self, time_ns));
}

static char *
dup_outstanding (const LullRankTable *self, guint *count)
{
  GString *text = g_string_new (NULL);

  *count = 0;
  for (const LullRankRow *row = self->rows; row < self->rows + self->n_rows; row++)
    if (row->stands_out && ++*count <= MAX_NAMED_RANKS)
      g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "", row->label);
  if (*count > MAX_NAMED_RANKS)
    g_string_append_printf (text, _ (" and %u more"), *count - MAX_NAMED_RANKS);
  return g_string_free (text, FALSE);
}

/* Returns 0 where the periods are not single steps. */
static guint
count_late_steps (const LullRankTable *self, guint row)
{
  gint64 worst_ns = 0;
  guint n_late = 0;

  for (guint i = 0; i < self->n_periods; i++)
    worst_ns = MAX (worst_ns, lull_rank_table_get_cell (self, row, i)->late_ns);
  for (guint i = 0; i < self->n_periods && self->periods->n_steps == 1; i++)
    n_late += (double) lull_rank_table_get_cell (self, row, i)->late_ns
              >= LATE_SHARE * (double) MAX (lull_span_length (self->periods[i].span), worst_ns);
  return n_late;
}

static void
tell_fixed_straggler (const LullRankTable *self, GString *text)
{
  const LullRankRow *latest = NULL;
  guint n_late;
  guint count;
  g_autofree char *names = dup_outstanding (self, &count);
  g_autofree char *cost = NULL;

  for (const LullRankRow *row = self->rows; row < self->rows + self->n_rows; row++)
    if (row->stands_out && (latest == NULL || row->late_ns > latest->late_ns))
      latest = row;
  g_return_if_fail (latest != NULL);

  cost = dup_cost (self, latest->late_ns);
  n_late = count_late_steps (self, (guint) (latest - self->rows));
  if (count == 1 && n_late > 0 && n_late < self->n_periods / 2)
    lull_add_formatted (text, _ ("%s alone straggles, now and then: the others wait for it for %s."), names, cost);
  else if (count == 1)
    lull_add_formatted (text, _ ("%s is a fixed straggler: the others wait for it for %s."), names, cost);
  else
    lull_add_formatted (text, _ ("%s are fixed stragglers: the others wait for them for %s."), names, cost);
  if (n_late > 0)
    lull_add_formatted (text, _ ("%s is late in %u of %u steps."), latest->label, n_late, self->n_periods);
  if (latest->digest->finding != NULL && count > 1)
    lull_add_formatted (text, _ ("The first finding of %s: %s."), latest->label, latest->digest->finding);
  else if (latest->digest->finding != NULL)
    lull_add_formatted (text, _ ("Its first finding: %s."), latest->digest->finding);
  else
    lull_add_formatted (text, "%s", _ ("It has no stall of its own, so compare its compute time with the others’."));
}

static void
tell_slow_link (const LullRankTable *self, GString *text)
{
  guint count;
  g_autofree char *names = dup_outstanding (self, &count);
  g_autofree char *cost = dup_cost (self, find_most (self, SLOW)->slow_ns);

  if (count < self->n_rows)
    lull_add_formatted (text, _ ("A link is slow: transfers of %s take %s longer than others of the same size."), names,
                        cost);
  else
    lull_add_formatted (
        text, _ ("A link is slow at times: some transfers take far longer than others of the same size, by %s in all."),
        cost);
}

static void
tell_communication (const LullRankTable *self, GString *text)
{
  g_autofree char *cost = dup_cost (self, get_typical (self, EXPOSED));
  const LullCollectiveRow *costliest = &g_array_index (self->collectives, LullCollectiveRow, 0);
  double bandwidth = lull_collective_row_get_bandwidth (costliest);
  g_autofree char *name = lull_shorten_name (costliest->name);
  g_autofree char *rate = g_format_size ((guint64) MIN (bandwidth, 1e18));

  lull_add_formatted (text, _ ("No rank lags, but communication with no compute beside it takes %s."), cost);
  if (share_of_run (self, self->parting_ns) >= MIN_PARTING_SHARE)
    lull_add_formatted (text, "%s",
                        _ ("The ranks leave their collectives far apart, as they do when they take turns on one GPU."));
  else if (bandwidth > 0)
    lull_add_formatted (text,
                        _ ("The costliest, %s, moves %s/s; if that is far below what the links can do, one is slow."),
                        name, rate);
}

static double
get_unmatched_share (const LullRankTable *self)
{
  double alone = 0;
  double all = 1;

  for (guint i = 0; i < self->collectives->len; i++)
    {
      const LullCollectiveRow *row = &g_array_index (self->collectives, LullCollectiveRow, i);

      alone += row->n_ranks == 1 ? (double) row->transfer_ns : 0;
      all += (double) row->transfer_ns * row->n_ranks + (double) row->spread_ns;
    }
  return alone / all;
}

char *
lull_rank_table_dup_verdict (const LullRankTable *self)
{
  GString *text = g_string_new (NULL);
  g_autofree char *waiting = dup_cost (self, get_typical (self, WAITING));

  switch (self->pattern)
    {
    case LULL_PATTERN_UNMATCHED:
      lull_add_formatted (
          text, "%s",
          self->n_rows == 1
              ? _ ("There is only one rank here. Open the captures of all ranks together to compare them.")
              : _ ("These ranks meet in no collective, so none is known to wait for another."));
      return g_string_free (text, FALSE);
    case LULL_PATTERN_FIXED_STRAGGLER:
      tell_fixed_straggler (self, text);
      break;
    case LULL_PATTERN_MOVING_STRAGGLER:
      lull_add_formatted (text, _ ("The straggler moves from rank to rank, and a typical rank waits for %s."), waiting);
      lull_add_formatted (
          text, "%s",
          _ ("Look for what can strike any rank, such as uneven batches, data loading or garbage collection."));
      break;
    case LULL_PATTERN_SLOW_LINK:
      tell_slow_link (self, text);
      break;
    case LULL_PATTERN_COMMUNICATION:
      tell_communication (self, text);
      break;
    default:
      lull_add_formatted (text, _ ("The ranks keep pace with each other: a typical one waits for %s."), waiting);
    }

  if (self->world_size > self->n_rows)
    lull_add_formatted (text, _ ("Only %u of %u ranks are here, and waiting for the others counts as communication."),
                        self->n_rows, (guint) self->world_size);
  else if (get_unmatched_share (self) >= NOTABLE_UNMATCHED_SHARE)
    lull_add_formatted (
        text,
        _ ("%.0f%% of the communication meets no other rank’s, so waiting in it cannot be told from transferring."),
        100 * get_unmatched_share (self));
  return g_string_free (text, FALSE);
}

const char *
lull_rank_table_get_legend (void)
{
  return _ ("Hidden communication has compute beside it, and exposed has none. Waiting is for another rank to arrive, "
            "and late is how long others waited for this one.");
}
