// Walks every type of force and collider that an effect can name, so that one whose physics is missing fails here.
#include <fmt/format.h>

#include <mote/fields.hpp>

#include "support/support.hpp"

namespace mote::test {
namespace {

template <class Item>
std::span<const std::string_view> type_names() {
    Item item;
    return std::get<Choice>(fields_of(item)[0].target).names;
}

// These types need more than their defaults in order to act.
const std::map<std::string_view, std::string> extra_keys{
    {"drag", "rate = 1"},
    {"field", "file = 'field.npy'"},
    {"speed_limit", "speed = 1"},
    {"custom", "acceleration = 'vec3(1)'"},
    {"fluid", "ease = 5\n[fluid]\nsize = [8, 8, 0]\nresolution = 4"},
    {"height_field", "name = 'flat'"},
    {"terrain", "resolution = 8"}};

// The particles start all around the origin, and fall fast enough to meet any collider there.
const std::string falling =
    "[[emitter]]\ncount = 256\nlifetime = inf\nshape = { type = 'box', size = [2, 4, 2] }\nvelocity = [0, -20, 0]\n";

TEST_P(Conformance, EveryTypeOfForceAndColliderActs) {
    folder.write("field.npy",
                 npy_file<float>("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1, 1, 3), }", {5, 0, 0}));
    for (const auto& [table, types] : {std::pair("force", type_names<Force>()), {"collider", type_names<Collider>()}}) {
        for (const std::string_view type : types) {
            const std::string keys = extra_keys.contains(type) ? extra_keys.at(type) : "";
            const auto all = particles_at(0.1, fmt::format("{}[[{}]]\ntype = '{}'\n{}", falling, table, type, keys));
            EXPECT_GT(max_of(all, [](const Particle& p) { return glm::distance(velocity(p), dvec3(0, -20, 0)); }), 1e-3)
                << table << " " << type;
        }
    }
}

}  // namespace
}  // namespace mote::test
