#pragma once

#include "render/lull-palette.h"
#include "render/lull-rect.h"
#include "render/lull-typesetter.h"

/* In logical pixels. A letter or two before an ellipsis tell nothing. */
#define LULL_MIN_SHORTENED_WIDTH 38

/* One column of a chart, filled from the bottom. */
typedef struct
{
  LullColor solid;
  LullColor pale; /* above the solid part */
  gint32 level;   /* the solid part's height; 0 leaves the column untouched */
} LullChartColumn;

typedef struct _LullCanvas LullCanvas;

/* What differs between writing pixels and recording shapes. Only text and rounded shapes can reach past the clip. */
typedef struct
{
  void (*fill) (LullCanvas *self, LullRect rect, LullColor color, double opacity);
  void (*fill_rounded) (LullCanvas *self, LullRect rect, int radius, LullColor color);
  void (*stripe) (LullCanvas *self, LullRect rect, LullColor ground, LullColor stripe);
  void (*columns) (LullCanvas *self, LullRect rect, const LullChartColumn *columns);
  void (*text) (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color);
  void (*figures) (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color);
} LullCanvasBackend;

/* The few shapes that a timeline is made of. Image surfaces are written directly, which is a hundred times faster than
 * cairo's fills; any other surface gets compact vector shapes. */
struct _LullCanvas
{
  const LullCanvasBackend *backend;
  cairo_t *cr;
  LullTypesetter *typesetter;
  double scale;
  LullRect clip;

  guint32 *pixels; /* NULL for vector output */
  gsize stride;    /* in pixels */
};

extern const LullCanvasBackend lull_raster_backend;
extern const LullCanvasBackend lull_vector_backend;

void lull_canvas_init (LullCanvas *self, cairo_surface_t *surface, LullRect area, LullTypesetter *typesetter,
                       double scale);
void lull_canvas_clear (LullCanvas *self);

/* Narrows the clip. Returns the earlier one, to be assigned to `clip` afterwards. */
LullRect lull_canvas_clip (LullCanvas *self, LullRect rect);

void lull_canvas_fill (LullCanvas *self, LullRect rect, LullColor color);
void lull_canvas_tint (LullCanvas *self, LullRect rect, LullColor color, double opacity);
void lull_canvas_fill_rounded (LullCanvas *self, LullRect rect, int radius, LullColor color);
void lull_canvas_outline (LullCanvas *self, LullRect rect, int thickness, LullColor color);

/* Diagonal stripes, which stand for waiting. */
void lull_canvas_stripe (LullCanvas *self, LullRect rect, LullColor ground, LullColor stripe);

/* One column for each pixel of @rect's width. */
void lull_canvas_columns (LullCanvas *self, LullRect rect, const LullChartColumn *columns);

int lull_canvas_measure (LullCanvas *self, LullFont font, const char *text);

/* From the left of @box, with an ellipsis if it is too long. Returns the width it takes; 0 if too little would show. */
int lull_canvas_text (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color);

/* For times and durations, which differ in every frame and so are set letter by letter. Never shortened. */
int lull_canvas_measure_figures (LullCanvas *self, LullFont font, const char *text);
void lull_canvas_figures (LullCanvas *self, LullFont font, const char *text, LullRect box, LullColor color);

/* For any other shape: draw between these two. */
cairo_t *lull_canvas_begin (LullCanvas *self, LullColor color);
void lull_canvas_end (LullCanvas *self);

/* The distance from one stripe to the next. */
static inline int
lull_canvas_stripe_period (const LullCanvas *self)
{
  return MAX (4, (int) (7 * self->scale));
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LullCanvas, lull_canvas_clear)
