#pragma once

#include "model/lull-time.h"

/* A note or bookmark, as it is drawn. */
typedef struct
{
  LullSpan span;    /* may be an instant */
  const char *text; /* empty for a bookmark */
} LullNoteMark;
