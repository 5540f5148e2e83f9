notes_sources = files(
  'lull-fingerprint.c',
  'lull-former.c',
  'lull-homes.c',
  'lull-landmarks.c',
  'lull-note.c',
  'lull-notebook.c',
  'lull-notes.c',
  'lull-setup.c',
)
notes_deps = [model_dep, json_glib_dep]

notes_dep = declare_dependency(
  link_with: static_library('lull-notes', notes_sources, dependencies: notes_deps),
  dependencies: notes_deps,
)
