ui_sources += files(
  'lull-capture-sheet.c',
  'lull-event-sheet.c',
  'lull-finding-card.c',
  'lull-finding-story.c',
  'lull-notes-page.c',
  'lull-panel.c',
  'lull-split-bar.c',
  'lull-sheet-pages.c',
  'lull-sheet-view.c',
  'lull-sheet.c',
  'lull-stall-panel.c',
  'lull-time-panel.c',
)
