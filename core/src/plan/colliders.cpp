// Converts colliders to the surfaces that the physics sweeps particles against. A box that keeps particles in becomes
// six planes, and a view collider becomes four.
#include "plan/camera.hpp"
#include "plan/force_set.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

// A collider that moves farther than this in one step counts as teleported, and is given no velocity.
constexpr double max_sweep_distance = 100;

struct Surface {
    int type = COLLIDER_PLANE;
    Pose pose;
    dvec3 extent{0};  // As in ColliderRecord: a normal, a radius, a half size or a terrain's size.
    const PlacedAsset* terrain = nullptr;
};

// The surfaces of one collider at one moment, in world space.
class ColliderSurfaces {
public:
    ColliderSurfaces(const Plan& plan, std::size_t index, const Moment& moment, double aspect)
        : plan_(plan),
          collider_(plan.effect.colliders[index]),
          heights_(plan.colliders[index].heights),
          value_(moment.value),
          aspect_(aspect),
          frame_(collider_.space == Space::local ? moment.pose : Pose{}),
          position_(value_(collider_.position)) {
        std::visit([this](const auto& type) { this->add(type); }, collider_.type);
    }

    std::array<Surface, 6> list;
    std::size_t count = 0;

private:
    [[nodiscard]] Pose world_pose(const Vector& rotation) const {
        return frame_ * Pose{position_, from_degrees(value_(rotation))};
    }
    void add_plane(const dvec3& point, const dvec3& normal) { list.at(count++) = {COLLIDER_PLANE, {point}, normal}; }

    void add(const PlaneCollider& plane) {
        add_plane(frame_ * position_, frame_.rotation * unit_or(value_(plane.normal), dvec3(0)));
    }

    void add(const SphereCollider& sphere) {
        list.at(count++) = {sphere.keep == Keep::out ? COLLIDER_SPHERE : COLLIDER_INVERTED_SPHERE,
                            {frame_ * position_},
                            dvec3(value_(sphere.radius))};
    }

    void add(const BoxCollider& box) {
        const Pose pose = world_pose(box.rotation);
        const dvec3 half = value_(box.size) / 2.0;
        if (box.keep == Keep::out) {
            list.at(count++) = {COLLIDER_BOX, pose, half};
            return;
        }
        for (int face = 0; face < 6; ++face) {
            dvec3 inward(0);
            inward[face / 2] = face % 2 == 0 ? 1 : -1;
            add_plane(pose * (-inward * half), pose.rotation * inward);
        }
    }

    void add(const ViewCollider& /*edges*/) {
        const View view = view_of(plan_.effect.camera, value_);
        const ViewAxes axes(view);
        for (int edge = 0; edge < 4; ++edge) {
            const dvec3 inward = (edge < 2 ? axes.right : axes.up) * (edge % 2 == 0 ? 1.0 : -1.0);
            const double half = axes.half_height * (edge < 2 ? aspect_ : 1);
            if (view.projection == Projection::perspective) {
                add_plane(to_glm(view.position), glm::normalize(inward + axes.forward * half));
            } else {
                add_plane(to_glm(view.position) - inward * half, inward);
            }
        }
    }

    void add(const HeightField& field) {
        list.at(count++) = {COLLIDER_TERRAIN, world_pose(field.rotation), to_glm(field.size), &heights_};
    }

    void add(const Terrain& terrain) {
        list.at(count++) = {COLLIDER_TERRAIN, world_pose({}), to_glm(terrain.size), &heights_};
    }

    const Plan& plan_;
    const Collider& collider_;
    const PlacedAsset& heights_;
    Evaluator value_;
    double aspect_;
    Pose frame_;
    dvec3 position_;
};

}  // namespace

void add_collider_needs(const Collider& collider, ForceSetNeeds& needs) {
    const auto* box = std::get_if<BoxCollider>(&collider.type);
    const std::size_t walls = box != nullptr && box->keep == Keep::in               ? 6
                              : std::holds_alternative<ViewCollider>(collider.type) ? 4
                                                                                    : 0;
    needs.surfaces += std::max<std::size_t>(walls, 1);
    needs.features |=
        HAS_COLLIDERS | (walls != 0 || std::holds_alternative<PlaneCollider>(collider.type) ? 0 : HAS_SOLID_COLLIDERS);
}

std::uint32_t* pack_collider(const Plan& plan, std::size_t index, PassInputs& inputs, std::uint32_t* words) {
    const Collider& collider = plan.effect.colliders[index];
    const ColliderSurfaces before(plan, index, inputs.at(plan, 0), inputs.aspect);
    const ColliderSurfaces after(plan, index, inputs.at(plan, 1), inputs.aspect);
    for (std::size_t i = 0; i < after.count; ++i, words += COLLIDER_WORDS) {
        const Surface& surface = after.list.at(i);
        const dvec3 move = surface.pose.position - before.list.at(i).pose.position;
        const dvec3 magnitudes = glm::abs(surface.pose.position) + glm::abs(surface.extent);
        ColliderRecord record{};
        record.type = surface.type;
        record.restitution = collider.kill ? -1 : narrow(collider.restitution);
        record.friction = narrow(collider.friction);
        record.coordinate_scale = narrow(magnitudes.x + magnitudes.y + magnitudes.z);
        record.position = narrow(surface.pose.position);
        if (inputs.ticks != 0 && glm::length(move) <= max_sweep_distance) {
            record.velocity = narrow(move / plan.time.seconds(inputs.ticks));
        }
        record.extent = narrow(surface.extent);
        record.rotation = narrow(surface.pose.rotation);
        if (surface.terrain != nullptr) {
            record.top = surface.terrain->asset->max_sample * record.extent.y;
            record.grid = grid_record(*surface.terrain);
        }
        put_record(words, record);
    }
    return words;
}

}  // namespace mote
