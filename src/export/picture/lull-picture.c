#include "export/picture/lull-picture.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

#include "export/picture/lull-sheet.h"

gboolean
lull_picture_format_from_path (const char *path, LullPictureFormat *format)
{
  static const char *const endings[] = {
    [LULL_PICTURE_PNG] = ".png", [LULL_PICTURE_SVG] = ".svg", [LULL_PICTURE_PDF] = ".pdf"
  };
  const char *ending = strrchr (path, '.');

  for (guint i = 0; ending != NULL && i < G_N_ELEMENTS (endings); i++)
    if (g_ascii_strcasecmp (ending, endings[i]) == 0)
      {
        *format = i;
        return TRUE;
      }
  return FALSE;
}

static gboolean
is_valid_side (int side)
{
  return side == 0 || (side >= LULL_PICTURE_MIN_SIZE && side <= LULL_PICTURE_MAX_SIZE);
}

static LullSheet *
new_sheet (const LullPicture *self, GError **error)
{
  if (is_valid_side (self->width) && is_valid_side (self->height))
    return lull_sheet_new (self);

  g_set_error (error, LULL_ERROR, LULL_ERROR_USAGE, _ ("Each side of a picture must be between %d and %d pixels."),
               LULL_PICTURE_MIN_SIZE, LULL_PICTURE_MAX_SIZE);
  return NULL;
}

static gboolean
check_status (cairo_status_t status, GError **error)
{
  if (status != CAIRO_STATUS_SUCCESS)
    g_set_error (error, LULL_ERROR, LULL_ERROR_LIMIT, _ ("The picture could not be drawn: %s."),
                 cairo_status_to_string (status));
  return status == CAIRO_STATUS_SUCCESS;
}

cairo_surface_t *
lull_picture_to_image (const LullPicture *self, GError **error)
{
  g_autoptr (LullSheet) sheet = new_sheet (self, error);
  cairo_surface_t *image;

  if (sheet == NULL)
    return NULL;

  image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, lull_sheet_get_width (sheet), lull_sheet_get_height (sheet));
  if (check_status (cairo_surface_status (image), error))
    lull_sheet_draw (sheet, image);
  else
    g_clear_pointer (&image, cairo_surface_destroy);
  return image;
}

static cairo_status_t
append_bytes (void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static gboolean
write_png (const LullPicture *self, GByteArray *bytes, GError **error)
{
  cairo_surface_t *image = lull_picture_to_image (self, error);
  gboolean is_written =
      image != NULL && check_status (cairo_surface_write_to_png_stream (image, append_bytes, bytes), error);

  g_clear_pointer (&image, cairo_surface_destroy);
  return is_written;
}

static gboolean
write_vector (const LullPicture *self, LullPictureFormat format, GByteArray *bytes, GError **error)
{
  g_autoptr (LullSheet) sheet = new_sheet (self, error);
  cairo_surface_t *surface;
  cairo_status_t status;

  if (sheet == NULL)
    return FALSE;

  if (format == LULL_PICTURE_PDF)
    surface = cairo_pdf_surface_create_for_stream (append_bytes, bytes, lull_sheet_get_width (sheet),
                                                   lull_sheet_get_height (sheet));
  else
    {
      surface = cairo_svg_surface_create_for_stream (append_bytes, bytes, lull_sheet_get_width (sheet),
                                                     lull_sheet_get_height (sheet));
      cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
    }

  lull_sheet_draw (sheet, surface);
  cairo_surface_finish (surface);
  status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  return check_status (status, error);
}

GBytes *
lull_picture_encode (const LullPicture *self, LullPictureFormat format, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  if (!(format == LULL_PICTURE_PNG ? write_png (self, bytes, error) : write_vector (self, format, bytes, error)))
    return NULL;
  return g_byte_array_free_to_bytes (g_steal_pointer (&bytes));
}
