export_sources += files(
  'lull-crop-events.c',
  'lull-crop-head.c',
  'lull-crop-sink.c',
  'lull-crop-writer.c',
  'lull-crop.c',
  'lull-scope.c',
  'lull-selection.c',
)
