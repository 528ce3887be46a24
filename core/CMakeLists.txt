find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
find_package(tinyexr REQUIRED)
find_package(tinyobjloader REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(mote_core STATIC ${sources})
add_library(mote::core ALIAS mote_core)
mote_options(mote_core)
target_compile_features(mote_core PUBLIC cxx_std_20)
target_include_directories(mote_core PUBLIC include)

# What Mote's other libraries, tests and benchmarks see of the core beyond its public headers.
add_library(mote_internal INTERFACE)
target_include_directories(mote_internal INTERFACE src . ..)
target_link_libraries(mote_internal INTERFACE fmt::fmt glm::glm)

target_link_libraries(mote_core PRIVATE mote_internal hwy::hwy TBB::tbb tinyobjloader::tinyobjloader
                      tinyexr::tinyexr tomlplusplus::tomlplusplus PkgConfig::spng)
# The physics keeps vectors in structs, which rules out the sizeless ones of SVE and RVV.
target_compile_definitions(mote_core PRIVATE
  "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR)")

file(GLOB presets CONFIGURE_DEPENDS presets/*)
mote_embed(mote_core preset_files ${presets})
