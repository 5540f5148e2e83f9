/* Packets in the queues of the Windows display driver. One table holds their starts and another their stops. */

#include "import/sqlite/nsys/lull-nsys.h"

/* Contexts are addresses, which come into use again. */
#define MAX_NAMESAKES 64

enum
{
  START,
  THREAD,
  CONTEXT,
  SEQUENCE,
  TYPE,
};

/* The first stop after the start; without one, the start. */
static gint64
find_stop (LullScan *scan, const LullQuery *stops, LullRow packet)
{
  LullRows *rows =
      lull_rows_seek (scan->database, stops, lull_pair_key (lull_int (packet, CONTEXT), lull_int (packet, SEQUENCE)));
  gint64 stop_ns = G_MAXINT64;
  LullRow row;

  for (guint i = 0; i < MAX_NAMESAKES && (row = lull_rows_next (rows)) != NULL; i++)
    if (lull_int (row, 1) == lull_int (packet, CONTEXT) && lull_int (row, 0) >= lull_int (packet, START))
      stop_ns = MIN (stop_ns, lull_int (row, 0));
  return stop_ns != G_MAXINT64 ? stop_ns : lull_int (packet, START);
}

/* A packet outlives the call that submitted it, so it belongs to the process and to no thread. */
static void
add_packet (LullScan *scan, LullRow row, const LullQuery *stops, const char *name)
{
  LullNameId title = lull_scan_name_constant (scan, scan->table->title);
  guint64 global_pid = lull_nsys_global_pid (lull_int (row, THREAD));
  LullEvent event;

  if (!lull_scan_make_event (scan, LULL_EVENT_RANGE, lull_int (row, START), find_stop (scan, stops, row), &event))
    return;
  event.name = lull_scan_name_constant (scan, name);
  lull_batch_add (scan->batch, lull_nsys_thread_track (scan, LULL_TRACK_LIBRARY, title, global_pid), &event);
}

void
lull_nsys_read_queue_packet (LullScan *scan, LullRow row)
{
  static const LullQuery stops = { "WDDM_QUEUE_PACKET_STOP_EVENTS", "context", "start context", "submitSequence" };
  static const char *const names[] = {
    "Render packet", "Deferred packet", "System packet", "Flip packet",
    "Wait packet",   "Signal packet",   "Device packet", "Software packet",
  };
  guint64 type = lull_int (row, TYPE);

  add_packet (scan, row, &stops, type < G_N_ELEMENTS (names) ? names[type] : "Packet");
}

void
lull_nsys_read_dma_packet (LullScan *scan, LullRow row)
{
  static const LullQuery stops = { "WDDM_DMA_PACKET_STOP_EVENTS", "context", "start context", "uliCompletionId" };

  add_packet (scan, row, &stops, "DMA packet");
}
