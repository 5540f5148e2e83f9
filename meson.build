project('lull', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

app_id = 'io.github.lull_viewer.Lull'
prefix = get_option('prefix')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DG_LOG_DOMAIN="Lull"',
  '-DGETTEXT_PACKAGE="lull"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_64',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

# Before glibc 2.34, semaphores and pthread_once() are in a library of their own.
add_project_link_arguments('-pthread', language: 'c')

config = configuration_data()
config.set_quoted('LULL_APP_ID', app_id)
config.set_quoted('LULL_VERSION', meson.project_version())
config.set_quoted('LULL_DATADIR', prefix / get_option('datadir') / 'lull')
config.set_quoted('LULL_LIBEXECDIR', prefix / get_option('libexecdir'))
config.set_quoted('LULL_LOCALEDIR', prefix / get_option('localedir'))
configure_file(output: 'config.h', configuration: config)

# Headers are included by their path below src, so that a layer's name shows in every include.
includes = include_directories('.', 'src')

gio_dep = dependency('gio-unix-2.0', version: '>= 2.64', include_type: 'system')
json_glib_dep = dependency('json-glib-1.0', include_type: 'system')
math_dep = cc.find_library('m')

subdir('src/model')
subdir('src/import')
subdir('src/query')
subdir('src/analysis')
subdir('src/render')
subdir('src/notes')
subdir('src/export')
subdir('src/cli')
if get_option('gui')
  subdir('src/ui')
endif
subdir('data')
subdir('po')
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
