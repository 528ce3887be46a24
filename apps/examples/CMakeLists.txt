# The examples are a standalone project, which is built against an installed Mote.
cmake_minimum_required(VERSION 3.25)
project(mote_examples LANGUAGES C CXX)

find_package(mote REQUIRED)
find_package(GLEW REQUIRED)
find_package(glfw3 REQUIRED)
find_package(glm REQUIRED)
find_package(OpenGL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sdl REQUIRED IMPORTED_TARGET sdl2 epoxy)
pkg_check_modules(osg REQUIRED IMPORTED_TARGET openscenegraph-osgViewer openscenegraph-osgDB openscenegraph-osgGA)

foreach(name glfw_fog own_shader)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE mote::mote glfw GLEW::GLEW OpenGL::GL glm::glm)
endforeach()

add_executable(sdl_sparks sdl_sparks.c)
target_link_libraries(sdl_sparks PRIVATE mote::mote PkgConfig::sdl)

add_executable(osg_fire osg_fire.cpp)
target_link_libraries(osg_fire PRIVATE mote::mote PkgConfig::osg)
