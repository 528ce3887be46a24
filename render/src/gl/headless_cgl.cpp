// Context::headless() for macOS. Apple's core profile is version 4.1, and forward-compatible.
#include "gl/gl.hpp"

// GLEW must come first.
#include <OpenGL/OpenGL.h>

namespace mote {

Context Context::headless(Driver driver) {
    constexpr auto end = static_cast<CGLPixelFormatAttribute>(0);
    const std::array<CGLPixelFormatAttribute, 5> attributes{
        kCGLPFAOpenGLProfile, static_cast<CGLPixelFormatAttribute>(kCGLOGLPVersion_GL4_Core),
        kCGLPFAAllowOfflineRenderers, driver == Driver::hardware ? kCGLPFAAccelerated : end, end};
    CGLPixelFormatObj format = nullptr;
    GLint screens = 0;
    CGLContextObj context = nullptr;
    if (CGLChoosePixelFormat(attributes.data(), &format, &screens) == kCGLNoError && format != nullptr) {
        CGLCreateContext(format, nullptr, &context);
        CGLReleasePixelFormat(format);
    }
    if (context == nullptr) {
        throw Error(driver == Driver::hardware ? "macOS has no GPU with OpenGL 4.1; allow software rendering"
                                               : "macOS has no driver with OpenGL 4.1");
    }
    std::shared_ptr<void> owner(context, [](CGLContextObj owned) {
        if (CGLGetCurrentContext() == owned) {
            CGLSetCurrentContext(nullptr);
        }
        CGLReleaseContext(owned);
    });
    CGLSetCurrentContext(context);
    return Context(GlContext::of_current(std::move(owner)));
}

}  // namespace mote
