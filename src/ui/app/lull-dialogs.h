#pragma once

/* Small modal questions. The callbacks get the parent, and are not called if the user cancels or the parent closes. */

#include <adwaita.h>

typedef struct
{
  const char *heading;
  const char *body;
  const char *text;
  const char *accept_label;
  gboolean (*check) (GtkWindow *parent, const char *text, GError **error); /* nullable */
  void (*accept) (GtkWindow *parent, const char *text, gpointer data);
  gpointer data;
  GDestroyNotify free_data;
} LullPrompt;

void lull_prompt (GtkWindow *parent, const LullPrompt *prompt);

/* Returns: (transfer full): the path of @file, or its URI if it has none. */
char *lull_file_dup_location (GFile *file);

/* @paths is NULL-terminated and not empty. */
typedef void (*LullPathsFunc) (GtkWindow *parent, const char *const *paths);

void lull_choose_files (GtkWindow *parent, const char *title, gboolean several, LullPathsFunc func);
void lull_choose_folder (GtkWindow *parent, const char *title, LullPathsFunc func);
void lull_choose_output (GtkWindow *parent, const char *title, const char *name, LullPathsFunc func);

/* A plain-text message that disappears by itself, with a button for @action unless that is NULL. */
void lull_show_toast (AdwToastOverlay *toasts, const char *text, const char *label, const char *action);

/* Maximizes a new window after its first frame. Weston can disconnect a program whose window asks for it sooner. */
void lull_maximize_once_shown (GtkWindow *window);
