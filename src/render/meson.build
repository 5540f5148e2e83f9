render_sources = files(
  'lull-palette.c',
)
render_deps = [analysis_dep, json_glib_dep, dependency('pangocairo', include_type: 'system')]


render_dep = declare_dependency(
  link_with: static_library('lull-render', render_sources, dependencies: render_deps),
  dependencies: render_deps,
)
