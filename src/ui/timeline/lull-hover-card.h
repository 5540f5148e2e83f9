#pragma once

#include <gtk/gtk.h>

#include "render/lull-hit.h"

/* Says what lies under the pointer, and then why. It is a child of the timeline rather than a tooltip, so that it can
 * follow the pointer without delay and grow when the answer arrives. */
#define LULL_TYPE_HOVER_CARD (lull_hover_card_get_type ())
G_DECLARE_FINAL_TYPE (LullHoverCard, lull_hover_card, LULL, HOVER_CARD, GtkBox)

LullHoverCard *lull_hover_card_new (void);

/* Hides the card if there is nothing to say. */
void lull_hover_card_show (LullHoverCard *self, const LullView *view, const LullHit *hit);
void lull_hover_card_hide (LullHoverCard *self);

/* Allocates it beside a point, within a parent of this size. */
void lull_hover_card_place (LullHoverCard *self, double x, double y, int width, int height);
