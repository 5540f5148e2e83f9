/* A radix sort from the highest bits down. Items whose keys are equal get the next eight letters of their names as
 * keys, so that no two names are ever compared. */

#include "query/lull-order.h"

#include "model/lull-parallel.h"
#include "query/lull-large.h"

#define DIGIT_BITS 8
#define MAX_INSERTED 32
#define FETCHED_NAMES 64

/* Shorter stretches are not worth another thread. */
#define MIN_SHARED 16384
#define JOBS_PER_WORKER 2

/* Items that are in the right place as a whole, but not yet among themselves. */
typedef struct
{
  guint first;
  guint n_items;
  guint n_letters;     /* of their names have been made keys */
  gboolean minds_case; /* their names differ in nothing else */
} Stretch;

typedef struct
{
  const LullCapture *capture;
  LullOrderItem *items;
  LullOrderItem *scratch;
  GArray *jobs; /* Stretch */
} Sort;

static void
add_stretch (GArray *pending, Stretch like, guint first, guint n_items)
{
  like.first = first;
  like.n_items = n_items;
  if (n_items > 1)
    g_array_append_val (pending, like);
}

/* Returns: the bits in which the keys differ. */
static guint64
find_differences (const LullOrderItem *items, guint n_items)
{
  guint64 differences = 0;

  for (guint i = 1; i < n_items; i++)
    differences |= items[i].key ^ items[0].key;
  return differences;
}

static guint64
read_letters (const char *text, gboolean minds_case)
{
  guint64 letters = 0;

  for (guint i = 0; i < sizeof letters && text[i] != '\0'; i++)
    {
      guint64 letter = (guchar) text[i];

      letter += !minds_case && letter - 'A' <= 'Z' - 'A' ? 'a' - 'A' : 0;
      letters |= letter << (56 - 8 * i);
    }
  return letters;
}

/* The names lie all over memory, so a batch of them is fetched before any is read. */
static void
read_keys (const Sort *self, const Stretch *stretch, LullOrderItem *items, guint n_items)
{
  const char *texts[FETCHED_NAMES];

  for (guint i = 0; i < n_items; i++)
    {
      texts[i] = lull_capture_get_name (self->capture, items[i].name).text + stretch->n_letters;
      __builtin_prefetch (texts[i]);
    }
  for (guint i = 0; i < n_items; i++)
    items[i].key = read_letters (texts[i], stretch->minds_case);
}

/* Gives new keys to items whose keys are equal. FALSE if their names have no more letters. */
static gboolean
renew_keys (const Sort *self, Stretch *stretch)
{
  LullOrderItem *items = self->items + stretch->first;
  gboolean has_ended = stretch->n_letters > 0 && (items[0].key & 0xff) == '\0';

  if (has_ended && (stretch->minds_case || (stretch->n_letters == sizeof items->key && items[0].key == 0)))
    return FALSE;
  if (has_ended)
    *stretch = (Stretch){ stretch->first, stretch->n_items, .minds_case = TRUE };

  for (guint i = 0; i < stretch->n_items; i += FETCHED_NAMES)
    read_keys (self, stretch, items + i, MIN (FETCHED_NAMES, stretch->n_items - i));
  stretch->n_letters += sizeof items->key;
  return TRUE;
}

static void
split_by_insertion (const Sort *self, Stretch stretch, GArray *pending)
{
  LullOrderItem *items = self->items + stretch.first;

  for (guint i = 1; i < stretch.n_items; i++)
    {
      LullOrderItem item = items[i];
      guint place = i;

      for (; place > 0 && items[place - 1].key > item.key; place--)
        items[place] = items[place - 1];
      items[place] = item;
    }
  for (guint first = 0, end = 0; first < stretch.n_items; first = end)
    {
      while (end < stretch.n_items && items[end].key == items[first].key)
        end++;
      add_stretch (pending, stretch, stretch.first + first, end - first);
    }
}

static void
split_by_digit (const Sort *self, Stretch stretch, guint64 differences, GArray *pending)
{
  LullOrderItem *items = self->items + stretch.first;
  LullOrderItem *scratch = self->scratch + stretch.first;
  guint shift = MAX (64 - __builtin_clzll (differences), DIGIT_BITS) - DIGIT_BITS;
  guint places[1 << DIGIT_BITS] = { 0 };

  for (guint i = 0; i < stretch.n_items; i++)
    places[(guint8) (items[i].key >> shift)]++;
  for (guint digit = 0, first = 0; digit < G_N_ELEMENTS (places); digit++)
    {
      guint count = places[digit];

      add_stretch (pending, stretch, stretch.first + first, count);
      places[digit] = first;
      first += count;
    }
  for (guint i = 0; i < stretch.n_items; i++)
    scratch[places[(guint8) (items[i].key >> shift)]++] = items[i];
  memcpy (items, scratch, stretch.n_items * sizeof *items);
}

/* Sorts @stretch into shorter ones, and adds those to @pending. */
static void
split (const Sort *self, Stretch stretch, GArray *pending)
{
  guint64 differences;

  while ((differences = find_differences (self->items + stretch.first, stretch.n_items)) == 0)
    if (!renew_keys (self, &stretch))
      return;
  if (stretch.n_items <= MAX_INSERTED)
    split_by_insertion (self, stretch, pending);
  else
    split_by_digit (self, stretch, differences, pending);
}

/* Splits until all is sorted, but leaves stretches of at most @job_items to the jobs. */
static void
sort_stretch (const Sort *self, Stretch whole, guint job_items)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Stretch));

  add_stretch (pending, whole, whole.first, whole.n_items);
  while (pending->len > 0)
    {
      Stretch stretch = g_array_index (pending, Stretch, pending->len - 1);

      g_array_set_size (pending, pending->len - 1);
      if (stretch.n_items <= job_items)
        g_array_append_val (self->jobs, stretch);
      else
        split (self, stretch, pending);
    }
}

static void
run_job (guint job, guint worker, gpointer data)
{
  const Sort *self = data;

  sort_stretch (self, g_array_index (self->jobs, Stretch, job), 0);
}

void
lull_order_items (LullOrderItem *items, guint n_items, const LullCapture *capture)
{
  g_autofree LullOrderItem *scratch = lull_new_large (LullOrderItem, n_items);
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (Stretch));
  Sort self = { capture, items, scratch, jobs };

  sort_stretch (&self, (Stretch){ 0, n_items },
                n_items >= MIN_SHARED ? n_items / lull_count_workers () / JOBS_PER_WORKER : 0);
  lull_parallel_for (jobs->len, run_job, &self);
}
