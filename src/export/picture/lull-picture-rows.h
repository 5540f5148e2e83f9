#pragma once

#include "export/picture/lull-picture.h"
#include "render/lull-view.h"

typedef struct
{
  int scroll;
  int height;
  guint n_left_out;       /* tracks with events in the stretch that are not shown */
  gboolean has_essential; /* all that the chain needs is shown */
} LullRowChoice;

/* Lays out the rows that tell the most about @span within @max_height. */
LullRowChoice lull_choose_rows (LullLayout *layout, const LullPicture *picture, LullSpan span, double scale,
                                int max_height);
