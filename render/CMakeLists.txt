find_package(GLEW REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

# Objects, so that the tests can link them against a double of the CUDA backend too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(mote_render OBJECT ${sources})
mote_options(mote_render)
target_include_directories(mote_render PUBLIC include PRIVATE src)
target_compile_definitions(mote_render PRIVATE MOTE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mote_render PUBLIC mote_core PRIVATE mote_internal GLEW::GLEW OpenGL::OpenGL OpenGL::EGL)

file(GLOB shaders CONFIGURE_DEPENDS shaders/* ../core/physics/*)
mote_embed(mote_render shader_files ${shaders})

add_library(mote STATIC)
add_library(mote::mote ALIAS mote)
target_link_libraries(mote PUBLIC mote_render PRIVATE mote_cuda)
