#pragma once

#include <glm/vec2.hpp>
#include <mote/error.hpp>
#include <string>

struct GLFWwindow;

namespace mote::app {

/// There is no display, or it has no OpenGL 3.3.
class WindowError : public Error {
public:
    using Error::Error;
};

/// A window whose OpenGL context is current for as long as it lives.
class Window {
public:
    enum class Purpose { demo, benchmark };

    Window(int width, int height, Purpose purpose);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    /// Of the framebuffer, which on a HiDPI screen has more pixels than the window has units.
    [[nodiscard]] glm::ivec2 framebuffer_size() const;
    /// How much larger than usual things must be drawn in window units.
    [[nodiscard]] float content_scale() const;
    [[nodiscard]] GLFWwindow* handle() const { return handle_; }

    void set_title(const std::string& title);
    void swap_buffers();
    /// Handles events, first waiting for one for up to this long.
    void poll(double seconds = 0);
    /// Whether the user has asked to close it since the last call.
    bool take_close_request();

private:
    GLFWwindow* handle_ = nullptr;
};

}  // namespace mote::app
