/* A quick pass of every fuzz target over its seeds and over changed copies of them, without libFuzzer. The changes are
 * the same in every run, unless `-m thorough` asks for more and for ones drawn from `--seed`. */

#include "lull-fuzz.h"
#include "lull-test.h"

#define N_VARIANTS 40
#define N_THOROUGH_VARIANTS 2000

static const char *const awkward_texts[] = {
  "0",
  "-1",
  "4294967295",
  "9223372036854775807",
  "-9223372036854775808",
  "3999999999999999999",
  "1e400",
  "0.5",
  "",
  "\"",
  "\\",
  "\xff",
  "\n",
  "null",
  "[",
  "{",
};

static void
change (GString *text, GRand *random)
{
  gssize at = g_rand_int_range (random, 0, (gint32) text->len + 1);
  gssize length = g_rand_int_range (random, 0, 200);
  g_autofree char *piece = NULL;

  length = MIN (length, (gssize) text->len - at);
  switch (g_rand_int_range (random, 0, 8))
    {
    case 0:
      g_string_erase (text, at, length);
      break;
    case 1:
      piece = g_strndup (text->str + at, (gsize) length);
      g_string_insert (text, g_rand_int_range (random, 0, (gint32) text->len + 1), piece);
      break;
    case 2:
      g_string_insert_c (text, at, (char) g_rand_int (random));
      break;
    default:
      at += (gssize) strcspn (text->str + at, "0123456789");
      g_string_erase (text, at, (gssize) strspn (text->str + at, "0123456789."));
      g_string_insert (text, at, awkward_texts[g_rand_int_range (random, 0, G_N_ELEMENTS (awkward_texts))]);
    }
}

static void
run_variants (const LullFuzzTarget *target, GBytes *seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_thorough () ? (guint32) g_test_rand_int () : 1);

  for (int i = 0; i < (g_test_thorough () ? N_THOROUGH_VARIANTS : N_VARIANTS); i++)
    {
      GString *text = g_string_new_len (g_bytes_get_data (seed, NULL), (gssize) g_bytes_get_size (seed));
      g_autoptr (GBytes) variant = NULL;

      for (int n_changes = 1 + i % 8; n_changes > 0; n_changes--)
        change (text, random);
      variant = g_string_free_to_bytes (text);
      target->run (variant);
    }
}

static void
test_target (gconstpointer data)
{
  const LullFuzzTarget *target = data;
  g_autofree char *path = g_build_filename (LULL_FUZZ_SEEDS, target->name, NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;

  g_assert_nonnull (folder);
  while ((name = g_dir_read_name (folder)) != NULL)
    {
      g_autoptr (GFile) file = g_file_new_build_filename (path, name, NULL);
      g_autoptr (GBytes) seed = g_file_load_bytes (file, NULL, NULL, NULL);
      gboolean is_accepted;

      g_test_message ("%s", name);
      is_accepted = target->run (seed);

      /* An input that once crashed may well be refused. Any other seed that is would test nothing. */
      g_assert_true (is_accepted || g_str_has_prefix (name, "crash-"));
      run_variants (target, seed);
    }
}

int
main (int argc, char **argv)
{
  lull_test_init (&argc, &argv);
  for (const LullFuzzTarget *target = lull_fuzz_targets; target->name != NULL; target++)
    {
      g_autofree char *path = g_strconcat ("/fuzz/", target->name, NULL);

      g_test_add_data_func (path, target, test_target);
    }
  return g_test_run ();
}
