import_sources += files(
  'lull-nsys-export.c',
  'lull-nsys-find.c',
  'lull-nsys-run.c',
  'lull-report.c',
  'lull-slices.c',
)
import_deps += dependency('sqlite3')
