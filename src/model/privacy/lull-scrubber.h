#pragma once

/* Takes private text out of the user's own names: paths in Python frames, hosts in file names, arguments in the names
 * of processes. Immutable. */

#include "model/capture/lull-capture.h"

typedef struct _LullScrubber LullScrubber;

/* Knows the hosts, accounts and arguments in the capture's facts, titles and Python frames. */
LullScrubber *lull_scrubber_new (const LullCapture *capture);
void lull_scrubber_free (LullScrubber *self);

/* Returns: (transfer full) */
char *lull_scrubber_clean (const LullScrubber *self, const char *text);

/* Quick, and FALSE for most names. Then cleaning would give the same text. */
gboolean lull_scrubber_may_change (const LullScrubber *self, const char *text);

/* Whether a field with this label holds private text, whatever its value: a password, a token, a host or an account. */
gboolean lull_is_private_label (const char *label);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullScrubber, lull_scrubber_free)
