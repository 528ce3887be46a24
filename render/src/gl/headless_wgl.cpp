// Context::headless() for Windows. WGL needs a window, so this makes one that is never shown.
#include "gl/gl.hpp"

// GLEW must come first.
#include <windows.h>

namespace mote {
namespace {

struct HiddenWindow {
    HiddenWindow() = default;
    HiddenWindow(const HiddenWindow&) = delete;
    HiddenWindow& operator=(const HiddenWindow&) = delete;
    ~HiddenWindow() {
        wglDeleteContext(context);
        ReleaseDC(window, device);
        DestroyWindow(window);
    }

    HWND window = CreateWindowExW(0, L"STATIC", L"", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr, nullptr, nullptr);
    HDC device = GetDC(window);
    HGLRC context = nullptr;
};

// Makes a current core-profile context. The function that does so can only be loaded through a legacy context, so one
// of those is made first.
bool open_context(HiddenWindow& hidden) {
    const PIXELFORMATDESCRIPTOR format{.nSize = sizeof(PIXELFORMATDESCRIPTOR),
                                       .nVersion = 1,
                                       .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
                                       .cColorBits = 24};
    SetPixelFormat(hidden.device, ChoosePixelFormat(hidden.device, &format), &format);
    hidden.context = wglCreateContext(hidden.device);
    if (hidden.context == nullptr || wglMakeCurrent(hidden.device, hidden.context) == 0) {
        return false;
    }
    const auto create =
        std::bit_cast<HGLRC(WINAPI*)(HDC, HGLRC, const int*)>(wglGetProcAddress("wglCreateContextAttribsARB"));
    constexpr int major_version = 0x2091;
    constexpr int minor_version = 0x2092;
    constexpr int profile = 0x9126;
    constexpr std::array<int, 7> core{major_version, 3, minor_version, 3, profile, 1, 0};
    wglDeleteContext(
        std::exchange(hidden.context, create != nullptr ? create(hidden.device, nullptr, core.data()) : nullptr));
    return hidden.context != nullptr && wglMakeCurrent(hidden.device, hidden.context) != 0;
}

}  // namespace

Context Context::headless(Driver driver) {
    const auto hidden = std::make_shared<HiddenWindow>();
    if (!open_context(*hidden)) {
        throw Error("Windows has no driver with OpenGL 3.3; install the GPU maker's driver");
    }
    Context context(GlContext::of_current(hidden));
    if (driver == Driver::hardware && context.info().software) {
        throw Error("Windows has no GPU with OpenGL 3.3; install the GPU maker's driver, or allow software rendering");
    }
    return context;
}

}  // namespace mote
