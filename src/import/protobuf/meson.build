import_sources += files(
  'lull-id-map.c',
  'lull-proto-trace.c',
  'lull-wire.c',
  'perfetto/lull-perfetto-args.c',
  'perfetto/lull-perfetto-clocks.c',
  'perfetto/lull-perfetto-events.c',
  'perfetto/lull-perfetto-headers.c',
  'perfetto/lull-perfetto-names.c',
  'perfetto/lull-perfetto-packets.c',
  'perfetto/lull-perfetto-pairs.c',
  'perfetto/lull-perfetto.c',
  'xplane/lull-xplane.c',
  'xplane/lull-xspace.c',
)
subdir('nsys-rep')
