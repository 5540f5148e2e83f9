import_sources = files(
)
import_deps = [model_dep]
subdir('json')
subdir('log')
subdir('sqlite')
subdir('vocabulary')

import_dep = declare_dependency(
  link_with: static_library('lull-import', import_sources, dependencies: import_deps),
  dependencies: import_deps,
)
