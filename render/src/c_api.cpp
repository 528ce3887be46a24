// The C API's half that needs OpenGL.
#include <algorithm>
#include <mote/mote.hpp>

#include "c_api/handles.hpp"

using namespace mote;     // NOLINT(google-build-using-namespace)
using namespace mote::c;  // NOLINT(google-build-using-namespace)

struct mote_context {  // NOLINT(readability-identifier-naming)
    Context context;
};

namespace {

SystemOptions options_of(const mote_options& asked) {
    if (static_cast<unsigned>(asked.backend) > MOTE_CPU) {
        throw InputError("the backend is not one of mote_backend");
    }
    return {
        .backend = static_cast<BackendKind>(asked.backend), .threads = asked.threads, .cuda_stream = asked.cuda_stream};
}

std::optional<Context> context_of(const mote_context* handle) {
    return handle != nullptr ? std::optional(handle->context) : std::nullopt;
}

}  // namespace

mote_context* mote_context_current() { return made<mote_context>(Context::current); }
void mote_context_destroy(mote_context* context) { delete context; }

mote_system* mote_system_create(const mote_effect* effect, mote_context* context, const mote_options* options) {
    return made<mote_system>([&] {
        return create_system(given(effect, "effect")->effect,
                             options_of(options != nullptr ? *options : mote_options{}), context_of(context));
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

mote_status mote_bake(const mote_effect* effect, const mote_bake_options* options, const char* path,
                      mote_context* context) {
    return guarded([&] {
        const mote_bake_options asked = options != nullptr ? *options : mote_bake_options{};
        BakeOptions all{.columns = asked.columns,
                        .gutter = asked.gutter != 0 ? std::optional(std::max(asked.gutter, 0)) : std::nullopt,
                        .sequence = asked.sequence != 0,
                        .premultiplied = asked.premultiplied != 0,
                        .start = asked.start != 0 ? std::optional(asked.start) : std::nullopt,
                        .motion_blur = asked.motion_blur,
                        .own_camera = asked.own_camera != 0,
                        .loop = asked.loop != 0,
                        .tile = asked.tile != 0,
                        .normals = asked.normals != 0,
                        .flip_green = asked.flip_green != 0,
                        .motion = asked.motion != 0,
                        .system = options_of(asked.system)};
        const auto unless_zero = [](auto value, auto& option) { option = value != 0 ? value : option; };
        unless_zero(asked.frames, all.frames);
        unless_zero(asked.width, all.width);
        unless_zero(asked.height, all.height);
        unless_zero(asked.supersample, all.supersample);
        unless_zero(asked.fps, all.fps);
        unless_zero(asked.normal_strength, all.normal_strength);
        bake(given(effect, "effect")->effect, all, text_path(given(path, "path")), context_of(context));
    });
}
