foreach name : ['namer', 'output', 'page', 'shared-notes']
  test('export-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [support_dep, export_dep]),
    env: test_env,
    protocol: 'tap',
    suite: 'export',
  )
endforeach
