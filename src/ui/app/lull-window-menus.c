#include "ui/app/lull-window-private.h"

#include "ui/app/lull-settings.h"
#include "ui/widgets/lull-widgets.h"

GMenuModel *
lull_load_menu (const char *name)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (LULL_RESOURCE_PATH "/lull-menus.ui");

  return G_MENU_MODEL (g_object_ref (gtk_builder_get_object (builder, name)));
}

static GMenuItem *
make_recent_item (const char *const *paths)
{
  g_autofree char *title = lull_paths_dup_title (paths);
  GMenuItem *item = lull_menu_item_new (title);

  g_menu_item_set_action_and_target (item, "win.open-paths", "^aay", paths);
  return item;
}

static void
fill_open_menu (GtkMenuButton *button, gpointer data)
{
  g_autoptr (GMenuModel) menu = lull_load_menu ("open-menu");
  g_autoptr (GPtrArray) recent = lull_settings_dup_recent ();
  g_autoptr (GMenu) section = g_menu_new ();

  for (guint i = 0; i < recent->len; i++)
    {
      g_autoptr (GMenuItem) item = make_recent_item (recent->pdata[i]);

      g_menu_append_item (section, item);
    }
  g_menu_insert_section (G_MENU (menu), 1, NULL, G_MENU_MODEL (section));
  gtk_menu_button_set_menu_model (button, menu);
}

static void
fill_menu (GtkMenuButton *button, gpointer name)
{
  if (gtk_menu_button_get_menu_model (button) == NULL)
    {
      g_autoptr (GMenuModel) menu = lull_load_menu (name);

      gtk_menu_button_set_menu_model (button, menu);
    }
}

/* Building menus takes as long as the rest of the window, so each waits until it is opened. */
void
lull_window_set_up_menus (LullWindow *self)
{
  gtk_menu_button_set_create_popup_func (self->open_button, fill_open_menu, NULL, NULL);
  gtk_menu_button_set_create_popup_func (self->share_button, fill_menu, (gpointer) "share-menu", NULL);
  gtk_menu_button_set_create_popup_func (self->menu_button, fill_menu, (gpointer) "main-menu", NULL);
}
