#pragma once

#include "model/lull-name.h"

/* The role of a GPU API, MPI or OS function, named without its version suffix. */
LullRole lull_role_of_function (const char *name);

/* The role of a function of Level Zero, Unified Runtime, OpenCL or AscendCL. */
LullRole lull_role_of_device_function (const char *name);

/* Whether @name has the form of a CUDA or HIP function, known or not. */
gboolean lull_is_gpu_function (const char *name);

/* Whether @name is a function of the C library, Linux or Windows. */
gboolean lull_is_system_function (const char *name);

/* Whether @name is a function of MPI or NCCL, rather than a range that a user named after their pattern. */
gboolean lull_is_communication_function (const char *name);

/* The role of an MPI call, a framework's range or a Python frame. */
LullRole lull_role_of_range (const char *name);
LullRole lull_role_of_frame (const char *name);

/* The role of a demangled kernel. */
LullRole lull_role_of_kernel (const char *name);

LullRole lull_role_of_overhead (const char *name);
LullRole lull_role_of_counter (const char *name);
