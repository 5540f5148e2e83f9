#pragma once

#include <glib.h>

/* Whether the first @length bytes of @text match one of the space-separated @words. A word may hold one asterisk,
 * which stands for anything. */
gboolean lull_words_match_len (const char *words, const char *text, gsize length);
gboolean lull_words_match (const char *words, const char *text);

/* Whether every run of letters in the first @length bytes of @text is one of @words, which are lower case, or has no
 * more than @free_length letters. */
gboolean lull_words_spell (const char *words, const char *text, gsize length, gsize free_length);

/* The length of the C identifier or number at @text. */
gsize lull_identifier_length (const char *text);
