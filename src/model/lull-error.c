#include "model/lull-error.h"

GQuark
lull_error_quark (void)
{
  return g_quark_from_static_string ("lull-error");
}
