#include "demo/window.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>

namespace mote::app {
namespace {

[[noreturn]] void throw_window_error(const std::string& what) {
    const char* reason = nullptr;
    glfwGetError(&reason);
    const std::string message = what + (reason != nullptr ? std::string(" (") + reason + ")" : "");
    glfwTerminate();
    throw WindowError(message);
}

}  // namespace

Window::Window(int width, int height, Purpose purpose) {
    if (glfwInit() == GLFW_FALSE) {
        throw_window_error("there is no display");
    }
    const int resizable = purpose == Purpose::demo ? GLFW_TRUE : GLFW_FALSE;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_RESIZABLE, resizable);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, resizable);
    handle_ = glfwCreateWindow(width, height, "Mote", nullptr, nullptr);
    if (handle_ == nullptr) {
        throw_window_error("the display has no OpenGL 3.3");
    }
    glfwMakeContextCurrent(handle_);
    glfwSwapInterval(purpose == Purpose::demo ? 1 : 0);
}

Window::~Window() { glfwTerminate(); }

glm::ivec2 Window::framebuffer_size() const {
    glm::ivec2 size;
    glfwGetFramebufferSize(handle_, &size.x, &size.y);
    return size;
}

float Window::content_scale() const {
    float content_scale = 1;
    int width = 0;
    glfwGetWindowContentScale(handle_, &content_scale, nullptr);
    glfwGetWindowSize(handle_, &width, nullptr);
    return content_scale * static_cast<float>(std::max(width, 1)) /
           static_cast<float>(std::max(framebuffer_size().x, 1));
}

void Window::set_title(const std::string& title) { glfwSetWindowTitle(handle_, title.c_str()); }
void Window::restore() { glfwRestoreWindow(handle_); }
void Window::swap_buffers() { glfwSwapBuffers(handle_); }
void Window::poll(double seconds) { seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents(); }

bool Window::take_close_request() {
    const bool asked = glfwWindowShouldClose(handle_) != 0;
    glfwSetWindowShouldClose(handle_, GLFW_FALSE);
    return asked;
}

}  // namespace mote::app
