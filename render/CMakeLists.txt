find_package(GLEW REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)

# Objects, so that the tests can link them against a double of the CUDA backend too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(mote_render OBJECT ${sources})
mote_options(mote_render)
target_include_directories(mote_render PUBLIC include PRIVATE src)
target_link_libraries(mote_render PUBLIC mote_core PRIVATE mote_internal GLEW::GLEW OpenGL::OpenGL OpenGL::EGL)

file(GLOB shaders CONFIGURE_DEPENDS shaders/* ../core/physics/*)
mote_embed(mote_render shader_files ${shaders})

mote_library(mote mote $<TARGET_OBJECTS:mote_render> ${mote_cuda_objects})
set_target_properties(mote PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(mote PUBLIC mote_core PRIVATE ${mote_cuda_libraries} OpenGL::OpenGL OpenGL::EGL)
if(MOTE_SHARED)
  # GLEW's function pointers are globals. A hidden copy leaves the host's loader alone, whichever it is.
  find_library(MOTE_STATIC_GLEW libGLEW.a REQUIRED)
  target_link_libraries(mote PRIVATE ${MOTE_STATIC_GLEW} OpenGL::GLX mote_internal)
else()
  target_link_libraries(mote PRIVATE GLEW::GLEW)
endif()
