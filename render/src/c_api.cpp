// The part of the C API that needs OpenGL. The rest is in core/src/c_api/core_api.cpp.
#include <algorithm>
#include <mote/mote.hpp>

#include "c_api/handles.hpp"

using namespace mote;     // NOLINT(google-build-using-namespace)
using namespace mote::c;  // NOLINT(google-build-using-namespace)

struct mote_context {  // NOLINT(readability-identifier-naming)
    Context context;
};

namespace {

SystemOptions options_of(const mote_options& requested) {
    if (static_cast<unsigned>(requested.backend) > MOTE_CPU) {
        throw InputError("the backend is not one of mote_backend; use MOTE_AUTO, MOTE_CUDA, MOTE_GL or MOTE_CPU");
    }
    return {.backend = static_cast<BackendKind>(requested.backend),
            .threads = requested.threads,
            .cuda_stream = requested.cuda_stream};
}

std::optional<Context> context_of(const mote_context* handle) {
    return handle != nullptr ? std::optional(handle->context) : std::nullopt;
}

}  // namespace

mote_context* mote_context_current() { return create_handle<mote_context>(Context::current); }
void mote_context_destroy(mote_context* context) { delete context; }

mote_system* mote_system_create(const mote_effect* effect, mote_context* context, const mote_options* options) {
    return create_handle<mote_system>([&] {
        return create_system(non_null(effect, "effect")->effect,
                             options_of(options != nullptr ? *options : mote_options{}), context_of(context));
    });
}

mote_status mote_draw(mote_context* context, mote_system* const* systems, size_t count, const mote_scene* scene) {
    return catch_errors([&] {
        SceneView view{non_null(scene, "scene")->view, scene->projection, scene->no_depth_test == 0,
                       scene->depth_texture};
        std::ranges::copy(scene->textures, view.textures.begin());
        Shading shading{scene->shading_glsl != nullptr ? scene->shading_glsl : ""};
        if (scene->set_uniforms != nullptr) {
            shading.set_uniforms = [scene](unsigned program) { scene->set_uniforms(program, scene->user); };
        }
        view.shading = scene->shading_glsl != nullptr ? &shading : nullptr;
        draw(non_null(context, "context")->context, systems_of(systems, count), view);
    });
}

mote_status mote_get_buffers(mote_context* context, mote_system* system, mote_buffers* buffers, size_t count) {
    return catch_errors([&] {
        fill_per_emitter(gl_buffers(non_null(context, "context")->context, system_of(system)), buffers, count,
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
    catch_errors([&] { text = vertex_glsl().c_str(); });
    return text;
}

mote_status mote_get_cuda_pointers(mote_system* system, mote_pointers* pointers, size_t count) {
    return catch_errors([&] {
        fill_per_emitter(
            cuda_pointers(system_of(system)), pointers, count,
            [](const EmitterPointers& from, mote_pointers& to) { std::ranges::copy(from.streams, to.streams); });
    });
}

mote_status mote_bake(const mote_effect* effect, const mote_bake_options* options, const char* path,
                      mote_context* context) {
    return catch_errors([&] {
        const mote_bake_options requested = options != nullptr ? *options : mote_bake_options{};
        BakeOptions converted{
            .columns = requested.columns,
            .gutter = requested.gutter != 0 ? std::optional(std::max(requested.gutter, 0)) : std::nullopt,
            .sequence = requested.sequence != 0,
            .premultiplied = requested.premultiplied != 0,
            .start = requested.start != 0 ? std::optional(requested.start) : std::nullopt,
            .motion_blur = requested.motion_blur,
            .own_camera = requested.own_camera != 0,
            .loop = requested.loop != 0,
            .tile = requested.tile != 0,
            .normals = requested.normals != 0,
            .flip_green = requested.flip_green != 0,
            .motion = requested.motion != 0,
            .system = options_of(requested.system)};
        const auto set_if_nonzero = [](auto value, auto& option) { option = value != 0 ? value : option; };
        set_if_nonzero(requested.frames, converted.frames);
        set_if_nonzero(requested.width, converted.width);
        set_if_nonzero(requested.height, converted.height);
        set_if_nonzero(requested.supersample, converted.supersample);
        set_if_nonzero(requested.fps, converted.fps);
        set_if_nonzero(requested.normal_strength, converted.normal_strength);
        bake(non_null(effect, "effect")->effect, converted, text_path(non_null(path, "path")), context_of(context));
    });
}
