# Each installed file, checked by its own validator where that is installed.
validations = [['man-page', 'mandoc', ['-Tlint', '-Wstyle', manual]]]
if get_option('gui')
  validations += [
    ['desktop-file', 'desktop-file-validate', [desktop_file]],
    ['appstream', 'appstreamcli', ['validate', '--no-net', metainfo]],
    ['icons', 'xmllint', ['--noout', icon, symbolic_icon]],
    ['schema', 'glib-compile-schemas', ['--strict', '--dry-run', meson.project_source_root() / 'src' / 'ui']],
  ]
  test('mime-types', find_program('test-mime-types'), args: [mime_types, desktop_file], suite: 'data')
endif

foreach validation : validations
  validator = find_program(validation[1], required: false)
  if validator.found()
    test(validation[0], validator, args: validation[2], suite: 'data')
  endif
endforeach

test('man-page-matches-help', find_program('test-manual'), args: [lull, manual], env: test_env, suite: 'data')
test('completion', find_program('test-completion'), args: [lull, completion], env: test_env, suite: 'data')
test('translations', find_program('test-translations'), args: meson.project_source_root() / 'po', suite: 'data')
test('packaging', find_program('test-packaging'), args: meson.project_source_root(), suite: 'data')
