// The OpenGL context that Mote simulates and draws in.
#pragma once

#include <memory>
#include <string>

namespace mote {

class GlContext;

/// Describes the driver behind a Context.
struct GlInfo {
    std::string renderer;   ///< The driver's GL_RENDERER string.
    std::string version;    ///< The driver's GL_VERSION string.
    bool software = false;  ///< The driver is a known software rasteriser, such as llvmpipe.
};

/// A handle to an OpenGL context of version 3.3 or later, and to the programs and textures that Mote has cached in it.
/// Copies share all of those. Every system and renderer that is made or drawn with the handle keeps its own reference,
/// so the handle itself may be destroyed first.
/// The GL context must be current on the calling thread in every call on anything that was made or drawn with it,
/// destruction included. A call that needs the context throws Error if it is not. Use a context, and all such things,
/// from one thread at a time.
class Context {
public:
    /// Wraps the host's context that is current on this thread. The host still owns that context, and must keep it
    /// alive until the handle and everything that uses it are destroyed. All handles to one GL context are
    /// copies of each other. Throws Error if no context is current, or it is older than 3.3.
    static Context current();

    /// Whether headless() may fall back to a software rasteriser (`any`), or must use a GPU (`hardware`).
    enum class Driver { any, hardware };
    /// Creates a context with nothing on screen, and makes it current on this thread in place of any other. Mote owns
    /// the context, and destroys it with the last reference. On Linux it needs no display, and prefers CUDA's current
    /// GPU, then any GPU, then software. Throws Error if there is no suitable driver.
    static Context headless(Driver driver = Driver::any);

    /// Returns the driver's description, which is valid for as long as this handle or a copy of it.
    [[nodiscard]] const GlInfo& info() const;
    /// For Mote's own use.
    [[nodiscard]] const std::shared_ptr<GlContext>& gl() const { return gl_; }

private:
    explicit Context(std::shared_ptr<GlContext> gl) : gl_(std::move(gl)) {}
    std::shared_ptr<GlContext> gl_;
};

}  // namespace mote
