ui_sources += files(
  'lull-share-dialog.c',
  'lull-share.c',
)
