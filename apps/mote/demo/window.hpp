#pragma once

#include <glm/vec2.hpp>
#include <mote/error.hpp>
#include <string>

struct GLFWwindow;

namespace mote::app {

/// Thrown when a window cannot be opened, because there is no display or the display lacks OpenGL 3.3.
class WindowError : public Error {
public:
    using Error::Error;
};

/// A GLFW window whose OpenGL context is current throughout the window's lifetime.
class Window {
public:
    /// A demo window is resizable, follows the monitor's scale and uses vsync. A benchmark window does none of these.
    enum class Purpose { demo, benchmark };

    Window(int width, int height, Purpose purpose);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    /// Returns the size in pixels, which on a HiDPI screen can exceed the size in window coordinates.
    [[nodiscard]] glm::ivec2 framebuffer_size() const;
    /// Returns the factor by which the interface must be enlarged, in window coordinates, to suit the monitor.
    [[nodiscard]] float content_scale() const;
    [[nodiscard]] GLFWwindow* handle() const { return handle_; }

    void set_title(const std::string& title);
    /// Shows a minimised window again.
    void restore();
    void swap_buffers();
    /// Processes pending events. If there are none, it waits up to `seconds` for one.
    void poll(double seconds = 0);
    /// Returns whether the user has asked to close the window since the last call.
    bool take_close_request();

private:
    GLFWwindow* handle_ = nullptr;
};

}  // namespace mote::app
