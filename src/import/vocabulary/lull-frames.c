/* What Python frames mean: built-in functions, libraries' frames and the user's own. */

#include "import/vocabulary/lull-roles.h"
#include "import/vocabulary/lull-words.h"
#include "model/lull-frame.h"

#include <stdio.h>
#include <string.h>

/* Python's built-in functions, and its methods after their type. */
static const LullMeaning python_functions[] = {
  { LULL_ROLE_COLLECT_GARBAGE, "collect" },
  { LULL_ROLE_SLEEP, "sleep" },
  { LULL_ROLE_IO, "read readv pread write writev pwrite open fsync stat listdir scandir _io.BufferedReader.read* "
                  "_io.BufferedWriter.write _io.BufferedWriter.flush _io.FileIO.read* _io.FileIO.write "
                  "_io.TextIOWrapper.read* _io.TextIOWrapper.flush *socket.recv *socket.recv_into *socket.recvmsg "
                  "*socket.send *socket.sendall *socket.connect _ssl._SSLSocket.read _ssl._SSLSocket.write" },
  { LULL_ROLE_LOCK, "_thread.RLock.acquire" },

  /* Queues, events and conditions wait by acquiring these. */
  { LULL_ROLE_WAIT, "_thread.lock.acquire _multiprocessing.SemLock.acquire _queue.SimpleQueue.get "
                    "_thread._ThreadHandle.join select select.poll.poll select.epoll.poll waitpid" },
  { 0 },
};

/* As "file:function". PyTorch's profiler gives a file's path below its package folder, and JAX's only its name. */
static const LullMeaning library_functions[] = {
  { LULL_ROLE_CHECKPOINT, "torch/serialization.py:save safetensors/*:save_file torch/distributed/checkpoint/*:save "
                          "transformers/*:save_pretrained lightning/*:save_checkpoint deepspeed/*:save_checkpoint "
                          "checkpoint_manager.py:save" },
  { LULL_ROLE_EMPTY_CACHE, "torch/*:empty_cache" },
  { LULL_ROLE_LOAD_BATCH_FROM_WORKERS, "torch/utils/data/dataloader.py:_shutdown_workers" },
  { LULL_ROLE_LOAD_BATCH, "torch/utils/data/dataloader.py:__iter__" },
  { LULL_ROLE_AUTOTUNE, "triton/runtime/autotuner.py:_bench triton/testing.py:do_bench" },
  { LULL_ROLE_COMPILE, "triton/compiler/compiler.py:compile triton/runtime/jit.py:_do_compile "
                       "torch/_dynamo/convert_frame.py:_compile" },
  { 0 },
};

/* The first folder of a file, or its name without ".py": Python's own library, then well-known packages. */
static const char libraries[] =
    "<frozen* <string> _* abc argparse ast asyncio base64 bisect codecs collections concurrent contextlib copy copyreg "
    "csv ctypes dataclasses datetime dis email encodings enum fnmatch fractions functools genericpath glob gzip "
    "hashlib heapq http importlib inspect io json linecache logging lzma multiprocessing ntpath os pathlib pickle "
    "posixpath pprint queue random re runpy selectors shutil socket sre_* ssl statistics string subprocess tarfile "
    "tempfile textwrap threading tokenize traceback types typing typing_extensions urllib uuid warnings weakref "
    "zipfile "
    "PIL absl accelerate aiter albumentations apex bitsandbytes cupy cv2 datasets deepspeed diffusers einops "
    "flash_attn flashinfer flax functorch h5py huggingface_hub jax jaxlib keras lightning lightning_fabric megatron "
    "numba numpy optax orbax pandas peft pyarrow pytorch_lightning ray safetensors scipy sglang sgl_kernel sklearn "
    "sympy tensorboard tensorflow tensorrt_llm timm tokenizers torch torchao torchaudio torchdata torchmetrics "
    "torchvision tqdm transformer_engine transformers triton trl uvloop vllm wandb xformers zmq";

/* The files through which a program enters JAX. */
static const char jax_files[] =
    "api array array_methods compiler core dispatch lax lax_numpy linear_util pjit profiler "
    "pxla traceback_util tree tree_util ufunc_api";

static LullRole
find_builtin_role (const char *frame)
{
  char function[32];
  char type[32];
  int end = 0;

  if (sscanf (frame, "<built-in function %31[a-z]>%n", function, &end) == 1 && frame[end] == '\0')
    return lull_find_role (python_functions, function, strlen (function));
  if (sscanf (frame, "<built-in method %31[a-z_] of %31[A-Za-z_.]", function, type) != 2)
    return LULL_ROLE_NONE;

  g_autofree char *method = g_strconcat (type, ".", function, NULL);

  return lull_find_role (python_functions, method, strlen (method));
}

static gboolean
is_library (const LullFrameName *frame, gboolean is_bare)
{
  const char *slash = strchr (frame->file, '/');
  gsize length = slash != NULL ? (gsize) (slash - frame->file) : strcspn (frame->file, ".");

  return lull_words_match_len (libraries, frame->file, length)
         || (is_bare && lull_words_match_len (jax_files, frame->file, length))
         || strstr (frame->file, "-packages/") != NULL || strstr (frame->file, "/lib/python") != NULL;
}

LullRole
lull_role_of_frame (const char *name)
{
  g_auto (LullFrameName) frame = { 0 };
  g_autofree char *function = NULL;
  gboolean is_bare = name[0] == '$';
  LullRole role;

  if (g_str_has_prefix (name, "<built-in "))
    {
      role = find_builtin_role (name);
      return role != LULL_ROLE_NONE ? role : LULL_ROLE_LIBRARY_FRAME;
    }
  if (!lull_frame_name_parse (name, &frame))
    return is_bare && strchr (name, ' ') != NULL ? LULL_ROLE_LIBRARY_FRAME : LULL_ROLE_NONE;

  function = g_strconcat (frame.file, ":", frame.function, NULL);
  role = lull_find_role (library_functions, function, strlen (function));
  if (role != LULL_ROLE_NONE)
    return role;
  if (is_library (&frame, is_bare))
    return LULL_ROLE_LIBRARY_FRAME;
  if (is_bare)
    return LULL_ROLE_BARE_FRAME;
  return frame.function[0] == '<' ? LULL_ROLE_ANONYMOUS_FRAME : LULL_ROLE_USER_FRAME;
}
