#pragma once

#include "export/crop/lull-crop.h"
#include "lull-test.h"

LullAnalysis *analyze_file (const char *path);

/* @name is a path, or a file in tests/captures. */
LullAnalysis *analyze_recording (const char *name);

/* Returns: (transfer full): the path of a new file. */
char *write_crop (const LullAnalysis *analysis, const LullCropOptions *options, LullNamerMode mode, const char *suffix);

/* Writes a crop, checks that it opens cleanly and with the same ruler, and analyzes it. */
LullAnalysis *reopen (const LullAnalysis *analysis, const LullCropOptions *options, LullNamerMode mode);
