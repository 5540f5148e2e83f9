model_sources = files(
  'lull-error.c',
)
model_deps = [declare_dependency(include_directories: includes), gio_dep, math_dep]


model_dep = declare_dependency(
  link_with: static_library('lull-model', model_sources, dependencies: model_deps),
  dependencies: model_deps,
)
