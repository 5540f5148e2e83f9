foreach name : ['notes', 'upgrade']
  test('notes-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [support_dep, export_dep]),
    env: test_env + {'G_TEST_SRCDIR': meson.current_source_dir()},
    protocol: 'tap',
    suite: 'notes',
  )
endforeach
