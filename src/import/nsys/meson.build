import_sources += files(
  'lull-nsys-find.c',
  'lull-nsys-run.c',
  'lull-report.c',
)
