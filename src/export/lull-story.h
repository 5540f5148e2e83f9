#pragma once

/* What Lull says of a capture, section by section. The commands, the report and forum posts are all made of these. */

#include "analysis/lull-analysis.h"
#include "export/page/lull-page.h"

typedef struct
{
  LullPage *page;
  const LullCapture *capture;
  const LullAnalysis *analysis; /* not needed for the capture's own sections */
  LullNamer *namer;

  /* Nullable: adds the picture of a finding, at the place where it belongs. */
  void (*illustrate) (guint finding, const char *title, gpointer data);
  gpointer data;
} LullStory;

/* The capture */

/* Returns: (transfer full): its first file's name, and how many more there are. */
char *lull_story_dup_title (const LullStory *self);

/* Returns: (transfer full): GPU, driver and tool on one line. */
char *lull_story_dup_setup (const LullStory *self);

/* Its title, with its length and GPUs below. */
void lull_story_add_heading (const LullStory *self);

/* Rows for the GPUs, the tool and all other facts that may be shown. */
void lull_story_list_facts (const LullStory *self, LullTable *facts);

/* Returns: (transfer full): a sentence for each of its notices. */
GStrv lull_story_dup_warnings (const LullStory *self);

/* What was skipped, and what was not recorded. */
void lull_story_add_caveats (const LullStory *self);

/* Findings */

void lull_story_add_verdict (const LullStory *self);

/* Tells the first @n_told stalls in full and lists up to @n_listed more; then the same for start-up. */
void lull_story_add_stalls (const LullStory *self, guint n_told, guint n_listed);
void lull_story_add_startup (const LullStory *self, guint n_told, guint n_listed);

/* One finding in full, with what to record next. */
void lull_story_add_finding (const LullStory *self, guint finding, guint occurrence);

/* What to record next for the first @n_findings findings, each command once. */
void lull_story_add_recapture (const LullStory *self, guint n_findings);

/* Time. Each lists up to @n_rows GPUs, steps or tracks. */

void lull_story_add_breakdown (const LullStory *self, guint n_rows);
void lull_story_add_steps (const LullStory *self, guint n_rows);
void lull_story_add_path (const LullStory *self, guint n_rows);

/* Says that a list was cut short, if it was. */
void lull_story_add_rest (LullPage *page, guint n_shown, guint n_all);

/* An instant, as precisely as it takes to find something of that length. */
LullShortText lull_format_start (LullSpan span);

/* Returns: (transfer full): "from 0.018 s to 1.940 s". */
char *lull_dup_span_text (LullSpan span);
