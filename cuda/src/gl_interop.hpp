// CUDA's GL interop, after the headers that it needs first: it includes GL/gl.h, which on Windows needs windows.h, and
// on ARM it refuses to compile unless GL/gl.h is already there.
#pragma once

#ifdef _WIN32
#include <windows.h>
#endif

#include <GL/gl.h>

#include <cuda_gl_interop.h>
