// Tests many CUDA systems in one GL context, and machines with two devices.
#include <GL/glew.h>
// GLEW must come first.
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <deque>
#include <glm/gtc/matrix_transform.hpp>
#include <thread>

#include "double/control.hpp"
#include "support/support.hpp"

namespace {

// While this is not empty, EGL lists these as its devices. Each is a GPU's CUDA ordinal, or -1 if CUDA hides the GPU.
std::vector<EGLAttrib> fake_devices;
std::vector<EGLAttrib> opened_devices;

template <class Function>
auto as_procedure(Function function) {
    return reinterpret_cast<void (*)()>(+function);
}

}  // namespace

// The linker sends Mote's calls of eglGetProcAddress here.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" void (*__real_eglGetProcAddress(const char* name))();
extern "C" void (*__wrap_eglGetProcAddress(const char* name))() {
    const std::map<std::string_view, void (*)()> fakes{
        {"eglQueryDevicesEXT", as_procedure([](EGLint, EGLDeviceEXT* devices, EGLint* count) -> EGLBoolean {
             std::ranges::transform(fake_devices, devices, [](EGLAttrib& device) { return &device; });
             *count = static_cast<EGLint>(fake_devices.size());
             return EGL_TRUE;
         })},
        {"eglQueryDeviceStringEXT", as_procedure([](EGLDeviceEXT, EGLint) { return "EGL_NV_device_cuda"; })},
        {"eglQueryDeviceAttribEXT", as_procedure([](EGLDeviceEXT device, EGLint asked, EGLAttrib* value) -> EGLBoolean {
             *value = *static_cast<EGLAttrib*>(device);
             return asked == EGL_CUDA_DEVICE_NV && *value >= 0;
         })},
        {"eglGetPlatformDisplayEXT", as_procedure([](EGLenum, EGLDeviceEXT device, const EGLint*) {
             opened_devices.push_back(*static_cast<EGLAttrib*>(device));
             return EGL_NO_DISPLAY;
         })}};
    return fake_devices.empty() ? __real_eglGetProcAddress(name) : fakes.at(name);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace mote::test {
namespace {

using cuda_double::activity;

const std::string glow = "emitter = [{ count = 300, size = 0.1, shape.type = 'box', speed = 1 }]";
const std::string sorted = "emitter = [{ count = 300, size = 0.1, shape.type = 'box', speed = 1, blend = 'alpha' }]";
const std::string water =
    "emitter = [{ count = 300 }]\n[fluid]\nsize = [2, 2, 0]\nresolution = 8\nsurface.enabled = true\nsource = [{ swirl "
    "= 1, radius = 0.5 }]";

class CudaContext : public GlTest {
protected:
    static System make(const std::string& toml, void* stream = nullptr) {
        return create_system(parse_effect(toml), {.backend = BackendKind::cuda, .cuda_stream = stream},
                             shared_context());
    }

    static LinearImage picture(System& system) {
        Renderer renderer({.width = 80, .height = 60, .keep_light = true}, shared_context());
        renderer.draw(system);
        return renderer.light();
    }

    static bool is_mapped(GLuint buffer) {
        GLint mapped = 0;
        glBindBuffer(GL_COPY_READ_BUFFER, buffer);
        glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_MAPPED, &mapped);
        glBindBuffer(GL_COPY_READ_BUFFER, 0);
        return mapped != 0;
    }

    static int current_device() {
        int device = -1;
        cudaGetDevice(&device);
        return device;
    }
};

// A scene of thirty systems, drawn into a framebuffer that the host owns.
class CudaScene : public CudaContext {
protected:
    void SetUp() override {
        CudaContext::SetUp();
        if (!shared_context()) {
            return;
        }
        for (int i = 0; i < 30; ++i) {
            pointers.push_back(&systems.emplace_back(make(i % 3 == 0 ? glow : i % 3 == 1 ? sorted : water)));
        }
        glGenRenderbuffers(1, &color);
        glBindRenderbuffer(GL_RENDERBUFFER, color);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 32, 32);
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
        glViewport(0, 0, 32, 32);
    }

    void TearDown() override {
        if (shared_context()) {
            glDeleteFramebuffers(1, &framebuffer);
            glDeleteRenderbuffers(1, &color);
        }
        CudaContext::TearDown();
    }

    // Runs three frames, and returns the runtime calls that the last one made.
    static std::map<std::string, int> steady_calls(const std::function<void()>& frame) {
        for (int i = 0; i < 3; ++i) {
            activity = {};
            frame();
        }
        return activity.calls;
    }

    std::deque<System> systems;
    std::vector<System*> pointers;
    GLuint color = 0;
    GLuint framebuffer = 0;
    const glm::mat4 view{1};
    const glm::mat4 projection = glm::ortho(-1.0F, 1.0F, -1.0F, 1.0F, -9.0F, 9.0F);
    const SceneView scene{.view = &view[0][0], .projection = &projection[0][0]};
};

TEST_F(CudaScene, AFrameOfManySystemsMapsOnce) {
    Renderer renderer({.width = 32, .height = 32}, shared_context());
    const std::function<void()> together = [&] { advance_all(pointers, 1.0 / 60); };
    const std::function<void()> in_turn = [&] { std::ranges::for_each(systems, [](System& one) { one.step(); }); };
    for (const std::function<void()>& advance : {together, in_turn}) {
        for (const bool hosted : {true, false}) {
            std::map<std::string, int> calls = steady_calls([&] {
                advance();
                hosted ? draw(*shared_context(), pointers, scene) : renderer.draw(pointers);
            });
            EXPECT_EQ(calls["cudaGraphicsMapResources"], 1);
            EXPECT_EQ(calls["cudaGraphicsUnmapResources"], 1);
        }
    }
}

TEST_F(CudaScene, SystemsThatAreDrawnOneByOneDoNotMapAllTheOthers) {
    steady_calls([&] {
        for (System& system : systems) {
            system.step();
            draw(*shared_context(), system, scene);
        }
    });
    EXPECT_LE(activity.buffers_mapped, 30 * 2 * 5);
}

TEST_F(CudaContext, HostBuffersAndPointersStayValidWhileOtherSystemsRun) {
    System exposed = make(glow);
    System other = make(sorted);
    exposed.step();
    const GLuint buffer = gl_buffers(*shared_context(), exposed).at(0).streams[0].buffer;
    other.step();
    EXPECT_FALSE(is_mapped(buffer));

    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, 0);
    const void* positions = cuda_pointers(exposed).at(0).streams[0];
    exposed.wait();
    picture(other);
    std::array<float, 3> first{};
    cudaMemcpyAsync(first.data(), positions, sizeof first, cudaMemcpyDeviceToHost, stream);
    cudaStreamDestroy(stream);
    EXPECT_THAT(exposed.read().particles, ::testing::Contains(::testing::Field(&Particle::position, first)));
    EXPECT_GT(mean_light(picture(exposed)).x, 0.001);
}

TEST_F(CudaContext, RunsOnTheGlDeviceAndRestoresTheCurrentDevice) {
    for (const std::string& effect : {glow, sorted, water}) {
        const auto run = [&](int device) {
            cuda_double::gl_device = device;
            System system = make(effect);
            EXPECT_EQ(current_device(), 0);
            system.step(3);
            system.set_effect(scale_effect(system.effect(), 400));
            system.reset();
            system.step(3);
            EXPECT_EQ(system.backend().device, device == 0 ? "a test double" : "a second test double");
            EXPECT_EQ(system.backend().note, "");
            return std::pair(picture(system).rgba, system.read().particles);
        };
        const auto on_second = run(1);
        EXPECT_EQ(current_device(), 0);
        EXPECT_TRUE(on_second == run(0));
    }
}

TEST_F(CudaContext, ASystemKeepsItsDeviceOnAnotherThread) {
    cudaSetDevice(1);
    System system = create_system(parse_effect(water), {BackendKind::cuda});
    cudaSetDevice(0);
    std::thread([&] { system.step(3); }).join();
    EXPECT_EQ(system.alive(), 300);
    EXPECT_GT(system.read_fluid().divergence_before, 0);
}

TEST_F(CudaContext, AHostStreamOnAnotherDeviceThanGlFallsBackToCopies) {
    cuda_double::gl_device = 1;
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, 0);
    {
        System system = make(sorted, stream);
        EXPECT_THAT(system.backend().note, HasSubstr("another GPU than the host's stream"));
        EXPECT_GT(mean_light(picture(system)).x, 0.001);
    }
    cudaStreamDestroy(stream);
}

TEST(CudaHeadless, TheContextIsOnCudasCurrentDevice) {
    for (const int device : {1, 0}) {
        cudaSetDevice(device);
        fake_devices = {-1, 1, 0};
        opened_devices.clear();
        EXPECT_THAT(error_message([] { Context::headless(); }), HasSubstr("no driver"));
        fake_devices.clear();
        EXPECT_THAT(opened_devices, ::testing::ElementsAre(device, -1, 1 - device));
    }
}

}  // namespace
}  // namespace mote::test
