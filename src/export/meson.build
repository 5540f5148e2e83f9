export_sources = files(
  'lull-output.c',
)
export_deps = [import_dep, render_dep, json_glib_dep]
subdir('crop')
subdir('notes')
subdir('picture')

export_dep = declare_dependency(
  link_with: static_library('lull-export', export_sources, dependencies: export_deps),
  dependencies: export_deps,
)
