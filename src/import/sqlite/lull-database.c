#include "import/sqlite/lull-database.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdint.h>

#define STEPS_PER_CHECK 100000

/* A sound file needs a few steps for each byte. One whose pages refer to each other could be read for ever. */
#define MAX_STEPS_PER_BYTE 100
#define MIN_STEPS 10000000

#define MAX_TEXT_BYTES (64 * 1024 * 1024)

/* A result that SQLite itself never gives to a reader. */
#define ENDED_EARLY SQLITE_CONSTRAINT_FUNCTION

static char *
dup_identity (const char *path, gint64 *size)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return g_strdup ("");
  if (size != NULL)
    *size = status.st_size;
  return g_strdup_printf ("%ju %jd %jd.%ld", (uintmax_t) status.st_ino, (intmax_t) status.st_size,
                          (intmax_t) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static gint64
get_log_size (const char *path)
{
  /* SQLite looks for the log beside the file itself, not beside a link to it. */
  g_autofree char *target = realpath (path, NULL);
  g_autofree char *log = g_strconcat (target != NULL ? target : path, "-wal", NULL);
  GStatBuf status;

  return g_stat (log, &status) == 0 && S_ISREG (status.st_mode) ? status.st_size : 0;
}

static LullDatabaseFile *
file_new (LullBuilder *builder)
{
  LullDatabaseFile *self = g_new0 (LullDatabaseFile, 1);

  self->builder = builder;
  self->indexes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  g_mutex_init (&self->lock);
  return self;
}

LullDatabaseFile *
lull_database_file_new (const char *path, const char *title, LullBuilder *builder)
{
  LullDatabaseFile *self = file_new (builder);

  self->path = g_canonicalize_filename (path, NULL);
  self->title = g_strdup (title);
  self->identity = dup_identity (path, &self->size);
  self->log_size = get_log_size (path);
  return self;
}

LullDatabaseFile *
lull_database_file_new_in_memory (LullBuilder *builder)
{
  LullDatabaseFile *self = file_new (builder);

  self->memory_tables =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) lull_memory_table_free);
  return self;
}

LullMemoryTable *
lull_database_file_edit_table (LullDatabaseFile *self, const char *name, const char *columns)
{
  g_hash_table_remove_all (self->indexes);
  if (!g_hash_table_contains (self->memory_tables, name))
    g_hash_table_insert (self->memory_tables, g_strdup (name), lull_memory_table_new (columns));
  return g_hash_table_lookup (self->memory_tables, name);
}

void
lull_database_file_free (LullDatabaseFile *self)
{
  g_mutex_clear (&self->lock);
  g_clear_pointer (&self->memory_tables, g_hash_table_unref);
  g_hash_table_unref (self->indexes);
  g_free (self->identity);
  g_free (self->title);
  g_free (self->path);
  g_free (self);
}

gboolean
lull_database_file_has_changed (const LullDatabaseFile *self)
{
  g_autofree char *identity = dup_identity (self->path, NULL);

  return !g_str_equal (identity, self->identity);
}

static gboolean
note_result (LullDatabase *self, int result)
{
  gboolean is_fine = result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE;

  if (!is_fine && self->failure == SQLITE_OK)
    self->failure = result;
  return is_fine;
}

static int
should_stop (void *data)
{
  LullDatabase *self = data;

  self->steps_left -= STEPS_PER_CHECK;
  return self->steps_left < 0 || (self->file->builder != NULL && !lull_builder_check (self->file->builder, NULL));
}

static sqlite3_stmt *
prepare_sql (LullDatabase *self, const char *sql)
{
  sqlite3_stmt *statement = NULL;

  if (self->failure == SQLITE_OK)
    note_result (self, sqlite3_prepare_v2 (self->handle, sql, -1, &statement, NULL));
  return statement;
}

static gpointer
configure_library (gpointer data)
{
  /* Statistics take a lock for every allocation. */
  sqlite3_config (SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_initialize ();
  return NULL;
}

static void
open_handle (LullDatabase *self)
{
  static GOnce once = G_ONCE_INIT;
  g_autofree char *escaped = g_uri_escape_string (self->file->path, "/", FALSE);

  /* Neither way takes a lock, which network mounts may refuse. An immutable file's log is not read; without locks, an
   * exclusive reader keeps the log's index in memory and not in a file beside it. */
  g_autofree char *uri =
      g_strconcat ("file://", escaped, self->file->log_size > 0 ? "?vfs=unix-none" : "?immutable=1", NULL);

  g_once (&once, configure_library, NULL);
  note_result (
      self, sqlite3_open_v2 (uri, &self->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, NULL));
}

static void
distrust (LullDatabase *self)
{
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
  sqlite3_drop_modules (self->handle, NULL);
  sqlite3_limit (self->handle, SQLITE_LIMIT_LENGTH, MAX_TEXT_BYTES);
  sqlite3_limit (self->handle, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_progress_handler (self->handle, STEPS_PER_CHECK, should_stop, self);

  /* A mapped file that is cut short would kill the program. Pages are read once, so a small cache stays in the CPU's.
   */
  note_result (self, sqlite3_exec (self->handle,
                                   "PRAGMA locking_mode = EXCLUSIVE; PRAGMA query_only = ON; PRAGMA mmap_size = 0;"
                                   "PRAGMA cell_size_check = ON; PRAGMA cache_size = -128",
                                   NULL, NULL, NULL));
}

static void
free_columns (gpointer columns)
{
  if (columns != NULL)
    g_ptr_array_unref (columns);
}

static void
find_tables (LullDatabase *self)
{
  g_autoptr (sqlite3_stmt) statement =
      prepare_sql (self, "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT NULL");

  while (lull_database_step (self, statement))
    g_hash_table_insert (self->tables, g_strdup ((const char *) sqlite3_column_text (statement, 0)), NULL);
}

LullDatabase *
lull_database_open (LullDatabaseFile *file, const char *suffix)
{
  LullDatabase *self = g_new0 (LullDatabase, 1);

  self->file = file;
  self->suffix = g_strdup (suffix);
  self->tables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_columns);
  lull_database_renew (self);
  if (file->memory_tables != NULL)
    return self;

  open_handle (self);
  if (self->failure == SQLITE_OK)
    distrust (self);
  find_tables (self);
  return self;
}

static void
forget_queries (LullDatabase *self)
{
  g_clear_pointer (&self->queries, g_hash_table_unref);
  g_clear_pointer (&self->row_queries, g_hash_table_unref);
}

void
lull_database_set_suffix (LullDatabase *self, const char *suffix)
{
  if (g_str_equal (self->suffix, suffix))
    return;
  forget_queries (self);
  g_free (self->suffix);
  self->suffix = g_strdup (suffix);
}

void
lull_database_free (LullDatabase *self)
{
  forget_queries (self);
  sqlite3_close (self->handle);
  g_hash_table_unref (self->tables);
  g_free (self->suffix);
  g_free (self);
}

void
lull_database_renew (LullDatabase *self)
{
  self->failure = SQLITE_OK;
  self->steps_left = MIN_STEPS + MAX_STEPS_PER_BYTE * (self->file->size + self->file->log_size);
}

/* Whether the header promises more pages than the file has. */
static gboolean
is_cut_off (const LullDatabaseFile *file)
{
  guint8 header[32] = { 0 };
  int fd = g_open (file->path, O_RDONLY | O_CLOEXEC, 0);
  gboolean is_whole = fd >= 0 && read (fd, header, sizeof header) == sizeof header;
  gint64 page_bytes = header[17] == 1 ? 65536 : header[16] << 8;
  gint64 pages = (gint64) header[28] << 24 | header[29] << 16 | header[30] << 8 | header[31];

  if (fd >= 0)
    g_close (fd, NULL);
  return !is_whole || MAX (pages, 1) * page_bytes > file->size;
}

gboolean
lull_database_check (LullDatabase *self, GError **error)
{
  const LullDatabaseFile *file = self->file;

  if (file->builder != NULL && !lull_builder_check (file->builder, error))
    return FALSE;

  if (lull_database_file_has_changed (file))
    g_set_error (error, LULL_ERROR, LULL_ERROR_DAMAGED,
                 _ ("“%s” changed while it was being read; open it again once it is complete."), file->title);
  else if (self->failure == SQLITE_CANTOPEN || self->failure == SQLITE_IOERR || self->failure == SQLITE_NOMEM)
    /* Translators: a file's name, and the reason. */
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("“%s” cannot be read: %s."), file->title,
                 sqlite3_errstr (self->failure));
  else if (file->log_size == 0 && is_cut_off (file))
    g_set_error (error, LULL_ERROR, LULL_ERROR_DAMAGED,
                 _ ("“%s” is cut off before the end of its database; copy or export it again."), file->title);
  else if (self->failure != SQLITE_OK)
    g_set_error (error, LULL_ERROR, LULL_ERROR_DAMAGED, _ ("“%s” is a damaged database; copy or export it again."),
                 file->title);
  else
    return TRUE;
  return FALSE;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
lull_database_list_tables (LullDatabase *self)
{
  GPtrArray *names = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer name;

  g_hash_table_iter_init (&iter, self->tables);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    g_ptr_array_add (names, name);
  g_ptr_array_sort (names, compare_names);
  return names;
}

static void
append_quoted (GString *sql, const char *name)
{
  char *quoted = sqlite3_mprintf ("\"%w\"", name);

  g_string_append (sql, quoted);
  sqlite3_free (quoted);
}

/* This pragma leaves out generated columns. */
static GPtrArray *
read_columns (LullDatabase *self, const char *whole_name)
{
  GPtrArray *columns = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) sql = g_string_new ("PRAGMA table_info = ");

  append_quoted (sql, whole_name);

  g_autoptr (sqlite3_stmt) statement = prepare_sql (self, sql->str);

  while (lull_database_step (self, statement))
    g_ptr_array_add (columns, g_strdup ((const char *) sqlite3_column_text (statement, 1)));
  return columns;
}

GPtrArray *
lull_database_get_columns (LullDatabase *self, const char *table)
{
  g_autofree char *whole_name = g_strconcat (table, self->suffix, NULL);
  gpointer columns;

  if (!g_hash_table_lookup_extended (self->tables, whole_name, NULL, &columns))
    return NULL;
  if (columns == NULL)
    {
      columns = read_columns (self, whole_name);
      g_hash_table_insert (self->tables, g_steal_pointer (&whole_name), columns);
    }
  return columns;
}

gboolean
lull_database_has_table (LullDatabase *self, const char *table)
{
  g_autofree char *whole_name = g_strconcat (table, self->suffix, NULL);

  return g_hash_table_contains (self->tables, whole_name);
}

static const char *
choose_column (GPtrArray *columns, const char *choices)
{
  g_auto (GStrv) names = g_strsplit (choices, "|", -1);
  guint index;

  if (g_str_equal (choices, "_rowid_"))
    return "_rowid_";
  for (guint i = 0; columns != NULL && names[i] != NULL; i++)
    if (g_ptr_array_find_with_equal_func (columns, names[i], g_str_equal, &index))
      return columns->pdata[index];
  return NULL;
}

guint
lull_database_find_rightmost (LullDatabase *self, const char *table, GStrv columns)
{
  GPtrArray *present = lull_database_get_columns (self, table);
  guint rightmost = 0;
  guint its_place = 0;

  for (guint i = 0; present != NULL && columns[i] != NULL; i++)
    {
      guint place;

      if (g_ptr_array_find (present, choose_column (present, columns[i]), &place) && place > its_place)
        {
          rightmost = i;
          its_place = place;
        }
    }
  return rightmost;
}

static void
append_column (GString *list, const char *column)
{
  if (list->len > 0)
    g_string_append_c (list, ',');
  if (column != NULL)
    append_quoted (list, column);
  else
    g_string_append (list, "NULL");
}

char *
lull_database_dup_column_list (LullDatabase *self, const char *table, const char *columns)
{
  GPtrArray *present = lull_database_get_columns (self, table);
  g_auto (GStrv) wanted = g_strsplit (columns != NULL ? columns : "", " ", -1);
  GString *list = g_string_new (NULL);

  for (guint i = 0; wanted[i] != NULL; i++)
    append_column (list, choose_column (present, wanted[i]));
  for (guint i = 0; columns == NULL && present != NULL && i < present->len; i++)
    append_column (list, present->pdata[i]);
  return g_string_free (list, FALSE);
}

static sqlite3_stmt *
prepare_from (LullDatabase *self, const char *start, const char *table, const char *rest)
{
  g_autofree char *whole_name = g_strconcat (table, self->suffix, NULL);
  g_autoptr (GString) sql = g_string_new (start);

  if (!lull_database_has_table (self, table))
    return NULL;

  g_string_append (sql, " FROM ");
  append_quoted (sql, whole_name);
  g_string_append_printf (sql, " %s", rest);
  return prepare_sql (self, sql->str);
}

sqlite3_stmt *
lull_database_prepare (LullDatabase *self, const char *what, const char *table, const char *rest)
{
  g_autofree char *start = g_strconcat ("SELECT ", what, NULL);

  return prepare_from (self, start, table, rest);
}

gboolean
lull_database_is_indexed (LullDatabase *self, const char *table, const char *column)
{
  g_autofree char *key = lull_database_dup_column_list (self, table, column);
  g_autofree char *where = g_strdup_printf ("WHERE %s = ?", key);
  g_autoptr (sqlite3_stmt) plan = prepare_from (self, "EXPLAIN QUERY PLAN SELECT 1", table, where);

  return lull_database_step (self, plan) && g_str_has_prefix ((const char *) sqlite3_column_text (plan, 3), "SEARCH");
}

gboolean
lull_database_step (LullDatabase *self, sqlite3_stmt *statement)
{
  if (statement == NULL || self->failure != SQLITE_OK)
    return FALSE;

  int result = sqlite3_step (statement);

  if (result == SQLITE_ROW)
    return TRUE;
  if (sqlite3_extended_errcode (self->handle) != ENDED_EARLY)
    note_result (self, result);
  sqlite3_reset (statement);
  return FALSE;
}

void
lull_database_end_aggregate (sqlite3_context *context)
{
  sqlite3_result_error_code (context, ENDED_EARLY);
}

gint64
lull_database_aggregate (LullDatabase *self, const char *what, const char *table)
{
  g_autoptr (sqlite3_stmt) statement = lull_database_prepare (self, what, table, "");

  return lull_database_step (self, statement) ? sqlite3_column_int64 (statement, 0) : 0;
}

gboolean
lull_database_has_rows (LullDatabase *self, const char *table)
{
  if (self->file->memory_tables != NULL)
    return g_hash_table_contains (self->file->memory_tables, table);

  g_autoptr (sqlite3_stmt) statement = lull_database_prepare (self, "1", table, "");

  return lull_database_step (self, statement);
}
