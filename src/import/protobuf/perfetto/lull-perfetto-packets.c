/* The first reading, which follows the state of each sequence of packets. */

#include "import/protobuf/perfetto/lull-perfetto-fields.h"
#include "import/protobuf/perfetto/lull-perfetto-headers.h"
#include "import/protobuf/perfetto/lull-perfetto.h"

#include <glib/gi18n-lib.h>
#include <zlib.h>

#define MAX_TRACKS 5000000
#define MAX_NAME_TABLES 1000000
#define MAX_EVENTS (G_MAXUINT32 / 4)

#define PIECE_BYTES (512 << 10)

/* Of the time that opening takes. */
#define FIRST_READING_SHARE 0.4

/* Compressed packets stay in memory. */
#define MAX_INFLATED_BYTES (G_GUINT64_CONSTANT (4) << 30)
#define FREE_INFLATED_BYTES (64 << 20)
#define MAX_EXPANSION 100
#define INFLATE_STEP_BYTES (256 << 10)

typedef struct
{
  guint64 offset;
  LullWire bytes;
  guint8 *owned; /* nullable */
} Block;

typedef struct
{
  guint32 id;
  guint32 names; /* the position of its table; 0, the empty one, until it interns something */
  guint32 clock;
  guint64 track;
  gboolean has_packets;
} Sequence;

/* Kinds of data that have no place on Lull's timeline. */
static const struct
{
  guint32 field;
  const char *name;
} unshown[] = {
  { 1, "ftrace_events" }, { 5, "chrome_events" },   { 7, "sys_stats" },
  { 9, "process_stats" }, { 37, "profile_packet" }, { 54, "streaming_profile_packet" },
  { 66, "perf_sample" },  { 95, "etw_events" },     { PACKET_TRACK_EVENT, "legacy track events" },
};

typedef struct
{
  LullPerfetto *perfetto;
  LullBuilder *builder; /* nullable */
  GHashTable *sequences;
  Sequence *sequence;       /* of the packet at hand */
  LullPerfettoTrack *track; /* the latest; nullable */
  guint64 n_bytes;          /* of all blocks */
  guint64 n_unreadable;
  guint64 n_timeless;
  guint64 n_unshown[G_N_ELEMENTS (unshown)];
  GError *error;
} Walk;

/* The file's own packets, on their way through all cores. */
typedef struct
{
  Walk *walk;
  Block file;
  LullWire rest;      /* what the walk has yet to pass */
  GPtrArray *headers; /* of each worker: LullPerfettoHeader */
} Pieces;

static void
fail_at_limit (Walk *self)
{
  if (self->error == NULL)
    g_set_error (&self->error, LULL_ERROR, LULL_ERROR_LIMIT,
                 _ ("The trace has more tracks, events or compressed data than Lull can hold."));
}

static void
count_unshown (Walk *self, guint32 field)
{
  for (gsize i = 0; i < G_N_ELEMENTS (unshown); i++)
    self->n_unshown[i] += unshown[i].field == field;
}

static LullPerfettoTrack *
get_track (Walk *self, guint64 uuid)
{
  LullPerfetto *perfetto = self->perfetto;

  if (self->track == NULL || self->track->uuid != uuid)
    self->track = g_hash_table_lookup (perfetto->by_uuid, &uuid);
  if (self->track != NULL)
    return self->track;

  self->track = g_new (LullPerfettoTrack, 1);
  *self->track = (LullPerfettoTrack){ uuid, perfetto->tracks->len, .multiplier = 1, .unit = "" };
  g_ptr_array_add (perfetto->tracks, self->track);
  g_hash_table_add (perfetto->by_uuid, self->track);
  if (perfetto->tracks->len > MAX_TRACKS)
    fail_at_limit (self);
  return self->track;
}

static void
describe_counter (LullPerfettoTrack *track, LullWire counter)
{
  guint64 unit = lull_wire_find_varint (counter, COUNTER_UNIT, 0);

  track->is_counter = TRUE;
  track->is_incremental = lull_wire_find_varint (counter, COUNTER_IS_INCREMENTAL, 0) != 0;
  track->multiplier = (double) MAX ((gint64) lull_wire_find_varint (counter, COUNTER_MULTIPLIER, 1), 1);
  if (unit == COUNTER_UNIT_NS || unit == COUNTER_UNIT_BYTES)
    track->unit = unit == COUNTER_UNIT_NS ? "ns" : "B";
}

/* A track can be described again with less: rocprofv3 does so for its main thread. */
static void
read_descriptor (Walk *self, LullWire descriptor)
{
  LullPerfettoTrack *track = get_track (self, lull_wire_find_varint (descriptor, TRACK_UUID, 0));
  LullWireField field;

  while (lull_wire_next (&descriptor, &field))
    if (field.number == TRACK_PARENT_UUID)
      track->parent = field.value;
    else if (field.number == TRACK_NAME || field.number == TRACK_STATIC_NAME || field.number == TRACK_ATRACE_NAME)
      track->name = lull_proto_text (&field);
    else if (field.number == TRACK_PROCESS)
      track->process = lull_wire_enter (&field);
    else if (field.number == TRACK_THREAD)
      track->thread = lull_wire_enter (&field);
    else if (field.number == TRACK_COUNTER)
      describe_counter (track, lull_wire_enter (&field));
}

static LullIdMap *
edit_names (Walk *self)
{
  GPtrArray *names = self->perfetto->names;

  if (self->sequence->names == 0)
    {
      self->sequence->names = names->len;
      g_ptr_array_add (names, lull_id_map_new ());
    }
  if (names->len > MAX_NAME_TABLES)
    fail_at_limit (self);
  return names->pdata[self->sequence->names];
}

static LullPerfettoEvent *
add_event (Walk *self, guint64 offset, LullPerfettoKind kind, gint64 time_ns, const LullPerfettoTrack *track)
{
  GArray *events = self->perfetto->events;
  LullPerfettoEvent *event;

  if (events->len == MAX_EVENTS)
    fail_at_limit (self);
  g_array_set_size (events, events->len + 1);
  event = &g_array_index (events, LullPerfettoEvent, events->len - 1);
  *event = (LullPerfettoEvent){
    .key = (guint64) self->sequence->names << LULL_PERFETTO_OFFSET_BITS | offset,
    .start_ns = time_ns,
    .end_ns = LULL_PERFETTO_NO_END,
    .track = track != NULL ? track->position : 0,
    .kind = kind,
  };
  return event;
}

static void
read_track_event (Walk *self, const LullPerfettoHeader *packet, guint64 offset, gint64 time_ns)
{
  LullPerfettoTrack *track;

  if (packet->is_event_damaged)
    {
      self->n_unreadable++;
      return;
    }

  track = get_track (self, packet->has_track ? packet->track : self->sequence->track);
  if (packet->type == TYPE_BEGIN)
    {
      add_event (self, offset, LULL_PERFETTO_SLICE, time_ns, track);
      lull_perfetto_pairs_begin (&track->pairs, self->perfetto->events);
    }
  else if (packet->type == TYPE_END)
    lull_perfetto_pairs_end (&track->pairs, self->perfetto->events, time_ns);
  else if (packet->type == TYPE_INSTANT)
    add_event (self, offset, LULL_PERFETTO_INSTANT, time_ns, track);
  else if (packet->type == TYPE_COUNTER)
    {
      track->sum = (track->is_incremental ? track->sum : 0) + packet->reading * track->multiplier;
      add_event (self, offset, LULL_PERFETTO_READING, time_ns, track)->reading = track->sum;
    }
  else
    count_unshown (self, PACKET_TRACK_EVENT);
}

static void
read_gpus (Walk *self, LullWire info)
{
  LullWireField field;

  for (gint64 gpu = 0; gpu < G_MAXUINT16 && lull_wire_next (&info, &field); gpu += field.number == GPU_INFO_GPUS)
    {
      g_autofree char *name = lull_wire_find_text (lull_wire_enter (&field), GPU_INFO_NAME);

      if (field.number == GPU_INFO_GPUS)
        lull_builder_set_gpu (self->builder, gpu, &(LullGpuFacts){ .name = name });
    }
}

/* A full buffer that discards, as rocprofv3's does, loses the rest of the recording. */
static void
read_stats (Walk *self, LullWire stats)
{
  LullWireField field;

  while (lull_wire_next (&stats, &field))
    if (field.number == STATS_BUFFERS
        && lull_wire_find_varint (lull_wire_enter (&field), STATS_CHUNKS_DISCARDED, 0) > 0)
      self->perfetto->is_cut_off = TRUE;
}

/* For the few packets of which the header does not say enough. */
static LullWire
get_field (const Walk *self, guint64 offset, guint32 number)
{
  return lull_wire_find_message (lull_perfetto_get_packet (self->perfetto, offset), number);
}

static void
read_data (Walk *self, const LullPerfettoHeader *packet, guint64 offset)
{
  guint32 kind = packet->kind;
  gint64 time_ns = 0;
  gboolean has_time = packet->has_timestamp && kind != PACKET_CLOCK_SNAPSHOT
                      && lull_perfetto_clocks_convert (self->perfetto->clocks, packet->sequence,
                                                       packet->clock != 0 ? packet->clock : self->sequence->clock,
                                                       packet->timestamp, &time_ns);

  if (kind == PACKET_TRACK_EVENT && has_time)
    read_track_event (self, packet, offset, time_ns);
  else if ((kind == PACKET_GPU_STAGE || kind == PACKET_GPU_COUNTER) && has_time)
    add_event (self, offset, kind == PACKET_GPU_STAGE ? LULL_PERFETTO_GPU_STAGE : LULL_PERFETTO_GPU_READINGS, time_ns,
               NULL);
  else if (kind == PACKET_TRACK_EVENT)
    self->n_timeless++;
  else if (kind == PACKET_TRACK_DESCRIPTOR)
    read_descriptor (self, get_field (self, offset, kind));
  else if (kind == PACKET_CLOCK_SNAPSHOT)
    lull_perfetto_clocks_add_snapshot (self->perfetto->clocks, packet->sequence, get_field (self, offset, kind));
  else if (kind == PACKET_GPU_INFO)
    read_gpus (self, get_field (self, offset, kind));
  else if (kind == PACKET_TRACE_STATS)
    read_stats (self, get_field (self, offset, kind));
  else
    count_unshown (self, kind);
}

static void
read_definitions (Walk *self, guint64 offset)
{
  LullWire defaults = get_field (self, offset, PACKET_DEFAULTS);
  LullWire interned = get_field (self, offset, PACKET_INTERNED_DATA);

  if (defaults.at != NULL)
    {
      self->sequence->clock = lull_wire_find_varint (defaults, DEFAULTS_CLOCK_ID, 0);
      self->sequence->track =
          lull_wire_find_varint (lull_wire_find_message (defaults, DEFAULTS_TRACK_EVENT), EVENT_TRACK_UUID, 0);
    }
  if (lull_wire_left (&interned) > 0)
    lull_interned_add_data (edit_names (self), interned);
}

static void
follow_sequence (Walk *self, const LullPerfettoHeader *packet, guint64 offset)
{
  LullWireField inline_names;

  if (self->sequence == NULL || self->sequence->id != packet->sequence)
    self->sequence = g_hash_table_lookup (self->sequences, GUINT_TO_POINTER (packet->sequence));
  if (self->sequence == NULL)
    {
      self->sequence = g_new0 (Sequence, 1);
      self->sequence->id = packet->sequence;
      g_hash_table_insert (self->sequences, GUINT_TO_POINTER (packet->sequence), self->sequence);
    }

  /* The first packet of a sequence always claims a gap before it. */
  self->n_unreadable += packet->follows_gap && self->sequence->has_packets;
  if (packet->clears)
    *self->sequence = (Sequence){ packet->sequence };
  self->sequence->has_packets = TRUE;
  if (packet->has_definitions)
    read_definitions (self, offset);

  /* Older sources put names into the event itself. */
  if (packet->kind == PACKET_GPU_COUNTER
      && lull_wire_find (get_field (self, offset, packet->kind), GPU_COUNTER_DESCRIPTOR, LULL_WIRE_BYTES,
                         &inline_names))
    lull_interned_add_gpu_counters (edit_names (self), 0, lull_wire_enter (&inline_names));
  if (packet->kind == PACKET_GPU_STAGE && self->sequence->names == 0
      && lull_wire_find (get_field (self, offset, packet->kind), STAGE_OLD_SPECIFICATIONS, LULL_WIRE_BYTES,
                         &inline_names))
    lull_interned_add_old_specifications (edit_names (self), lull_wire_enter (&inline_names));
}

static Block
add_block (Walk *self, LullWire bytes, guint8 *owned)
{
  Block block = { self->n_bytes, bytes, owned };

  g_array_append_val (self->perfetto->blocks, block);
  self->n_bytes += lull_wire_left (&bytes);
  return block;
}

/* Adds a block with as much as could be inflated. */
static Block
inflate_packets (Walk *self, LullWire packed)
{
  guint64 file_size = g_mapped_file_get_length (self->perfetto->file);
  guint64 limit = file_size + MIN (MAX_INFLATED_BYTES, FREE_INFLATED_BYTES + file_size * MAX_EXPANSION);
  z_stream stream = { .next_in = (Bytef *) packed.at, .avail_in = MIN (lull_wire_left (&packed), G_MAXUINT) };
  int status = inflateInit (&stream);
  guint8 *bytes = NULL;

  while (status == Z_OK && self->n_bytes + stream.total_out <= limit)
    {
      stream.avail_out = CLAMP (stream.total_out, INFLATE_STEP_BYTES, FREE_INFLATED_BYTES);
      bytes = g_realloc (bytes, stream.total_out + stream.avail_out);
      stream.next_out = bytes + stream.total_out;
      status = inflate (&stream, Z_NO_FLUSH);
    }
  if (self->n_bytes + stream.total_out > limit)
    fail_at_limit (self);
  self->n_unreadable += status != Z_STREAM_END;
  bytes = g_realloc (bytes, stream.total_out);

  LullWire inflated = lull_wire_new (bytes, stream.total_out);

  inflateEnd (&stream);
  return add_block (self, inflated, bytes);
}

static void read_until (Walk *self, const Block *block, LullWire *rest, const guint8 *end);

static void
read_compressed (Walk *self, guint64 offset)
{
  Block block = inflate_packets (self, get_field (self, offset, PACKET_COMPRESSED));
  LullWire rest = block.bytes;

  read_until (self, &block, &rest, rest.end);
  self->n_unreadable += rest.damaged;
}

static void
read_packet (Walk *self, const Block *block, const LullPerfettoHeader *packet)
{
  guint64 offset = block->offset + (packet->start - block->bytes.at);

  if (packet->is_damaged)
    self->n_unreadable++;
  else if (packet->kind == PACKET_COMPRESSED && block->offset == 0)
    read_compressed (self, offset);
  else if (packet->kind == PACKET_ZSTD_COMPRESSED)
    g_set_error (&self->error, LULL_ERROR, LULL_ERROR_TOOL,
                 _ ("The trace has packets compressed with zstd; unpack them with “traceconv decompress_packets”."));
  else
    {
      follow_sequence (self, packet, offset);
      if (self->builder != NULL)
        read_data (self, packet, offset);
    }
}

/* Reads the packets in @rest that start before @end. */
static void
read_until (Walk *self, const Block *block, LullWire *rest, const guint8 *end)
{
  LullPerfettoHeader packet;

  for (guint n_packets = 1; self->error == NULL && rest->at != rest->end && rest->at < end; n_packets++)
    {
      if (lull_perfetto_header_read (&packet, rest))
        read_packet (self, block, &packet);
      if (n_packets % LULL_PROTO_JOB_EVENTS == 0 && self->builder != NULL && self->error == NULL)
        lull_builder_check (self->builder, &self->error);
    }
}

/* Guesses where the piece's first packet starts, and parses ahead in parallel. If the guess proves wrong, the piece is
 * parsed again from the true start. */
static gboolean
read_piece (LullBatch *batch, guint job, guint worker, gpointer data, GError **error)
{
  Pieces *pieces = data;
  Walk *self = pieces->walk;
  GArray *headers = pieces->headers->pdata[worker];
  gsize from = (gsize) job * PIECE_BYTES;
  LullWire piece =
      lull_wire_new (pieces->file.bytes.at + from, MIN (PIECE_BYTES, lull_wire_left (&pieces->file.bytes) - from));
  const guint8 *guessed_end = lull_perfetto_headers_guess (headers, piece);
  const LullPerfettoHeader *packets = (const LullPerfettoHeader *) (gpointer) headers->data;
  const guint8 *guessed_start = headers->len > 0 ? packets->start : guessed_end;

  lull_batch_wait_turn (batch);
  if (!lull_builder_check (self->builder, error))
    return FALSE;
  read_until (self, &pieces->file, &pieces->rest, guessed_start);
  if (pieces->rest.at == guessed_start)
    {
      for (guint i = 0; i < headers->len && self->error == NULL; i++)
        read_packet (self, &pieces->file, &packets[i]);
      pieces->rest.at = guessed_end;
    }
  read_until (self, &pieces->file, &pieces->rest, piece.end);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}

static void
report (Walk *self)
{
  GPtrArray *tracks = self->perfetto->tracks;
  guint64 n_unmatched = 0;

  for (guint i = 0; i < tracks->len; i++)
    n_unmatched +=
        lull_perfetto_pairs_finish (&((LullPerfettoTrack *) tracks->pdata[i])->pairs, self->perfetto->events);
  lull_builder_add_notice (self->builder, LULL_NOTICE_UNMATCHED, n_unmatched, NULL);
  lull_builder_add_notice (self->builder, LULL_NOTICE_UNREADABLE, self->n_unreadable, NULL);
  lull_builder_add_notice (self->builder, LULL_NOTICE_NO_TIME, self->n_timeless, NULL);
  lull_builder_add_notice (self->builder, LULL_NOTICE_CUT_OFF, self->perfetto->is_cut_off, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (unshown); i++)
    if (self->n_unshown[i] > 0)
      lull_builder_add_notice (self->builder, LULL_NOTICE_NOT_SHOWN, self->n_unshown[i], unshown[i].name);
}

static gboolean
read_whole (Walk *self, Block file, GError **error)
{
  g_autoptr (GPtrArray) headers = lull_proto_new_buffers (sizeof (LullPerfettoHeader));
  Pieces pieces = { self, file, file.bytes, headers };

  lull_builder_expect (self->builder, FIRST_READING_SHARE);
  if (!lull_builder_run (self->builder, (lull_wire_left (&file.bytes) + PIECE_BYTES - 1) / PIECE_BYTES, read_piece,
                         &pieces, error))
    return FALSE;
  lull_builder_expect (self->builder, 1);
  self->perfetto->is_cut_off |= pieces.rest.damaged;
  report (self);
  return TRUE;
}

static gboolean
read_beginning (Walk *self, Block file, guint64 n_bytes, GError **error)
{
  LullWire rest = file.bytes;

  read_until (self, &file, &rest, n_bytes < lull_wire_left (&rest) ? rest.at + n_bytes : rest.end);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, self->error);
  return FALSE;
}

static void
free_track (gpointer data)
{
  LullPerfettoTrack *track = data;

  g_clear_pointer (&track->pairs.edges, g_array_unref);
  g_free (track);
}

static void
clear_block (gpointer data)
{
  g_free (((Block *) data)->owned);
}

/* Unlike g_int64_hash() in older versions of GLib, it uses the upper half too. */
static guint
hash_uuid (gconstpointer key)
{
  return (*(const guint64 *) key * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> 32;
}

LullPerfetto *
lull_perfetto_open (const char *path, guint64 n_bytes, LullBuilder *builder, GError **error)
{
  GMappedFile *file = g_mapped_file_new (path, FALSE, error);
  g_autoptr (GHashTable) sequences = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (LullPerfetto) self = NULL;
  Walk walk = { .builder = builder, .sequences = sequences };

  if (file == NULL)
    return NULL;
  walk.perfetto = self = g_new (LullPerfetto, 1);
  *self = (LullPerfetto){
    .file = file,
    .blocks = g_array_new (FALSE, FALSE, sizeof (Block)),
    .names = g_ptr_array_new_with_free_func ((GDestroyNotify) lull_id_map_free),
    .tracks = g_ptr_array_new_with_free_func (free_track),
    .by_uuid = g_hash_table_new (hash_uuid, g_int64_equal),
    .launches = g_hash_table_new (NULL, NULL),
    .clocks = lull_perfetto_clocks_new (),
    .events = g_array_new (FALSE, FALSE, sizeof (LullPerfettoEvent)),
  };
  g_array_set_clear_func (self->blocks, clear_block);
  g_ptr_array_add (self->names, lull_id_map_new ());

  Block whole = add_block (&walk, lull_proto_map (file), NULL);
  gboolean is_read = builder != NULL ? read_whole (&walk, whole, error) : read_beginning (&walk, whole, n_bytes, error);

  return is_read ? g_steal_pointer (&self) : NULL;
}

void
lull_perfetto_free (LullPerfetto *self)
{
  g_array_unref (self->events);
  lull_perfetto_clocks_free (self->clocks);
  g_hash_table_unref (self->launches);
  g_hash_table_unref (self->by_uuid);
  g_ptr_array_unref (self->tracks);
  g_ptr_array_unref (self->names);
  g_array_unref (self->blocks);
  g_mapped_file_unref (self->file);
  g_free (self);
}

static int
locate_in_block (gconstpointer key, gconstpointer element)
{
  guint64 offset = *(const guint64 *) key;
  const Block *block = element;

  return (offset >= block->offset + lull_wire_left (&block->bytes)) - (offset < block->offset);
}

LullWire
lull_perfetto_get_packet (const LullPerfetto *self, guint64 key)
{
  guint64 offset = key & ((G_GUINT64_CONSTANT (1) << LULL_PERFETTO_OFFSET_BITS) - 1);
  const Block *block = bsearch (&offset, self->blocks->data, self->blocks->len, sizeof (Block), locate_in_block);
  LullWireField field;
  LullWire rest;

  if (block == NULL)
    return lull_wire_new (NULL, 0);
  rest = block->bytes;
  rest.at += offset - block->offset;
  return lull_wire_next (&rest, &field) ? lull_wire_enter (&field) : lull_wire_new (NULL, 0);
}
