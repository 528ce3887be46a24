#include "frame/system_layers.hpp"

#include <algorithm>

namespace mote {

// The system may have been the last user of some of the context's textures.
SystemLayers::~SystemLayers() {
    if (gl_) {
        gl_->purge_textures();
    }
}

void SystemLayers::update(Simulation& simulation, const records::ViewUniforms& view, RendererKind renderer) {
    const FrameSnapshot snapshot = simulation.frame_snapshot();
    const Effect& effect = simulation.plan().effect;
    simulation_ = &simulation;
    table_ = snapshot.live.table;
    view_ = view;
    view_.since_step = snapshot.since_step;
    if (revision_ != simulation.revision()) {
        kinds_ = choose_renderers(effect, renderer);
        uses_ = layer_uses(layer_types(), effect, kinds_);
        revision_ = simulation.revision();
    }
    for (std::size_t i = 0; i < layers_.size(); ++i) {
        const LayerType& type = *layer_types()[i];
        std::vector<Job>& jobs = layers_[i].jobs;
        jobs.clear();
        if (uses_[i].in_effect && type.draws_emitter != nullptr) {
            std::ranges::copy_if(snapshot.live.jobs, std::back_inserter(jobs), [&](const Job& job) {
                return type.draws_emitter(effect.emitters[job.emitter], kinds_[job.emitter]);
            });
            uses_[i].live = !jobs.empty();
            uses_[i].slots = JobList{table_, jobs}.live_slots();
            uses_[i].blended_by_alpha = any_blended_by_alpha(effect, {table_, jobs});
        }
    }
}

SystemSummary SystemLayers::summary() const {
    const Capabilities capabilities = simulation_->backend().capabilities();
    return {.layers = uses_, .host_streams = capabilities.host_streams, .splats = capabilities.splats};
}

GlLayer& SystemLayers::gl_layer(std::size_t layer) {
    std::unique_ptr<GlLayer>& state = layers_[layer].gl;
    return state ? *state : *(state = layer_types()[layer]->make_gl());
}

CpuLayer& SystemLayers::cpu_layer(std::size_t layer) {
    std::unique_ptr<CpuLayer>& state = layers_[layer].cpu;
    return state ? *state : *(state = layer_types()[layer]->make_cpu());
}

void SystemLayers::upload_particles(std::span<const DrawStep> steps) {
    // An emitter may be in several layers, but its streams are copied only once.
    uploaded_jobs_.clear();
    for (const DrawStep& step : steps) {
        if (step.route == Route::gl) {
            uploaded_jobs_.insert(uploaded_jobs_.end(), layers_[step.layer].jobs.begin(),
                                  layers_[step.layer].jobs.end());
        }
    }
    std::ranges::sort(uploaded_jobs_, {}, &Job::emitter);
    const auto same_emitter = [](const Job& a, const Job& b) { return a.emitter == b.emitter; };
    uploaded_jobs_.erase(std::unique(uploaded_jobs_.begin(), uploaded_jobs_.end(), same_emitter), uploaded_jobs_.end());
    particles().upload(*gl_, *simulation_, {table_, uploaded_jobs_});
}

}  // namespace mote
