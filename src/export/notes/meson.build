export_sources += files(
  'lull-fingerprint.c',
  'lull-note.c',
  'lull-notebook.c',
  'lull-notes.c',
)
