# The tests run the window in their own process, which looks for the example beside itself.
configure_file(input: meson.project_source_root() / 'data' / 'example.sqlite.zst', output: '@PLAINNAME@', copy: true)

window_test_deps = [support_dep, ui_dep]
window_test_support = static_library('lull-window-test', 'lull-chooser.c', 'lull-desktop.c', 'lull-driver.c',
  dependencies: window_test_deps,
)
window_test_env = test_env + {
  'ASAN_OPTIONS': 'fast_unwind_on_malloc=1',
  'G_SLICE': 'always-malloc',
  'GSETTINGS_SCHEMA_DIR': meson.project_build_root() / 'src' / 'ui',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.project_source_root() / '.ci' / 'leaks.supp',
  'LULL_TEST_WINDOW': lull_window.full_path(),
}

foreach name : ['explore', 'keep', 'open', 'program', 'scope', 'share', 'stalls', 'tables']
  test('window-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      link_args: '-Wl,--wrap=lull_choose_files,--wrap=lull_choose_output',
      link_whole: window_test_support,
      dependencies: window_test_deps,
    ),
    depends: [lull_window, ui_schemas],
    env: window_test_env + (name == 'program' ? {'LSAN_OPTIONS': 'detect_leaks=0'} : {}),
    suite: 'ui',
    timeout: 600,
  )
endforeach
