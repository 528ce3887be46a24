// A strict stand-in for the part of the CUDA runtime that Mote uses. runtime.cpp says what it enforces.
// NOLINTBEGIN(readability-identifier-naming)
#pragma once

#include <cstddef>

#define CUDART_VERSION 13000

enum cudaError_t {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInsufficientDriver = 35,
    cudaErrorNoDevice = 100,
    cudaErrorNoKernelImageForDevice = 209,
    cudaErrorOperatingSystem = 304,
    cudaErrorIllegalAddress = 700,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaGraphicsRegisterFlagsNone = 0;

using cudaStream_t = struct CUstream_st*;
using cudaGraphicsResource_t = struct cudaGraphicsResource*;

// Mote uses uint4. Thrust, on finding this header, expects them all.
// clang-format off
#define VECTOR_TYPES(name, Type)                         \
    struct name##1 { Type x; };                          \
    struct name##2 { Type x, y; };                       \
    struct name##3 { Type x, y, z; };                    \
    struct alignas(16) name##4 { Type x, y, z, w; };     \
    struct name##4_16a { Type x, y, z, w; };             \
    struct name##4_32a { Type x, y, z, w; };
VECTOR_TYPES(char, signed char) VECTOR_TYPES(uchar, unsigned char) VECTOR_TYPES(short, short)
VECTOR_TYPES(ushort, unsigned short) VECTOR_TYPES(int, int) VECTOR_TYPES(uint, unsigned) VECTOR_TYPES(long, long)
VECTOR_TYPES(ulong, unsigned long) VECTOR_TYPES(longlong, long long) VECTOR_TYPES(ulonglong, unsigned long long)
VECTOR_TYPES(float, float) VECTOR_TYPES(double, double)
struct dim3 { unsigned x, y, z; };
// clang-format on

struct cudaDeviceProp {
    char name[256];
    int major;
    int minor;
};

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaMalloc(void** pointer, std::size_t bytes);
cudaError_t cudaFree(void* pointer);
cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream);
cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream);
cudaError_t cudaGraphicsResourceGetMappedPointer(void** pointer, std::size_t* bytes, cudaGraphicsResource_t resource);
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource);
// NOLINTEND(readability-identifier-naming)
