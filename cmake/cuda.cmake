# Sets MOTE_HAS_CUDA and enables the CUDA language, if MOTE_CUDA is on and there is an nvcc that can build Mote.
set(MOTE_HAS_CUDA OFF)
set(MOTE_CUDA_ARCHITECTURES "75;80;86;89;90;120" CACHE STRING
    "GPUs to make machine code for, where the toolkit knows them. Newer ones compile the PTX of the oldest.")

# Compiles a small kernel, and sets `problem` to the reason that this nvcc cannot build Mote, or to an empty string. The
# probe comes first because enable_language() would abort the configuration if nvcc did not work.
function(mote_probe_nvcc nvcc problem)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/mote_probe.cu)
  file(WRITE ${probe} "#if __CUDACC_VER_MAJOR__ < 12\n#error Mote needs CUDA 12.0 or later\n#endif\n"
                      "#include <cmath>\n__global__ void probe() {}\n")
  separate_arguments(flags NATIVE_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  if(DEFINED ENV{CUDAHOSTCXX})
    list(APPEND flags -ccbin $ENV{CUDAHOSTCXX})
  elseif(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  elseif(MSVC)
    list(APPEND flags -ccbin ${CMAKE_CXX_COMPILER})
  endif()
  execute_process(COMMAND ${nvcc} ${flags} -std=c++17 -c ${probe} -o ${probe}.o
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    set(${problem} "${nvcc} cannot compile it (${failed}):\n${output}" PARENT_SCOPE)
  else()
    set(${problem} "" PARENT_SCOPE)
  endif()
endfunction()

if(MOTE_CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(mote_nvcc ${CMAKE_CUDA_COMPILER})
  elseif(DEFINED ENV{CUDACXX})
    separate_arguments(mote_nvcc NATIVE_COMMAND "$ENV{CUDACXX}")
  else()
    # The result is not cached, so that a toolkit installed later is found.
    find_program(mote_nvcc nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
  endif()
  if(mote_nvcc)
    mote_probe_nvcc("${mote_nvcc}" mote_nvcc_problem)
  endif()
  if(mote_nvcc_problem)
    message(WARNING "Mote is built without CUDA, because ${mote_nvcc_problem}"
                    "Install a newer toolkit, or name a compiler that it supports in CUDAHOSTCXX.")
  elseif(mote_nvcc)
    if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
      set(CMAKE_CUDA_COMPILER ${mote_nvcc} CACHE FILEPATH "")
    endif()
    # Override a parent project's architectures, which are meant for its own kernels and may include ones that this
    # toolkit no longer supports.
    if(DEFINED CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES 75)
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit 12.0)
    set(MOTE_HAS_CUDA ${CUDAToolkit_FOUND})
  endif()
endif()
message(STATUS "Mote's CUDA backend: ${MOTE_HAS_CUDA}")
if(NOT MOTE_HAS_CUDA)
  return()
endif()

# Keep the requested architectures that this toolkit supports. PTX is generated for the oldest of them.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE mote_known_code COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" mote_known_code "${mote_known_code}")
set(mote_architectures "")
foreach(architecture IN LISTS MOTE_CUDA_ARCHITECTURES)
  if(architecture IN_LIST mote_known_code AND architecture GREATER_EQUAL 70)
    list(APPEND mote_architectures ${architecture})
  endif()
endforeach()
if(NOT mote_architectures)
  message(FATAL_ERROR "MOTE_CUDA_ARCHITECTURES is '${MOTE_CUDA_ARCHITECTURES}', and must name a GPU of 70 or later "
                      "among those that this toolkit knows: ${mote_known_code}")
endif()
list(SORT mote_architectures COMPARE NATURAL)
list(GET mote_architectures 0 MOTE_PTX_ARCHITECTURE)

# Sets nvcc's options on a target. The target must contain only .cu files, since CMake 3.25 cannot ask nvcc for C++20.
# The machine code for every architecture is compiled from one PTX, so nvcc's front end runs once, and the tests run the
# same PTX that ships.
function(mote_kernel_options target)
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden CUDA_ARCHITECTURES OFF)
  list(JOIN mote_architectures ",sm_" code)
  target_compile_options(${target} PRIVATE --ftz=true --prec-div=false --prec-sqrt=false
    --gpu-architecture=compute_${MOTE_PTX_ARCHITECTURE} --gpu-code=compute_${MOTE_PTX_ARCHITECTURE},sm_${code}
    $<$<BOOL:${MOTE_STRICT}>:--Werror=all-warnings>)
  if(CUDAToolkit_VERSION VERSION_LESS 12.2)
    # These toolkits crash when partial redundancy elimination merges pointers into a kernel's arguments.
    target_compile_options(${target} PRIVATE -Xcicc=--Xopt,-enable-pre=false)
  endif()
  if(MSVC)
    # Thrust needs the conforming preprocessor.
    target_compile_options(${target} PRIVATE -Xcompiler=/Zc:preprocessor,/utf-8)
  endif()
  if(MOTE_TESTS)
    # Keep nvcc's intermediate files, because the tests run the PTX in an interpreter.
    set(kept ${CMAKE_CURRENT_BINARY_DIR}/nvcc)
    file(MAKE_DIRECTORY ${kept})
    target_compile_options(${target} PRIVATE --keep --keep-dir=${kept})
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(GET source STEM stem)
      set_property(GLOBAL APPEND PROPERTY MOTE_PTX_FILES ${kept}/${stem}.ptx)
    endforeach()
  endif()
endfunction()
