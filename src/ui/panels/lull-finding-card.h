#pragma once

#include <gtk/gtk.h>

#include "ui/document/lull-document.h"

/* One finding of a document's analysis. It opens on the occurrence that the document focuses. */
#define LULL_TYPE_FINDING_CARD (lull_finding_card_get_type ())
G_DECLARE_FINAL_TYPE (LullFindingCard, lull_finding_card, LULL, FINDING_CARD, GtkBox)

GtkWidget *lull_finding_card_new (LullDocument *document, guint finding, const LullWords *words, GtkWidget *source);
