#pragma once

#include <gtk/gtk.h>

#include "ui/app/share/lull-snapshot.h"

typedef enum
{
  LULL_SHARE_PICTURE,
  LULL_SHARE_REPORT,
  LULL_SHARE_CROP,
  LULL_SHARE_POST,
  LULL_SHARE_NOTES,
} LullShareKind;

typedef enum
{
  LULL_SCOPE_VIEW,
  LULL_SCOPE_RANGE,
  LULL_SCOPE_FINDING,
  LULL_SCOPE_ALL,
} LullShareScope;

/* One thing to make of a snapshot. Zero is a good value for all but the kind. */
typedef struct
{
  LullShareKind kind;
  LullShareScope scope;
  guint finding; /* for LULL_SCOPE_FINDING and posts */
  LullNamerMode privacy;
  const char *path;   /* without one, a picture or a post stays in memory */
  const char *suffix; /* the format, as in ".png", unless the path ends in that of another */

  int width; /* as in LullPicture */
  int height;
  LullTheme theme;
  gboolean only_shown_tracks; /* of a crop */
} LullShare;

/* Just one is set. */
typedef struct
{
  GError *error;
  GdkTexture *texture;
  char *text;
  char *path;
} LullShared;

typedef void (*LullSharedFunc) (gpointer owner, const LullShared *result);

/* Works off the main thread. @slot and @owner are as for lull_job_start(). */
void lull_share_start (GCancellable **slot, LullSnapshot *snapshot, const LullShare *share, LullSharedFunc func,
                       gpointer owner);

/* Puts a texture or text on @widget's clipboard. Returns: (transfer full): what to tell the user about the result. */
char *lull_shared_deliver (const LullShared *result, GtkWidget *widget);

/* The user's standing choice: aliases, or only private text withheld. */
LullNamerMode lull_get_default_privacy (void);
