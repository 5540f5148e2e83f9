import_sources = [vcs_tag(
  command: ['sh', '-c', 'find ../model ../import ../query ../analysis -name "*.[ch]" | LC_ALL=C sort | xargs cat | cksum'],
  input: 'lull-build-stamp.h.in',
  output: 'lull-build-stamp.h',
)]
import_deps = [model_dep, dependency('libarchive'), dependency('zlib')]
subdir('json')
subdir('log')
subdir('open')
subdir('protobuf')
subdir('sqlite')
subdir('vocabulary')

import_dep = declare_dependency(
  link_with: static_library('lull-import', import_sources, dependencies: import_deps),
  dependencies: import_deps,
)
