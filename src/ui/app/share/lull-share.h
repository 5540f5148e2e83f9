#pragma once

#include <gtk/gtk.h>

#include "export/picture/lull-picture-pair.h"
#include "ui/document/lull-loader.h"
#include "ui/timeline/lull-timeline.h"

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

/* What the window showed at one moment. Immutable and reference-counted. */
typedef struct _LullSnapshot LullSnapshot;

struct _LullSnapshot
{
  LullCapture *capture;
  LullAnalysis *analysis; /* nullable; may be limited to a range */
  GStrv inputs;

  LullSpan view;
  LullSpan range;
  int finding; /* the focused one, or -1 */
  guint occurrence;
  LullTheme theme;
  LullTrackState *track_state;
  GArray *tracks; /* LullTrackId of those that are shown */
  GPtrArray *notes;

  LullSnapshot *after; /* of the second capture in a comparison, else NULL */
};

LullSnapshot *lull_snapshot_new (LullLoader *loader, LullTimeline *timeline);

/* Of a comparison, for pictures and reports. Both captures must have been analysed. */
LullSnapshot *lull_snapshot_new_pair (LullLoader *const loaders[LULL_N_SIDES],
                                      LullTimeline *const timelines[LULL_N_SIDES]);

void lull_snapshot_unref (LullSnapshot *self);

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

/* Returns: (transfer full): a file name that gives nothing away under @privacy. */
char *lull_snapshot_suggest_name (const LullSnapshot *self, LullNamerMode privacy, const char *suffix);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullSnapshot, lull_snapshot_unref)
