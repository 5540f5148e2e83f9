datadir = get_option('datadir')
example = files('example.sqlite.zst')
manual = files('lull.1')
completion = files('lull.bash')

install_data(example, install_dir: datadir / 'lull')
install_data(completion, rename: 'lull', install_dir: datadir / 'bash-completion' / 'completions')
install_man(manual)

if not get_option('gui')
  subdir_done()
endif

po_dir = meson.project_source_root() / 'po'

desktop_file = i18n.merge_file(
  input: app_id + '.desktop.in',
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'applications',
)

metainfo = i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'metainfo',
)

mime_types = files(app_id + '.mime.xml')
install_data(mime_types, rename: app_id + '.xml', install_dir: datadir / 'mime' / 'packages')

icon = files('icons' / app_id + '.svg')
symbolic_icon = files('icons' / app_id + '-symbolic.svg')
install_data(icon, install_dir: datadir / 'icons' / 'hicolor' / 'scalable' / 'apps')
install_data(symbolic_icon, install_dir: datadir / 'icons' / 'hicolor' / 'symbolic' / 'apps')

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache', required: false).found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
