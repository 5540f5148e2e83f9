export_sources += files(
  'lull-page-html.c',
  'lull-page-markdown.c',
  'lull-page-text.c',
  'lull-page.c',
  'lull-table.c',
)
