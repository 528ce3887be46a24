find_package(GTest REQUIRED)
find_package(GLEW REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# The tests' own code is quicker to compile than to run.
function(mote_test_options target)
  mote_options(${target})
  target_compile_options(${target} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE mote_core mote_internal GTest::gmock GLEW::GLEW)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/render/include ${PROJECT_SOURCE_DIR}/render/src)
endfunction()

# Mesa offers OpenGL 3.3 and no more.
function(mote_discover_tests program)
  gtest_discover_tests(${program} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 ENVIRONMENT MESA_GL_VERSION_OVERRIDE=3.3)
  # Under another name llvmpipe passes for a GPU, so the tests that draw also take the routes of a hardware driver.
  if(LINUX AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME ${program}.AsHardware COMMAND ${program} --gtest_brief=1 "--gtest_filter=*Picture.*:Host.*:Cuda.*:GlTest.*")
    set_tests_properties(${program}.AsHardware PROPERTIES TIMEOUT 600
      ENVIRONMENT "MESA_GL_VERSION_OVERRIDE=3.3;force_gl_renderer=A stand-in for a GPU"
      ENVIRONMENT_MODIFICATION MOTE_REQUIRE=string_append:,hardware)
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
add_library(mote_conformance OBJECT ${sources} support/support.cpp support/gl_rules.cpp)
mote_test_options(mote_conformance)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp render/*.cpp)
# It takes the objects, not the library, so as to watch the GLEW that they use.
add_executable(mote-tests ${sources} support/real_backends.cpp ${mote_cuda_objects})
mote_test_options(mote-tests)
target_link_libraries(mote-tests PRIVATE mote_conformance mote_render ${mote_cuda_libraries} GTest::gmock_main
                      hwy::hwy nlohmann_json::nlohmann_json rapidcheck)
target_compile_definitions(mote-tests PRIVATE MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
mote_discover_tests(mote-tests)

function(mote_skip_tests name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

# The rest takes a shell, an X server and EGL.
if(NOT LINUX OR NOT MOTE_BENCH)
  mote_skip_tests(ProgramsAndPtx "they need Linux and mote-bench")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS apps/*.cpp)
target_sources(mote-tests PRIVATE ${sources})
set_property(SOURCE ${sources} PROPERTY COMPILE_DEFINITIONS MOTE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  MOTE_PROGRAM="$<TARGET_FILE:mote_program>" MOTE_BENCH="$<TARGET_FILE:mote-bench>")
add_dependencies(mote-tests mote_program mote-bench)

if(MOTE_HAS_CUDA)
  add_subdirectory(cuda)
else()
  mote_skip_tests(Ptx "they need nvcc")
endif()
