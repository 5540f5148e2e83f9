#pragma once

/* Anyone can add code to a library's namespace or folder, and name it in that library's words. So a name there counts
 * as the library's only if the library has that very name. */

#include <glib.h>

typedef enum
{
  LULL_LEXICON_SYMBOLS, /* members of C++ namespaces */
  LULL_LEXICON_OPERATORS,
  LULL_LEXICON_PYTHON_FILES, /* from the package on, without ".py" */
  LULL_LEXICON_PYTHON_FUNCTIONS,
  LULL_N_LEXICONS
} LullLexicon;

/* Compares only the letters, in any case, since numbers and underscores vary with the version and the GPU. Names of one
 * or two letters always pass, and so does an operator as a symbol or a function. */
gboolean lull_lexicon_has (LullLexicon lexicon, const char *text, gsize length);
