#pragma once

#include <gtk/gtk.h>

#include "ui/lull-document.h"
#include "ui/panels/lull-sheet.h"

/* @aside: (nullable): shown beside the heading. */
GtkWidget *lull_sheet_view_new (const LullSheet *sheet, LullDocument *document, GtkWidget *aside);
