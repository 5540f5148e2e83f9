/* Databases as strangers and accidents make them. */

#include "sqlite-support.h"

#include <glib/gstdio.h>

#define ONE_KERNEL                                                                                                     \
  NSYS_STRINGS NSYS_KERNELS "INSERT INTO StringIds VALUES (1, 'k');"                                                   \
                            "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1, 2, 0, 7, 1, " PID1 ", 1);"

#define MANY_KERNELS                                                                                                   \
  ONE_KERNEL "WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"                         \
             "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT i, i + 1, 0, 7, i, " PID1 ", 1 FROM n;"

static void
assert_kernels (const char *path, guint64 count)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LullCapture) capture = import_file (path, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpuint (capture->counts[LULL_EVENT_KERNEL], ==, count);
}

static void
assert_refused (const char *path, LullError code, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (import_file (path, NULL, &error));
  g_assert_error (error, LULL_ERROR, (gint) code);
  g_assert_nonnull (strstr (error->message, words));
}

static GBytes *
load (const char *path)
{
  char *contents;
  gsize size;

  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  return g_bytes_new_take (contents, size);
}

static void
test_odd_name (void)
{
  g_autofree char *path = make_database ("a b?mode=rw&x=%41#é\xff\n.db", ONE_KERNEL);

  assert_kernels (path, 1);
}

static void
test_other_database (void)
{
  g_autofree char *path = make_database ("addresses", "CREATE TABLE people (name)");

  assert_refused (path, LULL_ERROR_NOT_A_CAPTURE, "not one from");
}

static void
test_endless_view (void)
{
  g_autoptr (LullCapture) capture = import_sql (
      ONE_KERNEL
      "CREATE VIEW NVTX_EVENTS AS WITH RECURSIVE n (start) AS (SELECT 1 UNION ALL SELECT start FROM n) SELECT * FROM n;"
      "CREATE VIEW META_DATA_CAPTURE AS SELECT start AS name, start AS value FROM NVTX_EVENTS;");

  assert_events (capture, "stream gpu=0 pid=1 stream=7\n  1..2 k link=1\n");
}

static void
test_generated_column (void)
{
  g_autoptr (LullCapture) capture =
      import_sql (NSYS_STRINGS "CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text AS ('computed'));"
                               "INSERT INTO NVTX_EVENTS VALUES (1, 2, 59, " TID1 ");");

  assert_events (capture, "ranges pid=1 tid=1\n  1..2\n");
}

/* As a copy made with other tools may have it. */
static void
test_tables_without_rowids (void)
{
  g_autoptr (LullCapture) capture =
      import_sql (NSYS_KERNELS "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value) WITHOUT ROWID;"
                               "INSERT INTO StringIds VALUES (1, 'k');"
                               "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES ('1', 2.0, 0, 7, 1, " PID1 ", 1);"
                               "CREATE TABLE notes (text PRIMARY KEY) WITHOUT ROWID;"
                               "INSERT INTO notes VALUES ('mine');");

  assert_events (capture, "stream gpu=0 pid=1 stream=7\n  1..2 k link=1\n");
  g_assert_cmpuint (count_notices (capture, LULL_NOTICE_NOT_SHOWN, "notes"), ==, 1);
}

static void
test_cut_off (void)
{
  g_autofree char *path = make_database ("cut", MANY_KERNELS);
  g_autoptr (GBytes) whole = load (path);
  const gsize sizes[] = { g_bytes_get_size (whole) - 1, g_bytes_get_size (whole) / 2, 4096, 100, 16 };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_assert_cmpint (truncate (path, (off_t) sizes[i]), ==, 0);
      assert_refused (path, LULL_ERROR_DAMAGED, "cut off");
    }
}

static void
test_damaged_page (void)
{
  g_autofree char *path = make_database ("damaged", MANY_KERNELS);
  gsize size;
  g_autofree char *contents = g_bytes_unref_to_data (load (path), &size);

  memset (contents + size / 2, 0xff, 8192);
  g_assert_true (g_file_set_contents (path, contents, (gssize) size, NULL));
  assert_refused (path, LULL_ERROR_DAMAGED, "damaged");
}

static void
copy_file (const char *from, const char *to)
{
  g_autoptr (GBytes) bytes = load (from);

  g_assert_true (g_file_set_contents (to, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes), NULL));
}

static void
assert_same_file (const char *first, const char *second)
{
  g_autoptr (GBytes) first_bytes = load (first);
  g_autoptr (GBytes) second_bytes = load (second);

  g_assert_true (g_bytes_equal (first_bytes, second_bytes));
}

static guint
count_files (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir) != NULL)
    count++;
  return count;
}

/* The copy is what a tool leaves behind when it is killed. */
static void
test_write_ahead_log (void)
{
  g_autofree char *live = make_database ("live", ONE_KERNEL);
  g_autofree char *live_log = g_strconcat (live, "-wal", NULL);
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), "copy", NULL);
  g_autofree char *copy = g_build_filename (folder, "capture", NULL);
  g_autofree char *copy_log = g_strconcat (copy, "-wal", NULL);
  sqlite3 *writer;

  sqlite3_open (live, &writer);
  g_assert_cmpint (sqlite3_exec (writer,
                                 "PRAGMA journal_mode = WAL;"
                                 "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (3, 4, 0, 7, 2, " PID1 ", 1)",
                                 NULL, NULL, NULL),
                   ==, SQLITE_OK);
  g_mkdir (folder, 0700);
  copy_file (live, copy);
  assert_kernels (copy, 1);
  g_assert_cmpuint (count_files (folder), ==, 1);

  copy_file (live_log, copy_log);
  assert_kernels (copy, 2);
  g_assert_cmpuint (count_files (folder), ==, 2);
  assert_same_file (live, copy);
  assert_same_file (live_log, copy_log);

  g_chmod (copy, 0400);
  g_chmod (copy_log, 0400);
  g_chmod (folder, 0500);
  assert_kernels (copy, 2);
  g_chmod (folder, 0700);
  sqlite3_close (writer);
}

static void
test_cancelled (void)
{
  g_autofree char *path = make_database ("cancelled", MANY_KERNELS);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (import_file (path, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
cut_short (LullBuilder *builder, double fraction, gpointer path)
{
  g_assert_cmpint (truncate (path, 8192), ==, 0);
}

static void
test_cut_while_reading (void)
{
  g_autofree char *path = make_database ("shrinking", MANY_KERNELS);
  g_autoptr (LullBuilder) builder = lull_builder_new (-1, NULL);
  g_autoptr (GError) error = NULL;

  lull_builder_watch (builder, cut_short, path);
  g_assert_false (lull_sqlite_importer.read (path, "capture", builder, &error));
  g_assert_nonnull (strstr (error->message, "changed"));
}

static void
test_replaced_while_open (void)
{
  g_autofree char *path = make_database ("first", ONE_KERNEL);
  g_autofree char *other = make_database ("second", MANY_KERNELS);
  g_autoptr (LullCapture) capture = import_file (path, NULL, NULL);

  assert_details (capture, "k", "CUDA device: 0\nCorrelation ID: 1\n");
  g_assert_cmpint (g_rename (other, path), ==, 0);
  assert_details (capture, "k", "");
}

int
main (int argc, char **argv)
{
  lull_test_init (&argc, &argv);
  g_test_add_func ("/sqlite/files/odd-name", test_odd_name);
  g_test_add_func ("/sqlite/files/other-database", test_other_database);
  g_test_add_func ("/sqlite/files/endless-view", test_endless_view);
  g_test_add_func ("/sqlite/files/generated-column", test_generated_column);
  g_test_add_func ("/sqlite/files/tables-without-rowids", test_tables_without_rowids);
  g_test_add_func ("/sqlite/files/cut-off", test_cut_off);
  g_test_add_func ("/sqlite/files/damaged-page", test_damaged_page);
  g_test_add_func ("/sqlite/files/write-ahead-log", test_write_ahead_log);
  g_test_add_func ("/sqlite/files/cancelled", test_cancelled);
  g_test_add_func ("/sqlite/files/cut-while-reading", test_cut_while_reading);
  g_test_add_func ("/sqlite/files/replaced-while-open", test_replaced_while_open);
  return g_test_run ();
}
