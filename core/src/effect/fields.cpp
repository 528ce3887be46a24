// The key, unit, bounds and help text of every field of an effect. A test compares them with the tables in
// docs/effects.md and docs/fluids.md, so change both together.
#include <array>
#include <limits>
#include <mote/fields.hpp>

#include "base/limits.hpp"

namespace mote {
namespace {

using namespace std::string_view_literals;
using Fields = std::vector<Field>;

constexpr Bounds any;
constexpr Bounds non_negative{0};
constexpr Bounds positive{1e-6};
constexpr Bounds unit_interval{0, 1};
constexpr Bounds population{0, limits::particles};
constexpr Bounds light{0, 1e6};

constexpr std::array spaces{"world"sv, "local"sv};
constexpr std::array keeps{"out"sv, "in"sv};

// Returns an enumerator's index. A negative value becomes one that is too large, so that it is not taken for "unset".
template <class Enum>
int index_of(Enum value) {
    return static_cast<int>(value) >= 0 ? static_cast<int>(value) : std::numeric_limits<int>::max();
}

// Makes a Choice for an enumeration or a variant. `names` must be in the order of the enumerators or alternatives.
template <class Enum>
Choice choice(Enum& value, std::span<const std::string_view> names) {
    return {names, [&value] { return index_of(value); }, [&value](int i) { value = static_cast<Enum>(i); }};
}

template <class Enum>
Choice choice(std::optional<Enum>& value, std::span<const std::string_view> names) {
    return {names, [&value] { return value ? index_of(*value) : -1; },
            [&value](int i) { value = static_cast<Enum>(i); }};
}

template <class... Types>
Choice choice(std::variant<Types...>& value, std::span<const std::string_view> names) {
    return {
        names, [&value] { return static_cast<int>(value.index()); },
        [&value](int i) { value = std::array{std::variant<Types...>(Types{})...}.at(static_cast<std::size_t>(i)); }};
}

// These functions describe fields that several types share.
Field strength(Scalar& value, std::string_view meaning) { return {"strength", &value, "units/s²", any, meaning}; }
Field rotation(Field::Target value) {
    return {"rotation", std::move(value), "degrees", any, "Turns about X, then Y, then Z."};
}
Field surface(bool& value) { return {"surface", &value, "", any, "Only on the surface."}; }
Field radius(double& value) { return {"radius", &value, "units", non_negative, "Its radius."}; }
Field keep(Keep& value) { return {"keep", choice(value, keeps), "", any, "The side that particles stay on."}; }
Field emitter_filter(std::vector<std::string>& value) {
    return {"emitters", &value, "", any, "Names of the emitters that it acts on; all, when empty."};
}

// Each own_fields() lists the keys of one nested table, or of one type of shape, force or collider.
Fields own_fields(PointShape& /*point*/) { return {}; }
Fields own_fields(BoxShape& box) {
    return {{"size", &box.size, "units", non_negative, "Its full extent."}, surface(box.surface)};
}
Fields own_fields(SphereShape& sphere) {
    return {radius(sphere.radius),
            {"inner_radius", &sphere.inner_radius, "units", non_negative, "The radius of its hollow."},
            surface(sphere.surface)};
}
Fields own_fields(DiscShape& disc) { return {radius(disc.radius)}; }
Fields own_fields(RingShape& ring) {
    return {radius(ring.radius),
            {"width", &ring.width, "units", non_negative, "Of a flat band centred on the circle."}};
}
Fields own_fields(LineShape& line) {
    return {{"from", &line.from, "units", any, "One end."}, {"to", &line.to, "units", any, "The other end."}};
}
Fields own_fields(ConeShape& cone) {
    return {radius(cone.radius),
            {"height", &cone.height, "units", non_negative, "From the apex, at the origin, along +Y."},
            surface(cone.surface)};
}
Fields own_fields(MeshShape& mesh) {
    return {{"file", &mesh.file, "", any, "An OBJ file."},
            {"scale", &mesh.scale, "", positive, "Multiplies its size."}};
}
Fields own_fields(ImageShape& image) {
    return {{"file", &image.file, "", any, "A picture: alpha gives density, and the pixel gives colour."},
            {"width", &image.width, "units", positive, "Along X; the height follows from the picture."},
            {"depth", &image.depth, "units", non_negative, "Its thickness along Z."}};
}

Fields own_fields(Gravity& gravity) {
    return {{"acceleration", &gravity.acceleration, "units/s²", any, "The same everywhere."}};
}
Fields own_fields(Drag& drag) {
    return {{"rate", &drag.rate, "1/s", non_negative, "dv/dt = -rate v."},
            {"quadratic", &drag.quadratic, "1/units", non_negative, "dv/dt = -quadratic × speed × v."}};
}
Fields own_fields(Wind& wind) {
    return {{"velocity", &wind.velocity, "units/s", any, "The air's velocity."},
            {"rate", &wind.rate, "1/s", non_negative, "dv/dt = rate (velocity - v)."}};
}
Fields own_fields(Well& well) {
    return {{"strength", &well.strength, "units³/s²", any, "a = strength d / (d² + softening²)^1.5; negative repels."},
            {"softening", &well.softening, "units", non_negative, "The radius of its gentle core."}};
}
Fields own_fields(Attractor& attractor) {
    return {strength(attractor.strength, "The same at any distance; negative repels."),
            {"radius", &attractor.radius, "units", non_negative, "Within it the pull fades linearly to zero."}};
}
Fields own_fields(Repulsion& repulsion) {
    return {strength(repulsion.strength, "At the position."),
            {"radius", &repulsion.radius, "units", positive, "Where the push has faded to zero."}};
}
Fields own_fields(Vortex& vortex) {
    return {{"axis", &vortex.axis, "", any, "It turns anticlockwise, seen from the axis's tip."},
            strength(vortex.strength, "Around the axis, at the radius."),
            {"radius", &vortex.radius, "units", positive, "Where it is strongest; it falls as 1/distance beyond."},
            {"pull", &vortex.pull, "units/s²", any, "Towards the axis, at the radius."}};
}
Fields own_fields(Curl& curl) {
    return {strength(curl.strength, "The RMS of all octaves together."),
            {"frequency", &curl.frequency, "1/units", {1e-6, 1e4}, "Lattice cells per unit."},
            {"octaves", &curl.octaves, "", {1, 8}, "Each has twice the frequency and half the strength of the last."},
            {"drift", &curl.drift, "cells/s", {0, 1000}, "How fast the field changes."}};
}
Fields own_fields(VectorField& field) {
    static constexpr std::array axes{"mote"sv, "blender"sv, "unreal"sv, "unity"sv};
    return {{"file", &field.file, "", any, "An FGA file, or an NPY array of shape (nz, ny, nx, 3)."},
            {"strength", &field.strength, "", any, "Multiplies the vectors."},
            {"size", &field.size, "units", positive, "Of its box, centred on the position; else an FGA's own, or 1."},
            rotation(&field.rotation),
            {"tile", &field.tile, "", any, "Repeat through space; otherwise it is zero outside its box."},
            {"axes", choice(field.axes, axes), "", any, "Those that the file was written in."}};
}
Fields own_fields(SpeedLimit& limit) {
    return {{"speed", &limit.speed, "units/s", non_negative, "The highest speed."}};
}
Fields own_fields(CustomForce& custom) {
    return {{"acceleration", &custom.acceleration, "units/s²", any, "A per-particle vec3 expression."},
            {"strength", &custom.strength, "", any, "Multiplies it."}};
}

Fields own_fields(FluidForce& fluid) {
    return {{"strength", &fluid.strength, "", any, "Multiplies the fluid's velocity."}};
}

Fields own_fields(PlaneCollider& plane) { return {{"normal", &plane.normal, "", any, "Points away from the solid."}}; }
Fields own_fields(SphereCollider& sphere) {
    return {{"radius", &sphere.radius, "units", positive, "Its radius."}, keep(sphere.keep)};
}
Fields own_fields(BoxCollider& box) {
    return {{"size", &box.size, "units", positive, "Its full extent."}, rotation(&box.rotation), keep(box.keep)};
}
Fields own_fields(ViewCollider& /*view*/) { return {}; }
Fields own_fields(HeightField& field) {
    return {
        {"file", &field.file, "", any, "A picture's brightness (0 to 1) or a 2D NPY array; rows run from -Z to +Z."},
        {"size", &field.size, "units", positive, "Its extent in X and Z, and the height of a sample of 1."},
        rotation(&field.rotation)};
}

Fields own_fields(Terrain& terrain) {
    return {{"size", &terrain.size, "units", positive, "Its extent in X and Z, and the height of its peaks."},
            {"resolution", &terrain.resolution, "", {1, 2048}, "Cells along each side."},
            {"frequency", &terrain.frequency, "1/units", {1e-6, 1e4}, "Ridges per unit."},
            {"octaves", &terrain.octaves, "", {1, 10}, "Each adds ridges of half the size."},
            {"basin", &terrain.basin, "units", non_negative, "The radius of a hollow at its centre, for a lake."},
            {"clearing", &terrain.clearing, "units", non_negative,
             "The radius of level ground at its centre, at height 0."},
            {"sand", &terrain.sand, "", unit_interval, "The colour of low ground."},
            {"grass", &terrain.grass, "", unit_interval, "The colour of gentle slopes."},
            {"rock", &terrain.rock, "", unit_interval, "The colour of steep ones."}};
}

Fields own_fields(FluidSurface& surface) {
    return {{"enabled", &surface.enabled, "", any, "Give a 2D fluid a height and a normal map, and draw it as water."},
            {"wave_speed", &surface.wave_speed, "units/s", non_negative, "Of ripples, up to five cells a step."},
            {"damping", &surface.damping, "1/s", non_negative, "How fast ripples die down."},
            {"chop", &surface.chop, "", unit_interval, "How much gusts ruffle it."},
            {"bump", &surface.bump, "", {0, 1e4}, "Multiplies the slopes in the normal map."},
            {"color", &surface.color, "", light, "Of deep water."},
            {"clarity", &surface.clarity, "units", positive, "The depth through which 1/e of the ground shows."}};
}

constexpr std::array side_keys{"left"sv, "right"sv, "bottom"sv, "top"sv, "back"sv, "front"sv};
constexpr std::array side_meanings{"At -X."sv, "At +X."sv,        "At -Y."sv,
                                   "At +Y."sv, "At -Z, in 3D."sv, "At +Z, in 3D."sv};

Fields own_fields(std::array<Side, 6>& sides) {
    static constexpr std::array kinds{"wall"sv, "slip"sv, "open"sv, "periodic"sv};
    Fields fields;
    for (std::size_t i = 0; i < sides.size(); ++i) {
        fields.push_back({side_keys.at(i), choice(sides.at(i), kinds), "", any, side_meanings.at(i)});
    }
    return fields;
}

Fields own_fields(std::array<Vector, 6>& velocities) {
    Fields fields;
    for (std::size_t i = 0; i < velocities.size(); ++i) {
        fields.push_back({side_keys.at(i), &velocities.at(i), "units/s", any, side_meanings.at(i)});
    }
    return fields;
}

Fields own_fields(BirthExpressions& birth) {
    return {{"position", &birth.position, "units", any, "A vec3, in the emitter's axes."},
            {"velocity", &birth.velocity, "units/s", any, "A vec3, in the emitter's axes."},
            {"color", &birth.color, "", any, "A linear vec3 that multiplies the emitter's colour."},
            {"size", &birth.size, "units", any, "A float that replaces the peak of the emitter's size."}};
}

Fields own_fields(Sprite& sprite) {
    static constexpr std::array aligns{"camera"sv, "velocity"sv, "fixed"sv};
    constexpr Bounds cells{1, 256};
    return {
        {"texture", &sprite.texture, "", any, "A picture, a built-in texture, or `host:0` to `host:3`."},
        {"columns", &sprite.columns, "", cells, "Of a flipbook; else 1, or a built-in texture's own."},
        {"rows", &sprite.rows, "", cells, "Of a flipbook, which runs row by row from the top left."},
        {"frames", &sprite.frames, "", {1, 65536}, "How many cells are used; else all."},
        {"fps", &sprite.fps, "1/s", {0, 1000}, "Loop the flipbook at this rate; 0 plays it once over life."},
        {"random_frame", &sprite.random_frame, "", any, "Start at a random frame, and loop."},
        {"align", choice(sprite.align, aligns), "", any, "Face the camera, lie along the velocity, or face `normal`."},
        {"normal", &sprite.normal, "", any, "The way that a fixed sprite faces."},
        {"stretch", &sprite.stretch, "s", {0, 100}, "Along the velocity, lengthen it by this time's travel."},
        {"softness", &sprite.softness, "units", non_negative, "The depth over which it fades into a host's scene."}};
}

Fields own_fields(Ribbon& ribbon) {
    return {{"duration", &ribbon.duration, "s", {0, 10}, "How far back it follows the particle; 0 is no ribbon."},
            {"segments", &ribbon.segments, "", {1, 64}, "The straight pieces in it."},
            {"width", &ribbon.width, "", non_negative, "At its head, as a share of the particle's size."}};
}

Fields own_fields(Camera& camera) {
    static constexpr std::array projections{"perspective"sv, "orthographic"sv};
    return {{"position", &camera.position, "units", any, "Where the eye is."},
            {"target", &camera.target, "units", any, "What it looks at."},
            {"up", &camera.up, "", any, "The way that is up on the screen."},
            {"projection", choice(camera.projection, projections), "", any, "How it sees."},
            {"fov", &camera.fov, "degrees", {0.01, 179}, "A perspective view's vertical angle."},
            {"height", &camera.height, "units", positive, "An orthographic view's height."}};
}

Fields own_fields(RenderSettings& render) {
    static constexpr std::array filters{"nearest"sv, "bilinear"sv};
    static constexpr std::array tone_maps{"soft"sv, "none"sv};
    return {
        {"exposure", &render.exposure, "", light, "Multiplies the particles' light before tone mapping."},
        {"background", &render.background, "", unit_interval, "The colour behind the particles."},
        {"filter", choice(render.filter, filters), "", any, "Bilinear splats do not shimmer; nearest ones are faster."},
        {"trails", &render.trails, "s", {0, 10}, "The time in which a trail fades to 1/e."},
        {"blur", &render.blur, "pixels", {0, 16}, "A Gaussian's standard deviation, in a picture 720 high."},
        {"bloom", &render.bloom, "", unit_interval, "The share of light that is spread into a glow."},
        {"tone_map", choice(render.tone_map, tone_maps), "", any,
         "Soft rolls bright light off to white; none clips it."},
        {"dither", &render.dither, "", any, "Hide the steps between 8-bit levels."},
        {"sun", &render.sun, "", any, "Towards the sun that lights terrain and water."},
        {"sunlight", &render.sunlight, "", light, "Its colour."},
        {"sky", &render.sky, "", light, "The colour overhead, which fills shadows and shows in water."},
        {"haze", &render.haze, "1/units", non_negative,
         "How fast terrain and water fade into the background with distance."}};
}

template <class Described>
Group group(Described& described) {
    return {[&described] { return own_fields(described); }};
}

// Lists "type", then the keys of the variant's current type, then the keys that all types have in common.
template <class Variant>
Fields typed_fields(Variant& type, std::span<const std::string_view> names, const Fields& common) {
    Fields fields{{"type", choice(type, names), "", any, "Which kind it is."}};
    const Fields own = std::visit([](auto& alternative) { return own_fields(alternative); }, type);
    fields.insert(fields.end(), own.begin(), own.end());
    fields.insert(fields.end(), common.begin(), common.end());
    return fields;
}

}  // namespace

Fields fields_of(Effect& effect) {
    return {{"seed", &effect.seed, "", {0, 4294967295.0}, "Chooses the random draws and the noise."},
            {"step_rate", &effect.step_rate, "1/s", {1, 10000}, "Steps per second."},
            {"prewarm", &effect.prewarm, "s", {0, 3600}, "Simulated before time 0."},
            {"planar", &effect.planar, "", any, "Keep every particle in the plane z = 0."},
            {"camera", group(effect.camera), "", any, "The view."},
            {"render", group(effect.render), "", any, "The picture."}};
}

Fields fields_of(Shape& shape) {
    static constexpr std::array names{"point"sv, "box"sv,  "sphere"sv, "disc"sv, "ring"sv,
                                      "line"sv,  "cone"sv, "mesh"sv,   "image"sv};
    return typed_fields(shape.type, names, {rotation(&shape.rotation)});
}

Fields fields_of(Emitter& e) {
    static constexpr std::array triggers{"death"sv, "collision"sv, "path"sv};
    static constexpr std::array aims{"direction"sv, "radial"sv, "normal"sv};
    static constexpr std::array color_sources{"age"sv, "speed"sv, "direction"sv};
    static constexpr std::array renderers{"auto"sv, "splat"sv, "points"sv, "sprites"sv, "none"sv};
    static constexpr std::array blends{"add"sv, "alpha"sv};
    return {
        {"name", &e.name, "", any, "For forces, colliders, sub-emitters and the host to refer to."},
        {"count", &e.count, "", population, "A constant population."},
        {"rate", &e.rate, "1/s", {0, 1e12}, "Births per second."},
        {"burst", &e.burst, "", population, "Births at once."},
        {"per_distance", &e.per_distance, "1/units", non_negative, "Births per unit that the emitter travels."},
        {"capacity", &e.capacity, "", population, "A fixed size for the ring; births beyond it are dropped."},
        {"start", &e.start, "s", non_negative, "When emission begins, counted from the start of any prewarm."},
        {"duration", &e.duration, "s", {0, 1e9, true}, "How long emission lasts."},
        {"interval", &e.interval, "s", {0.001}, "Between bursts."},
        {"repeats", &e.repeats, "", non_negative, "Bursts in all; endless if only an interval is given."},
        {"lifetime", &e.lifetime, "s", {0.001, limits::lifetime, true}, "How long a particle lives."},
        {"parent", &e.parent, "", any, "The emitter whose particles this one is fired by."},
        {"on", choice(e.on, triggers), "", any, "What fires a sub-emitter."},
        {"overlap",
         &e.overlap,
         "",
         {1, 1000},
         "How many of one particle's bounces can have live children; else automatic."},
        {"inherit_color", &e.inherit_color, "", any, "Multiply the colour by the parent particle's."},
        {"position", &e.position, "units", any, "Where it is; for a sub-emitter, an offset from the parent particle."},
        rotation(&e.rotation),
        {"space", choice(e.space, spaces), "", any, "Local particles move with the emitter."},
        {"teleport_distance",
         &e.teleport_distance,
         "units",
         {0, 1e9, true},
         "A longer move at once is a jump, with no births."},
        {"shape", Group{[&e] { return fields_of(e.shape); }}, "", any, "Where particles are born."},
        {"velocity", &e.velocity, "units/s", any, "Added to the launch velocity."},
        {"direction", &e.direction, "", any, "The axis of the launch cone."},
        {"aim", choice(e.aim, aims), "", any, "Launch along `direction`, out from the shape, or along the hit normal."},
        {"spread", &e.spread, "degrees", {0, 180}, "The half-angle of the launch cone."},
        {"speed", &e.speed, "units/s", any, "The launch speed."},
        {"inherit_velocity", &e.inherit_velocity, "", {-100, 100}, "The share of the emitter's or parent's velocity."},
        {"birth", group(e.birth), "", any, "Per-particle expressions, evaluated at birth."},
        {"color", &e.color, "", light, "One colour, or keys from 0 to 1."},
        {"color_by", choice(e.color_by, color_sources), "", any, "What the colour keys run over."},
        {"color_speeds", &e.color_speeds, "units/s", non_negative, "The speeds at colour keys 0 and 1."},
        {"palette", &e.palette, "", light, "Each particle picks one, which multiplies its colour."},
        {"heat_color", &e.heat_color, "", light, "Multiplies the colour, with keys over the fluid's temperature."},
        {"shadow_color", &e.shadow_color, "", light,
         "Multiplies the colour where the fluid's density hides its light."},
        {"alpha", &e.alpha, "", unit_interval, "Opacity over life."},
        {"intensity", &e.intensity, "", light, "Multiplies the colour, over life."},
        {"size", &e.size, "units", non_negative, "The diameter over life."},
        {"size_scale", &e.size_scale, "", non_negative, "Multiplies every size."},
        {"angle", &e.angle, "degrees", any, "A sprite's angle at birth."},
        {"spin", &e.spin, "degrees/s", any, "A sprite's turning speed over life."},
        {"blend", choice(e.blend, blends), "", any, "Add light, or cover what is behind."},
        {"renderer", choice(e.renderer, renderers), "", any, "How its particles are drawn."},
        {"sprite", group(e.sprite), "", any, "How its sprites look."},
        {"ribbon", group(e.ribbon), "", any, "A strip that follows each particle."},
    };
}

Fields fields_of(Force& force) {
    static constexpr std::array names{"gravity"sv, "drag"sv, "wind"sv,  "well"sv,        "attractor"sv, "repulsion"sv,
                                      "vortex"sv,  "curl"sv, "field"sv, "speed_limit"sv, "custom"sv,    "fluid"sv};
    Fields common;
    const auto is = [&](auto type) { return std::holds_alternative<decltype(type)>(force.type); };
    if (!is(SpeedLimit{})) {
        common.push_back({"position", &force.position, "units", any, "Its centre."});
        if (!is(Repulsion{})) {
            common.push_back({"falloff", &force.falloff, "units", non_negative,
                              "Full within the first distance from the position, and zero beyond the second."});
        }
        if (!is(Gravity{}) && !is(Drag{}) && !is(Wind{})) {
            common.push_back({"ease", &force.ease, "1/s", non_negative,
                              "If set, the force is a flow in units/s: dv/dt = ease (flow - v)."});
        }
        common.push_back({"space", choice(force.space, spaces), "", any,
                          "Local moves with the system: the default, but for gravity and wind."});
    }
    common.push_back(emitter_filter(force.emitters));
    return typed_fields(force.type, names, common);
}

Fields fields_of(Fluid& fluid) {
    return {{"size", &fluid.size, "units", non_negative,
             "Of its box, which is rounded to whole cells. With z = 0 it is 2D."},
            {"resolution", &fluid.resolution, "", {2, 16384}, "Cells along its longest side."},
            {"position", &fluid.position, "units", any, "Its centre."},
            rotation(&fluid.rotation),
            {"viscosity", &fluid.viscosity, "units²/s", non_negative, "Kinematic viscosity."},
            {"drag", &fluid.drag, "1/s", non_negative, "How fast its motion dies down."},
            {"vorticity",
             &fluid.vorticity,
             "",
             {0, 1000},
             "Confinement, which keeps small eddies turning; 1 to 10 is usual."},
            {"weight", &fluid.weight, "units/s²", any, "Downwards, for each unit of density."},
            {"lift", &fluid.lift, "units/s²", any, "Upwards, for each degree above the ambient."},
            {"ambient", &fluid.ambient, "", any, "The temperature that it starts at and cools to."},
            {"cooling", &fluid.cooling, "1/s", non_negative, "How fast temperature returns to the ambient."},
            {"dissipation", &fluid.dissipation, "1/s", non_negative, "How fast density fades."},
            {"light", &fluid.light, "", any, "Towards the light that its density casts shadows from."},
            {"absorption", &fluid.absorption, "1/units", non_negative, "How fast a density of 1 dims that light."},
            {"sides", group(fluid.sides), "", any, "What each side of the box is."},
            {"wall_velocity", group(fluid.wall_velocity), "", any, "How each wall moves."},
            {"surface", group(fluid.surface), "", any, "Water."}};
}

Fields fields_of(FluidSource& source) {
    return {{"position", &source.position, "units", any, "Its centre, in the system's axes."},
            {"radius", &source.radius, "units", positive, "Where it has faded to nothing; at least a cell."},
            {"ease", &source.ease, "1/s", non_negative, "How fast the fluid at its centre approaches its values."},
            {"velocity", &source.velocity, "units/s", any, "The flow that it drives."},
            {"swirl", &source.swirl, "units/s", any, "Adds a turn about Y, or Z in 2D, with this speed at the radius."},
            {"turbulence", &source.turbulence, "units/s", non_negative, "Adds changing noise of this RMS to the flow."},
            {"density", &source.density, "", non_negative, "The density that it sets."},
            {"temperature", &source.temperature, "", any, "The temperature that it sets."},
            {"flicker", &source.flicker, "", {0, 10}, "How much noise varies those two."}};
}

Fields fields_of(Collider& collider) {
    static constexpr std::array names{"plane"sv, "sphere"sv, "box"sv, "view"sv, "height_field"sv, "terrain"sv};
    Fields common{{"name", &collider.name, "", any, "For the host to refer to."}};
    if (!std::holds_alternative<ViewCollider>(collider.type)) {
        common.push_back({"position", &collider.position, "units", any, "Its centre."});
        common.push_back({"space", choice(collider.space, spaces), "", any, "Local moves with the system."});
    }
    common.push_back({"restitution", &collider.restitution, "", unit_interval, "The share of speed kept in a bounce."});
    common.push_back({"friction", &collider.friction, "", {0, 100}, "Coulomb's coefficient, in bounces and slides."});
    common.push_back({"kill", &collider.kill, "", any, "Particles die on contact."});
    common.push_back(emitter_filter(collider.emitters));
    return typed_fields(collider.type, names, common);
}

}  // namespace mote
