find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
find_package(tinyexr REQUIRED)
find_package(tinyobjloader REQUIRED)
find_package(tomlplusplus REQUIRED)
include(../cmake/spng.cmake)
# stb_image is one header, with no CMake package on Debian. A cross build may use the build machine's copy.
find_path(MOTE_STB_DIR stb_image.h PATH_SUFFIXES stb REQUIRED CMAKE_FIND_ROOT_PATH_BOTH)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
mote_library(mote_core core ${sources})
set_property(SOURCE src/simulation/system.cpp PROPERTY COMPILE_DEFINITIONS MOTE_VERSION="${PROJECT_VERSION}")

# What Mote's other libraries, tests and benchmarks see of the core beyond its public headers.
add_library(mote_internal INTERFACE)
target_include_directories(mote_internal INTERFACE src . ..)
target_link_libraries(mote_internal INTERFACE fmt::fmt glm::glm)

# Debian and vcpkg name it differently.
if(TARGET tinyexr::tinyexr)
  set(tinyexr tinyexr::tinyexr)
else()
  set(tinyexr unofficial::tinyexr::tinyexr)
endif()
target_link_libraries(mote_core PRIVATE $<BUILD_INTERFACE:mote_internal> $<BUILD_INTERFACE:FastFloat::fast_float> fmt::fmt
                      hwy::hwy TBB::tbb tinyobjloader::tinyobjloader ${tinyexr} tomlplusplus::tomlplusplus mote::spng)
target_include_directories(mote_core SYSTEM PRIVATE ${MOTE_STB_DIR})

file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS src/*_kernel.cpp)
mote_precompile_headers(mote_core)
set_property(SOURCE ${simd_sources} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
set_property(SOURCE ${simd_sources} PROPERTY COMPILE_DEFINITIONS ${MOTE_SIMD_TARGETS})
set_property(SOURCE ${simd_sources} PROPERTY COMPILE_OPTIONS ${MOTE_SIMD_OPTIONS}
  # The splatter reads words at another width than it wrote them.
  $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-strict-aliasing>
  # GCC must break those large structs up into registers, and spills less if it schedules first.
  $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=8192>
  $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-propagations=512>
  $<$<CXX_COMPILER_ID:GNU>:-fschedule-insns>
  $<$<CXX_COMPILER_ID:GNU>:-fsched-pressure>)

file(GLOB presets CONFIGURE_DEPENDS presets/*)
mote_embed(mote_core preset_files ${presets})
