#include "import/vocabulary/lull-vendors.h"

#include "import/vocabulary/lull-roles.h"
#include "import/vocabulary/lull-words.h"
#include "model/privacy/lull-lexicon.h"

#include <string.h>

/* Runs of letters this short are sizes, layouts and types, as in 128x64_tn. */
#define CODE_LETTERS 2

/* What comes before the first capital letter. */
static const char api_prefixes[] =
    "cu cuda __cuda cublas cudnn cuvid hip __hip nccl nv nvjpeg roctx vk gl egl miopen ze ur cl aclrt";

static const char api_functions[] = "hsa_* rocblas_* MPI_* NvMedia* NvEnc* ucp_* shmem_* pthread_* ID3D1* IDXGI* cu64*";

static const char operator_namespaces[] = "aten prim prims c10d _c10d_functional c10d_functional quantized";

static const char framework_ranges[] =
    "record_param_comms torch::autograd::AccumulateGrad torch::autograd::GraphRoot torch::autograd::CopySlices "
    "torch::autograd::CopyBackwards torch::distributed::reducer::mul_out "
    "torch.distributed.ddp.reducer::copy_bucket_to_grad "
    "DistributedDataParallel.forward DataParallel.forward CompiledFunction CompiledFunctionBackward detach [memory] "
    "NCCL MPI TensorRT CCCL cuBLAS cuDNN cuFFT NVSHMEM";

static const char collective_words[] = "nccl gloo all reduce allreduce gather allgather scatter broadcast barrier send "
                                       "recv to base coalesced into tensor oop";

static const char python_words[] =
    "built function method object sleep read readinto readline write open fsync stat flush "
    "bufferedreader bufferedwriter fileio textiowrapper socket recv recvmsg into send sendall thread lock rlock "
    "acquire "
    "multiprocessing semlock select poll epoll waitpid";

static const char optimizer_words[] =
    "optimizer step zero grad sgd adam adamw adamax adagrad adadelta rmsprop nadam radam lbfgs enumerate dataloader "
    "singleprocessdataloaderiter multiprocessingdataloaderiter next profilerstep";

/* Users put code of their own into these too, so each member must also be in the lexicon. */
static const char namespaces[] =
    "const std __gnu_cxx cub thrust cooperative_groups cutlass_cudnn cutlass__5x_cudnn cutlass_cudnn_train "
    "cutlass_cudnn_infer cudnn cublas cublasLt cusparse cusolver cufft curand xmma xmma_new xmma_cudnn xmma_trt "
    "cask_cudnn at at_cuda_detail c10 c10d pytorch_flash Eigen stream_executor rocprim hipcub miopen cask_cudnn_infer "
    "cask_cudnn_train cuInt8 dali fbgemm_gpu cuda cutlass cute internal epilogue torch";

static const char global_identifiers[] =
    "void bool char short int long float double signed unsigned const volatile restrict true false auto decltype "
    "operator lambda instance unnamed anonymous namespace clone kd half __half __half2 _Float16 __nv_bfloat16 "
    "__nv_bfloat162 __nv_fp8_e4m3 __nv_fp8_e5m2 __hip_bfloat16 hip_bfloat16 __int128 float2 float3 float4 double2 "
    "int2 int3 int4 uint2 uint3 uint4 dim3 CUtensorMap_st OffsetCalculator TrivialOffsetCalculator IntDivider "
    "softmax_warp_forward softmax_warp_backward elementwise_kernel_with_index splitKreduce_kernel gemv2T_kernel_val "
    "gemv2N_kernel gemvNSP_kernel gemmk1_kernel gemmSN_NN_kernel gemmSN_TN_kernel dot_kernel reduce_1Block_kernel "
    "nchwToNhwcKernel nhwcToNchwKernel nhwcAddPaddingKernel scalePackedTensor_kernel implicit_convolve_sgemm "
    "precomputed_convolve_sgemm wgrad_alg0_engine cudnnTensorStruct cudnnTensor4dStruct cudnnKernelDataType_t "
    "kernel_conv_params kernel_grad_params reduced_divisor cublasSplitKParams cublasGemvParams cublasGemvParamsEx "
    "cublasGemvTensorStridedBatched cublasGemvTensorBatched cublasGemmSmallNParams cublasGemmk1Params cublasDotParams "
    "ncclDevComm ncclWork ncclWorkElem ncclColl ncclDevKernelArgsStorage nullptr cudnnStatus_t cudnnConvolutionStruct "
    "cudnnFilterStruct cublasLtEpilogue_t explicit_convolve_sgemm im2col4d_kernel im2col4d_params function_traits";

/* Generated kernels have endless names, made of few words. Users take the same words, but seldom with a library's
 * prefix and the size of a tile as well. */
static const char tiled_kernels[] =
    "maxwell_* pascal_* volta_* Volta_* turing_* Turing_* ampere_* Ampere_* hopper_* sm5* sm6* sm7* sm8* sm9* sm1* "
    "cutlass_* cutlass3x_* nvjet_* trt_* cudnn_* igemm_*";

static const char runtime_kernels[] =
    "ncclKernel* ncclDev* ncclAll* ncclReduce* ncclBroadcast* ncclSendRecv* rccl* __amd_rocclr_*";

/* Kernels in no namespace whose names start like these must be in the lexicon. */
static const char listed_kernels[] = "sgemm_* dgrad_* fft2d_*";

static const char kernel_words[] =
    "maxwell pascal volta turing ampere hopper cutlass nvjet trt cublas cudnn scudnn hcudnn gemm sgemm dgemm hgemm "
    "cgemm zgemm igemm gcgemm bgemm xmma hmma imma wmma ffma gmma tensorop simt tensor implicit indexed conv fprop "
    "dgrad wgrad winograd optimized analytic unity stride strided stridedb relu gelu bias ldg exp interior small "
    "medium large xregs tile tilesize stage stages warpsize warpgroupsize cgasize align aligna alignc sliced slice "
    "split splitk nhwc nchw krsc kcrs nhwckrsc nchwkcrs execute kernel segment off smem coopa coopb tst tss hsh hss "
    "sss tnn tnt ntn ntt nnn nnt ttn badd int uint float double half bfloat nccl rccl nccldevkernel ncclkernel main "
    "generic allreduce allgather reducescatter reduce broadcast sendrecv ring tree collnet direct chain nvls pat "
    "simple sum prod min max premulsum sumpostdiv copy ncclallreduceringllkernel ncclallreducetreellkernel "
    "ncclallgatherringllkernel ncclreducescatterringllkernel ncclreduceringllkernel ncclbroadcastringllkernel "
    "ncclsendrecvkernel amd rocclr copybuffer copybufferaligned copybufferrect fillbuffer fillbufferaligned infer "
    "train fused params device gemvx impl globalkernel std generated fort native sdpa flash bprop wgmma knob cga fft "
    "fwd bwd wrw gtcx gkgs engine dconv";

/* Up to the first dot or dash. */
static const char modules[] =
    "libc libm libdl librt libpthread libstdc++ libgcc_s libgomp libomp libiomp5 ld libpython2 libpython3 python "
    "python3 libcuda libcudart libcupti libcublas libcublasLt libcudnn libcudnn_ops libcudnn_cnn libcudnn_adv "
    "libcudnn_graph libcudnn_ops_infer libcudnn_ops_train libcudnn_cnn_infer libcudnn_cnn_train libcufft libcurand "
    "libcusolver libcusparse libnccl libnvrtc libnvinfer libnvidia libnvcuvid libnvToolsExt libGLX_nvidia "
    "libEGL_nvidia libGL libEGL libvulkan libToolsInjection64 libToolsInjectionProxy64 libtorch libtorch_cpu "
    "libtorch_cuda libtorch_hip libtorch_python libc10 libc10_cuda libtensorflow_framework libtensorflow_cc libmpi "
    "libucp libuct libucs libibverbs libamdhip64 libhsa librccl librocblas libMIOpen [kernel [vdso] ntdll kernel32 "
    "KernelBase ntoskrnl nvcuda nvcuda64 nvlddmkm dxgkrnl libnvcucompat libnvtegrahv libnvos libnvrm_gpu";

static const char forked_modules[] = "libtorch* libc10* libtensorflow* libnccl* librccl* librocblas* libMIOpen*";

static const char overhead_words[] =
    "cuda cupti nvtx opengl vulkan os runtime libraries profiling profiler initialization early data flush on context "
    "created cuinit finished process exit overhead buffer instrumentation resource management chunk allocation "
    "command full in plugins lazy function loading triggered module tls unknown dlopen dlclose null driver compiler "
    "jit activity request uvm init unrecognized table writerows optable apitable copyapitable kernelapitable "
    "monitortable stringtable hcc callback";

static const char metric_words[] =
    "accesses active activity allocated allocation alu async available average avg bandwidth bar block blocks bytes "
    "cache clock commands compute context copy ctas ctc cycle cycles data dispatch dram draw engine flight fma "
    "frequency from geometry gpc gpu graphics heavy hit idle instructions issue launch launched light memory metric "
    "mhz miss nvlink occupancy pcie peer per pipe pixel protocol rate read register requests responses rtcore sectors "
    "sfu shader shared sms stalled started switch switches sync sys tensor tess tex texture throughput total tpc "
    "unallocated usage user vertex vram vtg warp warps write";

static gboolean
is_identifier (const char *text)
{
  return *text != '\0' && text[lull_identifier_length (text)] == '\0';
}

static gboolean
is_api_function (const char *name)
{
  gsize length = strspn (name, "_abcdefghijklmnopqrstuvwxyz");

  return (g_ascii_isupper (name[length]) && lull_words_match_len (api_prefixes, name, length))
         || lull_words_match (api_functions, name);
}

gboolean
lull_is_vendor_call (const char *name)
{
  return is_identifier (name) && (is_api_function (name) || lull_is_system_function (name));
}

static gboolean
is_operator (const char *name)
{
  gsize length = lull_identifier_length (name);

  if (!g_str_has_prefix (name + length, "::") || !lull_words_match_len (operator_namespaces, name, length))
    return FALSE;

  /* As an NVTX range, it ends like ", seq = 7, op_id = 12". */
  const char *function = name + length + 2;
  const char *rest = function + lull_identifier_length (function);

  if (!lull_lexicon_has (LULL_LEXICON_OPERATORS, function, (gsize) (rest - function)))
    return FALSE;
  return *rest == '\0' || (*rest == ',' && lull_words_spell ("seq op id ids input sizes", rest, strlen (rest), 0));
}

/* Such as AddmmBackward0, after its operator. A user's function gives its own name to its node. */
static gboolean
is_backward_node (const char *name)
{
  const char *suffix = g_strrstr (name, "Backward");

  return suffix != NULL && is_identifier (name)
         && suffix[strlen ("Backward") + strspn (suffix + strlen ("Backward"), "0123456789")] == '\0'
         && lull_lexicon_has (LULL_LEXICON_OPERATORS, name, (gsize) (suffix - name));
}

/* A method's name ends with the address of its object. */
static gboolean
is_python_builtin (const char *name)
{
  const char *address = strstr (name, " at 0x");
  gsize length = address != NULL ? (gsize) (address - name) : strlen (name);

  return (address == NULL || address[strspn (address, " atx0123456789abcdef>")] == '\0')
         && lull_words_spell (python_words, name, length, CODE_LETTERS);
}

gboolean
lull_is_vendor_range (const char *name)
{
  static const char evaluation[] = "autograd::engine::evaluate_function: ";

  if (g_str_has_prefix (name, evaluation))
    name += strlen (evaluation);
  if (g_str_has_prefix (name, "<built-in "))
    return lull_role_of_range (name) != LULL_ROLE_NONE && is_python_builtin (name);
  if (lull_words_match ("nccl:* gloo:*", name))
    return lull_words_spell (collective_words, name, strlen (name), 0);
  if (lull_words_match ("ProfilerStep#* Optimizer.* enumerate(DataLoader)#*", name))
    return lull_words_spell (optimizer_words, name, strlen (name), 0);
  return is_operator (name) || is_backward_node (name) || lull_is_communication_function (name)
         || lull_words_match (framework_ranges, name);
}

static gboolean
is_number (const char *text, gsize length)
{
  return g_ascii_isdigit (*text) && strspn (text, "0123456789abcdefxul") >= length;
}

/* Such as T1, which stands for a template argument that is spelled out elsewhere in the name. */
static gboolean
is_placeholder (const char *text, gsize length)
{
  return *text == 'T' && length > 1 && strspn (text + 1, "0123456789") == length - 1;
}

static gboolean
names_tile (const char *text, gsize length)
{
  for (gsize i = 1; i + 1 < length; i++)
    if (text[i] == 'x' && g_ascii_isdigit (text[i - 1]) && g_ascii_isdigit (text[i + 1]))
      return TRUE;
  return FALSE;
}

static gboolean
is_generated (const char *text, gsize length)
{
  gboolean has_prefix = lull_words_match_len (tiled_kernels, text, length);

  if ((has_prefix && names_tile (text, length)) || lull_words_match_len (runtime_kernels, text, length))
    return lull_words_spell (kernel_words, text, length, CODE_LETTERS);
  return (has_prefix || lull_words_match_len (listed_kernels, text, length))
         && lull_lexicon_has (LULL_LEXICON_SYMBOLS, text, length);
}

static gboolean
is_known_root (const char *text, gsize length)
{
  gboolean is_scope = text[length] == ':' && text[length + 1] == ':';

  return is_number (text, length) || is_placeholder (text, length)
         || lull_words_match_len (is_scope ? namespaces : global_identifiers, text, length)
         || is_generated (text, length);
}

static gboolean
is_known_member (const char *text, gsize length)
{
  return lull_lexicon_has (LULL_LEXICON_SYMBOLS, text, length) || is_known_root (text, length);
}

/* Whether the identifier at @position belongs to a scope that was judged before. Anonymous namespaces are no scope. */
static gboolean
is_member (const char *name, const char *position)
{
  static const char *const anonymous[] = { "<unnamed>::", "(anonymous namespace)::" };

  for (guint i = 0; i < G_N_ELEMENTS (anonymous); i++)
    {
      gsize length = strlen (anonymous[i]);

      if ((gsize) (position - name) >= length && memcmp (position - length, anonymous[i], length) == 0)
        position -= length;
    }
  return position - name > 2 && position[-1] == ':' && position[-2] == ':' && strchr (" <(,", position[-3]) == NULL;
}

gboolean
lull_is_vendor_symbol (const char *name)
{
  const char *position = name;

  if (lull_words_match ("main _start", name))
    return TRUE;
  while (*position != '\0')
    {
      gsize length = lull_identifier_length (position);

      if ((guchar) *position > 127)
        return FALSE;
      if (length > 0
          && !(is_member (name, position) ? is_known_member (position, length) : is_known_root (position, length)))
        return FALSE;
      position += MAX (length, 1);
    }
  return TRUE;
}

gboolean
lull_is_vendor_module (const char *name)
{
  gsize length = strcspn (name, ".-");

  return lull_words_match_len (modules, name, length)
         && lull_words_spell ("linux aarch kallsyms tegra runtime eglcore glcore glsi glvkspirv gpucomp nvvm "
                              "ptxjitcompiler dll exe sys tls",
                              name + length, strlen (name + length), CODE_LETTERS);
}

gboolean
lull_is_sealed_module (const char *name)
{
  return *name != '\0' && !lull_words_match (forked_modules, name);
}

gboolean
lull_is_vendor_overhead (const char *name)
{
  if (lull_words_match ("dlopen(lib*)", name))
    {
      g_autofree char *module = g_strndup (name + strlen ("dlopen("), strlen (name) - strlen ("dlopen()"));

      return lull_is_vendor_module (module);
    }
  return lull_words_spell (overhead_words, name, strlen (name), 0);
}

gboolean
lull_is_vendor_metric (const char *name)
{
  return lull_words_spell (metric_words, name, strlen (name), CODE_LETTERS);
}
