#include "workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>

#include "base/embedded.hpp"

namespace mote {
std::span<const EmbeddedFile> workload_files();
}

namespace mote::bench {
namespace {

namespace fs = std::filesystem;

// The `ballistic` workload with one feature added. The strings hold TOML keys for the emitter, and for one more force
// or collider.
struct FeatureWorkload {
    std::string_view name;
    std::string_view emitter;
    std::string_view force_or_collider;
};

// clang-format off
constexpr std::array<FeatureWorkload, 18> features{{
    {"well", "", R"(type = "well", position = [1, 0.6, 0], strength = 0.3, softening = 0.22)"},
    {"custom", "", R"x(type = "custom", position = [1, 0.6, 0], acceleration = "position * (-0.3 / pow(sqrt(dot(position, position) + 0.0484), 3))")x"},
    {"attractor", "", R"(type = "attractor", falloff = [1, 3])"},
    {"vortex", "", R"(type = "vortex", pull = 0.5)"},
    {"quadratic-drag", "", R"(type = "drag", quadratic = 0.5)"},
    {"speed-limit", "", R"(type = "speed_limit", speed = 0.2)"},
    {"flow", "", R"(type = "curl", ease = 2, frequency = 1.5)"},
    {"octaves", "", R"(type = "curl", strength = 3, frequency = 1.5, octaves = 4)"},
    {"field", "", R"(type = "field", file = "field.fga", size = [4, 4, 4])"},
    {"plane", "", R"(type = "plane", position = [0, -1, 0], friction = 0.2)"},
    {"sphere", "", R"(type = "sphere", position = [0, -1.4, 0], radius = 0.6)"},
    {"box", "", R"(type = "box", position = [0, -1.4, 0], size = [1, 0.8, 1])"},
    {"view", "", R"(type = "view")"},
    {"height-field", "", R"(type = "height_field", file = "mote:roofs.png", position = [0, -1.5, 0], size = [4, 0.5, 4])"},
    {"mesh", R"(shape = { type = "mesh", file = "globe.obj" })", ""},
    {"image", R"(shape = { type = "image", file = "mote:word.png", width = 3 })", ""},
    {"local", "space = \"local\"\nposition = \"vec3(sin(time), 0, 0)\"\nrotation = \"vec3(0, 30 * time, 0)\"", ""},
    {"birth-expression", R"x(birth = { position = "position + 0.2 * curl(position)", color = "vec3(random, random, random)" })x", ""},
}};
// clang-format on

std::string_view file_text(std::string_view name) {
    return std::ranges::find(workload_files(), fmt::format("{}.toml", name), &EmbeddedFile::name)->bytes;
}

// A temporary folder that holds a 32^3 vector field and a mesh of 20,000 triangles.
struct Assets : TempFolder {
    Assets() {
        std::ofstream field(folder / "field.fga");
        field << "32,32,32,\n-1,-1,-1,\n1,1,1,\n";
        for (int i = 0; i < 32 * 32 * 32; ++i) {
            field << fmt::format("{},{},{},\n", std::sin(i * 0.006), std::cos(i * 0.2), std::sin(i * 0.0002));
        }
        std::ofstream mesh(folder / "globe.obj");
        for (int row = 0; row <= 100; ++row) {
            for (int column = 0; column < 100; ++column) {
                const double radius = std::sin(row * 0.0314);
                mesh << fmt::format("v {} {} {}\n", radius * std::cos(column * 0.0628), std::cos(row * 0.0314),
                                    radius * std::sin(column * 0.0628));
            }
        }
        for (int i = 1; i < 10000; ++i) {
            mesh << fmt::format("f {} {} {} {}\n", i, i + 1, i + 101, i + 100);
        }
    }
};

Effect feature_effect(const FeatureWorkload& feature) {
    static const Assets assets;
    Effect effect = parse_effect(file_text("ballistic"));
    constexpr std::array<std::string_view, 5> colliders{"plane", "sphere", "box", "view", "height-field"};
    const bool collides = std::ranges::count(colliders, feature.name) != 0;
    const std::string tables =
        feature.force_or_collider.empty()
            ? ""
            : fmt::format("{} = [{{ {} }}]", collides ? "collider" : "force", feature.force_or_collider);
    const Effect extra = parse_effect(fmt::format("{}\n[[emitter]]\ncount = 1\n{}", tables, feature.emitter));
    Emitter& emitter = effect.emitters[0];
    const Emitter& given = extra.emitters[0];
    emitter.shape = given.shape == Shape{} ? emitter.shape : given.shape;
    std::tie(emitter.space, emitter.position, emitter.rotation, emitter.birth) =
        std::tie(given.space, given.position, given.rotation, given.birth);
    effect.forces.insert(effect.forces.end(), extra.forces.begin(), extra.forces.end());
    effect.colliders = extra.colliders;
    effect.origin.directory = assets.folder;
    return effect;
}

}  // namespace

TempFolder::TempFolder() : folder(fs::temp_directory_path() / fmt::format("mote-bench-{}", std::random_device()())) {
    fs::create_directory(folder);
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
}

std::vector<std::string_view> feature_workloads() {
    std::vector<std::string_view> names{"fountain", "idle", "emitters", "sub-emitters"};
    std::ranges::transform(features, std::back_inserter(names), &FeatureWorkload::name);
    return names;
}

Effect load_workload(std::string_view name, std::int64_t count) {
    if (const auto feature = std::ranges::find(features, name, &FeatureWorkload::name); feature != features.end()) {
        return scale_effect(feature_effect(*feature), count);
    }
    Effect effect = parse_effect(file_text(name == "emitters" || name == "crowd" ? "ballistic"
                                           : name == "idle"                      ? "fountain"
                                                                                 : name));
    if (name == "idle") {
        effect.emitters[0].rate.reset();
        effect.emitters[0].capacity = count;
        return effect;
    }
    if (name == "crowd") {
        effect.emitters[0].shape.type = BoxShape{{0.012, 0.012, 0.012}};
        effect.forces.clear();
    }
    if (name == "emitters") {
        effect.emitters[0].name.clear();
        effect.emitters.resize(1000, Emitter(effect.emitters[0]));
    }
    return scale_effect(effect, count);
}

}  // namespace mote::bench
