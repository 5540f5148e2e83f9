import_sources += files(
  'lull-callback-ids.c',
  'lull-device-functions.c',
  'lull-frames.c',
  'lull-kernels.c',
  'lull-phrases.c',
  'lull-ranges.c',
  'lull-roles.c',
  'lull-vendors.c',
  'lull-vocabulary.c',
  'lull-words.c',
)
import_deps += cc.find_library('iberty')
