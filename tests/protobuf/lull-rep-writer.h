/* Writes Nsight Systems reports from lines of text, for tests and benchmarks. It accepts any text.
 *
 *   string cudaMalloc                   the next string; the first has the id 0
 *   event 1:48 108{1:10 2:0x14 7:0}     a record; `generic` likewise
 *   target 13{1:"uploads" 7:8}          more fields of that message; also session, counts, threads, clocks,
 *                                       recorder, schemas and offsets
 *   block 3                             the records in a block, if not 7,000
 *
 * A value is an integer, a double such as 1.0, "text", #0aff for bytes, or a message in braces. */
#pragma once

#include "lull-encode.h"

typedef struct _LullRepWriter LullRepWriter;

LullRepWriter *lull_rep_writer_new (void);
void lull_rep_writer_add_line (LullRepWriter *self, const char *line);
void lull_rep_writer_add_event (LullRepWriter *self, const GByteArray *event);

/* Frees @self. Returns: (transfer full): the file */
GBytes *lull_rep_writer_finish (LullRepWriter *self);

/* Returns: (transfer full): the file that these lines describe */
GBytes *lull_rep_write (const char *lines);
