#include "import/vocabulary/lull-vocabulary.h"

#include "import/vocabulary/lull-roles.h"
#include "import/vocabulary/lull-vendors.h"
#include "import/vocabulary/lull-words.h"

#include <setjmp.h>
#include <string.h>

/* From libiberty's demangle.h, which conda-forge does not ship with the library. */
#define DMGL_PARAMS (1 << 0)
#define DMGL_ANSI (1 << 1)
#define DMGL_NO_RECURSE_LIMIT (1 << 18)
int cplus_demangle_v3_callback (const char *mangled, int options, void (*callback) (const char *, size_t, void *),
                                void *data);

/* The demangler's stack grows with the input: this much fits the smallest thread stack. */
#define MAX_MANGLED_BYTES 8192

typedef struct
{
  GString *text;
  jmp_buf too_long;
} Demangling;

static void
append_demangled (const char *piece, size_t length, void *data)
{
  Demangling *demangling = data;

  /* Back references let a short symbol expand without bound. The demangler holds nothing but its stack. */
  g_string_append_len (demangling->text, piece, (gssize) length);
  if (demangling->text->len > LULL_MAX_NAME_BYTES)
    longjmp (demangling->too_long, 1);
}

static gboolean
run_demangler (const char *symbol, Demangling *demangling)
{
  if (setjmp (demangling->too_long) != 0)
    return TRUE;
  return cplus_demangle_v3_callback (symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append_demangled,
                                     demangling);
}

/* Returns: (transfer full) (nullable) */
static char *
demangle (const char *symbol)
{
  if (!g_str_has_prefix (symbol, "_Z") || strlen (symbol) > MAX_MANGLED_BYTES)
    return NULL;

  Demangling demangling = { .text = g_string_new (NULL) };

  return g_string_free (demangling.text, !run_demangler (symbol, &demangling));
}

/* ROCm names a kernel after its descriptor. */
static char *
dup_kernel_name (const char *text)
{
  const char *suffix = g_str_has_suffix (text, " [clone .kd]") ? " [clone .kd]" : ".kd";
  g_autofree char *symbol = g_strndup (text, strlen (text) - (g_str_has_suffix (text, suffix) ? strlen (suffix) : 0));
  char *demangled = demangle (symbol);

  return demangled != NULL ? demangled : g_steal_pointer (&symbol);
}

static char *
dup_without_versions (const char *text)
{
  char *name = g_malloc (strlen (text) + 1);
  char *end = name;

  while (*text != '\0')
    {
      gsize digits = g_str_has_prefix (text, "_v") ? strspn (text + 2, "0123456789") : 0;

      if (digits > 0 && (text[2 + digits] == '_' || text[2 + digits] == '\0'))
        text += 2 + digits;
      else
        *end++ = *text++;
    }
  *end = '\0';
  return name;
}

/* The profiler names the library that it saw being opened, with its folder. */
static char *
dup_overhead_name (const char *text)
{
  const char *library = lull_path_get_name (text);

  return library != text && g_str_has_prefix (text, "dlopen(") ? g_strconcat ("dlopen(", library, NULL)
                                                               : g_strdup (text);
}

static LullName
make_name (const char *text, gboolean is_vendor, LullRole role)
{
  return (LullName){ text, is_vendor ? LULL_PRIVACY_VENDOR : LULL_PRIVACY_USER, role };
}

static LullRole
find_call_role (const char *name)
{
  LullRole role = lull_role_of_function (name);

  return role != LULL_ROLE_NONE ? role : lull_role_of_device_function (name);
}

static LullName
classify (LullEventKind kind, const char *text, char **storage)
{
  switch (kind)
    {
    case LULL_EVENT_KERNEL:
    case LULL_EVENT_SAMPLE:
      text = *storage = dup_kernel_name (text);
      return make_name (text, lull_is_vendor_symbol (text),
                        kind == LULL_EVENT_KERNEL ? lull_role_of_kernel (text) : LULL_ROLE_NONE);

    case LULL_EVENT_CALL:
    case LULL_EVENT_OS_CALL:
      text = *storage = dup_without_versions (text);
      return make_name (text, lull_is_vendor_call (text), find_call_role (text));

    case LULL_EVENT_RANGE:
    case LULL_EVENT_MARK:
      return make_name (text, lull_is_vendor_range (text), lull_role_of_range (text));

    case LULL_EVENT_OVERHEAD:
      text = *storage = dup_overhead_name (text);
      return make_name (text, lull_is_vendor_overhead (text), lull_role_of_overhead (text));

    case LULL_EVENT_MEMSET:
      return make_name ("Memset", TRUE, LULL_ROLE_NONE);

    case LULL_EVENT_GRAPH:
      return make_name (text, lull_words_spell ("cuda hip graph", text, strlen (text), 0), LULL_ROLE_NONE);

    case LULL_EVENT_COUNTER:
      return make_name (text, lull_is_vendor_metric (text), lull_role_of_counter (text));

    default:
      return make_name (text, FALSE, LULL_ROLE_NONE);
    }
}

static LullNoun
get_range_noun (LullRole role)
{
  if (lull_role_has (role, LULL_TRAIT_OPERATOR))
    return LULL_NOUN_OPERATOR;
  return role == LULL_ROLE_MODULE ? LULL_NOUN_LAYER : LULL_NOUN_RANGE;
}

LullName
lull_vocabulary_add_noun (LullEventKind kind, LullName name)
{
  static const LullNoun nouns[LULL_N_EVENT_KINDS] = {
    [LULL_EVENT_KERNEL] = LULL_NOUN_KERNEL,    [LULL_EVENT_CALL] = LULL_NOUN_FUNCTION,
    [LULL_EVENT_OS_CALL] = LULL_NOUN_FUNCTION, [LULL_EVENT_SAMPLE] = LULL_NOUN_FUNCTION,
    [LULL_EVENT_COUNTER] = LULL_NOUN_COUNTER,  [LULL_EVENT_RESIDENCY] = LULL_NOUN_PROCESS,
  };

  if (name.privacy == LULL_PRIVACY_USER)
    name.noun = kind == LULL_EVENT_RANGE || kind == LULL_EVENT_MARK ? get_range_noun (name.role) : nouns[kind];
  return name;
}

LullName
lull_vocabulary_classify (LullEventKind kind, const char *text, char **storage)
{
  return lull_vocabulary_add_noun (kind, classify (kind, text, storage));
}

LullNameId
lull_vocabulary_intern (LullBuilder *builder, LullEventKind kind, const char *text)
{
  g_autofree char *storage = NULL;

  return lull_builder_intern (builder, lull_vocabulary_classify (kind, text, &storage));
}

LullNameId
lull_vocabulary_intern_copy (LullBuilder *builder, LullDirection direction, LullMemory memory)
{
  static const char *const directions[] = {
    [LULL_DIRECTION_UNKNOWN] = "",        [LULL_DIRECTION_TO_DEVICE] = " HtoD", [LULL_DIRECTION_TO_HOST] = " DtoH",
    [LULL_DIRECTION_ON_DEVICE] = " DtoD", [LULL_DIRECTION_PEER] = " PtoP",      [LULL_DIRECTION_ON_HOST] = " HtoH",
  };
  static const char *const memories[] = {
    [LULL_MEMORY_UNKNOWN] = "",
    [LULL_MEMORY_PAGEABLE] = " (pageable)",
    [LULL_MEMORY_PINNED] = " (pinned)",
    [LULL_MEMORY_MANAGED] = " (managed)",
  };
  g_autofree char *text = g_strconcat ("Memcpy", directions[direction], memories[memory], NULL);

  return lull_builder_intern (builder, make_name (text, TRUE, LULL_ROLE_NONE));
}

const char *
lull_path_get_name (const char *path)
{
  const char *name = path;

  for (; *path != '\0'; path++)
    if (*path == '/' || *path == '\\')
      name = path + 1;
  return name;
}

char *
lull_command_dup_program (const char *command)
{
  /* Paths on Windows often hold spaces. */
  const char *extension = strcasestr (command, ".exe");
  g_autofree char *path =
      g_strndup (command, extension != NULL && strchr (command, '\\') != NULL ? (gsize) (extension + 4 - command)
                                                                              : strcspn (command, " "));

  return g_strdup (lull_path_get_name (path));
}

static LullName
classify_module (const char *path)
{
  const char *name = lull_path_get_name (path != NULL ? path : "");

  return make_name (name, *name == '\0' || lull_is_vendor_module (name), LULL_ROLE_NONE);
}

static LullName
classify_symbol (const char *symbol, LullName module, char **storage)
{
  LullName name = lull_vocabulary_classify (LULL_EVENT_SAMPLE, symbol, storage);

  if (module.privacy == LULL_PRIVACY_VENDOR && lull_is_sealed_module (module.text))
    return make_name (name.text, TRUE, name.role);
  return name;
}

void
lull_vocabulary_add_frame (LullDetails *details, const char *symbol, const char *module)
{
  g_autofree char *storage = NULL;
  LullName module_name = classify_module (module);

  lull_details_add_frame (details, classify_symbol (symbol, module_name, &storage), module_name);
}

LullNameId
lull_vocabulary_intern_frame (LullBuilder *builder, const char *symbol, const char *module)
{
  g_autofree char *storage = NULL;
  LullName module_name = classify_module (module);

  if (*module_name.text != '\0' && (*symbol == '\0' || g_str_has_prefix (symbol, "0x")))
    return lull_builder_intern (builder, module_name);
  return lull_builder_intern (builder, classify_symbol (symbol, module_name, &storage));
}
