#include "plan/emitter_block.hpp"

#include <algorithm>

#include "base/diagnostics.hpp"
#include "plan/force_set.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

ShapeRecord shape_record(const Shape& shape, const PlacedAsset& placed) {
    ShapeRecord record{};
    const auto set = [&](int type, const dvec3& size, const dvec3& base = dvec3(0), bool surface = false) {
        record.type = type;
        record.size = narrow(size);
        record.base = narrow(base);
        record.surface = surface ? 1 : 0;
    };
    const auto ratio = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
    const auto elements = [&]() -> const Asset& {
        record.thresholds_at = placed.words_at;
        record.element_count = placed.asset->element_count;
        record.elements_at = placed.words_at + record.element_count;
        return *placed.asset;
    };
    std::visit(
        Overloaded{
            [](const PointShape& /*point*/) {},
            [&](const BoxShape& box) {
                const auto [x, y, z] = box.size;
                const double area = y * z + x * z + x * y;
                set(SHAPE_BOX, {x, y, z}, {ratio(y * z, area), ratio(y * z + x * z, area), 1}, box.surface && area > 0);
            },
            [&](const SphereShape& sphere) {
                const double hollow = sphere.surface ? 1 : ratio(sphere.inner_radius, sphere.radius);
                set(SHAPE_SPHERE, dvec3(sphere.radius), dvec3(hollow * hollow * hollow));
            },
            [&](const DiscShape& disc) { set(SHAPE_DISC, dvec3(disc.radius)); },
            [&](const RingShape& ring) {
                const double outer = ring.radius + ring.width / 2;
                const double hollow = ratio(outer - ring.width, outer);
                set(SHAPE_DISC, dvec3(outer), dvec3(hollow * hollow));
            },
            [&](const LineShape& line) { set(SHAPE_LINE, to_glm(line.to) - to_glm(line.from), to_glm(line.from)); },
            [&](const ConeShape& cone) {
                set(SHAPE_CONE, {cone.radius, cone.height, 0}, dvec3(0), cone.surface);
            },
            [&](const MeshShape& mesh) {
                elements();
                set(SHAPE_MESH, dvec3(mesh.scale));
            },
            [&](const ImageShape& image) {
                const Grid& grid = elements().grid;
                const double pixel = image.width / static_cast<double>(grid.columns);
                const dvec3 size(pixel, pixel, image.depth);
                set(SHAPE_IMAGE, size, size * dvec3(grid.columns, grid.rows, 1) * -0.5);
            }},
        shape.type);
    record.rotated = shape.rotation != Vec3{} ? 1 : 0;
    record.rotation = narrow(from_degrees(to_glm(shape.rotation)));
    return record;
}

dvec3 key_value(const Color& color) { return to_glm(color); }
dvec3 key_value(const Range& range) { return {range.min, range.max - range.min, 0}; }

// Appends a curve's keys to the block. Each is stored as its change from the previous key.
template <class Value>
CurveRecord append_curve(std::vector<std::uint32_t>& block, const std::vector<Key<Value>>& keys) {
    CurveRecord record{static_cast<int>(block.size()), static_cast<int>(keys.size()), 0};
    double at = 0;
    dvec3 before(0);
    for (const Key<Value>& key : keys) {
        const dvec3 value = key_value(key.value);
        block.resize(block.size() + KEY_WORDS);
        put_record(&block[block.size() - KEY_WORDS],
                   CurveKey{narrow(at), narrow(1 / std::max(key.at - at, 1e-9)), narrow(value - before)});
        record.random |= value.y != 0 ? 1 : 0;
        at = key.at;
        before = value;
    }
    return record;
}

LookRecord append_look(std::vector<std::uint32_t>& block, const Emitter& e) {
    std::vector<Key<Color>> palette;
    for (const Color& color : e.palette) {
        palette.push_back({static_cast<double>(palette.size()), color});
    }
    const double peak = peak_size(e);
    return {.color = append_curve(block, e.color.keys),
            .palette = append_curve(block, palette),
            .alpha = append_curve(block, e.alpha.keys),
            .intensity = append_curve(block, e.intensity.keys),
            .size = append_curve(block, e.size.keys),
            .spin = append_curve(block, e.spin.keys),
            .heat = append_curve(block, e.heat_color.keys),
            .shadow = narrow(to_glm(e.shadow_color)),
            .color_by = static_cast<int>(e.color_by),
            .min_speed = narrow(e.color_speeds.min),
            .speed_scale = narrow(1 / std::max(e.color_speeds.max - e.color_speeds.min, 1e-9)),
            .angle = narrow(e.angle.min),
            .angle_range = narrow(e.angle.max - e.angle.min),
            .size_scale = narrow(e.size_scale),
            .inverse_peak_size = narrow(peak > 1e-20 ? 1 / peak : 0)};
}

}  // namespace

double peak_size(const Emitter& emitter) {
    return std::ranges::max(emitter.size.keys, {}, [](const Key<Range>& key) { return key.value.max; }).value.max;
}

std::vector<std::uint32_t> make_emitter_block(const Plan& plan, std::size_t index, std::size_t& uniforms_at) {
    const Emitter& e = plan.effect.emitters[index];
    const EmitterPlan& planned = plan.emitters[index];
    std::vector<std::uint32_t> block(word_count<EmitterRecord>);
    EmitterRecord record{};
    const bool immortal = (planned.features & IS_IMMORTAL) != 0;
    record.lifetime = immortal ? IMMORTAL_TICKS : static_cast<uint>(plan.time.ticks(e.lifetime.min));
    record.lifetime_range = immortal ? 0 : static_cast<uint>(planned.max_lifetime) - record.lifetime;
    record.shape = shape_record(e.shape, planned.shape);
    record.launch.aim = static_cast<int>(e.aim);
    const double half_sine = std::sin(glm::radians(e.spread) / 2);
    record.launch.cone = narrow(2 * half_sine * half_sine);
    record.launch.speed = narrow(e.speed.min);
    record.launch.speed_range = narrow(e.speed.max - e.speed.min);
    record.launch.inherit_velocity = narrow(e.inherit_velocity);
    record.launch.inherit_color = e.inherit_color ? 1 : 0;
    record.link.stream = e.on == Trigger::death ? STREAM_DEATH : e.on == Trigger::collision ? STREAM_HIT : STREAM_PATH;
    record.link.burst = static_cast<uint>(e.burst.value_or(1));
    record.look = append_look(block, e);
    record.sprite = {.alpha_blended = e.blend == Blend::alpha ? 1U : 0U,
                     .align = static_cast<int>(e.sprite.align),
                     .normal = narrow(unit_or(to_glm(e.sprite.normal), {0, 1, 0})),
                     .stretch = narrow(e.sprite.stretch),
                     .softness = narrow(e.sprite.softness),
                     .frames = static_cast<float>(e.sprite.frames.value_or(planned.columns * planned.rows)),
                     .fps = narrow(e.sprite.fps),
                     .random_frame = e.sprite.random_frame ? 1U : 0U,
                     .ribbon_width = narrow(e.ribbon.width)};
    put_record(block.data(), record);
    uniforms_at = block.size();
    for (const std::optional<PlacedProgram>& placed : planned.birth_programs) {
        block.resize(block.size() + (placed ? placed->program.uniforms.size() : 0));
    }
    return block;
}

bool is_animated(const Emitter& e) {
    const auto animated = [](const std::string* text) { return !text->empty(); };
    return std::ranges::any_of(birth_expressions(e), animated) ||
           std::ranges::any_of(std::array{&e.position.expression, &e.rotation.expression, &e.velocity.expression,
                                          &e.direction.expression},
                               animated);
}

void pack_launch(const Plan& plan, std::size_t index, PassInputs& inputs, std::uint32_t* block,
                 std::size_t uniforms_at) {
    const Emitter& emitter = plan.effect.emitters[index];
    const auto& programs = plan.emitters[index].birth_programs;
    auto& record = writable_record_at<EmitterRecord>(block);
    const auto launch_at = [&](double fraction) {
        const Evaluator value = inputs.at(plan, fraction).value;
        return std::pair(value(emitter.velocity), unit_or(value(emitter.direction), {0, 1, 0}));
    };
    const auto [first_velocity, first_direction] = launch_at(0);
    const auto [last_velocity, last_direction] = launch_at(1);
    record.launch.velocity = narrow(first_velocity);
    record.launch.velocity_change = narrow(last_velocity - first_velocity);
    record.launch.direction = narrow(first_direction);
    record.launch.direction_change = narrow(last_direction - first_direction);
    // Birth expressions see the pointer in the middle of the pass, and count their time from its end.
    const Evaluator value = inputs.at(plan, 0.5).value;
    inputs.globals[globals::time] = plan.time.seconds(inputs.start + inputs.ticks - plan.time.prewarm_ticks);
    record.birth_position = value.bind(programs[0], block, uniforms_at);
    record.birth_velocity = value.bind(programs[1], block, uniforms_at);
    record.birth_color = value.bind(programs[2], block, uniforms_at);
    record.birth_size = value.bind(programs[3], block, uniforms_at);
}

}  // namespace mote
