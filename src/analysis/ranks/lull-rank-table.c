#include "analysis/ranks/lull-rank-table.h"

#include <glib/gi18n.h>

#include "analysis/graph/lull-meetings.h"
#include "model/lull-median.h"
#include "query/lull-walk.h"

#define MAX_PERIODS 512
#define PERIODS_WITHOUT_STEPS 20

/* A transfer is slow if it takes this many times what the fastest group of ranks usually needs for the same size. */
#define SLOW_FACTOR 1.5
#define MIN_SAMPLES 3

/* One collective, as all of its ranks saw it. */
typedef struct
{
  guint32 name;
  guint n_members;
  gint64 bytes;
  gboolean is_whole;
  guint64 group; /* equal for the same ranks */
  gint64 met_ns;
  gint64 transfer_ns;
  gint64 spread_ns;
  guint first_member;
} Meeting;

typedef struct
{
  guint row;
  const LullCollective *collective;
  gint64 arrival_ns; /* its start, less any delay from leaving the previous collective late */
} Member;

typedef struct
{
  LullRankTable *table;
  GPtrArray *names;  /* of all digests, each once */
  guint *first_tags; /* by row: the tag of its first collective */
  GArray *meetings;
  GArray *members;
  gint64 *overstays_ns; /* by tag: how long after the first rank's kernel this one ended; 0 for sends and receives */
} Join;

/* Rows */

static int
compare_ranks (gconstpointer first, gconstpointer second)
{
  return LULL_COMPARE ((*(LullRankDigest *const *) first)->rank, (*(LullRankDigest *const *) second)->rank);
}

static gboolean
are_numbered (const GPtrArray *digests)
{
  for (guint i = 0; i < digests->len; i++)
    if (((const LullRankDigest *) digests->pdata[i])->rank == LULL_NO_ID)
      return FALSE;
  return TRUE;
}

static gboolean
list_rows (LullRankTable *self, GError **error)
{
  gboolean has_numbers = are_numbered (self->digests);

  if (has_numbers)
    g_ptr_array_sort (self->digests, compare_ranks);
  self->rows = g_new0 (LullRankRow, self->digests->len);
  for (guint i = 0; i < self->digests->len; i++)
    {
      const LullRankDigest *digest = self->digests->pdata[i];

      if (has_numbers && i > 0 && digest->rank == self->rows[i - 1].rank)
        {
          g_set_error (error, LULL_ERROR, LULL_ERROR_NOT_A_CAPTURE,
                       _ ("Rank %d is there twice; give only the digests of one run."), (int) digest->rank);
          return FALSE;
        }
      self->rows[self->n_rows++] = (LullRankRow){
        .digest = digest,
        .rank = has_numbers ? digest->rank : i,
        .label = has_numbers ? g_strdup_printf (_ ("Rank %d"), (int) digest->rank) : g_strdup (digest->place),
        .run_ns = digest->run_ns,
        .compute_ns = digest->compute_ns,
        .copy_ns = digest->copy_ns,
      };
      self->world_size = MAX (self->world_size, digest->world_size);
    }
  self->world_size = MAX (self->world_size, self->n_rows);
  return TRUE;
}

/* Periods */

static const LullRankDigest *
find_stepping_rank (const LullRankTable *self)
{
  const LullRankDigest *best = self->rows[0].digest;

  for (guint i = 1; i < self->n_rows; i++)
    if (self->rows[i].digest->steps->len > best->steps->len)
      best = self->rows[i].digest;
  return best;
}

static void
split_evenly (LullRankTable *self, LullSpan window)
{
  gint64 length_ns = lull_span_length (window) / PERIODS_WITHOUT_STEPS + 1;

  self->n_periods = PERIODS_WITHOUT_STEPS;
  self->periods = g_new0 (LullRankPeriod, self->n_periods);
  for (guint i = 0; i < self->n_periods; i++)
    self->periods[i].span = (LullSpan){ window.start_ns + i * length_ns, window.start_ns + (i + 1) * length_ns };
}

static void
list_periods (LullRankTable *self)
{
  const LullRankDigest *digest = find_stepping_rank (self);
  const LullSpan *steps = (const LullSpan *) (gpointer) digest->steps->data;
  guint n_steps = digest->steps->len;
  guint steps_per_period = (n_steps + MAX_PERIODS - 1) / MAX_PERIODS;

  if (n_steps < 2)
    {
      split_evenly (self, digest->window);
      return;
    }
  self->periods = g_new (LullRankPeriod, MIN (n_steps, MAX_PERIODS));
  for (guint first = 0; first < n_steps; first += steps_per_period)
    {
      guint count = MIN (steps_per_period, n_steps - first);

      self->periods[self->n_periods++] =
          (LullRankPeriod){ { steps[first].start_ns, steps[first + count - 1].end_ns }, count };
    }
}

/* The period that holds @time_ns, or else the nearest one. */
static guint
find_period (const LullRankTable *self, gint64 time_ns)
{
  guint period = 0;

  for (guint n = self->n_periods; n > 1; n -= n / 2)
    period += self->periods[period + n / 2].span.start_ns <= time_ns ? n / 2 : 0;
  return period;
}

/* Meetings */

static void
add_to (gint64 *sum, gint64 part)
{
  *sum = lull_add_saturating (*sum, part);
}

static void
book_lateness (LullRankTable *self, const Member *member, const LullCollective *waiter, guint period)
{
  LullRankCell *cell = lull_rank_table_get_cell (self, member->row, period);
  gint64 late_ns = lull_collective_measure_exposure (waiter, member->arrival_ns);

  add_to (&self->rows[member->row].late_ns, late_ns);
  add_to (&cell->late_ns, late_ns);
  if (late_ns > cell->latest_ns)
    {
      cell->latest = member->collective;
      cell->latest_ns = late_ns;
    }
}

/* A rank that leaves one collective after the others is that much later for the next, through no fault of its own, so
 * that delay is subtracted. Ranks that take turns on one GPU do this all the time. */
static gint64
find_arrival (const Join *join, const Member *member)
{
  const LullCollective *collective = member->collective;
  gsize index = collective - &g_array_index (join->table->rows[member->row].digest->collectives, LullCollective, 0);

  if (index == 0 || collective[-1].span.end_ns > collective->span.start_ns)
    return collective->span.start_ns;
  return collective->span.start_ns - join->overstays_ns[join->first_tags[member->row] + index - 1];
}

static void
book_meeting (const Join *join, const Meeting *meeting)
{
  LullRankTable *self = join->table;
  Member *members = &g_array_index (join->members, Member, meeting->first_member);
  const LullCollective *waiter = NULL; /* the one that waited longest */
  gint64 longest_ns = 0;
  gint64 last_arrival_ns = G_MININT64;

  for (guint i = 0; i < meeting->n_members; i++)
    {
      members[i].arrival_ns = find_arrival (join, &members[i]);
      last_arrival_ns = MAX (last_arrival_ns, members[i].arrival_ns);
    }
  for (guint i = 0; i < meeting->n_members; i++)
    {
      const LullCollective *collective = members[i].collective;
      LullRankRow *row = &self->rows[members[i].row];
      gint64 waiting_ns = lull_collective_measure_exposure (collective, last_arrival_ns);

      row->waiting_ns += waiting_ns;
      row->exposed_ns += collective->exposed_ns - waiting_ns;
      row->hidden_ns += collective->counted_ns - collective->exposed_ns;
      if (waiting_ns > longest_ns)
        {
          waiter = collective;
          longest_ns = waiting_ns;
        }
    }

  /* A wait belongs to the step in which it began. */
  for (guint i = 0; i < meeting->n_members && waiter != NULL; i++)
    book_lateness (self, &members[i], waiter, find_period (self, waiter->span.start_ns));
}

static void
add_meeting (const LullArrival *const *arrivals, guint n_arrivals, gpointer data)
{
  Join *join = data;
  Meeting meeting = { arrivals[0]->name, n_arrivals, .is_whole = TRUE, .met_ns = G_MININT64,
                      .first_member = join->members->len };
  gint64 first_ns = G_MAXINT64;
  gboolean counts = FALSE;

  for (guint i = 0; i < n_arrivals; i++)
    {
      guint row = arrivals[i]->rank;
      const LullCollective *collective = &g_array_index (join->table->rows[row].digest->collectives, LullCollective,
                                                         arrivals[i]->tag - join->first_tags[row]);

      g_array_append_vals (join->members, &(Member){ row, collective }, 1);
      if (collective->ends_together)
        join->overstays_ns[arrivals[i]->tag] = collective->span.end_ns - arrivals[0]->span.end_ns;
      meeting.bytes = MAX (meeting.bytes, collective->bytes);
      meeting.is_whole &= !collective->ends_together || collective->group_size <= n_arrivals;
      meeting.group += (row + 1) * (row + G_GUINT64_CONSTANT (0x9e3779b97f4a7c15));
      meeting.met_ns = MAX (meeting.met_ns, collective->span.start_ns);
      first_ns = MIN (first_ns, collective->span.start_ns);
      counts |= collective->counted_ns > 0;
    }
  if (!counts)
    {
      g_array_set_size (join->members, meeting.first_member);
      return;
    }

  meeting.is_whole &= n_arrivals > 1;
  meeting.transfer_ns = MAX (arrivals[0]->span.end_ns - meeting.met_ns, 0);
  meeting.spread_ns = meeting.met_ns - first_ns;
  g_array_append_val (join->meetings, meeting);
  join->table->n_meetings += n_arrivals > 1;
  add_to (&join->table->parting_ns, join->overstays_ns[arrivals[n_arrivals - 1]->tag]);
}

static void
add_arrivals (Join *join, guint row, GHashTable *numbers, GArray *arrivals)
{
  const LullRankDigest *digest = join->table->rows[row].digest;
  g_autofree guint32 *names = g_new (guint32, digest->names->len);

  for (guint i = 0; i < digest->names->len; i++)
    {
      if (!g_hash_table_contains (numbers, digest->names->pdata[i]))
        {
          g_hash_table_insert (numbers, digest->names->pdata[i], GUINT_TO_POINTER (join->names->len));
          g_ptr_array_add (join->names, digest->names->pdata[i]);
        }
      names[i] = GPOINTER_TO_UINT (g_hash_table_lookup (numbers, digest->names->pdata[i]));
    }

  join->first_tags[row] = arrivals->len;
  for (guint i = 0; i < digest->collectives->len; i++)
    {
      const LullCollective *own = &g_array_index (digest->collectives, LullCollective, i);
      LullArrival arrival = {
        .span = own->span,
        .communicator = own->communicator,
        .name = names[own->name],
        .rank = row,
        .tag = arrivals->len,
        .ends_together = own->ends_together != FALSE,
      };

      g_array_append_val (arrivals, arrival);
    }
}

static void
hold_meetings (Join *join)
{
  g_autoptr (GHashTable) numbers = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) arrivals = g_array_new (FALSE, FALSE, sizeof (LullArrival));

  for (guint row = 0; row < join->table->n_rows; row++)
    add_arrivals (join, row, numbers, arrivals);
  join->overstays_ns = g_new0 (gint64, arrivals->len + 1);
  lull_find_meetings (arrivals, join->table->n_rows, add_meeting, join);
  for (guint i = 0; i < join->meetings->len; i++)
    book_meeting (join, &g_array_index (join->meetings, Meeting, i));
  g_clear_pointer (&join->overstays_ns, g_free);
}

/* Kinds of collectives */

static int
compare_kinds (const Meeting *a, const Meeting *b)
{
  if (a->name != b->name)
    return LULL_COMPARE (a->name, b->name);
  if (a->bytes != b->bytes)
    return LULL_COMPARE (a->bytes, b->bytes);
  return a->n_members != b->n_members ? LULL_COMPARE (a->n_members, b->n_members)
                                      : LULL_COMPARE (a->is_whole, b->is_whole);
}

static int
compare_meetings (gconstpointer first, gconstpointer second)
{
  const Meeting *a = first;
  const Meeting *b = second;
  int order = compare_kinds (a, b);

  if (order != 0)
    return order;
  return a->group != b->group ? LULL_COMPARE (a->group, b->group) : LULL_COMPARE (a->transfer_ns, b->transfer_ns);
}

/* The median transfer time of the fastest group of ranks, or G_MAXINT64 if no group has MIN_SAMPLES transfers. */
static gint64
find_usual_transfer (const Meeting *meetings, guint n_meetings)
{
  gint64 usual_ns = G_MAXINT64;

  for (guint first = 0, end = 0; first < n_meetings; first = end)
    {
      while (end < n_meetings && meetings[end].group == meetings[first].group)
        end++;
      if (end - first >= MIN_SAMPLES)
        usual_ns = MIN (usual_ns, meetings[(first + end) / 2].transfer_ns);
    }
  return usual_ns;
}

static void
book_slow_transfers (const Join *join, const Meeting *meetings, guint n_meetings)
{
  gint64 usual_ns = find_usual_transfer (meetings, n_meetings);

  for (const Meeting *meeting = meetings; meeting < meetings + n_meetings; meeting++)
    for (guint i = 0; i < meeting->n_members && (double) meeting->transfer_ns > SLOW_FACTOR * (double) usual_ns; i++)
      {
        const Member *member = &g_array_index (join->members, Member, meeting->first_member + i);

        join->table->rows[member->row].slow_ns +=
            member->collective->exposed_ns
            - lull_collective_measure_exposure (member->collective, meeting->met_ns + usual_ns);
      }
}

static void
add_kind (const Join *join, const Meeting *meetings, guint n_meetings)
{
  g_autofree gint64 *times_ns = g_new (gint64, n_meetings);
  LullCollectiveRow row = { join->names->pdata[meetings->name], meetings->bytes, meetings->n_members,
                            meetings->is_whole, n_meetings };
  const Meeting *longest = meetings;

  for (guint i = 0; i < n_meetings; i++)
    {
      times_ns[i] = meetings[i].transfer_ns;
      add_to (&row.transfer_ns, meetings[i].transfer_ns);
      add_to (&row.spread_ns, meetings[i].spread_ns);
      if (meetings[i].transfer_ns + meetings[i].spread_ns > longest->transfer_ns + longest->spread_ns)
        longest = &meetings[i];
    }
  row.median_ns = lull_median (times_ns, n_meetings);
  row.longest = g_array_index (join->members, Member, longest->first_member).collective->ref;
  g_array_append_val (join->table->collectives, row);

  /* If the size is unknown or ranks are missing, a long transfer says nothing about the link. */
  if (row.bytes > 0 && row.is_whole)
    book_slow_transfers (join, meetings, n_meetings);
}

static int
compare_costs (gconstpointer first, gconstpointer second)
{
  const LullCollectiveRow *a = first;
  const LullCollectiveRow *b = second;

  return LULL_COMPARE (lull_add_saturating (b->transfer_ns, b->spread_ns),
                       lull_add_saturating (a->transfer_ns, a->spread_ns));
}

static void
list_kinds (const Join *join)
{
  const Meeting *meetings;

  g_array_sort (join->meetings, compare_meetings);
  meetings = (const Meeting *) (gpointer) join->meetings->data;
  for (guint first = 0, end = 1; first < join->meetings->len; first = end++)
    {
      while (end < join->meetings->len && compare_kinds (&meetings[first], &meetings[end]) == 0)
        end++;
      add_kind (join, &meetings[first], end - first);
    }
  g_array_sort (join->table->collectives, compare_costs);
}

static void
join_ranks (LullRankTable *self)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree guint *first_tags = g_new (guint, self->n_rows);
  g_autoptr (GArray) meetings = g_array_new (FALSE, FALSE, sizeof (Meeting));
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  Join join = { self, names, first_tags, meetings, members };

  hold_meetings (&join);
  list_kinds (&join);
  for (LullRankRow *row = self->rows; row < self->rows + self->n_rows; row++)
    row->idle_ns = MAX (row->run_ns - row->compute_ns - row->exposed_ns - row->waiting_ns - row->copy_ns, 0);
}

/* The lateness that gets full heat. It is at least a quarter of a period, so that a healthy job's small differences
 * stay pale. */
static gint64
find_hottest (const LullRankTable *self)
{
  gint64 hottest_ns = lull_span_length (self->periods[self->n_periods / 2].span) / 4 + 1;

  for (gsize i = 0; i < (gsize) self->n_rows * self->n_periods; i++)
    hottest_ns = MAX (hottest_ns, self->cells[i].late_ns);
  return hottest_ns;
}

LullRankTable *
lull_rank_table_new (GPtrArray *digests, GError **error)
{
  g_autoptr (LullRankTable) self = g_new0 (LullRankTable, 1);

  self->digests = g_ptr_array_ref (digests);
  self->collectives = g_array_new (FALSE, FALSE, sizeof (LullCollectiveRow));
  if (digests->len == 0)
    {
      g_set_error_literal (error, LULL_ERROR, LULL_ERROR_NOT_A_CAPTURE,
                           _ ("The capture holds no GPU work, so it has no ranks to compare."));
      return NULL;
    }
  if (!list_rows (self, error))
    return NULL;

  list_periods (self);
  self->cells = g_new0 (LullRankCell, (gsize) self->n_rows * self->n_periods);
  join_ranks (self);
  self->hottest_ns = find_hottest (self);
  lull_rank_table_judge (self);
  return g_steal_pointer (&self);
}

void
lull_rank_table_free (LullRankTable *self)
{
  for (guint i = 0; i < self->n_rows; i++)
    g_free (self->rows[i].label);
  g_free (self->rows);
  g_free (self->periods);
  g_free (self->cells);
  g_array_unref (self->collectives);
  g_ptr_array_unref (self->digests);
  g_free (self);
}

double
lull_collective_row_get_bandwidth (const LullCollectiveRow *self)
{
  return self->is_whole && self->median_ns > 0 ? (double) self->bytes * LULL_SECOND / (double) self->median_ns : 0;
}

double
lull_rank_table_get_heat (const LullRankTable *self, guint row, guint period)
{
  return (double) lull_rank_table_get_cell (self, row, period)->late_ns / (double) self->hottest_ns;
}
