#pragma once

/* A teller fills in the sentence templates of lull-phrases.h from one occurrence's chain. */

#include "analysis/lull-evidence.h"
#include "analysis/words/lull-phrases.h"

typedef struct
{
  const LullCapture *capture;
  const LullFinding *finding;
  const LullOccurrence *occurrence;
  LullNamer *namer;
  LullPlatforms platforms;
} LullTeller;

/* Finds the first link that plays @part. Skips log lines, and the two leading links about a late rank's collective. */
gboolean lull_teller_find (const LullTeller *self, LullPart part, LullFound *found);

/* These return (transfer full) text that is short enough for a sentence. */
char *lull_teller_dup_text (const LullTeller *self, LullName name);
char *lull_teller_dup_name (const LullTeller *self, const LullEvent *event);
char *lull_teller_dup_place (const LullTeller *self, LullTrackId id);

/* Returns: (transfer full): the first @max of @sentences whose conditions hold, filled in and joined. */
GString *lull_teller_tell (const LullTeller *self, const LullSentence *sentences, guint n_sentences, guint max);

void lull_add_sentence (GString *text, const char *sentence);
G_GNUC_PRINTF (2, 3) void lull_add_formatted (GString *text, const char *format, ...);

/* lull-source.c: appends a sentence on who made the culprit call. Returns FALSE if the call has no usable stack. */
gboolean lull_teller_tell_stack (const LullTeller *self, GString *text);
