#pragma once

#include <gtk/gtk.h>

/* Shows an opaque ARGB32 image with @density pixels to a logical one, in the way that is fastest for @renderer.
 * The node references @image and does not copy it.
 * Returns: (transfer full) */
GskRenderNode *lull_image_node_new (cairo_surface_t *image, int density, GskRenderer *renderer);
