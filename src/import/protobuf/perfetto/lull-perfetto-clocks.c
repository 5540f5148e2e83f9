/* Puts the timestamps of all clocks on the one that counts from boot. Sums wrap, which only damage makes them do. */

#include "import/protobuf/perfetto/lull-perfetto-fields.h"
#include "import/protobuf/perfetto/lull-perfetto.h"

#define REALTIME 1
#define BOOTTIME 6

/* These mean another clock in each sequence. */
#define FIRST_SCOPED_ID 64
#define LAST_SCOPED_ID 127

typedef struct
{
  guint64 key;
  guint64 unit_ns;
  guint64 offset_ns;
  guint64 last;
  gboolean is_incremental;
} Clock;

struct _LullPerfettoClocks
{
  GHashTable *clocks; /* Clock */
  guint64 latest_key;
  Clock *latest; /* the clock with that key; nullable */
  guint32 primary;
  gboolean has_boot;
};

LullPerfettoClocks *
lull_perfetto_clocks_new (void)
{
  LullPerfettoClocks *self = g_new0 (LullPerfettoClocks, 1);

  self->clocks = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->primary = BOOTTIME;
  return self;
}

void
lull_perfetto_clocks_free (LullPerfettoClocks *self)
{
  g_hash_table_unref (self->clocks);
  g_free (self);
}

static gboolean
is_scoped (guint32 id)
{
  return id >= FIRST_SCOPED_ID && id <= LAST_SCOPED_ID;
}

/* The low half is what the table hashes. */
static guint64
make_key (guint32 sequence, guint32 id)
{
  return is_scoped (id) ? (guint64) id << 32 | (guint32) (sequence * 2 + id) : id;
}

static Clock *
find (LullPerfettoClocks *self, guint64 key)
{
  if (self->latest_key != key)
    self->latest = g_hash_table_lookup (self->clocks, GSIZE_TO_POINTER (key));
  self->latest_key = key;
  return self->latest;
}

static Clock
read_clock (guint32 sequence, LullWire message)
{
  return (Clock){
    .key = make_key (sequence, lull_wire_find_varint (message, SNAPSHOT_CLOCK_ID, 0)),
    .unit_ns = MAX (lull_wire_find_varint (message, SNAPSHOT_UNIT_NS, 1), 1),
    .last = lull_wire_find_varint (message, SNAPSHOT_TIMESTAMP, 0),
    .is_incremental = lull_wire_find_varint (message, SNAPSHOT_IS_INCREMENTAL, 0) != 0,
  };
}

/* By the best of the snapshot's clocks: the boot clock, one that is known already, or any that all sequences share. */
static guint64
find_snapshot_time (LullPerfettoClocks *self, guint32 sequence, LullWire snapshot)
{
  guint64 time_ns = 0;
  LullWireField field;
  int best = 0;

  while (lull_wire_next (&snapshot, &field))
    if (field.number == SNAPSHOT_CLOCKS)
      {
        Clock clock = read_clock (sequence, lull_wire_enter (&field));
        gboolean is_shared = clock.key <= G_MAXUINT32;
        const Clock *known = is_shared ? find (self, clock.key) : NULL;
        int rank = 1 + is_shared + (known != NULL) + 2 * (clock.key == BOOTTIME);

        if (rank > best)
          time_ns = clock.last * clock.unit_ns + (known != NULL ? known->offset_ns : 0);
        best = MAX (best, rank);
      }
  return time_ns;
}

void
lull_perfetto_clocks_add_snapshot (LullPerfettoClocks *self, guint32 sequence, LullWire snapshot)
{
  guint64 time_ns = find_snapshot_time (self, sequence, snapshot);
  LullWireField field;

  while (lull_wire_next (&snapshot, &field))
    if (lull_wire_is (&field, SNAPSHOT_PRIMARY_CLOCK, LULL_WIRE_VARINT) && field.value != 0)
      self->primary = field.value;
    else if (field.number == SNAPSHOT_CLOCKS)
      {
        Clock *clock = g_new (Clock, 1);

        *clock = read_clock (sequence, lull_wire_enter (&field));
        clock->offset_ns = time_ns - clock->last * clock->unit_ns;
        self->has_boot |= clock->key == BOOTTIME;
        self->latest = clock;
        self->latest_key = clock->key;
        g_hash_table_insert (self->clocks, GSIZE_TO_POINTER (clock->key), clock);
      }
}

gboolean
lull_perfetto_clocks_convert (LullPerfettoClocks *self, guint32 sequence, guint32 id, guint64 timestamp,
                              gint64 *time_ns)
{
  Clock *clock = find (self, make_key (sequence, id != 0 ? id : self->primary));

  if (clock != NULL && clock->is_incremental)
    {
      clock->last += timestamp;
      timestamp = clock->last;
    }
  if (clock != NULL)
    timestamp = timestamp * clock->unit_ns + clock->offset_ns;
  *time_ns = (gint64) timestamp;
  return (clock != NULL || !is_scoped (id)) && *time_ns >= -LULL_TIME_MAX && *time_ns <= LULL_TIME_MAX;
}

/* PyTorch gives the time since the epoch as both. */
LullClock
lull_perfetto_clocks_describe (LullPerfettoClocks *self)
{
  const Clock *real = find (self, REALTIME);
  LullClock clock = { 0 };

  if (real == NULL)
    return clock;
  clock.to_utc_ns = (gint64) (0 - real->offset_ns);
  clock.known = LULL_CLOCK_UTC | (self->has_boot && clock.to_utc_ns != 0 ? LULL_CLOCK_BOOT : 0);
  return clock.to_utc_ns > -LULL_TIME_MAX && clock.to_utc_ns < LULL_TIME_MAX ? clock : (LullClock){ 0 };
}
