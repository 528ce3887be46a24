#include "plan/collider_surfaces.hpp"

#include <algorithm>

#include "base/diagnostics.hpp"
#include "plan/camera.hpp"

namespace mote {

using namespace records;  // NOLINT(google-build-using-namespace)

ColliderState collider_state(const Effect& effect, const Collider& collider, const Moment& moment, double aspect) {
    bool animated = false;
    const auto value = [&](const auto& field) {
        animated = animated || !field.expression.empty();
        return moment.value(field);
    };
    const auto placed = [&](const Vector& rotation, const dvec3& extent) {
        const Pose frame = collider.space == Space::local ? moment.pose : Pose{};
        const Pose pose = frame * Pose{value(collider.position), from_degrees(value(rotation))};
        return ColliderState{pose, extent, animated};
    };
    const auto camera = [&](const ViewCollider& /*edges*/) {
        const View view = view_of(effect.camera, moment.value);
        const ViewAxes axes(view);
        const Camera& keys = effect.camera;
        const std::array expressions{&keys.position.expression, &keys.target.expression, &keys.up.expression,
                                     &keys.fov.expression, &keys.height.expression};
        return ColliderState{{to_glm(view.position), glm::quat_cast(glm::dmat3(axes.right, axes.up, -axes.forward))},
                             dvec3(aspect, 1, 0) * axes.half_height,
                             !std::ranges::all_of(expressions, [](const std::string* text) { return text->empty(); })};
    };
    return std::visit(
        Overloaded{[&](const PlaneCollider& plane) { return placed({}, unit_or(value(plane.normal), dvec3(0))); },
                   [&](const SphereCollider& sphere) { return placed({}, dvec3(value(sphere.radius))); },
                   [&](const BoxCollider& box) { return placed(box.rotation, value(box.size) / 2.0); },
                   [&](const HeightField& field) { return placed(field.rotation, to_glm(field.size)); },
                   [&](const Terrain& terrain) { return placed({}, to_glm(terrain.size)); }, camera},
        collider.type);
}

Surfaces collider_surfaces(const Effect& effect, const Collider& collider, const ColliderState& state) {
    const Pose& pose = state.pose;
    Surfaces surfaces;
    const auto add = [&](int type, const Pose& where, const dvec3& extent) {
        surfaces.list.at(surfaces.count++) = {type, where, extent};
    };
    // A plane or sphere that turns within itself acts on particles only through friction.
    const dquat grip = collider.friction > 0 && !collider.kill ? pose.rotation : Pose{}.rotation;
    const auto add_plane = [&](const dvec3& point, const dvec3& normal) {
        add(COLLIDER_PLANE, {pose * point, grip}, pose.rotation * unit_or(normal, dvec3(0)));
    };
    const auto add_walls = [&](int count, const auto& add_wall) {
        for (int wall = 0; wall < count; ++wall) {
            dvec3 inward(0);
            inward[wall / 2] = wall % 2 == 0 ? 1 : -1;
            add_wall(inward, state.extent[wall / 2]);
        }
    };
    const auto add_box_wall = [&](const dvec3& inward, double half) { add_plane(-inward * half, inward); };
    const auto add_frustum_wall = [&](const dvec3& inward, double half) {
        add_plane(dvec3(0), inward - dvec3(0, 0, half));
    };
    std::visit(Overloaded{[&](const PlaneCollider& /*plane*/) { add_plane(dvec3(0), state.extent); },
                          [&](const SphereCollider& sphere) {
                              add(sphere.keep == Keep::out ? COLLIDER_SPHERE : COLLIDER_INVERTED_SPHERE,
                                  {pose.position, grip}, state.extent);
                          },
                          [&](const BoxCollider& box) {
                              box.keep == Keep::out ? add(COLLIDER_BOX, pose, state.extent)
                                                    : add_walls(6, add_box_wall);
                          },
                          [&](const ViewCollider& /*edges*/) {
                              effect.camera.projection == Projection::perspective ? add_walls(4, add_frustum_wall)
                                                                                  : add_walls(4, add_box_wall);
                          },
                          [&](const HeightField& /*field*/) { add(COLLIDER_TERRAIN, pose, state.extent); },
                          [&](const Terrain& /*terrain*/) { add(COLLIDER_TERRAIN, pose, state.extent); }},
               collider.type);
    return surfaces;
}

}  // namespace mote
