# Sets the compiler options that all of Mote's own targets use.
function(mote_options target)
  if(MSVC)
    set(options /W4 /wd4100 /utf-8 /fp:precise /permissive- /Zc:preprocessor /bigobj $<$<BOOL:${MOTE_STRICT}>:/WX>)
  else()
    # Floating-point contraction is off so that every instruction set gives the same bits. Unused parameters are allowed
    # because the physics operations share one signature, and GLSL cannot mark a parameter as unused.
    set(options -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers
        -ffp-contract=off -fno-math-errno $<$<BOOL:${MOTE_STRICT}>:-Werror>)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      list(APPEND options -fno-semantic-interposition)
    endif()
    # On Windows, GCC spills wide vectors to a stack that it has not aligned for them.
    if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      list(APPEND options -Wa,-muse-unaligned-vector-move)
    endif()
    # GCC 12 sees overlaps in std::string's own code.
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
      # GCC 12 reports false overlaps inside std::string.
      list(APPEND options -Wno-restrict)
    endif()
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS)
  elseif(APPLE)
    target_compile_definitions(${target} PRIVATE GL_SILENCE_DEPRECATION)
  endif()
endfunction()

# Defines one of the two libraries that users link, with the alias mote::<name>.
function(mote_library target name)
  if(MOTE_SHARED)
    add_library(${target} SHARED ${ARGN})
  else()
    add_library(${target} STATIC ${ARGN})
  endif()
  add_library(mote::${name} ALIAS ${target})
  mote_options(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} WINDOWS_EXPORT_ALL_SYMBOLS ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # Keep the symbols of statically linked dependencies out of the exports, so that they cannot clash with the host's.
  if(MOTE_SHARED AND LINUX)
    target_link_options(${target} PRIVATE
      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map,--exclude-libs,ALL,-Bsymbolic-functions")
  elseif(MOTE_SHARED AND MINGW)
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  elseif(MOTE_SHARED AND APPLE)
    foreach(pattern _mote_* __ZN4mote* __ZNK4mote* __ZT?N4mote*)
      target_link_options(${target} PRIVATE LINKER:-exported_symbol,${pattern})
    endforeach()
  endif()
endfunction()

# Precompiles the libraries' headers that nearly all of a target's sources include, which is much of their compile time.
function(mote_precompile_headers target)
  target_precompile_headers(${target} PRIVATE <algorithm> <filesystem> <functional> <map> <memory> <optional> <span>
    <variant> <vector> <fmt/format.h> <glm/gtc/quaternion.hpp>)
endfunction()

# These settings are for the sources that Highway compiles once per instruction set. The physics stores vectors in
# structs, which rules out the sizeless vector types of SVE and RVV.
set(MOTE_SIMD_TARGETS "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR)")
set(MOTE_SIMD_OPTIONS "")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Every 64-bit ARM processor has NEON, so no run-time dispatch is needed. Highway marks its NEON functions as also
  # needing AES, which Mote never uses. GCC will not inline such functions into implicit constructors unless the whole
  # file is compiled with the same features.
  set(MOTE_SIMD_OPTIONS -march=armv8-a+crypto -DHWY_COMPILE_ONLY_STATIC)
endif()
