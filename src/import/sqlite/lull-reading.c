#include "import/sqlite/lull-reading.h"

#include "import/sqlite/lull-scan.h"
#include "import/sqlite/lull-slabs.h"

/* How many rows around a slab may hold the call that one of its own nests in. */
#define NEIGHBORS 128

/* SQLite decodes a row's header only as far as the column that it is asked for. Asked for the rightmost column first,
 * it does so in one go. That column therefore changes places with the first. */
typedef struct
{
  sqlite3_stmt *statement;
  guint rightmost;
} TableRead;

typedef struct
{
  LullScan *scan;
  LullRowids own;
  guint n_neighbors;
  guint rightmost;
  LullCell row[LULL_MAX_COLUMNS];
  sqlite3_stmt **probes; /* by table, like the next */
  TableRead *reads;
} Worker;

typedef struct
{
  LullDatabase *database;
  const LullTableSet *part;
  gpointer state;
  LullSlabs *slabs;
  Worker *workers;
  LullEdges **edges; /* by slab */
} Reading;

/* Handing columns to an aggregate function is a third faster than stepping through the rows. */
static void
take_row (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  Worker *worker = sqlite3_user_data (context);
  LullScan *scan = worker->scan;

  scan->rowid = sqlite3_value_int64 (values[0]);
  scan->is_neighbor = scan->rowid < worker->own.first || scan->rowid > worker->own.last;

  /* An upper bound in the query would cost every row a tenth more. */
  if (G_UNLIKELY (scan->rowid > worker->own.last) && (guint64) scan->rowid - worker->own.last > worker->n_neighbors)
    {
      lull_database_end_aggregate (context);
      return;
    }

  for (int i = 2; i < n_values; i++)
    worker->row[i - 1].stored = values[i];
  worker->row[0].stored = values[1 + worker->rightmost];
  worker->row[worker->rightmost].stored = values[1];
  scan->table->read (scan, worker->row);
}

static void
take_end (sqlite3_context *context)
{
}

static Worker *
get_worker (Reading *self, guint index)
{
  Worker *worker = &self->workers[index];

  if (worker->scan == NULL)
    {
      LullDatabase *database = lull_database_open (self->database->file, self->database->suffix);

      worker->scan = lull_scan_new (database, self->part, self->state);
      worker->probes = g_new0 (sqlite3_stmt *, self->part->schema->n_tables);
      worker->reads = g_new0 (TableRead, self->part->schema->n_tables);
      sqlite3_create_function (database->handle, "take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, worker, NULL, take_row,
                               take_end);
    }
  return worker;
}

static void
clear_worker (Worker *worker)
{
  if (worker->scan == NULL)
    return;

  for (guint i = 0; i < worker->scan->part.schema->n_tables; i++)
    {
      sqlite3_finalize (worker->probes[i]);
      sqlite3_finalize (worker->reads[i].statement);
    }
  g_free (worker->probes);
  g_free (worker->reads);
  lull_scan_free (worker->scan);
}

static TableRead
prepare_read (LullDatabase *database, const LullSqlTable *table)
{
  g_auto (GStrv) wanted = g_strsplit (table->columns, " ", -1);
  guint rightmost = lull_database_find_rightmost (database, table->name, wanted);
  char *first = wanted[0];

  wanted[0] = wanted[rightmost];
  wanted[rightmost] = first;

  g_autofree char *reordered = g_strjoinv (" ", wanted);
  g_autofree char *columns = lull_database_dup_column_list (database, table->name, reordered);
  g_autofree char *what = g_strdup_printf ("take (_rowid_, %s)", columns);

  return (TableRead){ lull_database_prepare (database, what, table->name, "NOT INDEXED WHERE _rowid_ >= ?1 - ?2"),
                      rightmost };
}

static void
read_rows (Worker *worker, guint index)
{
  LullScan *scan = worker->scan;
  TableRead *read = &worker->reads[index];

  scan->table_index = index;
  scan->table = &scan->part.schema->tables[index];
  if (read->statement == NULL)
    *read = prepare_read (scan->database, scan->table);
  if (read->statement == NULL)
    return;

  worker->n_neighbors = scan->table->flags & LULL_SQL_TABLE_CALLS ? NEIGHBORS : 0;
  worker->rightmost = read->rightmost;
  sqlite3_bind_int64 (read->statement, 1, worker->own.first);
  sqlite3_bind_int64 (read->statement, 2, worker->n_neighbors);
  lull_database_step (scan->database, read->statement);
  sqlite3_reset (read->statement);
  lull_scan_flush_calls (scan);
}

static gboolean
read_slab (LullBatch *batch, guint slab, guint worker_index, gpointer data, GError **error)
{
  Reading *self = data;
  Worker *worker = get_worker (self, worker_index);
  LullScan *scan = worker->scan;

  scan->batch = batch;
  scan->edges = self->edges[slab] = lull_edges_new ();
  for (guint i = 0; i < self->part->schema->n_tables; i++)
    if (lull_slabs_get_rowids (self->slabs, slab, i, scan->database, &worker->probes[i], &worker->own))
      read_rows (worker, i);
  return scan->database->failure == SQLITE_OK || lull_database_check (scan->database, error);
}

static gboolean
finish (Reading *self, guint n_slabs, GError **error)
{
  LullScan *scan = get_worker (self, 0)->scan;
  g_autoptr (LullBatch) batch = lull_batch_new (scan->builder);

  scan->batch = batch;
  scan->is_neighbor = FALSE;
  for (guint i = 1; i < n_slabs; i++)
    lull_edges_take (self->edges[0], self->edges[i]);
  lull_scan_read_edges (scan, self->edges[0]);
  return lull_database_check (scan->database, error);
}

static gboolean
read_slabs (Reading *self, guint n_slabs, GError **error)
{
  guint n_workers = lull_count_workers ();
  g_autofree Worker *workers = self->workers = g_new0 (Worker, n_workers);
  g_autofree LullEdges **edges = self->edges = g_new0 (LullEdges *, n_slabs);
  gboolean is_read = lull_builder_run (self->database->file->builder, n_slabs, read_slab, self, error)
                     && finish (self, n_slabs, error);

  for (guint i = 0; i < n_workers; i++)
    clear_worker (&workers[i]);
  for (guint i = 0; i < n_slabs; i++)
    g_clear_pointer (&edges[i], lull_edges_free);
  return is_read;
}

static LullSlabs *
plan_slabs (LullDatabase *database, const LullSchema *schema)
{
  LullSlabs *slabs = lull_slabs_new ();

  for (guint i = 0; i < schema->n_tables; i++)
    {
      const LullSqlTable *table = &schema->tables[i];
      g_autofree char *time_column = g_strndup (table->columns, strcspn (table->columns, " "));

      lull_slabs_add_table (slabs, database, table->name, table->flags & LULL_SQL_TABLE_UNTIMED ? NULL : time_column);
    }
  return slabs;
}

gboolean
lull_read_part (LullDatabase *database, const LullTableSet *part, GError **error)
{
  const LullSchema *schema = part->schema;
  g_autoptr (LullSlabs) slabs = plan_slabs (database, schema);
  Reading self = {
    .database = database,
    .part = part,
    .state = schema->begin (database, database->file->builder),
    .slabs = slabs,
  };
  gboolean is_read = lull_database_check (database, error) && read_slabs (&self, lull_slabs_cut (slabs), error);

  if (schema->free_state != NULL)
    schema->free_state (self.state);
  return is_read;
}
