// A Vulkan timeline semaphore shared with CUDA, standing in for a camera driver.
#pragma once

#include "plant.cuh"

#include <vulkan/vulkan.h>

class CameraSemaphore
{
public:
  CameraSemaphore ()
  {
    create_device ();
    VkExportSemaphoreCreateInfo exported{ VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr, handle_type };
    VkSemaphoreTypeCreateInfo type{ VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, &exported, VK_SEMAPHORE_TYPE_TIMELINE };
    VkSemaphoreCreateInfo info{ VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type };
    CHECK (vkCreateSemaphore (device, &info, nullptr, &semaphore));
  }

  void
  share_with_cuda ()
  {
    auto get_fd = reinterpret_cast<PFN_vkGetSemaphoreFdKHR> (vkGetDeviceProcAddr (device, "vkGetSemaphoreFdKHR"));
    VkSemaphoreGetFdInfoKHR info{ VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore, handle_type };
    cudaExternalSemaphoreHandleDesc handle{ cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd };
    CHECK (get_fd (device, &info, &handle.handle.fd));
    CHECK (cudaImportExternalSemaphore (&imported, &handle));
  }

  void
  signal (uint64_t value)
  {
    VkSemaphoreSignalInfo info{ VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, value };
    CHECK (vkSignalSemaphore (device, &info));
  }

  void
  wait (cudaStream_t stream, uint64_t value)
  {
    cudaExternalSemaphoreWaitParams wait{};
    wait.params.fence.value = value;
    CHECK (cudaWaitExternalSemaphoresAsync (&imported, &wait, 1, stream));
  }

private:
  void
  create_device ()
  {
    VkApplicationInfo application{ .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2 };
    VkInstanceCreateInfo instance_info{ .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application };
    VkInstance instance;
    CHECK (vkCreateInstance (&instance_info, nullptr, &instance));

    uint32_t count = 1;
    VkPhysicalDevice gpu;
    CHECK (vkEnumeratePhysicalDevices (instance, &count, &gpu) < 0 || count == 0);

    const float priority = 1;
    const char *extension = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;
    VkDeviceQueueCreateInfo queue{ .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority };
    VkPhysicalDeviceTimelineSemaphoreFeatures timeline{ VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE };
    VkDeviceCreateInfo info{ .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                             .pNext = &timeline,
                             .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queue,
                             .enabledExtensionCount = 1,
                             .ppEnabledExtensionNames = &extension };
    CHECK (vkCreateDevice (gpu, &info, nullptr, &device));
  }

  static constexpr auto handle_type = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  VkDevice device;
  VkSemaphore semaphore;
  cudaExternalSemaphore_t imported;
};
