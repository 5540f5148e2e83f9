#pragma once

#include "import/open/lull-open.h"
#include "ui/document/lull-document.h"

/* Opens and analyses files on a worker, and hands what arrives to its document. It needs no GTK, so it can start before
 * GTK does. Dropping the last reference cancels it.
 *
 * Signals:
 *   "changed"                   the state, stage or fraction did
 *   "refused" (const char *)    options could not be applied or kept; the capture is shown without them */
#define LULL_TYPE_LOADER (lull_loader_get_type ())
G_DECLARE_FINAL_TYPE (LullLoader, lull_loader, LULL, LOADER, GObject)

typedef enum
{
  LULL_LOADER_OPENING,
  LULL_LOADER_ANALYSING,
  LULL_LOADER_DONE,
  LULL_LOADER_FAILED, /* if only the analysis did, the document is loaded */
} LullLoaderState;

/* Copies @options and ignores its callbacks. Options left at their default take the value that was last used for this
 * capture. */
LullLoader *lull_loader_new (const LullOpenOptions *options);

/* Opens the same paths again, with other logs or another alignment. */
const LullOpenOptions *lull_loader_get_options (LullLoader *self);
void lull_loader_reopen (LullLoader *self, const LullOpenOptions *options);

/* Stops, and leaves the document as it is. */
void lull_loader_cancel (LullLoader *self);

/* Limits the document's analysis to @span; an empty one lifts the limit. */
void lull_loader_limit (LullLoader *self, LullSpan span);

LullDocument *lull_loader_get_document (LullLoader *self);
LullLoaderState lull_loader_get_state (LullLoader *self);

/* The stage while opening, or why it failed. */
const char *lull_loader_get_message (LullLoader *self);

/* Negative while unknown. */
double lull_loader_get_fraction (LullLoader *self);
