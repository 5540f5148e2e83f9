#pragma once

#include <glib.h>

/* The function behind a CUPTI callback id, or NULL. The runtime and the driver number theirs separately. */
const char *lull_runtime_callback_name (guint64 id);
const char *lull_driver_callback_name (guint64 id);
