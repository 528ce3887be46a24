find_package(cxxopts REQUIRED)
find_package(fmt REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(glm REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS mote/*.cpp)
add_executable(mote_program ${sources})
set_target_properties(mote_program PROPERTIES OUTPUT_NAME mote)
mote_options(mote_program)
target_include_directories(mote_program PRIVATE mote)
target_link_libraries(mote_program PRIVATE mote::mote cxxopts::cxxopts fmt::fmt glm::glm PkgConfig::imgui glfw
                      ${CMAKE_DL_LIBS})
