#include <math.h>

#include "model/lull-parallel.h"
#include "query/lull-large.h"
#include "query/lull-order.h"
#include "query/lull-stats-private.h"
#include "query/lull-tally.h"

#define ROWS_PER_JOB 65536
#define FETCHED_AHEAD 16

enum
{
  LOWER_MIDDLE,
  UPPER_MIDDLE,
  P95,
  N_RANKS
};

typedef struct
{
  LullTally tally;
  LullNameId name;
  gint64 outside_ns; /* the part of the tally's sum that lies outside the stretch */
  guint64 bytes;
} Account;

/* One worker's accounts. A name gets an account only at its second event, since millions of names may occur just once.
 */
typedef struct
{
  gint64 *entries; /* by name: the duration of its one event plus one, or its account's index plus one, negated */
  GArray *names;   /* LullNameId: those with an entry */
  GArray *accounts;
} Ledger;

/* A row that needs another pass. */
typedef struct
{
  guint row;
  LullRankWindow windows[N_RANKS];
} OpenRow;

typedef struct
{
  const LullWalk *walk;
  LullNameId only;
  Ledger *ledgers;
  GArray *rows;
  GPtrArray *open_rows;
  OpenRow **open_by_name;
} Survey;

static Account *
open_account (Ledger *ledger, LullNameId name)
{
  Account account = { .name = name };

  if (ledger->entries[name] > 0)
    lull_tally_add (&account.tally, ledger->entries[name] - 1);
  else
    g_array_append_val (ledger->names, name);
  g_array_append_val (ledger->accounts, account);
  ledger->entries[name] = -(gint64) ledger->accounts->len;
  return &g_array_index (ledger->accounts, Account, ledger->accounts->len - 1);
}

static inline Account *
get_account (Ledger *ledger, LullNameId name)
{
  gint64 entry = ledger->entries[name];

  return G_LIKELY (entry < 0) ? &g_array_index (ledger->accounts, Account, -entry - 1) : open_account (ledger, name);
}

static inline void
book_duration (Ledger *ledger, LullNameId name, gint64 duration_ns)
{
  if (G_LIKELY (ledger->entries[name] != 0) || duration_ns < 0 || duration_ns == G_MAXINT64)
    {
      lull_tally_add (&get_account (ledger, name)->tally, duration_ns);
      return;
    }
  ledger->entries[name] = duration_ns + 1;
  g_array_append_val (ledger->names, name);
}

static inline gboolean
is_wanted (LullKindSet kinds, LullNameId only, const LullEventBlock *block, guint i)
{
  return (kinds & LULL_KIND_BIT (block->kinds[i])) && (only == LULL_ANY_NAME || only == block->names[i]);
}

/* Reads the whole event, for what the block lacks. */
static void
book_clipping_and_bytes (const Survey *survey, Ledger *ledger, const LullEventBlock *block, guint i)
{
  LullEvent event;
  Account *account;
  gint64 inside_ns;

  if (!is_wanted (survey->walk->kinds, survey->only, block, i))
    return;

  lull_lane_get (block->lane, block->first.position + i, &event);
  account = get_account (ledger, event.name);
  inside_ns = lull_span_length (lull_span_intersect (lull_event_span (&event), survey->walk->span));
  account->outside_ns += block->durations[i] - inside_ns;

  if ((event.kind != LULL_EVENT_COPY && event.kind != LULL_EVENT_MEMSET) || event.value <= 0)
    return;
  if (inside_ns == block->durations[i])
    account->bytes += event.value;
  else
    account->bytes += (guint64) round ((double) event.value * (double) inside_ns / (double) block->durations[i]);
}

static void
tally_block (const LullEventBlock *block, guint worker, gpointer data)
{
  const Survey *survey = data;
  Ledger *ledger = &survey->ledgers[worker];
  LullKindSet kinds = survey->walk->kinds;
  LullNameId only = survey->only;
  guint last = block->n_events - 1;

  /* Events in a lane do not overlap, so only a block's first and last can cross an edge of the stretch. */
  guint stride = kinds & lull_group_get_kinds (LULL_GROUP_COPY) ? 1 : MAX (last, 1);

  for (guint i = 0; i <= last; i++)
    if (is_wanted (kinds, only, block, i))
      book_duration (ledger, block->names[i], block->durations[i]);
  for (guint i = 0; i <= last; i += stride)
    book_clipping_and_bytes (survey, ledger, block, i);
}

static void
merge_ledger (Ledger *self, Ledger *other)
{
  for (guint i = 0; i < other->names->len; i++)
    {
      LullNameId name = g_array_index (other->names, LullNameId, i);

      if (other->entries[name] > 0)
        book_duration (self, name, other->entries[name] - 1);
    }
  for (guint i = 0; i < other->accounts->len; i++)
    {
      Account *from = &g_array_index (other->accounts, Account, i);
      Account *to = get_account (self, from->name);

      lull_tally_merge (&to->tally, &from->tally);
      to->outside_ns += from->outside_ns;
      to->bytes += from->bytes;
    }
}

/* Returns: whether all windows have closed, and the row is complete. */
static gboolean
take_quantiles (LullStatsRow *row, const LullRankWindow *windows)
{
  row->median_ns = windows[LOWER_MIDDLE].low_ns + (windows[UPPER_MIDDLE].low_ns - windows[LOWER_MIDDLE].low_ns) / 2;
  row->p95_ns = windows[P95].low_ns;
  return windows[LOWER_MIDDLE].width == 0 && windows[UPPER_MIDDLE].width == 0 && windows[P95].width == 0;
}

static void
add_row (Survey *survey, Account *account)
{
  LullTally *tally = &account->tally;
  guint64 ranks[N_RANKS] = { (tally->count - 1) / 2, tally->count / 2, (tally->count * 95 + 99) / 100 - 1 };
  OpenRow open = { .row = survey->rows->len };
  LullStatsRow row = {
    .name = account->name,
    .count = tally->count,
    .total_ns = (gint64) MIN (tally->sum - account->outside_ns, G_MAXINT64),
    .min_ns = tally->min_ns,
    .max_ns = tally->max_ns,
    .mean_ns = (double) tally->sum / (double) tally->count,
    .deviation_ns = lull_tally_get_deviation (tally),
    .bytes = (gint64) MIN (account->bytes, G_MAXINT64),
  };

  lull_tally_open_windows (tally, ranks, open.windows, N_RANKS);
  lull_tally_clear (tally);
  if (!take_quantiles (&row, open.windows))
    {
      survey->open_by_name[row.name] = g_new (OpenRow, 1);
      *survey->open_by_name[row.name] = open;
      g_ptr_array_add (survey->open_rows, survey->open_by_name[row.name]);
    }
  g_array_append_val (survey->rows, row);
}

static void
account_clear (gpointer data)
{
  lull_tally_clear (&((Account *) data)->tally);
}

static Ledger
make_ledger (guint32 n_names)
{
  Ledger self = { lull_new_large (gint64, n_names), lull_array_new_large (n_names, sizeof (LullNameId)),
                  g_array_new (FALSE, FALSE, sizeof (Account)) };

  g_array_set_clear_func (self.accounts, account_clear);
  return self;
}

static void
ledger_clear (Ledger *self)
{
  g_free (self->entries);
  g_array_unref (self->names);
  g_array_unref (self->accounts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Ledger, ledger_clear)

/* Fills @whole, and adds a row for each of its accounts, in their order. */
static gboolean
tally_names (Survey *survey, Ledger *whole, GCancellable *cancellable, GError **error)
{
  guint n_workers = lull_count_workers ();
  g_autofree Ledger *ledgers = g_new (Ledger, n_workers);
  gboolean is_done;

  ledgers[0] = *whole;
  for (guint i = 1; i < n_workers; i++)
    ledgers[i] = make_ledger (survey->walk->capture->n_names);
  survey->ledgers = ledgers;
  is_done = lull_walk_run (survey->walk, tally_block, survey, cancellable, error);

  for (guint i = 1; i < n_workers; i++)
    {
      merge_ledger (whole, &ledgers[i]);
      ledger_clear (&ledgers[i]);
    }
  for (guint i = 0; i < whole->accounts->len && is_done; i++)
    add_row (survey, &g_array_index (whole->accounts, Account, i));
  return is_done;
}

static void
look_through_windows (const LullEventBlock *block, guint worker, gpointer data)
{
  const Survey *survey = data;
  OpenRow *const *open_by_name = survey->open_by_name;
  LullKindSet kinds = survey->walk->kinds;

  for (guint i = 0, n = block->n_events; i < n; i++)
    {
      OpenRow *open = open_by_name[block->names[i]];

      if (open != NULL && (kinds & LULL_KIND_BIT (block->kinds[i])))
        for (guint rank = 0; rank < N_RANKS; rank++)
          lull_rank_window_add (&open->windows[rank], block->durations[i], worker);
    }
}

static gint64
find_lowest_window (const Survey *survey)
{
  gint64 low_ns = G_MAXINT64;

  for (guint i = 0; i < survey->open_rows->len; i++)
    {
      const OpenRow *open = survey->open_rows->pdata[i];

      for (guint rank = 0; rank < N_RANKS; rank++)
        if (open->windows[rank].width > 0)
          low_ns = MIN (low_ns, open->windows[rank].low_ns);
    }
  return low_ns;
}

static gboolean
narrow_windows (Survey *survey, GCancellable *cancellable, GError **error)
{
  LullWalk walk = *survey->walk;

  walk.min_duration_ns = MAX (walk.min_duration_ns, find_lowest_window (survey));
  if (!lull_walk_run (&walk, look_through_windows, survey, cancellable, error))
    return FALSE;

  for (guint i = survey->open_rows->len; i-- > 0;)
    {
      OpenRow *open = survey->open_rows->pdata[i];
      LullStatsRow *row = &g_array_index (survey->rows, LullStatsRow, open->row);

      for (guint rank = 0; rank < N_RANKS; rank++)
        lull_rank_window_narrow (&open->windows[rank]);
      if (take_quantiles (row, open->windows))
        {
          survey->open_by_name[row->name] = NULL;
          g_ptr_array_remove_index_fast (survey->open_rows, i);
        }
    }
  return TRUE;
}

static void
open_row_free (gpointer data)
{
  OpenRow *open = data;

  for (guint rank = 0; rank < N_RANKS; rank++)
    lull_rank_window_clear (&open->windows[rank]);
  g_free (open);
}

/* Rows are too large to move more than once, so they are copied straight to their places in the order. */
typedef struct
{
  const LullOrderItem *items;
  const LullStatsRow *rows;
  const Ledger *ledger; /* for items with ONE_EVENT for a row */
  GArray *sorted;
} Layout;

#define ONE_EVENT G_MAXUINT32

static LullStatsRow
make_row_of_one (LullNameId name, gint64 duration_ns)
{
  return (LullStatsRow){
    .name = name,
    .count = 1,
    .total_ns = duration_ns,
    .min_ns = duration_ns,
    .median_ns = duration_ns,
    .p95_ns = duration_ns,
    .max_ns = duration_ns,
    .mean_ns = (double) duration_ns,
  };
}

static void
place_rows (guint job, guint worker, gpointer data)
{
  const Layout *layout = data;
  LullStatsRow *sorted = &g_array_index (layout->sorted, LullStatsRow, 0);
  guint end = MIN (layout->sorted->len, (job + 1) * ROWS_PER_JOB);

  for (guint i = job * ROWS_PER_JOB; i < end; i++)
    {
      const LullOrderItem *item = &layout->items[i];
      const LullOrderItem *later = &layout->items[MIN (i + FETCHED_AHEAD, end - 1)];

      if (later->row == ONE_EVENT)
        __builtin_prefetch (&layout->ledger->entries[later->name]);
      else
        __builtin_prefetch (&layout->rows[later->row]);

      if (item->row == ONE_EVENT)
        sorted[i] = make_row_of_one (item->name, layout->ledger->entries[item->name] - 1);
      else
        sorted[i] = layout->rows[item->row];
    }
}

static GArray *
lay_out (const LullOrderItem *items, guint n_items, const LullStatsRow *rows, const Ledger *ledger)
{
  GArray *sorted = g_array_set_size (lull_array_new_large (n_items + 1, sizeof (LullStatsRow)), n_items);

  lull_parallel_for ((n_items + ROWS_PER_JOB - 1) / ROWS_PER_JOB, place_rows, &(Layout){ items, rows, ledger, sorted });
  return sorted;
}

static GArray *
sort_by_total (const Ledger *ledger, const LullStatsRow *rows, const LullCapture *capture)
{
  g_autofree LullOrderItem *items = lull_new_large (LullOrderItem, ledger->names->len);

  for (guint i = 0; i < ledger->names->len; i++)
    {
      LullNameId name = g_array_index (ledger->names, LullNameId, i);
      gint64 entry = ledger->entries[name];

      if (entry > 0)
        items[i] = (LullOrderItem){ lull_order_key_descending (entry - 1), name, ONE_EVENT };
      else
        items[i] = (LullOrderItem){ lull_order_key_descending (rows[-entry - 1].total_ns), name, -entry - 1 };
    }
  lull_order_items (items, ledger->names->len, capture);
  return lay_out (items, ledger->names->len, rows, ledger);
}

GArray *
lull_measure_names (const LullWalk *walk, LullNameId only, GCancellable *cancellable, GError **error)
{
  g_auto (Ledger) ledger = make_ledger (walk->capture->n_names);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (LullStatsRow));
  g_autoptr (GPtrArray) open_rows = g_ptr_array_new_with_free_func (open_row_free);
  g_autofree OpenRow **open_by_name = g_new0 (OpenRow *, walk->capture->n_names);
  Survey survey = { walk, only, .rows = rows, .open_rows = open_rows, .open_by_name = open_by_name };

  if (!tally_names (&survey, &ledger, cancellable, error))
    return NULL;
  while (open_rows->len > 0)
    if (!narrow_windows (&survey, cancellable, error))
      return NULL;
  return sort_by_total (&ledger, (const LullStatsRow *) rows->data, walk->capture);
}

LullStats *
lull_stats_new (const LullCapture *capture, LullGroup group, const LullScope *scope, GCancellable *cancellable,
                GError **error)
{
  LullWalk walk = lull_walk_for_group (capture, group, scope);
  g_autoptr (GArray) rows = lull_measure_names (&walk, LULL_ANY_NAME, cancellable, error);
  LullStats *self;

  if (rows == NULL)
    return NULL;

  self = g_new (LullStats, 1);
  *self = (LullStats){ .group = group, .scope = lull_scope_copy (scope), .n_rows = rows->len };
  self->rows = (LullStatsRow *) g_array_free (g_steal_pointer (&rows), FALSE);
  for (guint i = 0; i < self->n_rows; i++)
    {
      self->count += self->rows[i].count;
      self->total_ns = lull_add_saturating (self->total_ns, self->rows[i].total_ns);
      self->bytes = lull_add_saturating (self->bytes, self->rows[i].bytes);
    }
  return self;
}

void
lull_stats_sort (LullStats *self, const LullCapture *capture, LullStatsFigureFunc get_figure, gconstpointer data,
                 gboolean descending)
{
  g_autofree LullOrderItem *items = lull_new_large (LullOrderItem, self->n_rows);
  g_autofree LullStatsRow *rows = self->rows;
  guint last = self->n_rows - 1;

  for (guint i = 0; i < self->n_rows; i++)
    {
      guint64 key = get_figure != NULL ? lull_order_key_descending (get_figure (&rows[i], data)) : 0;

      items[i] = (LullOrderItem){ descending ? key : ~key, get_figure != NULL ? LULL_NO_NAME : rows[i].name, i };
    }
  lull_order_items (items, self->n_rows, capture);
  for (guint i = 0; get_figure == NULL && descending && i < self->n_rows / 2; i++)
    {
      LullOrderItem item = items[i];

      items[i] = items[last - i];
      items[last - i] = item;
    }
  self->rows = (LullStatsRow *) g_array_free (lay_out (items, self->n_rows, rows, NULL), FALSE);
}

void
lull_stats_free (LullStats *self)
{
  lull_scope_release (&self->scope);
  g_free (self->rows);
  g_free (self);
}
