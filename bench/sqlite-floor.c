/* The least time in which libsqlite3 hands over what a timeline needs from an Nsight Systems export: every core scans
 * its share of each table into an aggregate function that keeps nothing. */

#include <glib.h>
#include <sqlite3.h>

#define GPU_COLUMNS "start, end, deviceId, streamId, correlationId, globalPid"

static const struct
{
  const char *table;
  const char *columns;
} scans[] = {
  { "CUPTI_ACTIVITY_KIND_KERNEL", GPU_COLUMNS ", demangledName" },
  { "CUPTI_ACTIVITY_KIND_MEMCPY", GPU_COLUMNS ", bytes, copyKind, srcKind, dstKind" },
  { "CUPTI_ACTIVITY_KIND_MEMSET", GPU_COLUMNS ", bytes" },
  { "CUPTI_ACTIVITY_KIND_RUNTIME", "start, end, globalTid, correlationId, nameId" },
  { "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", "start, end, streamId, correlationId, globalPid, syncType, eventId" },
  { "NVTX_EVENTS", "start, end, eventType, globalTid, textId, text" },
  { "OSRT_API", "start, end, globalTid, nameId" },
};

typedef struct
{
  const char *path;
  guint number;
  guint n_shares;
  guint64 n_rows;
} Share;

typedef struct
{
  guint64 n_rows;
  guint64 checksum;
} Tally;

static void
consume_row (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  Tally *tally = sqlite3_user_data (context);

  tally->n_rows++;
  for (int i = 0; i < n_values; i++)
    tally->checksum += (guint64) sqlite3_value_int64 (values[i]);
}

static void
finish_rows (sqlite3_context *context)
{
}

static gpointer
scan_share (gpointer data)
{
  Share *share = data;
  Tally tally = { 0 };
  sqlite3 *database;

  sqlite3_open_v2 (share->path, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
  sqlite3_create_function (database, "consume", -1, SQLITE_UTF8, &tally, NULL, consume_row, finish_rows);
  for (gsize i = 0; i < G_N_ELEMENTS (scans); i++)
    {
      g_autofree char *last = g_strdup_printf ("(SELECT max(rowid) FROM %s)", scans[i].table);
      g_autofree char *query = g_strdup_printf (
          "SELECT consume(%s) FROM %s WHERE rowid > %s * %u / %u AND rowid <= %s * %u / %u", scans[i].columns,
          scans[i].table, last, share->number, share->n_shares, last, share->number + 1, share->n_shares);

      /* Any table may be absent. */
      sqlite3_exec (database, query, NULL, NULL, NULL);
    }
  sqlite3_close (database);
  share->n_rows = tally.n_rows;
  return NULL;
}

int
main (int argc, char **argv)
{
  guint n_shares = g_get_num_processors ();
  g_autofree Share *shares = g_new (Share, n_shares);
  g_autofree GThread **threads = g_new (GThread *, n_shares);
  guint64 n_rows = 0;

  if (argc != 2)
    {
      g_printerr ("Usage: %s EXPORT.sqlite\n", argv[0]);
      return 2;
    }

  for (guint i = 0; i < n_shares; i++)
    {
      shares[i] = (Share){ .path = argv[1], .number = i, .n_shares = n_shares };
      threads[i] = g_thread_new ("scan", scan_share, &shares[i]);
    }
  for (guint i = 0; i < n_shares; i++)
    {
      g_thread_join (threads[i]);
      n_rows += shares[i].n_rows;
    }
  g_print ("%" G_GUINT64_FORMAT "\n", n_rows);
  return n_rows == 0;
}
