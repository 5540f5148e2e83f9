#include "import/sqlite/lull-rows.h"

#include "model/lull-sorted.h"

typedef struct
{
  gint64 key;
  gint64 rowid;
} Entry;

struct _LullRows
{
  LullDatabase *database;
  LullCell *row;
  int n_columns;

  /* Either a statement, or a table in memory and the places of the columns in it. */
  sqlite3_stmt *statement;
  const LullMemoryTable *table;
  int *places;
  int key_place; /* of the column that must equal the key, if any */

  /* Where the file has no index: one of our own. */
  const GArray *index;
  guint position; /* in the index, or else in the table in memory */
  gint64 key;
};

static void
select_in_memory (LullSqlRows *self, const char *table, const char *columns)
{
  g_auto (GStrv) names = g_strsplit (columns, " ", -1);

  self->table = g_hash_table_lookup (self->database->file->memory_tables, table);
  self->n_columns = (int) g_strv_length (names);
  self->places = g_new (int, self->n_columns);
  for (int i = 0; i < self->n_columns; i++)
    self->places[i] = lull_memory_table_find_column (self->table, names[i]);
}

static LullSqlRows *
select_rows (LullDatabase *database, const char *table, const char *columns, const char *rest)
{
  LullSqlRows *self = g_new0 (LullSqlRows, 1);

  self->database = database;
  self->key_place = LULL_NO_COLUMN;
  if (database->file->memory_tables != NULL)
    select_in_memory (self, table, columns);
  else
    {
      g_autofree char *list = lull_database_dup_column_list (database, table, columns);

      self->statement = lull_database_prepare (database, list, table, rest);
      self->n_columns = sqlite3_column_count (self->statement);
    }
  self->row = g_new0 (LullCell, self->n_columns);
  return self;
}

LullSqlRows *
lull_sql_rows_new (LullDatabase *database, const char *table, const char *columns)
{
  return select_rows (database, table, columns, "NOT INDEXED");
}

LullSqlRows *
lull_sql_rows_new_where (LullDatabase *database, const char *table, const char *columns, const char *key, gint64 value)
{
  g_autofree char *column = lull_database_dup_column_list (database, table, key);
  g_autofree char *where = g_strdup_printf ("WHERE %s = ?", column);
  LullSqlRows *self = select_rows (database, table, columns, where);

  self->key = value;
  self->key_place = lull_memory_table_find_column (self->table, key);
  if (self->key_place == LULL_NO_COLUMN)
    self->table = NULL;
  if (self->statement != NULL)
    sqlite3_bind_int64 (self->statement, 1, value);
  return self;
}

void
lull_sql_rows_free (LullSqlRows *self)
{
  sqlite3_finalize (self->statement);
  g_free (self->places);
  g_free (self->row);
  g_free (self);
}

static gboolean
take_next_entry (LullSqlRows *self, gint64 *rowid)
{
  if (self->position == self->index->len || g_array_index (self->index, Entry, self->position).key != self->key)
    return FALSE;
  *rowid = g_array_index (self->index, Entry, self->position++).rowid;
  return TRUE;
}

static gboolean
take_next_in_memory (LullSqlRows *self, gint64 *rowid)
{
  while (self->position < self->table->n_rows)
    {
      *rowid = self->position++;
      if (self->key_place == LULL_NO_COLUMN
          || lull_memory_table_get (self->table, *rowid, self->key_place).number == self->key)
        return TRUE;
    }
  return FALSE;
}

LullSqlRow
lull_sql_rows_next (LullSqlRows *self)
{
  gint64 rowid = 0;

  if (self->index != NULL && !take_next_entry (self, &rowid))
    return NULL;

  if (self->table != NULL)
    {
      if (self->index == NULL && !take_next_in_memory (self, &rowid))
        return NULL;
      for (int i = 0; i < self->n_columns; i++)
        self->row[i] = lull_memory_table_get (self->table, rowid, self->places[i]);
      return self->row;
    }

  if (self->index != NULL)
    {
      sqlite3_reset (self->statement);
      sqlite3_bind_int64 (self->statement, 1, rowid);
    }
  if (!lull_database_step (self->database, self->statement))
    return NULL;
  for (int i = 0; i < self->n_columns; i++)
    self->row[i].stored = sqlite3_column_value (self->statement, i);
  return self->row;
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *first = a;
  const Entry *second = b;

  return LULL_COMPARE (first->key, second->key);
}

static GArray *
build_index (LullDatabase *database, const LullLookup *query)
{
  g_autofree char *columns = g_strjoin (" ", "_rowid_", query->key, query->second_key, NULL);
  g_autoptr (LullSqlRows) rows = lull_sql_rows_new (database, query->table, columns);
  GArray *index = g_array_new (FALSE, FALSE, sizeof (Entry));
  LullSqlRow row;

  while ((row = lull_sql_rows_next (rows)) != NULL)
    {
      gint64 second = query->second_key != NULL ? lull_int (row, 2) : 0;
      Entry entry = { lull_pair_key (lull_int (row, 1), second), lull_int (row, 0) };

      if (!lull_is_null (row, 1))
        g_array_append_val (index, entry);
    }
  g_array_sort (index, compare_entries);
  return index;
}

/* Built once for all connections. */
static const GArray *
get_index (LullDatabase *database, const LullLookup *query)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&database->file->lock);
  g_autofree char *name = g_strjoin (" ", query->table, database->suffix, query->key, query->second_key, NULL);
  GArray *index = g_hash_table_lookup (database->file->indexes, name);

  if (index == NULL)
    {
      index = build_index (database, query);
      g_hash_table_insert (database->file->indexes, g_steal_pointer (&name), index);
    }
  return index;
}

static LullSqlRows *
prepare_query (LullDatabase *database, const LullLookup *query)
{
  if (query->second_key == NULL && lull_database_is_indexed (database, query->table, query->key))
    return lull_sql_rows_new_where (database, query->table, query->columns, query->key, 0);

  LullSqlRows *self = select_rows (database, query->table, query->columns, "WHERE _rowid_ = ?");

  self->index = get_index (database, query);
  return self;
}

static GHashTable *
get_cache (GHashTable **cache, GHashFunc hash, GEqualFunc equal, GDestroyNotify free_key)
{
  if (*cache == NULL)
    *cache = g_hash_table_new_full (hash, equal, free_key, (GDestroyNotify) lull_sql_rows_free);
  return *cache;
}

static LullSqlRows *
restart (LullSqlRows *self, gint64 key)
{
  self->key = key;
  if (self->index != NULL)
    self->position = lull_lower_bound (self->index, &(Entry){ .key = key }, compare_entries);
  else if (self->statement != NULL)
    {
      sqlite3_reset (self->statement);
      sqlite3_bind_int64 (self->statement, 1, key);
    }
  return self;
}

LullSqlRows *
lull_sql_rows_seek (LullDatabase *database, const LullLookup *query, gint64 key)
{
  GHashTable *queries = get_cache (&database->queries, NULL, NULL, NULL);
  LullSqlRows *self = g_hash_table_lookup (queries, query);

  if (self == NULL)
    {
      self = prepare_query (database, query);
      g_hash_table_insert (queries, (gpointer) query, self);
    }
  return restart (self, key);
}

LullSqlRow
lull_sql_row_get (LullDatabase *database, const char *table, const char *columns, gint64 rowid)
{
  GHashTable *queries = get_cache (&database->row_queries, g_str_hash, g_str_equal, g_free);
  g_autofree char *name = g_strconcat (table, " ", columns, NULL);
  LullSqlRows *self = g_hash_table_lookup (queries, name);

  if (self == NULL)
    {
      self = select_rows (database, table, columns, "WHERE _rowid_ = ?");
      g_hash_table_insert (queries, g_steal_pointer (&name), self);
    }
  return lull_sql_rows_next (restart (self, rowid));
}

LullSqlRow
lull_sql_row_find (LullDatabase *database, const LullLookup *query, gint64 key)
{
  return lull_sql_rows_next (lull_sql_rows_seek (database, query, key));
}

const char *
lull_text_find (LullDatabase *database, const LullLookup *query, gint64 key)
{
  LullSqlRow row = lull_sql_row_find (database, query, key);

  return row != NULL ? lull_text (row, 0) : "";
}

gint64
lull_int_find (LullDatabase *database, const LullLookup *query, gint64 key, gint64 fallback)
{
  LullSqlRow row = lull_sql_row_find (database, query, key);

  return row != NULL ? lull_int (row, 0) : fallback;
}
