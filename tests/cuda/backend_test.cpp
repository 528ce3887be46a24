// Runs the real CUDA backend on the runtime's test double: the conformance suite, and tests of how it uses the runtime.
#include <GL/glew.h>
// GLEW must come first.
#include <cuda_gl_interop.h>

#include "double/control.hpp"
#include "support/support.hpp"

namespace mote::test {

INSTANTIATE_TEST_SUITE_P(Ptx, Conformance, ::testing::Values(BackendKind::cuda), backend_name);
INSTANTIATE_TEST_SUITE_P(Ptx, Picture, ::testing::Values(BackendKind::cuda), backend_name);

namespace {

using cuda_double::activity;
using cuda_double::faults;
using ::testing::ElementsAre;
using ::testing::Pair;

std::map<std::string, int>& calls = activity.calls;

// After every test in this program, including the conformance tests, checks that no rule of CUDA was broken and that
// nothing leaked.
class ViolationChecker : public ::testing::EmptyTestEventListener {
    void OnTestEnd(const ::testing::TestInfo& /*test*/) override {
        faults.clear();
        cuda_double::gl_device = 0;
        cudaGetLastError();
        EXPECT_THAT(cuda_double::take_violations(), ::testing::IsEmpty());
        EXPECT_EQ(cuda_double::live_resources(), 0);
    }
};
const bool checker_installed = (::testing::UnitTest::GetInstance()->listeners().Append(new ViolationChecker), true);

// The test double is always available, so a CUDA test must fail rather than be skipped.
const std::string& required = requirements() += ",cuda";

const std::string glow = "emitter = [{ count = 5000, size = 0.1, shape = { type = 'box' }, speed = 1 }]\n";

class Cuda : public GlTest {
protected:
    static System make(const std::string& toml, const std::optional<Context>& context = shared_context()) {
        return create_system(parse_effect(toml), {BackendKind::cuda}, context);
    }

    static LinearImage picture(System system, RendererKind kind,
                               const std::optional<Context>& context = shared_context()) {
        Renderer renderer({.width = 80, .height = 60, .renderer = kind, .keep_light = true}, context);
        renderer.draw_at(system, 0.1);
        return renderer.light();
    }
};

TEST_F(Cuda, ASteadyFrameMapsOnceAndNeitherAllocatesNorCopiesNorWaits) {
    for (const std::string& effect : {glow, glow + "collider = [{ type = 'sphere' }]",
                                      std::string("emitter = [{ count = 900, blend = 'alpha' }]")}) {
        for (const RendererKind kind : {RendererKind::splat, RendererKind::points, RendererKind::sprites}) {
            System system = make(effect);
            Renderer renderer({.width = 80, .height = 60, .renderer = kind, .post = PostChain::gl}, shared_context());
            for (int frame = 0; frame < 4; ++frame) {
                activity = {};
                system.advance(0.05);
                renderer.draw(system);
            }
            EXPECT_EQ(activity.host_waits + activity.host_copies, 0);
            // Thrust's sort clears and copies within the device.
            for (const char* queued : {"launch", "cudaMemsetAsync", "cudaMemcpyAsync"}) {
                calls.erase(queued);
            }
            EXPECT_THAT(calls, ElementsAre(Pair("cudaGraphicsMapResources", 1), Pair("cudaGraphicsUnmapResources", 1)));
        }
    }
}

TEST_F(Cuda, AStepIsOneLaunchHoweverManyEmitters) {
    for (const int emitters : {1, 1000}) {
        Effect effect = parse_effect(glow);
        effect.emitters.assign(static_cast<std::size_t>(emitters), {.count = 10});
        System system = create_system(effect, {BackendKind::cuda});
        system.step();
        calls.clear();
        system.step();
        EXPECT_EQ(calls["launch"], 1);
    }
}

TEST_F(Cuda, AnIdleSystemLaunchesNothing) {
    System system = make("emitter = [{ capacity = 100_000 }]");
    calls.clear();
    system.step(10);
    EXPECT_THAT(calls, ::testing::IsEmpty());
}

TEST_F(Cuda, RunsAndSplatsWithoutGl) {
    EXPECT_EQ(make(glow, {}).backend().note, "");
    const LinearImage with_gl = picture(make(glow), RendererKind::splat);
    EXPECT_GT(mean_light(with_gl).x, 0.1);
    EXPECT_EQ(difference(picture(make(glow, {}), RendererKind::splat, {}), with_gl), 0);
}

TEST_F(Cuda, FallsBackToCopiesWithoutInteropAndSaysWhy) {
    for (const auto& [function, error, reason] :
         {std::tuple("cudaGraphicsGLRegisterBuffer", cudaErrorOperatingSystem, "(304)"),
          std::tuple("cudaGLGetDevices", cudaErrorNoDevice, "not running on a CUDA GPU")}) {
        for (const RendererKind kind : {RendererKind::splat, RendererKind::points, RendererKind::sprites}) {
            const std::string effect =
                "emitter = [{ count = 500, size = 0.2, shape = { type = 'box' }, blend = 'alpha', palette = ['#f00', "
                "'#00f'] }]";
            faults.clear();
            const LinearImage shared = picture(make(effect), kind);
            faults[function] = error;
            EXPECT_THAT(make(effect).backend().note, HasSubstr(reason));
            EXPECT_EQ(difference(picture(make(effect), kind), shared), 0);
        }
    }
}

TEST_F(Cuda, WithoutCudaAutoFallsBackAndANamedBackendFails) {
    EXPECT_EQ(create_system(parse_effect(glow), {.cuda_from = 5000}).backend().name, "cuda");
    calls.clear();
    EXPECT_EQ(create_system(parse_effect(glow)).backend().name, "cpu");
    EXPECT_THAT(calls, ::testing::IsEmpty());
    std::string log;
    set_log([&](const std::string& message) { log = message; });
    for (const auto& [function, error, reason] :
         {std::tuple("cudaGetDeviceCount", cudaErrorInsufficientDriver, "no NVIDIA driver"),
          std::tuple("cudaGetDeviceCount", cudaErrorNoDevice, "find a GPU"),
          std::tuple("cudaFuncGetAttributes", cudaErrorNoKernelImageForDevice, "kernels for this GPU")}) {
        faults = {{function, error}};
        EXPECT_EQ(create_system(parse_effect(glow), {.cuda_from = 0}).backend().name, "cpu");
        EXPECT_THAT(log, HasSubstr(reason));
        EXPECT_THAT(error_message([] { make(glow); }), HasSubstr(reason));
    }
    set_log({});
}

TEST_F(Cuda, AHostReadsDevicePointersOnItsOwnStream) {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, 0);
    {
        System system =
            create_system(parse_effect(glow), {.backend = BackendKind::cuda, .cuda_stream = stream}, shared_context());
        system.step(3);
        std::array<float, 3> first{};
        cudaMemcpyAsync(first.data(), cuda_pointers(system).at(0).streams[0], sizeof first, cudaMemcpyDeviceToHost,
                        stream);
        cudaStreamSynchronize(stream);
        EXPECT_THAT(system.read().particles, ::testing::Contains(::testing::Field(&Particle::position, first)));
    }
    cudaStreamDestroy(stream);
}

TEST_F(Cuda, TenThousandSystemsLeakNoBuffers) {
    const Effect effect = parse_effect("emitter = [{ count = 1 }]");
    for (int i = 0; i < 10'000; ++i) {
        create_system(effect, {i % 2 == 0 ? BackendKind::cuda : BackendKind::gl}, shared_context()).step();
    }
    EXPECT_EQ(cuda_double::live_resources(), 0);
    for (GLuint name = 100; name < 100'000; ++name) {
        ASSERT_FALSE(glIsBuffer(name));
    }
}

TEST_F(Cuda, RunningOutOfMemoryIsAnErrorThatLosesNothing) {
    System system = make(glow, {});
    const std::vector<Particle> before = system.read().particles;
    EXPECT_THAT(error_message([&] { system.set_effect(scale_effect(system.effect(), 100'000'000)); }),
                HasSubstr("3.2 GB"));
    EXPECT_EQ(system.read().particles, before);
}

TEST_F(Cuda, AFaultInAnyCallIsAnErrorAndLeaksNothing) {
    for (const char* function : {"launch", "cudaStreamSynchronize", "cudaGraphicsMapResources", "cudaMemcpyAsync",
                                 "cudaMalloc", "cudaMemsetAsync", "cudaStreamCreateWithFlags"}) {
        faults = {{function, cudaErrorIllegalAddress}};
        EXPECT_THAT(error_message([] { picture(make(glow), RendererKind::splat); }), HasSubstr("(700)")) << function;
        EXPECT_EQ(cuda_double::live_resources(), 0) << function;
    }
}

TEST_F(Cuda, TenThousandSystemsLeakNoRegistrations) {
    const Effect effect = parse_effect("emitter = [{ count = 5 }]");
    for (int i = 0; i < 10'000; ++i) {
        create_system(effect, {BackendKind::cuda}, shared_context()).step();
    }
    EXPECT_EQ(cuda_double::live_resources(), 0);
}

TEST_F(Cuda, TheDoubleCatchesMisuse) {
    const auto caught = [](const char* rule) {
        return ::testing::Value(cuda_double::take_violations(), ElementsAre(HasSubstr(rule)));
    };
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferData(GL_COPY_WRITE_BUFFER, 64, nullptr, GL_DYNAMIC_COPY);
    cudaStream_t stream = nullptr;
    cudaGraphicsResource_t resource = nullptr;
    cudaStreamCreateWithFlags(&stream, 0);
    cudaGraphicsGLRegisterBuffer(&resource, buffer, 0);
    void* pointer = nullptr;
    std::size_t bytes = 0;
    cudaGraphicsResourceGetMappedPointer(&pointer, &bytes, resource);
    EXPECT_TRUE(caught("not mapped"));
    cudaGraphicsMapResources(1, &resource, stream);
    cudaGraphicsMapResources(1, &resource, stream);
    EXPECT_TRUE(caught("mapped already"));
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, 4, &buffer);
    EXPECT_THAT(take_gl_violations(), ::testing::SizeIs(1));
    glGetError();
    cudaGraphicsResourceGetMappedPointer(&pointer, &bytes, resource);
    int copied = 1;
    cudaMemsetAsync(pointer, 0, 64, stream);
    cudaMemcpyAsync(&copied, pointer, 4, cudaMemcpyDeviceToHost, stream);
    EXPECT_EQ(copied, 1);
    cudaGraphicsUnmapResources(1, &resource, stream);
    EXPECT_EQ(copied, 0);
    cudaMemsetAsync(pointer, 0, 64, stream);
    cudaStreamSynchronize(stream);
    EXPECT_TRUE(caught("outside live memory"));
    cudaSetDevice(1);
    cudaMemsetAsync(pointer, 0, 64, stream);
    cudaSetDevice(0);
    EXPECT_TRUE(caught("stream of the current device"));
    glBufferData(GL_COPY_WRITE_BUFFER, 128, nullptr, GL_DYNAMIC_COPY);
    EXPECT_EQ(cuda_double::live_resources(), 2);
    cudaGraphicsUnregisterResource(resource);
    EXPECT_TRUE(caught("resized"));
    cudaStreamDestroy(stream);
    glDeleteBuffers(1, &buffer);
}

}  // namespace
}  // namespace mote::test
