#pragma once

#include "export/picture/lull-picture.h"
#include "render/lull-renderer.h"

/* Paragraphs above or below a picture's timeline, each perhaps with a mark in its margin. */
typedef struct _LullCaption LullCaption;

/* Borrows @picture and @typesetter. */
LullCaption *lull_caption_new (const LullPicture *picture, LullTypesetter *typesetter, double scale, int width);
void lull_caption_free (LullCaption *self);

int lull_caption_get_height (const LullCaption *self);

/* The title, and a line on the capture and the stretch. */
void lull_caption_add_heading (LullCaption *self, LullSpan span);

/* Every link of the chain. Names are whole, unless even the chain alone would be taller than @max_height. Returns
 * whether they are. */
gboolean lull_caption_add_chain (LullCaption *self, int max_height);

/* These add what keeps the caption within @max_height. */
void lull_caption_add_causes (LullCaption *self, const LullLayout *layout, LullSpan span, int max_height);
void lull_caption_add_notes (LullCaption *self, const LullNoteMark *notes, guint n_notes, int max_height);
void lull_caption_add_shortened (LullCaption *self, const GArray *shortened, int max_height);
void lull_caption_add_left_out (LullCaption *self, guint n_tracks, int max_height);

void lull_caption_draw (const LullCaption *self, LullCanvas *canvas, int left, int top);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullCaption, lull_caption_free)
