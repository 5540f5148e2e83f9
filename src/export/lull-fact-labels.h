#pragma once

#include <glib.h>

/* Translated; @key itself for a setting or an unknown key. */
const char *lull_fact_get_label (const char *key);

/* The keys that support asks for, in that order. Returns: (nullable): NULL past the last. */
const char *lull_fact_get_nth_key (guint position);
