set(host_sources ${CMAKE_CURRENT_SOURCE_DIR}/src/backend.cpp ${CMAKE_CURRENT_SOURCE_DIR}/src/memory.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/*.cu)
# The tests compile the same sources for the host.
set(mote_cuda_sources ${host_sources} ${kernel_sources} PARENT_SCOPE)

add_library(mote_cuda OBJECT)
mote_options(mote_cuda)
target_link_libraries(mote_cuda PRIVATE mote_core mote_internal)

if(NOT MOTE_HAS_CUDA)
  target_sources(mote_cuda PRIVATE src/absent.cpp)
  set(mote_cuda_objects $<TARGET_OBJECTS:mote_cuda> PARENT_SCOPE)
  return()
endif()

target_sources(mote_cuda PRIVATE ${host_sources})
target_link_libraries(mote_cuda PRIVATE CUDA::cudart_static)
set(mote_cuda_objects $<TARGET_OBJECTS:mote_cuda> $<TARGET_OBJECTS:mote_kernels> PARENT_SCOPE)
set(mote_cuda_libraries CUDA::cudart_static PARENT_SCOPE)

# Apart from the rest, because CMake 3.25 cannot ask nvcc for C++20.
add_library(mote_kernels OBJECT ${kernel_sources})
target_include_directories(mote_kernels PRIVATE ../core ../core/src)
set_target_properties(mote_kernels PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
target_compile_options(mote_kernels PRIVATE --ftz=true --prec-div=false --prec-sqrt=false)
if(MOTE_STRICT)
  target_compile_options(mote_kernels PRIVATE --Werror=all-warnings)
  set_source_files_properties(src/step.cu src/draw.cu src/fluid.cu PROPERTIES COMPILE_OPTIONS
    "-Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error")
endif()
