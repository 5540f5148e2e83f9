#pragma once

/* The container of an Nsight Systems report, as docs/reports.md describes it. Any thread may read an open one. */

#include "import/protobuf/lull-wire.h"
#include "model/lull-error.h"

#define LULL_REP_MAGIC "NVIDIA Tegra Profiler Report"

/* The fields of a block. */
#define LULL_REP_EVENT 1
#define LULL_REP_GENERIC_EVENT 2

typedef struct
{
  guint64 offset;
  guint32 packed_size;
  guint32 plain_size;
} LullRepBlock;

typedef struct _LullRepBlocks LullRepBlocks;

typedef struct
{
  char *title;

  /* Messages, which are empty where the report lacks them. */
  LullWire session;
  LullWire counts;
  LullWire threads;
  LullWire target;
  LullWire clocks;
  LullWire recorder;

  LullRepBlock schemas; /* of NVTX payloads; zero without any */
  LullRepBlock strings;
  guint n_strings;
  guint n_blocks;
  guint records_per_block; /* the last block may have fewer */
  guint64 n_records;
  guint64 n_generic_events;

  /* private */
  int fd;
  LullRepBlocks *blocks;
  GPtrArray *messages;
} LullRepFile;

/* Room to unpack a block in. Start with a zeroed one. */
typedef struct
{
  guint8 *bytes;
  gsize size;
} LullRepBuffer;

/* Reads the small parts. */
LullRepFile *lull_rep_file_open (const char *path, const char *title, GError **error);
void lull_rep_file_free (LullRepFile *self);

/* Returns: the message in @block, which lasts until @buffer is used again; a damaged one if it cannot be unpacked */
LullWire lull_rep_file_unpack (const LullRepFile *self, const LullRepBlock *block, LullRepBuffer *buffer);

/* The same for a block of records, by its number. */
LullWire lull_rep_file_get_records (const LullRepFile *self, guint block, LullRepBuffer *buffer);

/* How many records that block must hold. */
guint lull_rep_file_count_records (const LullRepFile *self, guint block);

/* Both return FALSE. */
gboolean lull_rep_file_fail (const LullRepFile *self, GError **error);
gboolean lull_rep_file_fail_with_limit (const LullRepFile *self, GError **error);

void lull_rep_buffer_clear (LullRepBuffer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullRepFile, lull_rep_file_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LullRepBuffer, lull_rep_buffer_clear)
