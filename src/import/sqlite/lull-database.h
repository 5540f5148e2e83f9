#pragma once

/* A connection to a database that a stranger may have made. It reads plain columns of plain tables and nothing else:
 * no view, trigger, virtual table or generated column ever runs, and nothing is written anywhere. */

#include "import/sqlite/lull-memory-table.h"
#include "model/index/lull-builder.h"

/* What all connections to one file share. */
typedef struct
{
  char *path;
  char *title;
  gint64 size;
  gint64 log_size;           /* of the write-ahead log */
  char *identity;            /* changes when the file does */
  LullBuilder *builder;      /* nullable; stops queries when it has failed or was cancelled */
  GHashTable *memory_tables; /* name → LullMemoryTable; NULL for a real database */

  GMutex lock;
  GHashTable *indexes; /* for lull-rows.c */
} LullDatabaseFile;

/* Reads nothing yet. */
LullDatabaseFile *lull_database_file_new (const char *path, const char *title, LullBuilder *builder);
void lull_database_file_free (LullDatabaseFile *self);
gboolean lull_database_file_has_changed (const LullDatabaseFile *self);

/* A stand-in for a database, with tables in memory. Its connections serve lull-rows.h and lull_database_has_rows(). */
LullDatabaseFile *lull_database_file_new_in_memory (LullBuilder *builder);

/* Returns: (transfer none): the table of this name, made with @columns if it is new. Fill it while no connection is
 * open. */
LullMemoryTable *lull_database_file_edit_table (LullDatabaseFile *self, const char *name, const char *columns);

/* For one thread at a time. The first failure sticks: later queries give no rows, and lull_database_check() tells. */
typedef struct
{
  LullDatabaseFile *file;
  char *suffix; /* ends the name of every table; the functions below take names without it */

  /* private */
  sqlite3 *handle;
  GHashTable *tables;  /* whole name → its columns, or NULL until they are needed */
  GHashTable *queries; /* for lull-rows.c, like the next */
  GHashTable *row_queries;
  gint64 steps_left;
  int failure;
} LullDatabase;

LullDatabase *lull_database_open (LullDatabaseFile *file, const char *suffix);
void lull_database_free (LullDatabase *self);

void lull_database_set_suffix (LullDatabase *self, const char *suffix);

gboolean lull_database_check (LullDatabase *self, GError **error);

/* Forgets a failure, and the work done so far. For a connection that lives long. */
void lull_database_renew (LullDatabase *self);

/* Returns: (transfer container): the whole names of all tables, sorted. */
GPtrArray *lull_database_list_tables (LullDatabase *self);

gboolean lull_database_has_table (LullDatabase *self, const char *table);
gboolean lull_database_has_rows (LullDatabase *self, const char *table);

/* Returns: (transfer none) (nullable): the names of the columns. */
GPtrArray *lull_database_get_columns (LullDatabase *self, const char *table);

/* Turns "start end text|name" into a list for SQL. Of names joined by bars it takes the first that @table has; where
 * it has none, the value is NULL. Without @columns, lists them all. Returns: (transfer full) */
char *lull_database_dup_column_list (LullDatabase *self, const char *table, const char *columns);

/* Returns: the index of the one of @columns that comes last in the table. */
guint lull_database_find_rightmost (LullDatabase *self, const char *table, GStrv columns);

/* Prepares "SELECT @what FROM @table @rest". NULL if there is no such table. */
sqlite3_stmt *lull_database_prepare (LullDatabase *self, const char *what, const char *table, const char *rest);

/* Whether @table can be searched for a value of @column without reading all of it. */
gboolean lull_database_is_indexed (LullDatabase *self, const char *table, const char *column);

/* Whether there is a row. After the last, the statement is ready to run again. */
gboolean lull_database_step (LullDatabase *self, sqlite3_stmt *statement);

/* Lets an aggregate function end its statement at the current row, without a result and without a failure. */
void lull_database_end_aggregate (sqlite3_context *context);

/* The value of one aggregate such as "max(_rowid_)"; 0 without rows. */
gint64 lull_database_aggregate (LullDatabase *self, const char *what, const char *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullDatabaseFile, lull_database_file_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullDatabase, lull_database_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)
