#pragma once

/* Labelled facts in sections, gathered on a worker and then shown or copied. */

#include "analysis/lull-analysis.h"

typedef struct
{
  char *label; /* nullable */
  char *value;
  LullEventRef link; /* or LULL_NO_EVENT */
} LullSheetRow;

typedef enum
{
  LULL_SECTION_NARROW,
  LULL_SECTION_WIDE,
  LULL_SECTION_CODE, /* wide, in a fixed-width font */
} LullSectionStyle;

typedef struct
{
  char *title;
  LullSectionStyle style;
  GArray *rows; /* LullSheetRow */
} LullSection;

typedef struct
{
  char *heading;
  gboolean heading_is_name;
  GPtrArray *sections; /* LullSection; some may be empty */
} LullSheet;

LullSheet *lull_sheet_new (const char *heading);
void lull_sheet_free (LullSheet *self);

/* Rows go to the section that was begun last. */
void lull_sheet_begin (LullSheet *self, const char *title, LullSectionStyle style);
void lull_sheet_add (LullSheet *self, const char *label, const char *format, ...) G_GNUC_PRINTF (3, 4);
void lull_sheet_add_link (LullSheet *self, const char *label, const LullCapture *capture, LullEventRef event);

/* Returns: (transfer full) */
char *lull_sheet_to_text (const LullSheet *self);

/* These block. @analysis is nullable. */
LullSheet *lull_describe_event (const LullCapture *capture, const LullAnalysis *analysis, LullEventRef ref);
LullSheet *lull_describe_range (const LullCapture *capture, LullSpan range);
LullSheet *lull_describe_capture (const LullCapture *capture, const char *const *paths);

/* Returns: (transfer full): how the event ranks among its namesakes. Apart from its sheet, as it reads all of them. */
char *lull_describe_rank (const LullCapture *capture, LullEventRef ref, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LullSheet, lull_sheet_free)
