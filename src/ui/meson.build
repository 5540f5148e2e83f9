ui_sources = files(
  'lull-document.c',
  'lull-job.c',
  'lull-searcher.c',
)
ui_deps = [
  export_dep,
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  declare_dependency(
    compile_args: [
      '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
      '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
      '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
      '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
    ],
  ),
]
subdir('tables')
subdir('timeline')

ui_dep = declare_dependency(
  link_with: static_library('lull-ui', ui_sources, dependencies: ui_deps),
  dependencies: ui_deps,
)
