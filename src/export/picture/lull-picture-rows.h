#pragma once

#include "export/picture/lull-picture.h"
#include "render/lull-view.h"

typedef struct
{
  int scroll;
  int height;
  guint n_left_out;       /* streams, calls and ranges with events in the stretch that are not shown */
  gboolean has_essential; /* all that the chain needs is shown */
} LullRowChoice;

/* Lays out the rows that tell the most about @span within @max_height. */
LullRowChoice lull_choose_rows (LullLayout *layout, const LullPicture *picture, LullSpan span, double scale,
                                int max_height);

/* Makes the chosen rows, which take @height, somewhat taller to fill @max_height. Returns their new height. */
int lull_stretch_rows (LullLayout *layout, const LullPicture *picture, int height, int max_height);
