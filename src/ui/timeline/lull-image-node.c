#include "ui/timeline/lull-image-node.h"

#include <math.h>

/* cairo replays a node into a cleared image of the node's size, and then blends that into the window. An image of this
 * size stays in the processor's cache meanwhile, where a whole frame would pass through memory four times. */
#define STRIP_BYTES (256 << 10)

static GskRenderNode *
wrap_as_texture (cairo_surface_t *surface, const graphene_rect_t *bounds)
{
  int height = cairo_image_surface_get_height (surface);
  gsize stride = cairo_image_surface_get_stride (surface);
  g_autoptr (GBytes) pixels =
      g_bytes_new_with_free_func (cairo_image_surface_get_data (surface), stride * height,
                                  (GDestroyNotify) cairo_surface_destroy, cairo_surface_reference (surface));
  g_autoptr (GdkTexture) texture =
      gdk_memory_texture_new (cairo_image_surface_get_width (surface), height, GDK_MEMORY_DEFAULT, pixels, stride);

  return gsk_texture_node_new (texture, bounds);
}

static cairo_surface_t *
acquire_strip (cairo_pattern_t *pattern, void *strip, cairo_surface_t *target, const cairo_rectangle_int_t *extents)
{
  return strip;
}

static cairo_status_t
reference_strip (cairo_pattern_t *pattern, void *strip, const cairo_pattern_t *other)
{
  cairo_surface_reference (strip);
  return CAIRO_STATUS_SUCCESS;
}

static void
release_strip (cairo_pattern_t *pattern, void *strip)
{
  cairo_surface_destroy (strip);
}

/* A node would copy the pixels of a surface pattern, but not those of a raster source. */
static cairo_pattern_t *
borrow_rows (cairo_surface_t *image, int top, int height)
{
  static const cairo_user_data_key_t owner;
  int width = cairo_image_surface_get_width (image);
  int stride = cairo_image_surface_get_stride (image);
  cairo_surface_t *strip = cairo_image_surface_create_for_data (
      cairo_image_surface_get_data (image) + (gsize) top * stride, CAIRO_FORMAT_ARGB32, width, height, stride);
  cairo_pattern_t *pattern = cairo_pattern_create_raster_source (strip, CAIRO_CONTENT_COLOR_ALPHA, width, height);

  cairo_surface_set_user_data (strip, &owner, cairo_surface_reference (image),
                               (cairo_destroy_func_t) cairo_surface_destroy);
  cairo_raster_source_pattern_set_acquire (pattern, acquire_strip, NULL);
  cairo_raster_source_pattern_set_copy (pattern, reference_strip);
  cairo_raster_source_pattern_set_finish (pattern, release_strip);
  return pattern;
}

static GskRenderNode *
wrap_as_strip (cairo_surface_t *image, int density, const graphene_rect_t *bounds)
{
  GskRenderNode *node = gsk_cairo_node_new (bounds);
  cairo_t *cr = gsk_cairo_node_get_draw_context (node);
  cairo_pattern_t *rows = borrow_rows (image, (int) bounds->origin.y * density, (int) bounds->size.height * density);

  cairo_translate (cr, 0, bounds->origin.y);
  cairo_scale (cr, 1.0 / density, 1.0 / density);
  cairo_set_source (cr, rows);
  cairo_set_operator (cr, CAIRO_OPERATOR_SOURCE);
  cairo_paint (cr);
  cairo_pattern_destroy (rows);
  cairo_destroy (cr);
  return node;
}

/* GTK 4.12 and later can scale a window by fractions, and tell so in this property. */
static gboolean
is_scaled_by_fraction (GdkSurface *surface)
{
  double scale = 1;

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (surface), "scale") != NULL)
    g_object_get (surface, "scale", &scale, NULL);
  return scale != floor (scale);
}

GskRenderNode *
lull_image_node_new (cairo_surface_t *image, int density, GskRenderer *renderer)
{
  int width = cairo_image_surface_get_width (image) / density;
  int height = cairo_image_surface_get_height (image) / density;
  int strip_height = MAX (STRIP_BYTES / MAX (cairo_image_surface_get_stride (image) * density, 1), 1);
  g_autoptr (GPtrArray) strips = NULL;

  /* A GPU takes a texture fastest. Without one, GTK would convert it on every frame, at five times the cost. */
  if (!GSK_IS_CAIRO_RENDERER (renderer))
    return wrap_as_texture (image, &GRAPHENE_RECT_INIT (0, 0, (float) width, (float) height));

  /* Strips that end between two pixels would show seams. */
  if (is_scaled_by_fraction (gsk_renderer_get_surface (renderer)))
    strip_height = height;

  strips = g_ptr_array_new_with_free_func ((GDestroyNotify) gsk_render_node_unref);
  for (int top = 0; top < height; top += strip_height)
    g_ptr_array_add (strips, wrap_as_strip (image, density,
                                            &GRAPHENE_RECT_INIT (0, (float) top, (float) width,
                                                                 (float) MIN (strip_height, height - top))));
  return gsk_container_node_new ((GskRenderNode **) strips->pdata, strips->len);
}
