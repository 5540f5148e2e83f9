#include "lull-fixtures.h"

#include "import/open/nsys/lull-nsys-find.h"
#include "lull-rep-writer.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

#define ONE_KERNEL                                                                                                     \
  "string k\n"                                                                                                         \
  "event 1:79 107{1:20 2:30 3:1 4:0 6:7 7:3 8:0x1000000 101{1:0 10:1 13:1}}\n"                                         \
  "event 1:48 108{1:11 2:17 3:1 6:0 7:0 13:0x1000001}\n"
#define HOST_FUNCTION "event 1:151 160{1:5}\n"

static void
write_real_report (const char *name, const char *text)
{
  g_autoptr (GBytes) bytes = lull_rep_write (text);

  write_bytes (name, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* An export with three kernels, and one call that ends at @call_end_ns. */
static void
write_small_export (const char *name, int call_end_ns)
{
  g_autofree char *sql = g_strdup_printf ("CREATE TABLE StringIds (id, value);"
                                          "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end);"
                                          "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (20, 30), (30, 40), (40, 50);"
                                          "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid);"
                                          "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (11, %d, 0x1000001);",
                                          call_end_ns);
  sqlite3 *database;

  g_assert_cmpint (sqlite3_open (path_of (name), &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
}

static void
test_needs_no_nsys (void)
{
  use_mock_nsys ("");
  write_real_report ("a.qdrep", ONE_KERNEL);
  pack ("b.zst", "raw", "zstd", NAMES ("a.qdrep"));
  g_assert_cmpuint (count_kernels (NAMES ("a.qdrep")), ==, 1);
  g_assert_cmpuint (count_kernels (NAMES ("b.zst")), ==, 1);
  g_assert_cmpuint (count_mock_runs (), ==, 0);
}

static void
assert_read_in_part (const char *name)
{
  g_autoptr (LullCapture) capture = open_files (NAMES (name));
  g_autofree char *link = dup_first_detail (capture, "Correlation ID");

  g_assert_cmpuint (capture->counts[LULL_EVENT_KERNEL], ==, 1);
  g_assert_cmpuint (count_notices (capture, LULL_NOTICE_NEEDS_EXPORT, "CUDA host functions"), ==, 1);
  g_assert_cmpstr (link, ==, "1");
}

static void
test_exports_for_unknown_records (void)
{
  write_real_report ("a.nsys-rep", ONE_KERNEL HOST_FUNCTION);
  g_setenv ("LULL_NSYS", "/nowhere", TRUE);
  assert_read_in_part ("a.nsys-rep");
  use_mock_nsys ("old");
  assert_read_in_part ("a.nsys-rep");
  use_mock_nsys ("junk");
  assert_read_in_part ("a.nsys-rep");

  guint64 n_kernels = use_mock_nsys ("");

  g_assert_cmpuint (count_kernels (NAMES ("a.nsys-rep")), ==, n_kernels);
  g_setenv ("LULL_NSYS", "/nowhere", TRUE);
  g_assert_cmpuint (count_kernels (NAMES ("a.nsys-rep")), ==, n_kernels);
}

static void
test_converts_once (void)
{
  guint64 n_kernels = use_mock_nsys ("");
  g_autoptr (GPtrArray) beside = NULL;

  write_report ("run/-o %p.bin", 100);
  g_assert_cmpuint (count_kernels (NAMES ("run/-o %p.bin")), ==, n_kernels);
  g_setenv ("LULL_NSYS", "/nowhere", TRUE);
  g_assert_cmpuint (count_kernels (NAMES ("run/-o %p.bin")), ==, n_kernels);
  g_assert_cmpuint (count_mock_runs (), ==, 1);

  beside = list_folder (path_of ("run"));
  g_assert_cmpuint (beside->len, ==, 1);
  g_assert_cmpuint (count_cache_entries (), ==, 2);
}

static void
test_failures (void)
{
  static const char *const cases[][2] = {
    { "fail", "(Exportation error: Section Table is broken)" },
    { "old", "install Nsight Systems 2026.2 or newer, or run “nsys export --type sqlite 'my run.nsys-rep'” where" },
    { "crash", "Segmentation fault" },
    { "silent", "no database" },
    { "junk", "no database" },
    { "hang", "stopped responding" },
  };

  write_report ("my run.nsys-rep", 100);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      use_mock_nsys (cases[i][0]);
      if (g_str_equal (cases[i][0], "hang"))
        g_setenv ("LULL_NSYS_TIMEOUT", "2", TRUE);
      assert_refused (NAMES ("my run.nsys-rep"), cases[i][1]);
      g_assert_cmpuint (count_cache_entries (), ==, 0);
    }
  await_mock_gone ();

  g_setenv ("LULL_NSYS", "/nowhere", TRUE);
  assert_refused (NAMES ("my run.nsys-rep"), "is cut off");
}

static void
cancel_midway (const char *stage, double fraction, gpointer cancellable)
{
  if (fraction > 0.3)
    g_cancellable_cancel (cancellable);
}

static void
test_cancel (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  use_mock_nsys ("hang");
  g_setenv ("MOCK_CHATTY", "1", TRUE);
  write_report ("a.nsys-rep", 100);
  g_assert_null (try_open (NAMES ("a.nsys-rep"), (LullOpenOptions){ .on_progress = cancel_midway, .data = cancellable },
                           cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (count_cache_entries (), ==, 0);
  await_mock_gone ();
}

static void
test_beside_its_export (void)
{
  g_autoptr (LullCapture) capture = NULL;

  use_mock_nsys ("");
  write_real_report ("whole/a.nsys-rep", ONE_KERNEL);
  write_small_export ("whole/a.sqlite", 17);
  capture = open_files (NAMES ("whole"));
  g_assert_cmpuint (capture->counts[LULL_EVENT_KERNEL], ==, 1);
  g_assert_cmpuint (count_notices (capture, LULL_NOTICE_DUPLICATE_FILE, "a.sqlite"), ==, 1);

  write_real_report ("part/a.nsys-rep", ONE_KERNEL HOST_FUNCTION);
  write_small_export ("part/a.sqlite", 17);
  g_assert_cmpuint (count_kernels (NAMES ("part")), ==, 3);
  g_assert_cmpuint (count_mock_runs (), ==, 0);
}

/* The export is the newer file, as it may be after copying a folder. */
static void
test_beside_another_export (void)
{
  g_autoptr (LullCapture) capture = NULL;

  g_setenv ("LULL_NSYS", "/nowhere", TRUE);
  write_real_report ("run/a.nsys-rep", ONE_KERNEL HOST_FUNCTION);
  write_small_export ("run/a.sqlite", 18);
  capture = open_files (NAMES ("run"));
  g_assert_cmpuint (capture->n_sources, ==, 2);
  g_assert_cmpuint (capture->counts[LULL_EVENT_KERNEL], ==, 1 + 3);
  g_assert_cmpuint (count_notices (capture, LULL_NOTICE_DUPLICATE_FILE, NULL), ==, 0);
}

static void
test_named_alone (void)
{
  guint64 n_kernels = use_mock_nsys ("");

  write_report ("run/a.nsys-rep", 100);
  write_export ("run/a.sqlite", "semaphore");
  g_assert_cmpuint (count_kernels (NAMES ("run/a.sqlite")), !=, n_kernels);
  g_assert_cmpuint (count_kernels (NAMES ("run/a.nsys-rep")), ==, n_kernels);
  g_assert_cmpuint (count_mock_runs (), ==, 1);
}

static void
test_lookup (void)
{
  static const char *const versions[] = { "cli/2024.10.1", "cli/2024.9.3", "gui/2023.4.1", "cuda-12.9" };
  g_autofree char *usual_path = g_strdup (g_getenv ("PATH"));
  g_autofree char *pattern = g_strconcat (path_of ("opt"), "/{*,*/*}/nsys", NULL);
  g_autoptr (GPtrArray) installed = NULL;
  g_autoptr (GPtrArray) found = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (versions); i++)
    {
      g_autofree char *name = g_strdup_printf ("opt/%s/nsys", versions[i]);

      write_text (name, "#!/bin/sh\n");
      g_chmod (path_of (name), 0700);
    }

  installed = lull_nsys_find_installed (NAMES (pattern));
  g_assert_cmpuint (installed->len, ==, G_N_ELEMENTS (versions));
  for (gsize i = 0; i < G_N_ELEMENTS (versions); i++)
    g_assert_nonnull (strstr (installed->pdata[i], versions[i]));

  g_setenv ("PATH", path_of ("opt/cuda-12.9"), TRUE);
  g_unsetenv ("LULL_NSYS");
  found = lull_nsys_find ();
  g_assert_cmpstr (found->pdata[0], ==, path_of ("opt/cuda-12.9/nsys"));

  g_setenv ("LULL_NSYS", installed->pdata[1], TRUE);
  g_ptr_array_unref (found);
  found = lull_nsys_find ();
  g_assert_cmpuint (found->len, ==, 1);
  g_assert_cmpstr (found->pdata[0], ==, installed->pdata[1]);
  g_setenv ("PATH", usual_path, TRUE);
}

int
main (int argc, char **argv)
{
  lull_test_init (&argc, &argv);
  g_test_add_func ("/reports/needs-no-nsys", test_needs_no_nsys);
  g_test_add_func ("/reports/exports-for-unknown-records", test_exports_for_unknown_records);
  g_test_add_func ("/reports/converts-once", test_converts_once);
  g_test_add_func ("/reports/failures", test_failures);
  g_test_add_func ("/reports/cancel", test_cancel);
  g_test_add_func ("/reports/beside-its-export", test_beside_its_export);
  g_test_add_func ("/reports/beside-another-export", test_beside_another_export);
  g_test_add_func ("/reports/named-alone", test_named_alone);
  g_test_add_func ("/reports/lookup", test_lookup);
  return g_test_run ();
}
