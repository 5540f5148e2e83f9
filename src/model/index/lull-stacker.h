#pragma once

#include "model/lull-event.h"

/* Puts each event, in order of start, into the lowest lane that is free. For nested events that is their depth. */
typedef struct
{
  gint64 *ends; /* a tree of minima over the lanes' ends; the lanes are its leaves */
  guint capacity;
} LullStacker;

void lull_stacker_place_events (LullStacker *self, const LullEvent *events, guint n_events, guint32 *lanes);
void lull_stacker_clear (LullStacker *self);
