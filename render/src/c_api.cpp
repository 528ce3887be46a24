// The C API's half that needs OpenGL.
#include <algorithm>
#include <mote/mote.hpp>

#include "c/handles.hpp"

using namespace mote;     // NOLINT(google-build-using-namespace)
using namespace mote::c;  // NOLINT(google-build-using-namespace)

struct mote_context {  // NOLINT(readability-identifier-naming)
    Context context;
};

mote_context* mote_context_current() { return made<mote_context>(Context::current); }
void mote_context_destroy(mote_context* context) { delete context; }

mote_system* mote_system_create(const mote_effect* effect, mote_context* context, const mote_options* options) {
    return made<mote_system>([&] {
        const mote_options asked = options != nullptr ? *options : mote_options{};
        if (static_cast<unsigned>(asked.backend) > MOTE_CPU) {
            throw InputError("the backend is not one of mote_backend");
        }
        return create_system(given(effect, "effect")->effect,
                             {.backend = static_cast<BackendKind>(asked.backend),
                              .threads = asked.threads,
                              .cuda_stream = asked.cuda_stream},
                             context != nullptr ? std::optional(context->context) : std::nullopt);
    });
}

mote_status mote_draw(mote_context* context, mote_system* const* systems, size_t count, const mote_scene* scene) {
    return guarded([&] {
        SceneView view{given(scene, "scene")->view, scene->projection, scene->no_depth_test == 0, scene->depth_texture};
        std::ranges::copy(scene->textures, view.textures.begin());
        Shading shading{scene->shading_glsl != nullptr ? scene->shading_glsl : ""};
        if (scene->set_uniforms != nullptr) {
            shading.set_uniforms = [scene](unsigned program) { scene->set_uniforms(program, scene->user); };
        }
        view.shading = scene->shading_glsl != nullptr ? &shading : nullptr;
        draw(given(context, "context")->context, systems_of(systems, count), view);
    });
}

mote_status mote_get_buffers(mote_context* context, mote_system* system, mote_buffers* buffers, size_t count) {
    return guarded([&] {
        fill(gl_buffers(given(context, "context")->context, system_of(system)), buffers, count,
             [](const EmitterBuffers& from, mote_buffers& to) {
                 std::ranges::transform(from.streams, to.stream_buffers, &BufferPlace::buffer);
                 std::ranges::transform(from.streams, to.stream_offsets, &BufferPlace::offset);
                 to.block_buffer = from.block.buffer;
                 to.block_offset = from.block.offset;
                 to.block_bytes = from.block_bytes;
             });
    });
}

const char* mote_vertex_glsl() {
    const char* text = nullptr;
    guarded([&] { text = vertex_glsl().c_str(); });
    return text;
}

mote_status mote_get_cuda_pointers(mote_system* system, mote_pointers* pointers, size_t count) {
    return guarded([&] {
        fill(cuda_pointers(system_of(system)), pointers, count,
             [](const EmitterPointers& from, mote_pointers& to) { std::ranges::copy(from.streams, to.streams); });
    });
}
