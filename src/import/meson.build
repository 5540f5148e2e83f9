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

# GCC clears a record with `rep stos`, which takes longer to start than most records take to read.
import_args = cc.get_supported_arguments('-mstringop-strategy=libcall')

import_dep = declare_dependency(
  link_with: static_library('lull-import', import_sources, c_args: import_args, dependencies: import_deps),
  dependencies: import_deps,
)
