#pragma once

#include "import/json/dialects/lull-dialect.h"

typedef struct
{
  GHashTable *recorded;   /* LullChromeGroup, by GPU and the link of an event record that was described; nullable */
  GString *flags;         /* the profiler's options; nullable */
  gboolean counts_agents; /* ROCm numbers GPU work after the CPUs, unlike PyTorch's memory and device list */
} LullKineto;

/* Reads the value of a top-level key. Returns FALSE if the key is not one of Kineto's. */
gboolean lull_kineto_read_key (LullChromeTrace *self, gpointer kineto, const char *key, LullJsonWindow *window);
