export_sources += files(
  'lull-note.c',
)
