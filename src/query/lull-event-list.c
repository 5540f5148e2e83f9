#include "query/lull-event-list.h"

#include "model/lull-hash.h"
#include "model/lull-parallel.h"
#include "query/lull-large.h"
#include "query/lull-order.h"
#include "query/lull-walk.h"

/* One hit in 2^SAMPLE_BITS is sampled, and every SAMPLES_PER_PAGE-th of the sorted samples begins a page. */
#define SAMPLE_BITS 10
#define SAMPLES_PER_PAGE 32

/* Keys that agree in their highest bits share a hint. */
#define HINT_BITS 10
#define N_HINTS ((65 - HINT_BITS) << HINT_BITS)

typedef struct
{
  gint64 key; /* negated for a descending order */
  LullEventPlace place;
} Entry;

struct _LullEventList
{
  LullScope scope;
  LullWalk walk;
  LullSortKey key;
  int sign;
  guint32 *name_ranks;
  GArray *bounds;      /* Entry: the first of each page but the first */
  guint64 *first_rows; /* of each page, and the length */
};

typedef struct
{
  const LullEventList *list;
  const Entry *low; /* the page's bounds; NULL at either end of the list */
  const Entry *high;
  GMutex lock;
  GArray *entries;
  guint64 count;
  guint64 *page_counts; /* a row for each worker, like the next */
  guint *hints;         /* the page of the latest event with such a key */
} Pass;

static inline int
compare_entries (gconstpointer first, gconstpointer second)
{
  const Entry *a = first;
  const Entry *b = second;

  return a->key != b->key ? LULL_COMPARE (a->key, b->key) : lull_event_place_compare (&a->place, &b->place);
}

static inline gboolean
is_listed (const LullEventList *self, const LullEventBlock *block, guint i)
{
  return (self->walk.kinds & LULL_KIND_BIT (block->kinds[i])) != 0;
}

static gint64
get_size (const LullEventBlock *block, guint i)
{
  LullEvent event;

  if (block->kinds[i] != LULL_EVENT_COPY && block->kinds[i] != LULL_EVENT_MEMSET)
    return -1;
  lull_lane_get (block->lane, block->first.position + i, &event);
  return MAX (event.value, 0);
}

static inline gint64
get_key (const LullEventList *self, const LullEventBlock *block, guint i)
{
  switch (self->key)
    {
    case LULL_SORT_START:
      return block->starts[i];
    case LULL_SORT_DURATION:
      return block->durations[i];
    case LULL_SORT_NAME:
      return self->name_ranks[block->names[i]];
    case LULL_SORT_SIZE:
      return get_size (block, i);
    default:
      return block->first.track;
    }
}

static inline Entry
make_entry (const LullEventList *self, const LullEventBlock *block, guint i)
{
  return (Entry){ self->sign * get_key (self, block, i), { block->starts[i], lull_event_block_get_ref (block, i) } };
}

static inline gboolean
is_between (const Entry *entry, const Entry *low, const Entry *high)
{
  return (low == NULL || compare_entries (entry, low) >= 0) && (high == NULL || compare_entries (entry, high) < 0);
}

static const Entry *
get_low_bound (const LullEventList *self, guint page)
{
  return page > 0 && page <= self->bounds->len ? &g_array_index (self->bounds, Entry, page - 1) : NULL;
}

static void
hand_in (Pass *pass, const Entry *entries, guint n_entries, guint n_hits)
{
  g_mutex_lock (&pass->lock);
  g_array_append_vals (pass->entries, entries, n_entries);
  pass->count += n_hits;
  g_mutex_unlock (&pass->lock);
}

static gboolean
run_pass (Pass *pass, const LullWalk *walk, LullWalkFunc func, GCancellable *cancellable, GError **error)
{
  gboolean is_done;

  g_mutex_init (&pass->lock);
  is_done = lull_walk_run (walk, func, pass, cancellable, error);
  g_mutex_clear (&pass->lock);
  if (is_done && pass->entries != NULL)
    g_array_sort (pass->entries, compare_entries);
  return is_done;
}

/* Of each run of 2^SAMPLE_BITS events in a lane, one is sampled. Which one is scrambled, so that no rhythm in a capture
 * can keep one kind of event out of the sample. */
static guint64
find_sample (LullEventRef lane, guint64 run)
{
  return run << SAMPLE_BITS | lull_hash_pair (run, (guint64) lane.track << 32 | lane.lane) >> (64 - SAMPLE_BITS);
}

static void
sample_block (const LullEventBlock *block, guint worker, gpointer data)
{
  Pass *pass = data;
  guint64 first = block->first.position;
  Entry samples[(LULL_BLOCK_EVENTS >> SAMPLE_BITS) + 2];
  guint n_samples = 0;
  guint n_hits = 0;

  for (guint i = 0; i < block->n_events; i++)
    n_hits += is_listed (pass->list, block, i);
  for (guint64 run = first >> SAMPLE_BITS; run << SAMPLE_BITS < first + block->n_events; run++)
    {
      guint64 i = find_sample (block->first, run) - first;

      if (i < block->n_events && is_listed (pass->list, block, i))
        samples[n_samples++] = make_entry (pass->list, block, i);
    }
  hand_in (pass, samples, n_samples, n_hits);
}

static guint
find_page (const LullEventList *self, const Entry *entry)
{
  const Entry *bounds = (const Entry *) self->bounds->data;
  guint page = 0;

  /* Without a branch on the outcome, which is as good as random when sorting by duration. */
  for (guint n = self->bounds->len + 1; n > 1; n -= n / 2)
    {
      const Entry *bound = &bounds[page + n / 2 - 1];
      gboolean is_past =
          G_UNLIKELY (bound->key == entry->key) ? compare_entries (entry, bound) >= 0 : entry->key > bound->key;

      page += is_past * (n / 2);
    }
  return page;
}

static inline guint
find_hint (guint64 key)
{
  guint shift = 63 - HINT_BITS - __builtin_clzll (key | 1 << HINT_BITS);

  return (shift << HINT_BITS) + (guint) (key >> shift);
}

static void
count_block (const LullEventBlock *block, guint worker, gpointer data)
{
  const Pass *pass = data;
  const LullEventList *self = pass->list;
  guint64 *counts = &pass->page_counts[(gsize) worker * (self->bounds->len + 1)];
  guint *hints = &pass->hints[(gsize) worker * N_HINTS];

  for (guint i = 0; i < block->n_events; i++)
    if (is_listed (self, block, i))
      {
        Entry entry = make_entry (self, block, i);
        guint *page = &hints[find_hint ((guint64) (self->sign * entry.key))];

        if (!is_between (&entry, get_low_bound (self, *page), get_low_bound (self, *page + 1)))
          *page = find_page (self, &entry);
        counts[*page]++;
      }
}

static gboolean
count_pages (LullEventList *self, const LullWalk *walk, GCancellable *cancellable, GError **error)
{
  guint n_pages = self->bounds->len + 1;
  guint n_workers = lull_count_workers ();
  g_autofree guint64 *counts = g_new0 (guint64, (gsize) n_pages * n_workers);
  g_autofree guint *hints = g_new0 (guint, (gsize) N_HINTS * n_workers);

  if (!run_pass (&(Pass){ self, .page_counts = counts, .hints = hints }, walk, count_block, cancellable, error))
    return FALSE;
  for (guint page = 0; page < n_pages; page++)
    {
      self->first_rows[page + 1] = self->first_rows[page];
      for (gsize worker = 0; worker < n_workers; worker++)
        self->first_rows[page + 1] += counts[worker * n_pages + page];
    }
  return TRUE;
}

static guint32 *
rank_names (const LullSearch *search)
{
  g_autofree LullOrderItem *items = lull_new_large (LullOrderItem, search->capture->n_names);
  guint32 *ranks = lull_new_large (guint32, search->capture->n_names);
  guint n_items = 0;

  for (LullNameId id = 0; id < search->capture->n_names; id++)
    if (search->names[id] || lull_search_looks_beyond_names (search))
      items[n_items++].name = id;
  lull_order_items (items, n_items, search->capture);
  for (guint i = 0; i < n_items; i++)
    ranks[items[i].name] = i;
  return ranks;
}

LullEventList *
lull_event_list_new (const LullScope *scope, LullKindSet kinds, LullSortKey key, gboolean descending,
                     GCancellable *cancellable, GError **error)
{
  g_autoptr (LullEventList) self = g_atomic_rc_box_new0 (LullEventList);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (Entry));
  const LullSearch *search = scope->search;
  Pass pass = { self, .entries = samples };

  *self = (LullEventList){
    .scope = lull_scope_copy (scope),
    .walk = lull_walk_for_scope (search->capture, scope, kinds != 0 ? kinds : search->kinds),
    .key = key,
    .sign = descending ? -1 : 1,
    .name_ranks = key == LULL_SORT_NAME ? rank_names (search) : NULL,
    .bounds = g_array_new (FALSE, FALSE, sizeof (Entry)),
  };
  self->walk.needs_starts = TRUE;

  /* The list tests the kinds itself, so a search for nothing more need not be applied. */
  if (search->n_matching_names == search->capture->n_names && search->min_duration_ns <= 0
      && search->max_duration_ns == G_MAXINT64)
    self->walk.search = NULL;
  if (!run_pass (&pass, &self->walk, sample_block, cancellable, error))
    return NULL;

  for (guint i = SAMPLES_PER_PAGE; i < samples->len; i += SAMPLES_PER_PAGE)
    g_array_append_vals (self->bounds, &g_array_index (samples, Entry, i), 1);
  self->first_rows = g_new0 (guint64, self->bounds->len + 2);
  if (self->bounds->len == 0)
    self->first_rows[1] = pass.count;
  else if (!count_pages (self, &self->walk, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

LullEventList *
lull_event_list_ref (const LullEventList *self)
{
  return g_atomic_rc_box_acquire ((LullEventList *) self);
}

static void
list_clear (gpointer data)
{
  LullEventList *self = data;

  lull_scope_release (&self->scope);
  g_free (self->name_ranks);
  g_array_unref (self->bounds);
  g_free (self->first_rows);
}

void
lull_event_list_unref (LullEventList *self)
{
  g_atomic_rc_box_release_full (self, list_clear);
}

const LullCapture *
lull_event_list_get_capture (const LullEventList *self)
{
  return self->walk.capture;
}

guint64
lull_event_list_get_length (const LullEventList *self)
{
  return self->first_rows[self->bounds->len + 1];
}

guint
lull_event_list_locate (const LullEventList *self, guint64 row, guint *index)
{
  guint page = 0;

  for (guint n = self->bounds->len + 1; n > 1; n -= n / 2)
    if (self->first_rows[page + n / 2] <= row)
      page += n / 2;
  *index = row - self->first_rows[page];
  return page;
}

static void
collect_block (const LullEventBlock *block, guint worker, gpointer data)
{
  Pass *pass = data;
  Entry entries[LULL_BLOCK_EVENTS];
  guint n_entries = 0;

  for (guint i = 0; i < block->n_events; i++)
    if (is_listed (pass->list, block, i))
      {
        entries[n_entries] = make_entry (pass->list, block, i);
        n_entries += is_between (&entries[n_entries], pass->low, pass->high);
      }
  if (n_entries > 0)
    hand_in (pass, entries, n_entries, n_entries);
}

/* Leaves out what the bounds show cannot be on the page. */
static void
narrow_walk (const LullEventList *self, const Entry *low, const Entry *high, LullWalk *walk)
{
  const Entry *least = self->sign > 0 ? low : high;
  const Entry *most = self->sign > 0 ? high : low;

  if (self->key == LULL_SORT_DURATION && least != NULL)
    walk->min_duration_ns = MAX (walk->min_duration_ns, self->sign * least->key);
  if (self->key == LULL_SORT_START && least != NULL)
    walk->starts.start_ns = least->place.start_ns;
  if (self->key == LULL_SORT_START && most != NULL)
    walk->starts.end_ns = most->place.start_ns + 1;
  if (low != NULL && high != NULL && low->key == high->key)
    walk->starts = (LullSpan){ low->place.start_ns, high->place.start_ns + 1 };
}

GArray *
lull_event_list_read_page (const LullEventList *self, guint page, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  Pass pass = { self, get_low_bound (self, page), get_low_bound (self, page + 1), .entries = entries };
  LullWalk walk = self->walk;
  GArray *refs;

  narrow_walk (self, pass.low, pass.high, &walk);
  if (!run_pass (&pass, &walk, collect_block, cancellable, error))
    return NULL;

  refs = g_array_sized_new (FALSE, FALSE, sizeof (LullEventRef), entries->len);
  for (guint i = 0; i < entries->len; i++)
    g_array_append_vals (refs, &g_array_index (entries, Entry, i).place.ref, 1);
  return refs;
}
