#pragma once

/* What the first reading needs of each packet. None of it depends on other packets, so any thread may find it. */

#include "import/protobuf/lull-wire.h"

#include <stdbool.h>

typedef struct
{
  const guint8 *start; /* of the field that holds the packet */
  guint64 timestamp;
  guint32 sequence;
  guint32 clock;
  guint32 kind; /* the field that holds its data */

  /* Of a track event */
  guint32 type;
  guint64 track;
  double reading;

  bool is_damaged;
  bool has_timestamp;
  bool has_track;
  bool has_definitions; /* interned data or defaults */
  bool clears;
  bool follows_gap;
  bool is_event_damaged;
} LullPerfettoHeader;

/* Takes the next packet from @trace. FALSE at its end, and at a packet that is cut off. */
gboolean lull_perfetto_header_read (LullPerfettoHeader *self, LullWire *trace);

/* Fills @headers with the whole packets in @piece, which may begin and end inside others. Nothing marks the start of a
 * packet, so the first one is a guess that the caller must check.
 * Returns: where the last one ends */
const guint8 *lull_perfetto_headers_guess (GArray *headers, LullWire piece);
