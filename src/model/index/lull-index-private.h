#pragma once

/* An index file is the chunks' data, then a directory of flat records, then a footer. All text is in the name table. */

#include "model/index/lull-chunk.h"
#include "model/index/lull-index.h"
#include "model/index/lull-store.h"
#include "model/lull-facts.h"

typedef struct
{
  gint32 rank;
  LullNameId file;
  guint64 run;
} LullOriginRecord;

typedef struct
{
  LullTrackKey key;
  guint32 first_lane;
  guint32 n_lanes;
  LullNameId process_name;
  LullNameId own_name; /* of the stream or thread; a counter's unit */
  gint64 pid;
  gint64 context;
  guint64 stream_kind;
  double scale;
  gint64 gpu_number;
  LullOriginRecord gpu_origin;
  LullOriginRecord process_origin;
} LullTrackRecord;

typedef struct
{
  guint32 first_chunk;
  guint32 n_chunks;
} LullLaneRecord;

typedef struct
{
  gint64 id;
  LullNameId name;
  LullNameId uuid;
  LullGpuFacts facts; /* without its text */
} LullGpuRecord;

typedef struct
{
  LullNameId key;
  LullNameId value;
  guint64 privacy;
} LullFactRecord;

typedef struct
{
  guint32 kind;
  LullNameId text;
  guint64 count;
} LullNoticeRecord;

typedef struct
{
  guint64 at : 48;
  guint64 privacy : 4;
  guint64 noun : 4;
  guint64 role : 8;
} LullNameRecord;

typedef enum
{
  LULL_SECTION_TRACKS,
  LULL_SECTION_LANES,
  LULL_SECTION_CHUNKS,
  LULL_SECTION_GPUS,
  LULL_SECTION_FACTS,
  LULL_SECTION_NOTICES,
  LULL_SECTION_OVERLONG,
  LULL_SECTION_NAMES,
  LULL_SECTION_TEXT,
  LULL_N_SECTIONS
} LullIndexSection;

typedef struct
{
  LullNameId format;
  guint32 is_complete;
  LullClock clock;
  LullSpan span; /* start > end without events */
  guint64 counts[LULL_N_EVENT_KINDS];
  gint64 kernel_ns;
  guint64 n_records[LULL_N_SECTIONS];
} LullDirectory;

struct _LullIndex
{
  GBytes *data;
  GBytes *directory;
  guint64 fingerprint; /* a hash of the directory */

  const LullDirectory *header;
  const LullTrackRecord *tracks;
  const LullLaneRecord *lanes;
  const LullChunk *chunks;
  const LullGpuRecord *gpus;
  const LullFactRecord *facts;
  const LullNoticeRecord *notices;
  const LullSpan *overlong; /* the work whose duration was cut, as the file has it */
  const LullNameRecord *names;
  const char *text;
};

/* Returns: (transfer full): an empty array for the records of a section. */
GArray *lull_section_new (LullIndexSection section);

/* Returns: (transfer full): the directory that holds @header and the sections, whose sizes it fills in. */
GBytes *lull_directory_join (LullDirectory header, GArray *const sections[LULL_N_SECTIONS]);

/* Checks that nothing in @directory leads outside it or @data. */
LullIndex *lull_index_new (GBytes *data, GBytes *directory, GError **error);

/* Appends the directory and the footer to the store that holds the index's data. */
gboolean lull_index_seal (const LullIndex *self, LullStore *store, GError **error);

LullName lull_index_get_name (const LullIndex *self, LullNameId id);

/* A view with the file's own times and names. */
LullLane lull_index_get_lane (const LullIndex *self, const LullTrackRecord *track, guint lane);

static inline guint
lull_index_count (const LullIndex *self, LullIndexSection section)
{
  return (guint) self->header->n_records[section];
}
