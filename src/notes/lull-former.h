#pragma once

/* The fingerprints that Lull 0.1, which left no landmarks, may have given a file that is now read differently. */

#include "model/capture/lull-files.h"
#include "notes/lull-fingerprint.h"

typedef void (*LullFormerFunc) (LullFingerprint fingerprint, gpointer data);

/* In both, @alone is the opened @file. The first is quick: it covers work and calls that were skipped, or that are now
 * cut as damaged. The second covers records that were not read, or read as another kind, and can take as long as
 * importing did. */
void lull_guess_former_durations (const LullFile *file, const LullCapture *alone, LullFormerFunc func, gpointer data);
void lull_guess_former_kinds (const LullFile *file, const LullCapture *alone, LullFormerFunc func, gpointer data);
