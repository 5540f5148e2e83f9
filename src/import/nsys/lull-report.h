#pragma once

#include "import/lull-opening.h"

/* Turns the step's Nsight Systems report into its SQLite export, from the cache or with the user's nsys. */
void lull_report_convert (LullStep *step);
