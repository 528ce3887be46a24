#include "demo/window.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>

namespace mote::app {
namespace {

[[noreturn]] void give_up(const std::string& what) {
    const char* reason = nullptr;
    glfwGetError(&reason);
    const std::string message = what + (reason != nullptr ? std::string(" (") + reason + ")" : "");
    glfwTerminate();
    throw NoWindow(message);
}

}  // namespace

Window::Window(int width, int height, Purpose purpose) {
    if (glfwInit() == GLFW_FALSE) {
        give_up("there is no display");
    }
    const int adaptable = purpose == Purpose::demo ? GLFW_TRUE : GLFW_FALSE;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_RESIZABLE, adaptable);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, adaptable);
    handle_ = glfwCreateWindow(width, height, "Mote", nullptr, nullptr);
    if (handle_ == nullptr) {
        give_up("the display has no OpenGL 3.3");
    }
    glfwMakeContextCurrent(handle_);
    glfwSwapInterval(purpose == Purpose::demo ? 1 : 0);
}

Window::~Window() { glfwTerminate(); }

glm::ivec2 Window::pixels() const {
    glm::ivec2 size;
    glfwGetFramebufferSize(handle_, &size.x, &size.y);
    return size;
}

float Window::scale() const {
    float scale = 1;
    int width = 0;
    glfwGetWindowContentScale(handle_, &scale, nullptr);
    glfwGetWindowSize(handle_, &width, nullptr);
    return scale * static_cast<float>(std::max(width, 1)) / static_cast<float>(std::max(pixels().x, 1));
}

void Window::set_title(const std::string& title) { glfwSetWindowTitle(handle_, title.c_str()); }
void Window::swap() { glfwSwapBuffers(handle_); }
void Window::poll(double seconds) {
    seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
}  // NOLINT(readability-convert-member-functions-to-static)

bool Window::take_close_request() {
    const bool asked = glfwWindowShouldClose(handle_) != 0;
    glfwSetWindowShouldClose(handle_, GLFW_FALSE);
    return asked;
}

}  // namespace mote::app
