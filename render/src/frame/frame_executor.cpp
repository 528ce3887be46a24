#include "frame/frame_executor.hpp"

#include <algorithm>

namespace mote {
namespace {

// Sets the GL state that GlLayer::draw() expects.
void begin_layer(GlContext& gl, LayerGroup group, const records::ViewUniforms& view) {
    gl.set_draw_block(&view, sizeof view);
    glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(group == LayerGroup::opaque ? GL_TRUE : GL_FALSE);
    glBindVertexArray(group == LayerGroup::particles ? gl.vertex_array : gl.empty_vertex_array);
}

}  // namespace

void FrameExecutor::clear() {
    systems_.clear();
    summaries_.clear();
}

void FrameExecutor::add(SystemLayers& system, double depth) {
    systems_.push_back(&system);
    summaries_.emplace_back(system.summary()).depth = depth;
}

const FramePlan& FrameExecutor::plan(const FrameRequest& request) {
    plan_frame(layer_types(), request, summaries_, plan_);
    return plan_;
}

GLuint FrameExecutor::splat(SplatImage& image) const {
    GLuint buffer = 0;
    for (const DrawStep& step : plan_.steps) {
        if (step.route == Route::splat) {
            const LayerInput input = systems_[step.system]->input(step.layer);
            Backend& backend = input.simulation.backend();
            buffer = backend.splat(input.list, input.view, image);
            if (buffer == 0 || !plan_.post_on_gl) {
                backend.read_splats(image);
                buffer = 0;
            }
        }
    }
    return buffer;
}

void FrameExecutor::prepare() const {
    for (const DrawStep& step : plan_.steps) {
        if (SystemLayers& system = *systems_[step.system]; step.route == Route::gl) {
            system.gl_layer(step.layer).prepare(system.input(step.layer));
        }
    }
    for (const SystemLayers* system : systems_) {
        system->simulation().backend().release_to_gl();
    }
}

void FrameExecutor::draw_with_gl(LayerGroup group, const GlSettings& settings) const {
    const SystemLayers* uploaded = nullptr;
    for (auto step = plan_.steps.begin(); step != plan_.steps.end(); ++step) {
        if (step->route != Route::gl || layer_types()[step->layer]->group != group) {
            continue;
        }
        SystemLayers& system = *systems_[step->system];
        // Upload each system's particles once. Its GL steps in this group are adjacent in the plan.
        if (group == LayerGroup::particles && std::exchange(uploaded, &system) != &system) {
            const auto is_other_system = [&](const DrawStep& later) { return later.system != step->system; };
            system.upload_particles({step, std::find_if(step, plan_.steps.end(), is_other_system)});
        }
        const LayerInput input = system.input(step->layer);
        const RenderSettings& daylight =
            settings.daylight != nullptr ? *settings.daylight : input.simulation.plan().effect.render;
        begin_layer(settings.gl, group, input.view);
        system.gl_layer(step->layer)
            .draw({input, settings.gl, system.particles(), settings.scene, daylight, settings.exact_order});
    }
    glDepthMask(GL_FALSE);
    glBindVertexArray(0);
}

void FrameExecutor::draw_with_cpu(Canvas& canvas, const float* depths) const {
    for (const DrawStep& step : plan_.steps) {
        if (SystemLayers& system = *systems_[step.system]; step.route == Route::cpu) {
            system.cpu_layer(step.layer).add_to(canvas, system.input(step.layer), depths);
        }
    }
}

}  // namespace mote
