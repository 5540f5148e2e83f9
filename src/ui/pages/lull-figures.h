#pragma once

/* Text and colours for the pages. Strings returned are the caller's. */

#include <gtk/gtk.h>

#include "query/lull-stats.h"
#include "render/lull-palette.h"

char *lull_dup_count (guint64 count);
char *lull_dup_duration (gint64 duration_ns);

/* NULL for 0, which would only clutter a column. */
char *lull_dup_any_duration (gint64 duration_ns);

/* "+", "−", or "" for 0. */
const char *lull_get_sign (gint64 number);

/* With its sign. */
char *lull_dup_change (gint64 change_ns);

char *lull_dup_share (double share);

/* For a label that ellipsizes at its end. A function name that is too long first loses its return type and namespaces,
 * which many names share. Very long text is cut, since laying it out is slow. */
char *lull_dup_one_line (const char *text, int width_chars);

/* Wraps also within a word, as template names need. */
void lull_set_tooltip_text (GtkTooltip *tooltip, const char *text);

const LullPalette *lull_get_palette (void);
LullColor lull_get_name_color (const LullCapture *capture, LullEventKind kind, LullNameId name);
LullColor lull_get_group_color (const LullCapture *capture, LullGroup group, LullNameId name);
