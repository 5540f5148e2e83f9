#pragma once

#include "render/lull-canvas.h"
#include "render/lull-view.h"

/* Draws views, for the window and for files alike, and keeps what one frame can save the next. For one thread at a
 * time. */
typedef struct _LullRenderer LullRenderer;

/* @scale is that of the layouts it will draw. */
LullRenderer *lull_renderer_new (const char *font_family, double scale);
void lull_renderer_free (LullRenderer *self);

LullTypesetter *lull_renderer_get_typesetter (LullRenderer *self);

/* Paints all of the view's area. An image surface must have 32 bits a pixel. */
void lull_renderer_draw (LullRenderer *self, const LullView *view, cairo_surface_t *surface);

/* A name that a frame showed only in part. */
typedef struct
{
  LullNameId name;
  guint8 kind;
  int width; /* of all its events together */
} LullShortened;

/* Returns: (transfer full): the LullShortened of the last picture, the most prominent first. */
GArray *lull_renderer_list_shortened (LullRenderer *self);

/* The numbered disc that marks a link of a chain, centred on a point. */
void lull_draw_badge (LullCanvas *canvas, const LullPalette *palette, int x, int y, guint number, LullColor color);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullRenderer, lull_renderer_free)
