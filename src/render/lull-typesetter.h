#pragma once

#include <pango/pangocairo.h>

typedef enum
{
  LULL_FONT_BODY,
  LULL_FONT_BOLD,
  LULL_FONT_SMALL,
  LULL_FONT_SMALL_BOLD,
  LULL_FONT_TITLE,
  LULL_N_FONTS
} LullFont;

/* One line of text, shaped and rasterized once. Any width of it can then be shown without laying it out again. */
typedef struct
{
  int width;
  int height;
  gboolean is_cut;       /* the text goes on beyond what any row could show */
  cairo_surface_t *mask; /* CAIRO_FORMAT_A8 */
  guint n_stops;
  int stops[]; /* where its letters begin */
} LullLine;

/* Sets text in the renderer's fonts. For one thread at a time. */
typedef struct _LullTypesetter LullTypesetter;

LullTypesetter *lull_typesetter_new (const char *family, double scale);
void lull_typesetter_free (LullTypesetter *self);

/* Returns: (transfer none): valid until lull_typesetter_trim(). */
const LullLine *lull_typesetter_get_line (LullTypesetter *self, LullFont font, const char *text);

/* Keeps the cache of lines bounded. Call it between frames. */
void lull_typesetter_trim (LullTypesetter *self);

/* Returns: (transfer full): a layout of plain text. */
PangoLayout *lull_typesetter_new_layout (LullTypesetter *self, LullFont font, const char *text);

/* The width of the most whole letters that fit into @width. */
int lull_line_fit (const LullLine *self, int width);
