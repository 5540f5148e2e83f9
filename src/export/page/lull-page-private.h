#pragma once

#include "export/page/lull-page.h"

/* One way of setting a page. Lists, tables and chains are never empty. */
typedef struct
{
  void (*heading) (LullPage *page, LullHeading level, const char *text);
  void (*paragraph) (LullPage *page, LullTone tone, const char *label, const char *text); /* @label is nullable */
  void (*list) (LullPage *page, const char *const *items);
  void (*commands) (LullPage *page, const char *const *commands);
  void (*table) (LullPage *page, const LullTable *table);
  void (*chain) (LullPage *page, const LullPageLink *links, guint n_links);
  void (*picture) (LullPage *page, const char *url, const char *description); /* nullable */
  const char *ending;
} LullPageSetter;

struct _LullPage
{
  const LullPageSetter *setter;
  GString *out;

  /* Plain text only */
  LullTextStyle style;
  guint indent;
  gboolean follows_heading;
};

LullPage *lull_page_new (const LullPageSetter *setter);
