# The objects that ship are linked against a double of the CUDA runtime, which runs their PTX.

add_library(mote_ptx_samples OBJECT samples.cu)
mote_kernel_options(mote_ptx_samples)

file(GLOB sources CONFIGURE_DEPENDS double/*.cpp ptx/*.cpp)
add_library(mote_cuda_double OBJECT ${sources})
mote_options(mote_cuda_double)
# The interpreter's loops over a warp's lanes become vector instructions, and its integers wrap as a card's do.
target_compile_options(mote_cuda_double PRIVATE -O3 -march=native -fwrapv -fno-trapping-math)
target_include_directories(mote_cuda_double PUBLIC .)
target_include_directories(mote_cuda_double SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(mote_cuda_double PRIVATE mote_core mote_internal GLEW::GLEW)
get_property(ptx_files GLOBAL PROPERTY MOTE_PTX_FILES)
list(JOIN ptx_files "\",\"" ptx_files)
set_property(SOURCE double/kernels.cpp PROPERTY COMPILE_DEFINITIONS MOTE_PTX_FILES="${ptx_files}"
  MOTE_PTX_ARCHITECTURE=${MOTE_PTX_ARCHITECTURE})

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(mote-ptx-tests ${sources} ${mote_cuda_objects} $<TARGET_OBJECTS:mote_ptx_samples>)
mote_test_options(mote-ptx-tests)
target_link_libraries(mote-ptx-tests PRIVATE mote_conformance mote_render mote_cuda_double GTest::gmock_main)
target_compile_definitions(mote-ptx-tests PRIVATE MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_options(mote-ptx-tests PRIVATE LINKER:--wrap=eglGetProcAddress)
mote_discover_tests(mote-ptx-tests)

add_executable(mote-ptx-counts counts.cpp ${mote_cuda_objects})
mote_options(mote-ptx-counts)
target_link_libraries(mote-ptx-counts PRIVATE mote_render mote_internal mote_cuda_double)

# A call that the double lacks must fail to link.
set_target_properties(mote-ptx-tests mote-ptx-counts PROPERTIES CUDA_RUNTIME_LIBRARY None)
