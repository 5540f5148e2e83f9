#include <sqlite3.h>

#include "lull-fuzz.h"

/* Returns: (nullable): the statement that adds a row to the new table. */
static sqlite3_stmt *
create_table (sqlite3 *database, char **names)
{
  g_autoptr (GString) create = g_string_new (NULL);
  g_autoptr (GString) insert = g_string_new (NULL);
  sqlite3_stmt *statement = NULL;

  g_string_printf (create, "CREATE TABLE [%s] (", names[0]);
  g_string_printf (insert, "INSERT INTO [%s] VALUES (", names[0]);
  for (guint i = 1; names[i] != NULL; i++)
    {
      char separator = names[i + 1] != NULL ? ',' : ')';

      /* This affinity stores numbers as numbers, and leaves other text alone. */
      g_string_append_printf (create, "[%s] NUMERIC%c", names[i], separator);
      g_string_append_printf (insert, "?%c", separator);
    }
  if (sqlite3_prepare_v2 (database, create->str, -1, &statement, NULL) == SQLITE_OK)
    sqlite3_step (statement);
  sqlite3_finalize (statement);
  sqlite3_prepare_v2 (database, insert->str, -1, &statement, NULL);
  return statement;
}

/* An empty value is NULL, and one that starts with `=` is a blob in Base64. */
static void
add_row (sqlite3_stmt *insert, char **values)
{
  for (int i = 0; values[i] != NULL; i++)
    if (values[i][0] == '=')
      {
        gsize size;
        guchar *blob = g_base64_decode (values[i] + 1, &size);

        sqlite3_bind_blob (insert, i + 1, blob, (int) size, g_free);
      }
    else if (values[i][0] != '\0')
      sqlite3_bind_text (insert, i + 1, g_strdup (values[i]), -1, g_free);
  sqlite3_step (insert);
  sqlite3_reset (insert);
  sqlite3_clear_bindings (insert);
}

GBytes *
lull_fuzz_make_database (const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  sqlite3_stmt *insert = NULL;
  sqlite3_int64 size = 0;
  sqlite3 *database;
  guint8 *bytes;

  sqlite3_open (":memory:", &database);
  sqlite3_exec (database, "PRAGMA page_size = 512; BEGIN", NULL, NULL, NULL);
  for (char **line = lines; *line != NULL; line++)
    {
      gboolean is_heading = g_str_has_prefix (*line, "# ");
      g_auto (GStrv) cells = g_strsplit (*line + (is_heading ? 2 : 0), ",", -1);

      if (cells[0] != NULL && is_heading)
        {
          sqlite3_finalize (insert);
          insert = create_table (database, cells);
        }
      else if (cells[0] != NULL && insert != NULL)
        add_row (insert, cells);
    }
  sqlite3_finalize (insert);
  sqlite3_exec (database, "COMMIT", NULL, NULL, NULL);
  bytes = sqlite3_serialize (database, "main", &size, 0);
  sqlite3_close (database);
  return g_bytes_new_with_free_func (bytes, bytes != NULL ? (gsize) size : 0, sqlite3_free, bytes);
}
