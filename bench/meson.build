executable('sqlite-floor', 'sqlite-floor.c', dependencies: [gio_dep, dependency('sqlite3')])
executable('interact', 'interact.c', dependencies: [import_dep, export_dep])
executable('tables', 'tables.c', dependencies: [import_dep, query_dep])
executable('make-report', 'make-report.c', dependencies: [import_dep, rep_writer_dep])
if get_option('gui')
  executable('drive-window', 'drive-window.c', dependencies: ui_dep, link_depends: ui_schemas)
endif
