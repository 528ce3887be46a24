find_package(GLEW REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX /headless_)
if(WIN32 OR APPLE)
  find_package(OpenGL REQUIRED)
  set(opengl OpenGL::GL)
  list(APPEND sources src/gl/headless_$<IF:$<PLATFORM_ID:Windows>,wgl,cgl>.cpp)
else()
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
  set(opengl OpenGL::OpenGL OpenGL::EGL OpenGL::GLX)
  list(APPEND sources src/gl/headless_egl.cpp)
endif()

# Objects, so that the tests can link them against a double of the CUDA backend too.
add_library(mote_render OBJECT ${sources})
mote_options(mote_render)
mote_precompile_headers(mote_render)
target_include_directories(mote_render PUBLIC include PRIVATE src ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mote_render PUBLIC mote_core PRIVATE mote_internal GLEW::GLEW nlohmann_json::nlohmann_json ${opengl})

# List the structs of records.glsl, so that record_loaders.cpp can check their sizes against the C++ compiler's.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../core/physics/records.glsl)
file(READ ../core/physics/records.glsl records)
string(REGEX MATCHALL "\nstruct [A-Za-z0-9]+" records "${records}")
list(TRANSFORM records REPLACE "\nstruct (.*)" "MOTE_RECORD(\\1)\n")
list(JOIN records "" records)
file(CONFIGURE OUTPUT record_names.inc CONTENT "${records}")

file(GLOB shaders CONFIGURE_DEPENDS shaders/* ../core/physics/*.glsl)
mote_embed(mote_render shader_files ${shaders})

mote_library(mote mote $<TARGET_OBJECTS:mote_render> ${mote_cuda_objects})
set_target_properties(mote PROPERTIES LINKER_LANGUAGE CXX)
if(MOTE_SHARED AND LINUX)
  # GLEW's function pointers are globals. A hidden copy leaves the host's loader alone, whichever it is.
  find_library(MOTE_STATIC_GLEW libGLEW.a REQUIRED)
  target_link_libraries(mote PRIVATE ${MOTE_STATIC_GLEW})
else()
  target_link_libraries(mote PRIVATE GLEW::GLEW)
endif()
target_link_libraries(mote PUBLIC mote_core PRIVATE ${mote_cuda_libraries} ${opengl} $<BUILD_INTERFACE:mote_internal>)
