#pragma once

/* What the schemas of AMD's tools share. */

#include "import/sqlite/lull-scan.h"

/* Their timestamps count from boot. */
void lull_rocm_set_facts (LullBuilder *builder);

/* The direction in a name such as CopyHostToDevice or MEMORY_COPY_HOST_TO_DEVICE. */
LullDirection lull_rocm_parse_direction (const char *name);

/* Gives an operation that roctracer calls @type its kind and its name. @kernel is the kernel's name, or "".
 * Returns the kind of track that it belongs on. */
LullTrackKind lull_rocm_describe_operation (LullScan *scan, const char *type, const char *kernel, LullEvent *event);

/* For tools that count a grid in work-items. */
void lull_rocm_count_grid_in_blocks (LullDetails *details);
