// NOLINTBEGIN(readability-identifier-naming)
#pragma once

#include "cuda_runtime_api.h"

enum cudaGLDeviceList { cudaGLDeviceListAll = 1 };

cudaError_t cudaGLGetDevices(unsigned* found, int* devices, unsigned room, cudaGLDeviceList list);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, unsigned buffer, unsigned flags);
// NOLINTEND(readability-identifier-naming)
