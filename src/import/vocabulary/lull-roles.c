#include "import/vocabulary/lull-roles.h"

#include "import/vocabulary/lull-words.h"

#include <string.h>

/* Functions of the CUDA runtime, the CUDA driver and HIP, without their prefix. */
static const LullMeaning gpu_functions[] = {
  { LULL_ROLE_NONE, "FreeAsync MemFreeAsync" },
  { LULL_ROLE_HOST_FUNCTION, "LaunchHostFunc StreamAddCallback" },
  { LULL_ROLE_LAUNCH, "Launch* ModuleLaunch* ExtLaunch* ExtModuleLaunch* HccModuleLaunch* DrvLaunch*" },
  { LULL_ROLE_GRAPH_LAUNCH, "GraphLaunch" },
  { LULL_ROLE_COPY_ASYNC, "Memcpy*Async DrvMemcpy*Async MemBatchDecompressAsync" },
  { LULL_ROLE_COPY, "Memcpy* DrvMemcpy*" },
  { LULL_ROLE_MEMSET_ASYNC, "Memset*Async" },
  { LULL_ROLE_MEMSET, "Memset*" },
  { LULL_ROLE_PIN, "MallocHost HostAlloc HostMalloc HostRegister MemAllocHost MemHostAlloc MemHostRegister" },
  { LULL_ROLE_ALLOCATE_POOLED, "MallocAsync MallocFromPoolAsync MemAllocAsync MemAllocFromPoolAsync" },
  { LULL_ROLE_ALLOCATE_MANAGED, "MallocManaged MemAllocManaged" },
  { LULL_ROLE_ALLOCATE, "Malloc* ExtMalloc* MemAlloc* MemCreate MemMap MemSetAccess ArrayCreate Array3DCreate "
                        "MipmappedArrayCreate IpcOpenMemHandle MemImportFromShareableHandle MulticastBindMem "
                        "DeviceEnablePeerAccess CtxEnablePeerAccess MemPoolTrimTo" },
  { LULL_ROLE_UNPIN, "FreeHost HostFree HostUnregister MemFreeHost MemHostUnregister" },
  { LULL_ROLE_FREE, "Free* MemFree MemUnmap MemRelease ArrayDestroy MipmappedArrayDestroy IpcCloseMemHandle" },
  { LULL_ROLE_SYNC_DEVICE, "DeviceSynchronize ThreadSynchronize CtxSynchronize ExecutionCtxSynchronize" },
  { LULL_ROLE_SYNC_STREAM, "StreamSynchronize" },
  { LULL_ROLE_SYNC_EVENT, "EventSynchronize" },
  { LULL_ROLE_QUERY, "StreamQuery EventQuery" },
  { LULL_ROLE_EVENT_RECORD, "EventRecord EventRecordWithFlags *CtxRecordEvent" },
  { LULL_ROLE_STREAM_WAIT, "StreamWaitEvent *CtxWaitEvent" },
  { LULL_ROLE_SEMAPHORE_WAIT, "WaitExternalSemaphoresAsync" },
  { LULL_ROLE_VALUE_WAIT, "StreamWaitValue* StreamBatchMemOp" },
  { LULL_ROLE_GRAPHICS_MAP, "GraphicsMapResources GLMapBufferObject* D3D*MapResources" },
  { LULL_ROLE_PREFETCH, "MemPrefetch*Async MemDiscardAndPrefetchBatchAsync" },
  { LULL_ROLE_GRAPH_BUILD, "GraphInstantiate* GraphUpload" },
  { LULL_ROLE_WAIT, "EGLStreamConsumerAcquireFrame" },
  { LULL_ROLE_IO, "FileRead FileWrite FileBatchIOGetStatus" },
  { LULL_ROLE_MODULE_LOAD, "ModuleLoad* ModuleGetFunction LibraryLoad* LibraryGetModule KernelGetFunction FuncLoad "
                           "LinkAdd* LinkComplete CompilePtx InitModule" },
  { LULL_ROLE_CONTEXT, "Init InitDevice SetDevice CtxCreate CtxAttach CtxSetCurrent CtxPushCurrent "
                       "DevicePrimaryCtxRetain GreenCtxCreate" },
  { LULL_ROLE_TEARDOWN, "DeviceReset ThreadExit CtxDestroy CtxDetach DevicePrimaryCtxRelease DevicePrimaryCtxReset "
                        "GreenCtxDestroy" },
  { LULL_ROLE_CAPTURE_BEGIN, "StreamBeginCapture*" },
  { LULL_ROLE_CAPTURE_END, "StreamEndCapture" },
  { LULL_ROLE_PROFILER, "ProfilerStart ProfilerStop ProfilerInitialize" },
  { 0 },
};

/* Without "hsa_". */
static const LullMeaning hsa_functions[] = {
  { LULL_ROLE_COPY_ASYNC, "amd_memory_async_copy*" },
  { LULL_ROLE_COPY, "memory_copy" },
  { LULL_ROLE_MEMSET, "amd_memory_fill" },
  { LULL_ROLE_PIN, "amd_memory_lock* memory_register" },
  { LULL_ROLE_ALLOCATE, "amd_memory_pool_allocate memory_allocate" },
  { LULL_ROLE_FREE, "amd_memory_pool_free memory_free amd_memory_unlock" },
  { LULL_ROLE_WAIT, "signal_wait* signal_group_wait* amd_signal_wait*" },
  { LULL_ROLE_MODULE_LOAD, "executable_load* executable_freeze" },
  { LULL_ROLE_CONTEXT, "init" },
  { LULL_ROLE_TEARDOWN, "shut_down" },
  { 0 },
};

/* Without "MPI_". */
static const LullMeaning mpi_functions[] = {
  { LULL_ROLE_WAIT, "Send Bsend Rsend Ssend Recv Mrecv Sendrecv Sendrecv_replace Probe Mprobe Wait Waitall Waitany "
                    "Waitsome Barrier Bcast Gather Gatherv Scatter Scatterv Allgather Allgatherv Alltoall Alltoallv "
                    "Alltoallw Reduce Allreduce Reduce_scatter Reduce_scatter_block Scan Exscan Neighbor_allgather "
                    "Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv Neighbor_alltoallw Win_fence Win_wait "
                    "Win_complete Win_lock Win_lock_all Win_unlock Win_unlock_all Win_flush Win_flush_all "
                    "Win_flush_local Win_flush_local_all Init Init_thread Finalize Comm_split Comm_split_type Comm_dup "
                    "Comm_create Cart_create" },
  { LULL_ROLE_IO, "File_open File_close File_sync File_read File_read_all File_read_at File_read_at_all File_write "
                  "File_write_all File_write_at File_write_at_all" },
  { LULL_ROLE_NONE, "Isend Ibsend Irsend Issend Irecv Imrecv Iprobe Ibarrier Ibcast Igather Igatherv Iscatter "
                    "Iscatterv Iallgather Iallgatherv Ialltoall Ialltoallv Ialltoallw Ireduce Iallreduce "
                    "Ireduce_scatter Iscan Iexscan Start Startall Send_init Recv_init Test Testall Testany Testsome "
                    "Put Get Accumulate Rput Rget Fetch_and_op Compare_and_swap Pack Unpack Comm_free" },
  { 0 },
};

/* Without "nccl". They only enqueue work. */
static const char nccl_functions[] =
    "AllReduce AllGather AlltoAll AllToAll AllToAllv Reduce ReduceScatter Broadcast Bcast Gather Scatter Send Recv "
    "GroupStart GroupEnd GetUniqueId CommInitRank CommInitRankConfig CommInitRankScalable CommInitAll CommSplit "
    "CommCount CommUserRank CommCuDevice CommRegister CommDeregister CommGetAsyncError CommFinalize CommDestroy "
    "CommAbort MemAlloc MemFree";

static const LullMeaning system_functions[] = {
  { LULL_ROLE_SLEEP, "sleep usleep nanosleep clock_nanosleep thrd_sleep pause Sleep SleepEx NtDelayExecution" },
  { LULL_ROLE_IO, "read readv pread pread64 preadv preadv2 preadv64 write writev pwrite pwrite64 pwritev pwritev2 "
                  "pwritev64 open open64 openat openat64 creat close fopen fopen64 freopen fdopen fclose fread "
                  "fread_unlocked fwrite fwrite_unlocked fflush fflush_unlocked fgets fgets_unlocked fgetc getc "
                  "getchar getline getdelim fputs fputs_unlocked fputc putc putchar puts fscanf fprintf vfprintf "
                  "printf fseek fseeko fsync fdatasync sync msync sendfile splice stat stat64 fstat fstat64 lstat "
                  "lstat64 fstatat statx opendir readdir getdents64 ftruncate fallocate posix_fallocate rename unlink "
                  "mkdir recv recvfrom recvmsg recvmmsg send sendto sendmsg sendmmsg connect aio_suspend io_getevents "
                  "io_uring_enter ReadFile ReadFileEx WriteFile WriteFileEx CreateFileA CreateFileW FlushFileBuffers "
                  "NtReadFile NtWriteFile NtCreateFile WSARecv WSASend" },
  { LULL_ROLE_LOCK, "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock pthread_rwlock_rdlock "
                    "pthread_rwlock_wrlock pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock "
                    "pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock pthread_spin_lock mtx_lock flock lockf "
                    "flockfile EnterCriticalSection RtlEnterCriticalSection AcquireSRWLockExclusive "
                    "AcquireSRWLockShared RtlAcquireSRWLockExclusive RtlAcquireSRWLockShared" },
  { LULL_ROLE_WAIT, "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait pthread_barrier_wait pthread_join "
                    "pthread_timedjoin_np cnd_wait cnd_timedwait thrd_join sem_wait sem_timedwait sem_clockwait semop "
                    "semtimedop futex poll ppoll select pselect epoll_wait epoll_pwait epoll_pwait2 accept accept4 "
                    "wait wait3 wait4 waitpid waitid system pclose sigwait sigwaitinfo sigtimedwait sigsuspend msgrcv "
                    "mq_receive mq_timedreceive WaitForSingleObject WaitForSingleObjectEx WaitForMultipleObjects "
                    "WaitForMultipleObjectsEx MsgWaitForMultipleObjects MsgWaitForMultipleObjectsEx WaitOnAddress "
                    "SignalObjectAndWait SleepConditionVariableCS SleepConditionVariableSRW GetQueuedCompletionStatus "
                    "GetQueuedCompletionStatusEx NtWaitForSingleObject NtWaitForMultipleObjects "
                    "NtWaitForAlertByThreadId NtWaitForWorkViaWorkerFactory" },
  { LULL_ROLE_NONE, "ioctl fcntl fcntl64 mmap mmap64 munmap mremap mprotect madvise mlock munlock brk malloc calloc "
                    "realloc free memcpy memmove memset dup dup2 dup3 pipe pipe2 socket socketpair bind listen "
                    "shutdown epoll_ctl fork vfork clone clone3 execve popen posix_spawn posix_spawnp kill signal "
                    "sigaction sched_yield syscall dlopen dlclose shmget shmat shmdt sem_post sem_trywait "
                    "pthread_create pthread_kill pthread_yield pthread_once pthread_mutex_trylock "
                    "pthread_mutex_unlock pthread_cond_signal pthread_cond_broadcast pthread_rwlock_unlock "
                    "DeviceIoControl VirtualAlloc VirtualFree SwitchToThread" },
  { 0 },
};

static LullRole
get_per_thread_variety (LullRole role)
{
  for (LullRole variety = 0; variety < LULL_N_ROLES; variety++)
    if (lull_roles[variety].base == role && lull_role_has (variety, LULL_TRAIT_PER_THREAD))
      return variety;
  return role;
}

/* Returns: (nullable): what follows the prefix of a CUDA or HIP function. */
static const char *
skip_gpu_prefix (const char *name)
{
  static const char *const prefixes[] = { "cuda", "__cuda", "cu64", "cu", "hip" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (name, prefixes[i]))
      return name + strlen (prefixes[i]);
  return NULL;
}

gboolean
lull_is_gpu_function (const char *name)
{
  const char *stem = skip_gpu_prefix (name);

  return stem != NULL && g_ascii_isupper (*stem) && strpbrk (stem, " <(:") == NULL;
}

LullRole
lull_role_of_function (const char *name)
{
  gsize length = strlen (name);
  const char *stem = skip_gpu_prefix (name);

  if (stem != NULL)
    {
      gsize stem_length = strcspn (stem, "_");
      LullRole role = lull_find_role (gpu_functions, stem, stem_length);

      return lull_words_match ("_ptsz _spt", stem + stem_length) ? get_per_thread_variety (role) : role;
    }
  if (g_str_has_prefix (name, "hsa_"))
    return lull_find_role (hsa_functions, name + 4, length - 4);
  if (g_str_has_prefix (name, "MPI_"))
    return lull_find_role (mpi_functions, name + 4, length - 4);
  return lull_find_role (system_functions, name, length);
}

gboolean
lull_is_system_function (const char *name)
{
  return lull_find_meaning (system_functions, name, strlen (name)) != NULL;
}

gboolean
lull_is_communication_function (const char *name)
{
  if (g_str_has_prefix (name, "MPI_"))
    return lull_find_meaning (mpi_functions, name + 4, strlen (name + 4)) != NULL;
  return g_str_has_prefix (name, "nccl") && lull_words_match (nccl_functions, name + 4);
}

LullRole
lull_role_of_overhead (const char *name)
{
  g_autofree char *text = g_strdelimit (g_ascii_strdown (name, (gssize) strcspn (name, "(")), "_", ' ');

  if (strstr (text, "command buffer full") != NULL)
    return LULL_ROLE_QUEUE_FULL;
  if (strstr (text, "module loading") != NULL || strstr (text, "function loading") != NULL
      || strstr (text, "compiler") != NULL || strstr (text, "jit") != NULL)
    return LULL_ROLE_MODULE_LOAD;

  /* A profiler that is older than the driver cannot name its records of loading code, so these blame nobody. */
  return lull_words_match ("unknown <unknown> unrecognized", text) ? LULL_ROLE_NONE : LULL_ROLE_PROFILER;
}

LullRole
lull_role_of_counter (const char *name)
{
  gboolean is_activity = g_str_has_prefix (name, "GR Active") || g_str_has_prefix (name, "GR Engine Active");

  return is_activity ? LULL_ROLE_GPU_ACTIVITY : LULL_ROLE_NONE;
}
