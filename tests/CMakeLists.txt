find_package(GTest REQUIRED)
find_package(GLEW REQUIRED)
find_package(hwy REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# The tests' own code is quicker to compile than to run.
function(mote_test_options target)
  mote_options(${target})
  target_compile_options(${target} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE mote_core mote_internal GTest::gmock GLEW::GLEW)
  target_include_directories(${target} PRIVATE ../render/include ../render/src)
endfunction()

# Mesa offers OpenGL 3.3 and no more.
function(mote_discover_tests program)
  gtest_discover_tests(${program} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 ENVIRONMENT MESA_GL_VERSION_OVERRIDE=3.3)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
add_library(mote_conformance OBJECT ${sources} support/support.cpp support/gl_rules.cpp)
mote_test_options(mote_conformance)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp render/*.cpp)
# It takes the objects, not the library, so as to watch the GLEW that they use.
add_executable(mote-tests ${sources} support/real_backends.cpp ${mote_cuda_objects})
mote_test_options(mote-tests)
target_link_libraries(mote-tests PRIVATE mote_conformance mote_render ${mote_cuda_libraries} GTest::gmock_main
                      hwy::hwy rapidcheck)
target_compile_definitions(mote-tests PRIVATE MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
mote_discover_tests(mote-tests)

# The rest takes a shell, an X server, EGL and mmap.
if(NOT LINUX OR NOT MOTE_BENCH)
  add_test(NAME ProgramsAndTheCudaDouble COMMAND ${CMAKE_COMMAND} -E echo "skipped: they need Linux and mote-bench")
  set_tests_properties(ProgramsAndTheCudaDouble PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS apps/*.cpp)
target_sources(mote-tests PRIVATE ${sources})
set_property(SOURCE ${sources} PROPERTY COMPILE_DEFINITIONS MOTE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  MOTE_PROGRAM="$<TARGET_FILE:mote_program>" MOTE_BENCH="$<TARGET_FILE:mote-bench>")
add_dependencies(mote-tests mote_program mote-bench)

find_path(MOTE_THRUST_DIR thrust/sort.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
# The sources of cuda/ once more, as C++ against the double. Their copies are made of #include lines, since a
# file has one language.
set(copies "")
foreach(source IN LISTS mote_cuda_sources)
  cmake_path(GET source STEM stem)
  file(CONFIGURE OUTPUT double/${stem}.cpp CONTENT "#include \"${source}\"\n")
  list(APPEND copies ${CMAKE_CURRENT_BINARY_DIR}/double/${stem}.cpp)
endforeach()
add_library(mote_cuda_double OBJECT ${copies} cuda/double/runtime.cpp)
mote_options(mote_cuda_double)
target_include_directories(mote_cuda_double PUBLIC cuda/double)
target_include_directories(mote_cuda_double SYSTEM PUBLIC ${MOTE_THRUST_DIR})
target_compile_definitions(mote_cuda_double PUBLIC THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP
  # These types would bring in the real toolkit's headers.
  CCCL_DISABLE_FP16_SUPPORT CCCL_DISABLE_BF16_SUPPORT CCCL_DISABLE_NVFP8_SUPPORT)
target_link_libraries(mote_cuda_double PRIVATE mote_core mote_internal GLEW::GLEW)

add_executable(mote-double-tests cuda/backend_test.cpp)
mote_test_options(mote-double-tests)
target_link_libraries(mote-double-tests PRIVATE mote_conformance mote_render mote_cuda_double GTest::gmock_main)
mote_discover_tests(mote-double-tests)
