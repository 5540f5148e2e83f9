#pragma once

/* Sorts the rows of a table by the million, on all cores. */

#include "model/capture/lull-capture.h"

typedef struct
{
  guint64 key;
  LullNameId name;
  guint32 row; /* the caller's own */
} LullOrderItem;

/* The key that puts the largest @figure first. */
static inline guint64
lull_order_key_descending (gint64 figure)
{
  return (guint64) G_MAXINT64 - (guint64) figure;
}

/* Sorts by key, and equal keys alphabetically by name. Where names are equal too, the order stays. Spoils the keys. */
void lull_order_items (LullOrderItem *items, guint n_items, const LullCapture *capture);
