#pragma once

/* $XDG_CACHE_HOME/lull. Everything in it is disposable, so failing to store is no error. */

#include <gio/gio.h>

/* Returns: (transfer full) (nullable): what was stored under @key, if it is there and intact. */
GBytes *lull_cache_load (const char *key);

void lull_cache_store (const char *key, GBytes *bytes);
