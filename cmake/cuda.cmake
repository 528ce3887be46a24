# Sets MOTE_HAS_CUDA, and enables the language, if CUDA is wanted and a recent enough nvcc is found.
set(MOTE_HAS_CUDA OFF)
if(MOTE_CUDA)
  # Not cached, so that a toolkit installed later is found.
  find_program(nvcc nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
  if(nvcc AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "")
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    # Machine code for Turing, Ampere and Ada, and Hopper; newer cards compile the last one's PTX.
    set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "GPUs to compile for")
    enable_language(CUDA)
    find_package(CUDAToolkit 11.8)
    set(MOTE_HAS_CUDA ${CUDAToolkit_FOUND})
  endif()
endif()
message(STATUS "Mote's CUDA backend: ${MOTE_HAS_CUDA}")
