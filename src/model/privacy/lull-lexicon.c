#include "model/privacy/lull-lexicon.h"

#include "model/privacy/lull-known.h"

#include <string.h>

#define MAX_LETTERS 127
#define FREE_LETTERS 2

/* FALSE if they are too many, or not ASCII. */
static gboolean
copy_letters (const char *text, gsize length, char letters[MAX_LETTERS + 1])
{
  gsize n_letters = 0;

  for (gsize i = 0; i < length; i++)
    {
      if ((guchar) text[i] > 127 || n_letters == MAX_LETTERS)
        return FALSE;
      if (g_ascii_isalpha (text[i]))
        letters[n_letters++] = g_ascii_tolower (text[i]);
    }
  letters[n_letters] = '\0';
  return TRUE;
}

static gpointer
build_table (gpointer names)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  char letters[MAX_LETTERS + 1];

  for (const char *name = names, *end; (end = strchr (name, ' ')) != NULL; name = end + 1)
    if (copy_letters (name, (gsize) (end - name), letters))
      g_hash_table_add (table, g_strdup (letters));
  return table;
}

static gboolean
is_listed (LullLexicon lexicon, const char *letters)
{
  static const char *const lists[LULL_N_LEXICONS] = {
    [LULL_LEXICON_SYMBOLS] = lull_known_symbols,
    [LULL_LEXICON_OPERATORS] = lull_known_operators,
    [LULL_LEXICON_PYTHON_FILES] = lull_known_python_files,
    [LULL_LEXICON_PYTHON_FUNCTIONS] = lull_known_python_functions,
  };
  static GOnce tables[LULL_N_LEXICONS];

  return g_hash_table_contains (g_once (&tables[lexicon], build_table, (gpointer) lists[lexicon]), letters);
}

gboolean
lull_lexicon_has (LullLexicon lexicon, const char *text, gsize length)
{
  char letters[MAX_LETTERS + 1];

  if (!copy_letters (text, length, letters))
    return FALSE;
  return strlen (letters) <= FREE_LETTERS || is_listed (lexicon, letters)
         || (lexicon != LULL_LEXICON_PYTHON_FILES && is_listed (LULL_LEXICON_OPERATORS, letters));
}
