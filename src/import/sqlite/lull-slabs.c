#include "import/sqlite/lull-slabs.h"

#include "model/lull-sorted.h"

/* Slabs are committed in order, so a core idles when they differ in size. More samples make them more even. */
#define ROWS_PER_SAMPLE 12500
#define SAMPLES_PER_SLAB 8
#define MIN_ROW_BYTES 8

/* Places in a table are counted from its first rowid, so they are never negative. */
typedef struct
{
  const char *name;
  char *time_column;
  gint64 first_rowid;
  guint64 size;    /* up to and including the last rowid */
  guint64 spacing; /* of the samples */
  GArray *times;   /* gint64: those of the samples, sorted */
} Table;

struct _LullSlabs
{
  GArray *tables;
  GArray *cuts; /* gint64: the time at which each slab but the first begins */
};

static void
clear_table (gpointer data)
{
  Table *table = data;

  g_free (table->time_column);
  g_array_unref (table->times);
}

LullSlabs *
lull_slabs_new (void)
{
  LullSlabs *self = g_new0 (LullSlabs, 1);

  self->tables = g_array_new (FALSE, FALSE, sizeof (Table));
  g_array_set_clear_func (self->tables, clear_table);
  self->cuts = g_array_new (FALSE, FALSE, sizeof (gint64));
  return self;
}

void
lull_slabs_free (LullSlabs *self)
{
  g_array_unref (self->tables);
  g_array_unref (self->cuts);
  g_free (self);
}

static gint64
get_rowid (const Table *table, guint64 place)
{
  return (gint64) ((guint64) table->first_rowid + place);
}

static gint64
read_time (const Table *table, LullDatabase *database, sqlite3_stmt **probe, guint64 place)
{
  if (*probe == NULL)
    {
      g_autofree char *column = lull_database_dup_column_list (database, table->name, table->time_column);

      *probe = lull_database_prepare (database, column, table->name, "NOT INDEXED WHERE _rowid_ >= ? LIMIT 1");
    }

  sqlite3_reset (*probe);
  sqlite3_bind_int64 (*probe, 1, get_rowid (table, place));
  return lull_database_step (database, *probe) ? sqlite3_column_int64 (*probe, 0) : G_MAXINT64;
}

static void
take_samples (Table *table, LullDatabase *database)
{
  g_autoptr (sqlite3_stmt) probe = NULL;

  /* Rowids may have wide gaps. */
  guint64 n_samples =
      MIN (table->size, (guint64) (database->file->size + database->file->log_size) / MIN_ROW_BYTES) / ROWS_PER_SAMPLE;

  table->spacing = table->size / (n_samples + 1);
  for (guint64 i = 1; i <= n_samples; i++)
    {
      gint64 time = read_time (table, database, &probe, i * table->spacing);

      g_array_append_val (table->times, time);
    }
  g_array_sort (table->times, lull_compare_int64);
}

void
lull_slabs_add_table (LullSlabs *self, LullDatabase *database, const char *table, const char *time_column)
{
  Table added = {
    .name = table,
    .time_column = g_strdup (time_column),
    .first_rowid = lull_database_aggregate (database, "min(_rowid_)", table),
    .times = g_array_new (FALSE, FALSE, sizeof (gint64)),
  };

  if (lull_database_has_table (database, table))
    added.size = (guint64) lull_database_aggregate (database, "max(_rowid_)", table) - added.first_rowid + 1;
  if (time_column != NULL)
    take_samples (&added, database);
  g_array_append_val (self->tables, added);
}

guint
lull_slabs_cut (LullSlabs *self)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < self->tables->len; i++)
    {
      const GArray *samples = g_array_index (self->tables, Table, i).times;

      g_array_append_vals (times, samples->data, samples->len);
    }
  g_array_sort (times, lull_compare_int64);
  for (guint i = SAMPLES_PER_SLAB - 1; i < times->len; i += SAMPLES_PER_SLAB)
    g_array_append_val (self->cuts, g_array_index (times, gint64, i));
  return self->cuts->len + 1;
}

/* A later time never gives an earlier place, even among unsorted rows: two bisections of one stretch take the same
 * steps until the later time goes right. */
static guint64
find_time (const Table *table, LullDatabase *database, sqlite3_stmt **probe, gint64 time)
{
  guint before = lull_lower_bound (table->times, &time, lull_compare_int64);
  guint64 low = before * table->spacing;
  guint64 high = before == table->times->len ? table->size : low + table->spacing;

  while (low < high)
    {
      guint64 middle = low + (high - low) / 2;

      if (read_time (table, database, probe, middle) < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static guint64
find_slab_start (const LullSlabs *self, guint slab, const Table *table, LullDatabase *database, sqlite3_stmt **probe)
{
  if (slab == 0)
    return 0;
  if (slab > self->cuts->len)
    return table->size;
  if (table->time_column == NULL)
    return table->size / (self->cuts->len + 1) * slab;
  return find_time (table, database, probe, g_array_index (self->cuts, gint64, slab - 1));
}

gboolean
lull_slabs_get_rowids (const LullSlabs *self, guint slab, guint table, LullDatabase *database, sqlite3_stmt **probe,
                       LullRowids *rowids)
{
  const Table *info = &g_array_index (self->tables, Table, table);
  guint64 start = find_slab_start (self, slab, info, database, probe);
  guint64 end = find_slab_start (self, slab + 1, info, database, probe);

  *rowids = (LullRowids){ get_rowid (info, start), get_rowid (info, end - 1) };
  return start < end;
}
