ui_sources = files()
ui_deps = [
  export_dep,
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
]
subdir('tables')
subdir('timeline')
