#include "ui/app/share/lull-share.h"

#include <glib/gi18n.h>

#include "export/crop/lull-crop.h"
#include "export/lull-output.h"
#include "export/lull-report.h"
#include "notes/lull-notebook.h"
#include "ui/app/lull-settings.h"
#include "ui/document/lull-job.h"

#if G_BYTE_ORDER == G_LITTLE_ENDIAN
#define CAIRO_MEMORY_FORMAT GDK_MEMORY_B8G8R8A8_PREMULTIPLIED
#else
#define CAIRO_MEMORY_FORMAT GDK_MEMORY_A8R8G8B8_PREMULTIPLIED
#endif

typedef struct
{
  LullSnapshot *snapshot;
  LullShare share;
  char *path;
  LullSharedFunc func;
  LullShared result;
} Order;

LullNamerMode
lull_get_default_privacy (void)
{
  return g_settings_get_boolean (lull_settings_get (), "redact") ? LULL_NAMER_REDACT : LULL_NAMER_SHARE;
}

static guint
get_occurrence (const Order *order)
{
  return (int) order->share.finding == order->snapshot->finding ? order->snapshot->occurrence : 0;
}

static LullSpan
get_span (const Order *order)
{
  if (order->share.scope == LULL_SCOPE_VIEW)
    return order->snapshot->view;
  return order->share.scope == LULL_SCOPE_RANGE ? order->snapshot->range : LULL_SPAN_ALL;
}

static LullPicture
describe_picture (const Order *order, LullNamer *namer)
{
  const LullSnapshot *snapshot = order->snapshot;
  const LullShare *share = &order->share;
  LullPicture picture = {
    .capture = snapshot->capture,
    .analysis = snapshot->analysis,
    .namer = namer,
    .width = share->width,
    .height = share->height,
    .theme = share->theme,
  };

  if (share->scope == LULL_SCOPE_FINDING)
    {
      picture.finding = &snapshot->analysis->findings[share->finding];
      picture.occurrence = get_occurrence (order);
      return picture;
    }

  picture.tracks = snapshot->track_state;
  picture.range = share->scope != LULL_SCOPE_RANGE ? snapshot->range : (LullSpan){ 0 };
  picture.view = share->scope != LULL_SCOPE_ALL ? get_span (order) : snapshot->capture->span;
  if (share->scope == LULL_SCOPE_VIEW && snapshot->finding >= 0)
    {
      picture.finding = &snapshot->analysis->findings[snapshot->finding];
      picture.occurrence = snapshot->occurrence;
    }
  return picture;
}

/* Takes @image, whose unused byte need not be opaque. */
static GdkTexture *
make_texture (cairo_surface_t *image)
{
  int width = cairo_image_surface_get_width (image);
  int height = cairo_image_surface_get_height (image);
  gsize stride = cairo_image_surface_get_stride (image);
  guint32 *pixels = (guint32 *) (gpointer) cairo_image_surface_get_data (image);
  g_autoptr (GBytes) bytes =
      g_bytes_new_with_free_func (pixels, stride * height, (GDestroyNotify) cairo_surface_destroy, image);

  for (gsize i = 0; i < stride * height / sizeof *pixels; i++)
    pixels[i] |= 0xff000000;
  return gdk_memory_texture_new (width, height, CAIRO_MEMORY_FORMAT, bytes, stride);
}

static void
save_bytes (Order *order, GBytes *taken)
{
  g_autoptr (GBytes) bytes = taken;

  if (bytes != NULL)
    lull_output_save (order->path, (const char *const *) order->snapshot->inputs, bytes, &order->result.error);
}

static void
deliver_picture (Order *order, const LullPicture *picture)
{
  LullPictureFormat format = LULL_PICTURE_PNG;

  if (order->path == NULL)
    {
      cairo_surface_t *image = lull_picture_to_image (picture, &order->result.error);

      order->result.texture = image != NULL ? make_texture (image) : NULL;
      return;
    }

  if (!lull_picture_format_from_path (order->path, &format))
    lull_picture_format_from_path (order->share.suffix, &format);
  save_bytes (order, lull_picture_encode (picture, format, &order->result.error));
}

static void
make_picture (Order *order, LullNamer *namer)
{
  GPtrArray *notes = order->snapshot->notes;
  g_autofree LullNoteMark *marks = g_new (LullNoteMark, notes->len);
  LullPicture picture = describe_picture (order, namer);

  picture.notes = marks;
  picture.n_notes = order->share.privacy == LULL_NAMER_REDACT ? 0 : notes->len;
  for (guint i = 0; i < picture.n_notes; i++)
    {
      const LullNote *note = notes->pdata[i];

      marks[i] = (LullNoteMark){ note->span, lull_namer_apply_user (namer, note->text) };
    }
  deliver_picture (order, &picture);
}

static LullReportFormat
get_report_format (const Order *order)
{
  LullReportFormat format = LULL_REPORT_HTML;

  if (!lull_report_format_from_path (order->path, &format))
    lull_report_format_from_path (order->share.suffix, &format);
  return format;
}

static void
make_report (Order *order, LullNamer *namer, GCancellable *cancellable)
{
  lull_report_save (order->snapshot->analysis, namer, get_report_format (order), order->path,
                    (const char *const *) order->snapshot->inputs, cancellable, &order->result.error);
}

static void
make_picture_pair (Order *order, const LullComparison *comparison, LullNamer *const namers[LULL_N_SIDES])
{
  const LullSnapshot *snapshots[] = { order->snapshot, order->snapshot->after };
  const LullShare *share = &order->share;
  g_autoptr (LullPicturePair) pair = NULL;
  LullPicture sides[LULL_N_SIDES];

  for (LullSide side = 0; side < LULL_N_SIDES; side++)
    {
      const LullSnapshot *snapshot = snapshots[side];

      sides[side] =
          (LullPicture){ .namer = namers[side], .width = share->width, .height = share->height, .theme = share->theme };
      if (share->scope != LULL_SCOPE_VIEW)
        continue;
      sides[side].view = snapshot->view;
      sides[side].range = snapshot->range;
      sides[side].finding = snapshot->finding >= 0 ? &snapshot->analysis->findings[snapshot->finding] : NULL;
      sides[side].occurrence = snapshot->occurrence;
    }
  pair = lull_picture_pair_new (comparison, sides);
  deliver_picture (order, pair->sides);
}

static void
make_comparison (Order *order, LullNamer *namer, GCancellable *cancellable)
{
  const LullSnapshot *snapshot = order->snapshot;
  g_autoptr (LullNamer) after = lull_namer_new (snapshot->after->capture, order->share.privacy);
  g_autoptr (LullComparison) comparison =
      lull_compare (snapshot->analysis, snapshot->after->analysis, cancellable, &order->result.error);
  LullNamer *const namers[] = { namer, after };

  if (comparison != NULL && order->share.kind == LULL_SHARE_PICTURE)
    make_picture_pair (order, comparison, namers);
  else if (comparison != NULL)
    lull_report_save_comparison (comparison, namers, get_report_format (order), order->path,
                                 (const char *const *) snapshot->inputs, cancellable, &order->result.error);
}

static void
make_crop (Order *order, LullNamer *namer, GCancellable *cancellable)
{
  const LullSnapshot *snapshot = order->snapshot;
  LullCropOptions options = { .span = get_span (order), .inputs = (const char *const *) snapshot->inputs };

  if (order->share.scope == LULL_SCOPE_FINDING)
    {
      options.analysis = snapshot->analysis;
      options.finding = &snapshot->analysis->findings[order->share.finding];
    }
  if (order->share.only_shown_tracks)
    {
      static const LullTrackId none;

      /* An empty array has no data, and NULL would stand for all tracks. */
      options.tracks = snapshot->tracks->len > 0 ? (const LullTrackId *) (gpointer) snapshot->tracks->data : &none;
      options.n_tracks = snapshot->tracks->len;
    }
  lull_crop_write (snapshot->capture, &options, namer, order->path, cancellable, &order->result.error);
}

static void
make_notes (Order *order, LullNamer *namer)
{
  g_autoptr (LullNotebook) notebook = lull_notebook_new (order->snapshot->capture);
  char *json;

  for (guint i = 0; i < order->snapshot->notes->len; i++)
    g_ptr_array_add (notebook->notes, lull_note_copy (order->snapshot->notes->pdata[i]));
  lull_notebook_withhold (notebook, namer);
  json = lull_notebook_to_json (notebook);
  save_bytes (order, g_bytes_new_take (json, strlen (json)));
}

static void
make_single (Order *order, LullNamer *namer, GCancellable *cancellable)
{
  switch (order->share.kind)
    {
    case LULL_SHARE_PICTURE:
      make_picture (order, namer);
      break;
    case LULL_SHARE_REPORT:
      make_report (order, namer, cancellable);
      break;
    case LULL_SHARE_CROP:
      make_crop (order, namer, cancellable);
      break;
    case LULL_SHARE_POST:
      order->result.text =
          lull_report_dup_forum_post (order->snapshot->analysis, order->share.finding, get_occurrence (order), namer);
      break;
    case LULL_SHARE_NOTES:
      make_notes (order, namer);
      break;
    }
}

static void
fill_order (gpointer data, GCancellable *cancellable)
{
  Order *order = data;
  g_autoptr (LullNamer) namer = lull_namer_new (order->snapshot->capture, order->share.privacy);

  if (order->snapshot->after != NULL)
    make_comparison (order, namer, cancellable);
  else
    make_single (order, namer, cancellable);
  order->result.path = order->result.error == NULL ? order->path : NULL;
}

static void
on_filled (gpointer owner, gpointer data)
{
  const Order *order = data;

  order->func (owner, &order->result);
}

static void
order_free (gpointer data)
{
  Order *order = data;

  g_clear_error (&order->result.error);
  g_clear_object (&order->result.texture);
  g_free (order->result.text);
  g_free (order->path);
  lull_snapshot_unref (order->snapshot);
  g_free (order);
}

void
lull_share_start (GCancellable **slot, LullSnapshot *snapshot, const LullShare *share, LullSharedFunc func,
                  gpointer owner)
{
  static const LullJobKind kind = { fill_order, on_filled, order_free };
  Order *order = g_new (Order, 1);

  *order = (Order){ g_rc_box_acquire (snapshot), *share, g_strdup (share->path), func };
  lull_job_start (slot, &kind, owner, order);
}

char *
lull_shared_deliver (const LullShared *result, GtkWidget *widget)
{
  g_autofree char *name = NULL;

  if (result->error != NULL)
    return g_strdup (result->error->message);
  if (result->texture != NULL)
    {
      gdk_clipboard_set_texture (gtk_widget_get_clipboard (widget), result->texture);
      return g_strdup (_ ("Picture copied"));
    }
  if (result->text != NULL)
    {
      gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), result->text);
      return g_strdup (_ ("Copied as Markdown"));
    }

  name = g_filename_display_basename (result->path);
  return g_strdup_printf (_ ("Saved “%s”"), name);
}
