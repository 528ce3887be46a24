// Drawing into a host's scene, and access to particles for hosts that draw them with their own code.
#include <glm/gtc/matrix_access.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <mote/scene.hpp>

#include "frame/frame_executor.hpp"
#include "raster/view_uniforms.hpp"

namespace mote {

/// Owns the GL resources that one system needs for draw() and gl_buffers(), with a separate set for each context.
class SceneResources {
public:
    static SystemLayers& of(System& system, const Context& context) {
        if (!system.scene_resources_) {
            system.scene_resources_ = std::make_shared<SceneResources>();
        }
        return system.scene_resources_->by_context_.try_emplace(context.gl().get(), context.gl()).first->second;
    }

private:
    std::map<const GlContext*, SystemLayers> by_context_;
};

namespace {

// How the host's framebuffer stores colour: as floats, as sRGB that GL converts, or as sRGB that the shader must
// encode.
enum class Encoding { linear, srgb, gamma };

// Returns the encoding of the bound framebuffer's first draw buffer.
Encoding encoding_of(GLint framebuffer) {
    GLint buffer = 0;
    glGetIntegerv(GL_DRAW_BUFFER0, &buffer);
    const GLint attachment = framebuffer != 0                                ? buffer
                             : buffer == GL_FRONT || buffer == GL_FRONT_LEFT ? GL_FRONT_LEFT
                                                                             : GL_BACK_LEFT;
    if (glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE || buffer == GL_NONE) {
        throw InputError(
            "the bound framebuffer is incomplete, or has no colour buffer to draw into; bind a complete framebuffer "
            "whose first draw buffer is not GL_NONE");
    }
    const auto query = [&](GLenum name) {
        GLint value = 0;
        glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, static_cast<GLenum>(attachment), name, &value);
        return value;
    };
    return query(GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB    ? Encoding::srgb
           : query(GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT ? Encoding::linear
                                                                         : Encoding::gamma;
}

struct HostCamera {
    records::ViewUniforms uniforms;
    bool reversed;  // Depth decreases with distance (reversed Z).
};

// Derives the view uniforms from the host's matrices, viewport and clip control.
HostCamera camera_of(const SceneView& scene, const gl::HostState& host) {
    if (scene.view == nullptr || scene.projection == nullptr) {
        throw InputError(
            "a scene needs its view and projection matrices; set SceneView::view and SceneView::projection");
    }
    const glm::dmat4 view = glm::make_mat4(scene.view);
    const glm::dmat4 clip = glm::dmat4(glm::make_mat4(scene.projection)) * view;
    if (const double determinant = glm::determinant(clip); !std::isfinite(determinant) || determinant == 0) {
        throw InputError("the view and projection matrices must be finite and invertible");
    }
    records::ViewUniforms uniforms = make_view_uniforms({}, static_cast<std::size_t>(std::max(host.viewport[2], 1)),
                                                        static_cast<std::size_t>(std::max(host.viewport[3], 1)), {}, 0);
    const glm::dmat4 camera = glm::inverse(view);
    if (!(glm::all(glm::lessThanEqual(glm::abs(to_glm(scene.origin)), dvec3(1e9))))) {
        throw InputError("the scene's origin must be finite, and within 1e9 units along each axis");
    }
    uniforms.origin = narrow(origin_near(to_glm(scene.origin) + dvec3(camera[3])));
    // This is the same point in the coordinates that the host's matrices take.
    const dvec3 origin = widen(uniforms.origin) - to_glm(scene.origin);
    const auto set_row = [&](records::vec3& row, float& shift, int index) {
        row = narrow(dvec3(glm::row(clip, index)));
        shift = narrow(glm::dot(glm::row(clip, index), glm::dvec4(origin, 1)));
    };
    set_row(uniforms.row_x, uniforms.shift_x, 0);
    set_row(uniforms.row_y, uniforms.shift_y, 1);
    set_row(uniforms.row_z, uniforms.shift_z, 2);
    set_row(uniforms.row_w, uniforms.shift_w, 3);
    // A perspective matrix shows which way is forward, and so whether Z is reversed. An orthographic matrix does not,
    // so in that case the host's depth function decides.
    const dvec3 z_gradient(glm::row(clip, 2));
    const dvec3 w_gradient(glm::row(clip, 3));
    const bool reversed = w_gradient != dvec3(0)
                              ? glm::dot(glm::row(clip, 2), camera[3]) > 0
                              : host.depth_function == GL_GREATER || host.depth_function == GL_GEQUAL;
    uniforms.right = narrow(glm::normalize(dvec3(camera[0])));
    uniforms.up = narrow(glm::normalize(dvec3(camera[1])));
    // An oblique near plane tilts the gradient of Z, so an orthographic view takes only its sign from there.
    const dvec3 eye_axis(camera[2]);
    const dvec3 away = (glm::dot(z_gradient, eye_axis) > 0) != reversed ? eye_axis : -eye_axis;
    uniforms.forward = narrow(unit_or(w_gradient, unit_or(away, {0, 0, -1})));
    uniforms.eye = narrow(dvec3(camera[3]) - origin);
    uniforms.pixels_per_unit =
        narrow(std::abs(glm::dot(dvec3(glm::row(clip, 1)), glm::normalize(dvec3(camera[1])))) * uniforms.height / 2);
    uniforms.depth_from_zero = host.clip_depth == GL_ZERO_TO_ONE ? 1 : 0;
    uniforms.upside_down = host.clip_origin == GL_UPPER_LEFT ? 1 : 0;
    return {uniforms, reversed};
}

}  // namespace

void draw(const Context& context, std::span<System* const> systems, const SceneView& scene) {
    const GlContext::StateGuard guard(*context.gl());
    const gl::HostState& host = context.gl()->host();
    auto [uniforms, reversed] = camera_of(scene, host);
    const Encoding encoding = encoding_of(host.draw_framebuffer);
    uniforms.gamma = encoding == Encoding::gamma ? 1 : 0;
    if (host.viewport[2] == 0 || host.viewport[3] == 0) {
        return;
    }
    host.use_host_target();
    scene.depth_test ? glEnable(GL_DEPTH_TEST) : glDisable(GL_DEPTH_TEST);
    glDepthFunc(reversed ? GL_GEQUAL : GL_LEQUAL);
    encoding == Encoding::srgb ? glEnable(GL_FRAMEBUFFER_SRGB) : glDisable(GL_FRAMEBUFFER_SRGB);

    // The executor is kept between calls only so that its memory is reused.
    thread_local FrameExecutor frame;
    frame.clear();
    for (System* system : systems) {
        if (system == nullptr) {
            throw InputError("draw: a system is null; remove it from the list");
        }
        // The camera is the host's, but each effect keeps its own exposure and filter.
        const records::ViewUniforms effect_uniforms =
            make_view_uniforms({}, uniforms.width, uniforms.height, system->effect().render, 0);
        uniforms.exposure = effect_uniforms.exposure;
        uniforms.filtered = effect_uniforms.filtered;
        uniforms.min_round_diameter = effect_uniforms.min_round_diameter;
        SystemLayers& layers = SceneResources::of(*system, context);
        layers.update(system->simulation(), uniforms, RendererKind::automatic);
        frame.add(layers);
    }
    frame.plan({.target = FrameRequest::Target::host_scene});
    frame.prepare();
    for (const LayerGroup group : {LayerGroup::opaque, LayerGroup::surface, LayerGroup::particles}) {
        frame.draw_with_gl(group, {*context.gl(), scene});
    }
}

void draw(const Context& context, System& system, const SceneView& scene) { draw(context, std::array{&system}, scene); }

std::vector<EmitterBuffers> gl_buffers(const Context& context, System& system) {
    const GlContext::StateGuard guard(*context.gl());
    Simulation& simulation = system.simulation();
    const JobList list = simulation.frame_snapshot(true).live;
    ParticleBindings& bindings = SceneResources::of(system, context).particles();
    bindings.upload(*context.gl(), simulation, list);
    simulation.backend().lend_to_gl();
    std::vector<EmitterBuffers> all(simulation.layout().emitters.size());
    for (const Job& job : list.jobs) {
        EmitterBuffers& buffers = all[job.emitter];
        for (int stream = 0; stream < gl::host_stream_count; ++stream) {
            buffers.streams.at(static_cast<std::size_t>(stream)) = bindings.stream_place(job.emitter, stream);
        }
        buffers.block = {bindings.table().buffer(), job.emitter_at * sizeof(std::uint32_t)};
        buffers.block_bytes = gl::block_bytes;
        buffers.ranges = job.live;
    }
    return all;
}

const std::string& vertex_glsl() {
    static const std::string text = gl::host_vertex_source();
    return text;
}

std::vector<EmitterPointers> cuda_pointers(System& system) {
    Simulation& simulation = system.simulation();
    Backend& backend = simulation.backend();
    if (!backend.capabilities().device_streams) {
        throw InputError(
            "only a system on the cuda backend has device pointers; create it with BackendKind::cuda, or use "
            "gl_buffers()");
    }
    std::vector<EmitterPointers> all(simulation.layout().emitters.size());
    for (const Job& job : simulation.stepped_particles().jobs) {
        for (int stream = 0; stream < gl::host_stream_count; ++stream) {
            if (simulation.layout().emitters[job.emitter].has(stream)) {
                all[job.emitter].streams.at(static_cast<std::size_t>(stream)) =
                    backend.lend_device_stream(job.emitter, stream);
            }
        }
        all[job.emitter].ranges = job.live;
    }
    return all;
}

}  // namespace mote
