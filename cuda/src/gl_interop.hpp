// Includes CUDA's GL interop header after the headers that it depends on. It includes GL/gl.h, which on Windows needs
// windows.h, and on ARM it refuses to compile unless GL/gl.h has been included already.
#pragma once

#ifdef _WIN32
#include <windows.h>
#endif

#include <GL/gl.h>

#include <cuda_gl_interop.h>
