#pragma once

#include "export/picture/lull-picture.h"

/* A picture whose parts have been sized and placed. */
typedef struct _LullSheet LullSheet;

/* Borrows @picture. */
LullSheet *lull_sheet_new (const LullPicture *picture);
void lull_sheet_free (LullSheet *self);

int lull_sheet_get_width (const LullSheet *self);
int lull_sheet_get_height (const LullSheet *self);

void lull_sheet_draw (LullSheet *self, cairo_surface_t *surface);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullSheet, lull_sheet_free)
