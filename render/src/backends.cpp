// The public functions that choose a backend and make systems on it.
#include <fmt/format.h>

#include <mote/mote.hpp>

#include "backend_cpu/factories.hpp"
#include "backend_gl/feedback_backend.hpp"
#include "base/log.hpp"
#include "cuda/backend.hpp"
#include "simulation/simulation.hpp"

namespace mote {
namespace {

// Returns the link through which the CUDA backend makes GL buffers. Each buffer keeps its GlContext alive.
GlLink gl_link(const std::optional<Context>& context) {
    if (!context) {
        return {};
    }
    context->gl()->check_current();
    const auto make_buffer = [gl = context->gl()](std::size_t bytes) {
        struct SharedBuffer {
            std::shared_ptr<GlContext> context;
            gl::Buffer buffer;
            unsigned name = buffer;
        };
        const GlContext::StateGuard guard(*gl);
        const auto shared = std::make_shared<SharedBuffer>(SharedBuffer{gl});
        shared->buffer.allocate(bytes, GL_DYNAMIC_COPY);
        return std::shared_ptr<const unsigned>(shared, &shared->name);
    };
    return {context->gl().get(), make_buffer, [gl = context->gl()] { gl->check_current(); }};
}

// Returns whether the driver runs transform feedback on a GPU. In software it is many times slower than the cpu
// backend, and Apple's drivers always run it in software.
bool steps_on_a_gpu(const GlInfo& info) {
#ifdef __APPLE__
    return false;
#else
    return !info.software;
#endif
}

// Makes the backend that the options ask for. An automatic choice tries CUDA, then GL, then the CPU.
std::unique_ptr<Backend> make_backend(const SystemOptions& options, const std::optional<Context>& context,
                                      std::int64_t capacity) {
    const BackendKind kind = options.backend;
    if (kind != BackendKind::automatic && kind != BackendKind::cuda && kind != BackendKind::gl &&
        kind != BackendKind::cpu) {
        throw InputError(
            fmt::format("{} is not a backend; use one of BackendKind's enumerators", static_cast<int>(kind)));
    }
    if ((kind == BackendKind::automatic && capacity >= options.cuda_from) || kind == BackendKind::cuda) {
        try {
            return make_cuda_backend(gl_link(context), options.cuda_stream);
        } catch (const Error& error) {
            if (kind == BackendKind::cuda) {
                throw Error(fmt::format("the cuda backend cannot run: {}", error.what()));
            }
            log_message(fmt::format("CUDA is not used: {}", error.what()));
        }
    }
    if (kind == BackendKind::gl && !context) {
        throw Error("the gl backend cannot run: there is no OpenGL context; provide one, or use the cpu backend");
    }
    if (kind == BackendKind::gl || (kind == BackendKind::automatic && context && steps_on_a_gpu(context->info()))) {
        context->gl()->check_current();
        return std::make_unique<FeedbackBackend>(context->gl(), options.threads);
    }
    return make_cpu_backend(options.threads);
}

}  // namespace

System create_system(Effect effect, const SystemOptions& options, const std::optional<Context>& context) {
    return create_system(PreparedEffect(std::move(effect), options.threads), options, context);
}

System create_system(const PreparedEffect& effect, const SystemOptions& options,
                     const std::optional<Context>& context) {
    const auto choose = [&](const Layout& layout) { return make_backend(options, context, layout.slots); };
    return System(std::make_unique<Simulation>(effect.plan(), options, choose));
}

void switch_backend(System& system, const SystemOptions& options, const std::optional<Context>& context) {
    system.simulation().set_backend(make_backend(options, context, system.simulation().layout().slots));
}

BackendStatus probe_backend(const SystemOptions& options, const std::optional<Context>& context) {
    const std::unique_ptr<Backend> backend = make_backend(options, context, options.cuda_from);
    backend->allocate({});
    return backend->status();
}

}  // namespace mote
