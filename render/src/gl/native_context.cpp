#include "gl/native_context.hpp"

#include <GL/glew.h>

// GLEW must come first.
#if defined(_WIN32)
#include <windows.h>
#elif defined(__APPLE__)
#include <OpenGL/OpenGL.h>
#else
#include <EGL/egl.h>
#include <GL/glx.h>
#endif

namespace mote::gl {

NativeContext current_native_context() {
#if defined(_WIN32)
    const NativeContext context = wglGetCurrentContext();
#elif defined(__APPLE__)
    const NativeContext context = CGLGetCurrentContext();
#else
    const NativeContext from_egl = eglGetCurrentContext();
    const NativeContext context = from_egl != nullptr ? from_egl : glXGetCurrentContext();
    static constexpr char from_another_system = 0;
    if (context == nullptr && glGetString(GL_VERSION) != nullptr) {
        return &from_another_system;
    }
#endif
    return context;
}

}  // namespace mote::gl
