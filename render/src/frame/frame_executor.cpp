#include "frame/frame_executor.hpp"

#include <algorithm>

#include "layers/sorted_quads.hpp"

namespace mote {

void FrameExecutor::clear() {
    systems_.clear();
    summaries_.clear();
}

void FrameExecutor::add(SystemLayers& system) {
    systems_.push_back(&system);
    summaries_.push_back(system.summary());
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

// Has the backend sort the quads, if it can and they are all the particles of one layer. Returns its buffer, or 0.
GLuint FrameExecutor::sort_on_backend() const {
    const auto is_ordered = [](const DrawStep& step) { return step.ordering != Ordering::none; };
    if (plan_.slices != 0 || std::ranges::count_if(plan_.steps, is_ordered) != 1) {
        return 0;
    }
    const DrawStep& step = *std::ranges::find_if(plan_.steps, is_ordered);
    const LayerInput input = systems_[step.system]->input(step.layer);
    Backend& backend = input.simulation.backend();
    const bool can_sort = backend.capabilities().sorts && layer_types()[step.layer]->sorting != Sorting::by_segment;
    return can_sort ? backend.sort_by_depth(input.list, input.view) : 0;
}

void FrameExecutor::prepare() {
    backend_order_ = sort_on_backend();
    for (const DrawStep& step : plan_.steps) {
        if (SystemLayers& system = *systems_[step.system]; step.route == Route::gl) {
            system.gl_layer(step.layer).prepare(system.input(step.layer));
        }
    }
    for (const SystemLayers* system : systems_) {
        system->simulation().backend().release_to_gl();
    }
}

GlDraw FrameExecutor::draw_of(const DrawStep& step, const GlSettings& settings) const {
    SystemLayers& system = *systems_[step.system];
    const LayerInput input = system.input(step.layer);
    return {input, settings.gl, system.particles(), settings.scene,
            settings.daylight != nullptr ? *settings.daylight : input.simulation.plan().effect.render};
}

// Sets the GL state that GlLayer::draw() expects, and returns its argument.
GlDraw FrameExecutor::begin_step(const DrawStep& step, const GlSettings& settings) const {
    const GlDraw draw = draw_of(step, settings);
    const LayerGroup group = layer_types()[step.layer]->group;
    draw.gl.set_draw_block(&draw.view, sizeof draw.view);
    glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(group == LayerGroup::opaque ? GL_TRUE : GL_FALSE);
    glBindVertexArray(group == LayerGroup::particles ? draw.gl.vertex_array : draw.gl.empty_vertex_array);
    return draw;
}

// Uploads the particles of each system that GL draws. A system's steps of particles are adjacent, at the plan's end.
void FrameExecutor::upload_particles() const {
    const auto is_for_gl = [](const DrawStep& step) {
        return step.route == Route::gl && layer_types()[step.layer]->group == LayerGroup::particles;
    };
    const auto end = plan_.steps.end();
    for (auto first = std::find_if(plan_.steps.begin(), end, is_for_gl); first != end;) {
        const auto next = std::find_if(first, end, [&](const DrawStep& step) { return step.system != first->system; });
        systems_[first->system]->upload_particles({first, next});
        first = std::find_if(next, end, is_for_gl);
    }
}

// Returns a list that one of the systems has kept from an earlier frame, or a new one, and gives it to them all.
SortedQuads& FrameExecutor::shared_quads() const {
    const auto owner =
        std::ranges::find_if(systems_, [](SystemLayers* system) { return system->sorted_quads() != nullptr; });
    const std::shared_ptr<SortedQuads> quads =
        owner != systems_.end() ? (*owner)->sorted_quads() : std::make_shared<SortedQuads>();
    for (SystemLayers* system : systems_) {
        system->sorted_quads() = quads;
    }
    return *quads;
}

void FrameExecutor::capture_and_sort(SortedQuads& quads, const DrawStep& any_sorted, const GlSettings& settings) {
    std::size_t count = 0;
    for (const DrawStep& step : plan_.steps) {
        count += step.ordering == Ordering::sorted ? layer_of(step).begin_capture(draw_of(step, settings)) : 0;
    }
    quads.begin(settings.gl, count);
    sliced_.clear();
    const GlContext::RasterizerDiscard discard(settings.gl);
    for (const DrawStep& step : plan_.steps) {
        if (step.ordering == Ordering::sorted) {
            layer_of(step).capture(begin_step(step, settings), quads);
        } else if (step.ordering == Ordering::sliced) {
            sliced_.emplace_back(step, static_cast<GLint>(quads.size()));
        }
    }
    quads.sort(begin_step(any_sorted, settings), backend_order_);
}

// Draws the sliced steps' particles between two bounds, which are as in GlDraw::depth_slice.
void FrameExecutor::draw_slice(GLint far_bound, GLint near_bound, const GlSettings& settings) const {
    for (const auto& [step, quads_before] : sliced_) {
        GlDraw draw = begin_step(step, settings);
        draw.depth_slice = {far_bound, near_bound, quads_before};
        layer_of(step).draw(draw);
    }
}

void FrameExecutor::draw_in_depth_order(const GlSettings& settings) {
    // All the steps have the same camera, so any of them can stand for the quads.
    const DrawStep& any_sorted = *std::ranges::find(plan_.steps, Ordering::sorted, &DrawStep::ordering);
    SortedQuads& quads = shared_quads();
    capture_and_sort(quads, any_sorted, settings);
    if (plan_.slices == 0) {
        quads.draw(begin_step(any_sorted, settings), 0, quads.size());
        return;
    }
    // Draw the quads in equal parts, with a slice before and after each. The middle quad of a part divides its two
    // slices.
    const std::size_t parts = std::min(plan_.slices - 1, quads.size());
    const auto place = [&](std::size_t half_parts) { return half_parts * quads.size() / (2 * parts); };
    quads.bind_keys(settings.gl);
    GLint far_bound = 0;
    for (std::size_t part = 0; part < parts; ++part) {
        const auto near_bound = static_cast<GLint>((place(2 * part) + place(2 * part + 2)) / 2 + 1);
        draw_slice(std::exchange(far_bound, near_bound), near_bound, settings);
        quads.draw(begin_step(any_sorted, settings), place(2 * part), place(2 * part + 2));
    }
    draw_slice(far_bound, 0, settings);
    settings.gl.unbind_buffer_texture(gl::Unit::depth_order);
}

void FrameExecutor::draw_with_gl(LayerGroup group, const GlSettings& settings) {
    // Sliced steps need sorted quads to lie between. Without any, they are drawn whole.
    const bool sorts =
        group == LayerGroup::particles && std::ranges::count(plan_.steps, Ordering::sorted, &DrawStep::ordering) != 0;
    if (group == LayerGroup::particles) {
        upload_particles();
    }
    if (sorts) {
        draw_in_depth_order(settings);
    }
    for (const DrawStep& step : plan_.steps) {
        if (step.route == Route::gl && layer_types()[step.layer]->group == group &&
            (!sorts || step.ordering == Ordering::none)) {
            layer_of(step).draw(begin_step(step, settings));
        }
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
