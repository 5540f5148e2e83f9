#pragma once

#include <gio/gio.h>

/* Returns: (transfer none): cancelled by Ctrl+C or a request to terminate, so that the command can remove its
 * temporary files and stop its tools. A second signal ends the process at once. */
GCancellable *lull_interrupt_watch (void);

/* If a signal came, ends the process by it, as shells expect. */
void lull_interrupt_finish (void);
