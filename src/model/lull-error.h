#pragma once

#include <gio/gio.h>

/* Messages are one translated sentence that a user can act on. */
#define LULL_ERROR (lull_error_quark ())

typedef enum
{
  LULL_ERROR_NOT_A_CAPTURE,
  LULL_ERROR_DAMAGED,
  LULL_ERROR_LIMIT,
  LULL_ERROR_TOOL,
  LULL_ERROR_USAGE,
} LullError;

GQuark lull_error_quark (void);
