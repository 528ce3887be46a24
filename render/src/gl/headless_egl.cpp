// Context::headless() for Linux. It picks one of EGL's devices, and so needs no display server.
#include "gl/gl.hpp"

// GLEW must come first.
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>

#include "cuda/backend.hpp"

namespace mote {
namespace {

template <class Function>
Function load_extension(const char* name) {
    return reinterpret_cast<Function>(eglGetProcAddress(name));
}

// The kinds of device, in order of preference.
enum class Rank { cuda, gpu, software };

// CUDA_VISIBLE_DEVICES hides and reorders CUDA's devices but not EGL's, so EGL is asked for each one's CUDA number.
bool is_current_cuda_device(EGLDeviceEXT device) {
    EGLAttrib number = -1;
    return load_extension<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT")(device, EGL_CUDA_DEVICE_NV,
                                                                                     &number) != 0 &&
           number == current_cuda_device();
}

Rank rank_of(EGLDeviceEXT device) {
    const char* list =
        load_extension<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT")(device, EGL_EXTENSIONS);
    const std::string_view extensions = list != nullptr ? list : "";
    const auto has = [&](std::string_view name) { return extensions.find(name) != std::string_view::npos; };
    return has("EGL_NV_device_cuda") ? Rank::cuda : has("EGL_MESA_device_software") ? Rank::software : Rank::gpu;
}

// Makes a current context on the device, and returns its owner, or null on failure. The EGL display is never
// terminated, because each device has only one, which the host may be using too.
std::shared_ptr<void> open_context(EGLDeviceEXT device) {
    EGLDisplay display = load_extension<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")(
        EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    constexpr std::array<EGLint, 5> attributes{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                               EGL_NONE};
    constexpr std::array<EGLint, 7> version{
        EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint configs = 0;
    if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == 0 || eglBindAPI(EGL_OPENGL_API) == 0 ||
        eglChooseConfig(display, attributes.data(), &config, 1, &configs) == 0 || configs == 0) {
        return nullptr;
    }
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version.data());
    if (context == EGL_NO_CONTEXT) {
        return nullptr;
    }
    const std::shared_ptr<void> owner(context, [display](EGLContext owned) {
        if (eglGetCurrentContext() == owned) {
            eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        }
        eglDestroyContext(display, owned);
    });
    return eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) != 0 ? owner : nullptr;
}

}  // namespace

Context Context::headless(Driver driver) {
    std::vector<EGLDeviceEXT> devices(32);
    EGLint count = 0;
    if (const auto query = load_extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
        query == nullptr || query(32, devices.data(), &count) == 0) {
        count = 0;
    }
    devices.resize(static_cast<std::size_t>(count));
    std::ranges::stable_sort(devices, {}, rank_of);
    // Asking for CUDA's current device initialises CUDA, which is slow, so do it only if there are several to choose
    // from.
    if (const auto cuda_devices = std::ranges::count(devices, Rank::cuda, rank_of); cuda_devices > 1) {
        std::stable_partition(devices.begin(), devices.begin() + cuda_devices, is_current_cuda_device);
    }
    for (EGLDeviceEXT device : devices) {
        if (driver == Driver::hardware && rank_of(device) == Rank::software) {
            break;
        }
        if (std::shared_ptr<void> owner = open_context(device)) {
            return Context(GlContext::of_current(std::move(owner)));
        }
    }
    throw Error(
        driver == Driver::hardware
            ? "EGL has no GPU with OpenGL 3.3; install the GPU's EGL driver, or allow software rendering"
            : "EGL has no driver with OpenGL 3.3; on Debian or Ubuntu, install libegl-mesa0 and libgl1-mesa-dri");
}

}  // namespace mote
