analysis_sources = files(
)
analysis_deps = [model_dep]
subdir('query')

analysis_dep = declare_dependency(
  link_with: static_library('lull-analysis', analysis_sources, dependencies: analysis_deps),
  dependencies: analysis_deps,
)
