#pragma once

#include "model/capture/lull-capture.h"

/* Returns: (transfer full): as lull_capture_load_details(), but several times as fast, because `fields` is NULL. */
LullDetails *lull_capture_load_launch (const LullCapture *self, LullEventRef kernel);
