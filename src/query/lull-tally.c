#include "query/lull-tally.h"

#include <math.h>

#include "model/lull-parallel.h"
#include "query/lull-walk.h"

#define CELL_BITS 12

static const gint64 *
get_kept (const LullTally *self)
{
  return self->kept != NULL ? self->kept : &self->min_ns;
}

static void
add_kept_to_buckets (const LullTally *self, guint64 *buckets)
{
  for (guint64 i = 0; i < self->count; i++)
    buckets[lull_tally_bucket_of (get_kept (self)[i])]++;
}

static void
switch_to_buckets (LullTally *self)
{
  self->buckets = g_new0 (guint64, LULL_TALLY_BUCKETS);
  add_kept_to_buckets (self, self->buckets);
  g_clear_pointer (&self->kept, g_free);
}

void
lull_tally_keep (LullTally *self, gint64 duration_ns)
{
  if (self->count == LULL_TALLY_KEPT)
    {
      switch_to_buckets (self);
      self->buckets[lull_tally_bucket_of (duration_ns)]++;
      return;
    }

  if (self->count == 0)
    {
      self->min_ns = duration_ns;
      return;
    }
  if ((self->count & (self->count - 1)) == 0)
    self->kept = g_renew (gint64, self->kept, 2 * self->count);
  if (self->count == 1)
    self->kept[0] = self->min_ns;
  self->kept[self->count] = duration_ns;
}

static void
merge_buckets (LullTally *self, const LullTally *other)
{
  if (self->buckets == NULL)
    switch_to_buckets (self);
  for (guint i = 0; i < LULL_TALLY_BUCKETS; i++)
    self->buckets[i] += other->buckets[i];
  self->min_ns = self->count > 0 ? MIN (self->min_ns, other->min_ns) : other->min_ns;
  self->max_ns = MAX (self->max_ns, other->max_ns);
  self->count += other->count;
  self->sum += other->sum;
  self->sum_of_squares += other->sum_of_squares;
}

void
lull_tally_merge (LullTally *self, LullTally *other)
{
  if (other->buckets != NULL)
    merge_buckets (self, other);
  else
    for (guint64 i = 0; i < other->count; i++)
      lull_tally_add (self, get_kept (other)[i]);
  lull_tally_clear (other);
}

void
lull_tally_clear (LullTally *self)
{
  g_free (self->kept);
  g_free (self->buckets);
  *self = (LullTally){ 0 };
}

double
lull_tally_get_deviation (const LullTally *self)
{
  LullWideSum mean;
  LullWideSum rest;
  double squares;

  if (self->count < 2)
    return 0;

  /* Subtracts sum² / count in parts that neither overflow nor lose the small difference. */
  mean = self->sum / self->count;
  rest = self->sum % self->count;
  squares = (double) (self->sum_of_squares - mean * (self->sum + rest)) - (double) (rest * rest) / (double) self->count;
  return sqrt (MAX (squares, 0) / (double) (self->count - 1));
}

/* Makes the window 2^@bits wide around @count durations, in whichever way takes less memory. */
static void
prepare (LullRankWindow *self, guint bits, guint64 count)
{
  gsize n_all_cells;

  lull_rank_window_clear (self);
  self->width = bits > 0 ? (guint64) 1 << bits : 0;
  if (bits == 0)
    return;

  self->shift = bits - MIN (bits, CELL_BITS);
  self->n_cells = self->width >> self->shift;
  n_all_cells = (gsize) self->n_cells * lull_count_workers ();
  if (count <= n_all_cells)
    self->collected = g_new0 (gint64, count);
  else
    self->cells = g_new0 (guint64, n_all_cells);
}

/* Returns: the part that holds @rank, which becomes the rank within it. */
static guint
find_part (const guint64 *counts, guint n_parts, guint64 *rank)
{
  guint part = 0;

  while (part + 1 < n_parts && *rank >= counts[part])
    *rank -= counts[part++];
  *rank = MIN (*rank, MAX (counts[part], 1) - 1); /* counts fall short only in a damaged index */
  return part;
}

static void
open_on_buckets (LullRankWindow *self, const guint64 *buckets)
{
  guint bucket = find_part (buckets, LULL_TALLY_BUCKETS, &self->rank);
  guint shift = MAX (bucket >> LULL_TALLY_BITS, 1) - 1;

  self->low_ns = (gint64) (bucket - (shift << LULL_TALLY_BITS)) << shift;
  prepare (self, shift, buckets[bucket]);
}

void
lull_tally_open_windows (LullTally *self, const guint64 *ranks, LullRankWindow *windows, guint n_ranks)
{
  if (self->kept != NULL)
    qsort (self->kept, self->count, sizeof (gint64), lull_compare_int64);
  for (guint i = 0; i < n_ranks; i++)
    {
      windows[i] = (LullRankWindow){ .rank = ranks[i] };
      if (self->buckets == NULL)
        windows[i].low_ns = get_kept (self)[ranks[i]];
      else
        open_on_buckets (&windows[i], self->buckets);
    }
}

static void
narrow_to_cell (LullRankWindow *self)
{
  guint n_workers = lull_count_workers ();
  guint cell;

  for (gsize worker = 1; worker < n_workers; worker++)
    for (guint i = 0; i < self->n_cells; i++)
      self->cells[i] += self->cells[worker * self->n_cells + i];
  cell = find_part (self->cells, self->n_cells, &self->rank);
  self->low_ns += (gint64) cell << self->shift;
  prepare (self, self->shift, self->cells[cell]);
}

void
lull_rank_window_narrow (LullRankWindow *self)
{
  if (self->cells != NULL)
    narrow_to_cell (self);
  else if (self->collected != NULL)
    {
      qsort (self->collected, self->n_collected, sizeof (gint64), lull_compare_int64);
      self->low_ns = self->collected[self->rank];
      prepare (self, 0, 1);
    }
}

void
lull_rank_window_clear (LullRankWindow *self)
{
  g_clear_pointer (&self->collected, g_free);
  g_clear_pointer (&self->cells, g_free);
  self->n_collected = 0;
}
