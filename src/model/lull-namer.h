#pragma once

#include "model/lull-capture.h"

/* Every text from a capture reaches every output through a namer, so that what may be shown is one decision.
 * NULL stands for the user's own screen, where everything passes. */
typedef struct _LullNamer LullNamer;

typedef enum
{
  LULL_NAMER_SHARE,   /* the default for outputs: private text is withheld, also inside the user's names */
  LULL_NAMER_REDACT,  /* the user's names become stable aliases as well */
  LULL_NAMER_PRIVATE, /* everything passes, because the user asked */
} LullNamerMode;

LullNamer *lull_namer_new (const LullCapture *capture, LullNamerMode mode);
void lull_namer_free (LullNamer *self);

/* Returns: (transfer none): what to show for @name; valid as long as both the namer and the name's text. */
const char *lull_namer_apply (LullNamer *self, LullName name);

static inline const char *
lull_namer_get (LullNamer *self, const LullCapture *capture, LullNameId id)
{
  return lull_namer_apply (self, lull_capture_get_name (capture, id));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullNamer, lull_namer_free)
