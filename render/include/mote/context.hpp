#pragma once

#include <memory>
#include <string>

namespace mote {

class GlContext;

struct GlInfo {
    std::string renderer;
    std::string version;
    bool software = false;
};

/// A handle to an OpenGL 3.3 context, and to the programs that Mote has compiled in it. Copies share them.
/// The context must be current whenever anything made with it is used or destroyed.
class Context {
public:
    /// The host's context that is current on this thread. Throws Error if there is none, or it is too old.
    static Context current();

    enum class Driver { any, hardware };
    /// Makes a context of Mote's own, with nothing on screen, and makes it current. On Linux it needs no display, and
    /// prefers CUDA's current GPU, then any GPU, then software. Throws Error if there is none.
    static Context headless(Driver driver = Driver::any);

    [[nodiscard]] const GlInfo& info() const;
    /// For Mote's own use.
    [[nodiscard]] const std::shared_ptr<GlContext>& gl() const { return gl_; }

private:
    explicit Context(std::shared_ptr<GlContext> gl) : gl_(std::move(gl)) {}
    std::shared_ptr<GlContext> gl_;
};

}  // namespace mote
