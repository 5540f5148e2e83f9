test_env = {
  'G_DEBUG': 'fatal-criticals',
  'LC_ALL': 'C.UTF-8',
  'LULL_TEST_CAPTURES': meson.project_source_root() / 'tests' / 'captures',
  'LULL_TEST_SHARED': meson.project_source_root() / '..' / 'shared',
}

support_dep = declare_dependency(
  link_with: static_library('lull-test-support', 'lull-test.c', 'lull-scene.c', dependencies: model_dep),
  include_directories: include_directories('.'),
  dependencies: model_dep,
)
