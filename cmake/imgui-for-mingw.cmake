# Dear ImGui ships no build files, so scripts/windows-check.sh copies this file into its source as CMakeLists.txt. It
# installs the same CMake package as vcpkg does.
cmake_minimum_required(VERSION 3.25)
project(imgui CXX)
find_package(glfw3 REQUIRED)

add_library(imgui STATIC imgui.cpp imgui_draw.cpp imgui_tables.cpp imgui_widgets.cpp backends/imgui_impl_glfw.cpp
            backends/imgui_impl_opengl3.cpp)
target_include_directories(imgui PRIVATE . /usr/include/stb)
target_link_libraries(imgui PRIVATE glfw imm32)
install(TARGETS imgui EXPORT imgui INCLUDES DESTINATION include)
install(FILES imgui.h imconfig.h backends/imgui_impl_glfw.h backends/imgui_impl_opengl3.h TYPE INCLUDE)
install(EXPORT imgui FILE imgui-config.cmake NAMESPACE imgui:: DESTINATION share/imgui)
