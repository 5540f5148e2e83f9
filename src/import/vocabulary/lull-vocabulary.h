#pragma once

/* What vendors' names mean: the one table that gives every format the same roles and the same privacy. */

#include "model/lull-builder.h"

/* Interns @text as the name of an event of @kind, with its role and privacy: calls lose suffixes such as _v3020, and
 * kernels are demangled. Only names known to be a vendor's get LULL_PRIVACY_VENDOR. Cache the result by your own id. */
LullNameId lull_vocabulary_intern (LullBuilder *builder, LullEventKind kind, const char *text);

/* The same name for a copy in every format: "Memcpy HtoD (pageable)". */
LullNameId lull_vocabulary_intern_copy (LullBuilder *builder, LullDirection direction, LullMemory memory);

/* Adds a stack frame with the right privacy. @module may be a path, or NULL. */
void lull_vocabulary_add_frame (LullDetails *details, const char *symbol, const char *module);
