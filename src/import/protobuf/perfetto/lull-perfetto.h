#pragma once

/* A Perfetto trace is read twice. A packet's time, track and names depend on the packets before it, so the cores first
 * take turns to follow that state, and note where each event lies. Then they decode the events. */

#include "import/protobuf/lull-proto-trace.h"

/* An event's key is the offset of its packet, and above that the number of the names that were in force there. */
#define LULL_PERFETTO_OFFSET_BITS 40

#define LULL_PERFETTO_NO_END G_MININT64

typedef enum
{
  LULL_PERFETTO_SLICE,
  LULL_PERFETTO_INSTANT,
  LULL_PERFETTO_READING,
  LULL_PERFETTO_GPU_STAGE,
  LULL_PERFETTO_GPU_READINGS,
} LullPerfettoKind;

typedef struct
{
  guint64 key;
  gint64 start_ns;
  union
  {
    gint64 end_ns;
    double reading;
  };
  guint32 track; /* its position among the tracks */
  guint8 kind;   /* LullPerfettoKind */
} LullPerfettoEvent;

/* The beginnings and ends of one track that are not paired yet. Starts as zeros. */
typedef struct
{
  GArray *edges;
  gint64 depth;
  gboolean is_tangled; /* only the whole file can tell */
} LullPerfettoPairs;

typedef struct
{
  guint64 uuid;
  guint32 position;
  guint64 parent;
  LullJsonValue name;
  LullWire process, thread; /* their descriptors; empty unless it is the track of one */
  LullPerfettoPairs pairs;

  /* Of a counter */
  gboolean is_counter;
  gboolean is_incremental;
  double multiplier;
  double sum;
  const char *unit;

  /* Known after the first reading */
  gint64 pid;
  gint64 tid;
} LullPerfettoTrack;

/* What a sequence of packets defines once and then refers to by number. */
typedef enum
{
  LULL_INTERNED_CATEGORY,
  LULL_INTERNED_NAME,
  LULL_INTERNED_ANNOTATION_NAME,
  LULL_INTERNED_ANNOTATION_STRING,
  LULL_INTERNED_CONTEXT,
  LULL_INTERNED_GPU_SPECIFICATION,
  LULL_INTERNED_KERNEL,
  LULL_INTERNED_LAUNCH_ARGUMENT_NAME,
  LULL_INTERNED_COUNTER_DESCRIPTOR,
  LULL_INTERNED_GPU_COUNTER, /* by its descriptor's iid, or 0, above 24 bits of its id */
  LULL_INTERNED_OLD_STAGE,
  LULL_N_INTERNED_KINDS
} LullInternedKind;

typedef struct
{
  LullJsonValue name;
  LullWire message;
  gboolean is_noted; /* as the name of an annotation, by a record */
} LullInterned;

typedef struct _LullPerfettoClocks LullPerfettoClocks;

typedef struct
{
  GMappedFile *file;
  GArray *blocks;       /* the file's bytes, and after them those of each inflated packet */
  GPtrArray *names;     /* LullIdMap of LullInterned; a sequence starts a new one when it clears its state */
  GPtrArray *tracks;    /* LullPerfettoTrack */
  GHashTable *by_uuid;  /* the same */
  GHashTable *launches; /* the id of a GPU stage → that of the first one that its call submitted, if another */
  LullPerfettoClocks *clocks;
  GArray *events; /* LullPerfettoEvent */
  gboolean is_cut_off;
} LullPerfetto;

/* lull-perfetto-packets.c */

/* The first reading. Without a @builder it keeps no events, since details need only the names, and stops at the first
 * packet past @n_bytes. */
LullPerfetto *lull_perfetto_open (const char *path, guint64 n_bytes, LullBuilder *builder, GError **error);
void lull_perfetto_free (LullPerfetto *self);

/* Returns: an empty message if @key leads nowhere. */
LullWire lull_perfetto_get_packet (const LullPerfetto *self, guint64 key);

/* lull-perfetto-names.c */
void lull_interned_add_data (LullIdMap *names, LullWire interned_data);
void lull_interned_add_gpu_counters (LullIdMap *names, guint64 descriptor_iid, LullWire descriptor);
void lull_interned_add_old_specifications (LullIdMap *names, LullWire specifications);

/* Returns: the names that were in force at @key. */
LullIdMap *lull_perfetto_get_names (const LullPerfetto *self, guint64 key);

static inline guint64
lull_interned_get_id (LullInternedKind kind, guint64 iid)
{
  return iid * LULL_N_INTERNED_KINDS + kind;
}

/* Returns: an empty entry if there is none. */
static inline const LullInterned *
lull_interned_get (LullIdMap *names, LullInternedKind kind, guint64 iid)
{
  static const LullInterned missing;
  const LullInterned *entry = lull_id_map_get (names, lull_interned_get_id (kind, iid));

  return entry != NULL ? entry : &missing;
}

LullJsonValue lull_interned_get_gpu_counter (LullIdMap *names, guint64 descriptor_iid, guint64 id);

/* lull-perfetto-clocks.c */
LullPerfettoClocks *lull_perfetto_clocks_new (void);
void lull_perfetto_clocks_free (LullPerfettoClocks *self);
void lull_perfetto_clocks_add_snapshot (LullPerfettoClocks *self, guint32 sequence, LullWire snapshot);

/* Call it for every timestamp, as some clocks count from the one before. @id is 0 for the trace's own clock. */
gboolean lull_perfetto_clocks_convert (LullPerfettoClocks *self, guint32 sequence, guint32 id, guint64 timestamp,
                                       gint64 *time_ns);
LullClock lull_perfetto_clocks_describe (LullPerfettoClocks *self);

/* lull-perfetto-pairs.c */

/* The slice is the last of @events. */
void lull_perfetto_pairs_begin (LullPerfettoPairs *self, GArray *events);
void lull_perfetto_pairs_end (LullPerfettoPairs *self, GArray *events, gint64 time_ns);

/* Returns: how many ends have no beginning. */
guint64 lull_perfetto_pairs_finish (LullPerfettoPairs *self, GArray *events);

/* lull-perfetto-events.c */

/* Fills the launches, unless the stages name their calls themselves. */
void lull_perfetto_link_stages (LullPerfetto *self);
void lull_perfetto_decode (const LullPerfetto *self, const LullPerfettoEvent *event, GArray *records);

/* lull-perfetto-args.c */
typedef struct
{
  LullJsonValue name;
  LullJsonValue text; /* absent unless the value is a string */
  LullWireField value;
} LullPerfettoAnnotation;

void lull_perfetto_annotation_read (LullPerfettoAnnotation *self, LullIdMap *names, const LullWireField *holder);

/* Whether enough of the file was read to know all names that the arguments at @key use. */
gboolean lull_perfetto_knows_args (const LullPerfetto *self, guint64 key);

/* A LullChromeArgsFunc. */
void lull_perfetto_write_args (gpointer perfetto, const LullChromeRecord *record, GString *json);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullPerfetto, lull_perfetto_free)
