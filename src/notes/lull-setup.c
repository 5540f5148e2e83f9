#include "notes/lull-setup.h"

#include <glib/gstdio.h>
#include <stdlib.h>

#include "notes/lull-fingerprint.h"

#define GROUP "Setup"
#define KEY_LOGS "logs" /* as URIs, because a path need not be UTF-8 */
#define KEY_LOG_OFFSET "log-offset-ns"
#define KEY_ALIGNS_STARTS "aligns-starts"

static char *
dup_path (const LullCapture *capture)
{
  return g_strdup_printf ("%s/lull/setups/%s-1.ini", g_get_user_data_dir (), lull_fingerprint_capture (capture).digits);
}

LullSetup
lull_setup_load (const LullCapture *capture)
{
  g_autofree char *path = dup_path (capture);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GStrvBuilder) logs = g_strv_builder_new ();
  g_auto (GStrv) uris = NULL;
  LullSetup setup = { 0 };

  if (!g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL))
    return setup;

  uris = g_key_file_get_string_list (file, GROUP, KEY_LOGS, NULL, NULL);
  for (guint i = 0; uris != NULL && uris[i] != NULL; i++)
    {
      g_autofree char *log = g_filename_from_uri (uris[i], NULL, NULL);

      if (log != NULL)
        g_strv_builder_add (logs, log);
    }
  setup.logs = g_strv_builder_end (logs);
  setup.has_log_offset = g_key_file_has_key (file, GROUP, KEY_LOG_OFFSET, NULL);
  setup.log_offset_ns = g_key_file_get_int64 (file, GROUP, KEY_LOG_OFFSET, NULL);
  setup.log_offset_ns = CLAMP (setup.log_offset_ns, -LULL_TIME_MAX, LULL_TIME_MAX);
  if (g_key_file_get_boolean (file, GROUP, KEY_ALIGNS_STARTS, NULL))
    setup.alignment = LULL_ALIGN_STARTS;
  return setup;
}

gboolean
lull_setup_store (const LullCapture *capture, const LullSetup *setup, GError **error)
{
  g_autofree char *path = dup_path (capture);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GPtrArray) uris = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; setup->logs != NULL && setup->logs[i] != NULL; i++)
    {
      g_autofree char *log = realpath (setup->logs[i], NULL);

      if (log != NULL && g_file_test (log, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add (uris, g_filename_to_uri (log, NULL, NULL));
    }
  if (uris->len > 0)
    g_key_file_set_string_list (file, GROUP, KEY_LOGS, (const char *const *) uris->pdata, uris->len);
  if (setup->has_log_offset)
    g_key_file_set_int64 (file, GROUP, KEY_LOG_OFFSET, setup->log_offset_ns);
  g_key_file_set_boolean (file, GROUP, KEY_ALIGNS_STARTS, setup->alignment == LULL_ALIGN_STARTS);

  g_mkdir_with_parents (folder, 0700);
  return g_key_file_save_to_file (file, path, error);
}
