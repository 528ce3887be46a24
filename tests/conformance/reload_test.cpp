// Tests that a file which changes on disk is loaded again, and that one which does not is decoded only once.
#include <fmt/format.h>

#include "assets/assets.hpp"
#include "plan/plan.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

std::string triangle_at(int z) { return fmt::format("v 0 0 {0}\nv 1 0 {0}\nv 0 1 {0}\nf 1 2 3\n", z); }

TEST_P(Conformance, AnEditLoadsAMeshThatChangedEvenWithTheSameSizeAndDate) {
    const fs::path mesh = folder.write("m.obj", triangle_at(1));
    const fs::file_time_type date = fs::last_write_time(mesh) - std::chrono::hours(1);
    fs::last_write_time(mesh, date);
    System system = make("emitter = [{ burst = 1, shape = { type = 'mesh', file = 'm.obj' } }]");
    for (int z = 2; z < 5; ++z) {
        folder.write("m.obj", triangle_at(z));
#ifndef _WIN32  // Windows reveals no change to a file whose date has been put back.
        fs::last_write_time(mesh, date);
#endif
        system.set_effect(system.effect());
        system.reset();
        system.step(1);
        EXPECT_EQ(system.read().particles.at(0).position[2], static_cast<float>(z));
    }
}

TEST_P(Picture, AnEditDrawsATextureThatChanged) {
    const auto save = [&](std::uint8_t red, std::uint8_t green) {
        save_png({1, 1, {red, green, 0, 255}}, folder / "t.png");
    };
    save(255, 0);
    System system =
        make("emitter = [{ count = 1, size = 1, lifetime = inf, sprite.texture = 't.png' }]\n" + orthographic_camera);
    Renderer renderer(square_options(), shared_context());
    renderer.draw(system);
    const glm::dvec4 before = light_at(renderer.light(), 32, 32);
    save(0, 255);
    system.set_effect(system.effect());
    renderer.draw(system);
    EXPECT_GT(before.r, 0.5);
    EXPECT_TRUE(near(light_at(renderer.light(), 32, 32), {0, before.r, 0}, 1e-3));
}

TEST(EffectFiles, ListsEachFileOnDiskOnce) {
    Effect effect = parse_effect(R"(
        emitter = [{ count = 1, shape = { type = 'mesh', file = 'm.obj' }, sprite.texture = 'tex\t.png' },
                   { count = 1, shape = { type = 'image', file = 'tex/t.png' }, sprite.texture = 'host:1' },
                   { count = 1, shape = { type = 'image', file = 'mote:word.png' } }]
        force = [{ type = 'field', file = 'f.fga' }]
        collider = [{ type = 'height_field', file = 'h.npy' }, { type = 'height_field', name = 'host' }])",
                                 "effect", "fx");
    EXPECT_EQ(effect_files(effect), (std::vector<fs::path>{"fx/f.fga", "fx/h.npy", "fx/m.obj", "fx/tex/t.png"}));
    effect.origin.read_file = std::make_shared<const ReadFile>();
    EXPECT_TRUE(effect_files(effect).empty());
}

TEST(AssetCache, KeepsWhatTheLastSystemUsedUntilItIsCleared) {
    const TempFolder folder;
    folder.write("m.obj", triangle_at(0));
    save_png({1, 1, {1, 2, 3, 255}}, folder / "t.png");
    const Effect effect = load_effect(folder.write("e.toml", R"(
        emitter = [{ count = 1, shape = { type = 'mesh', file = 'm.obj' }, sprite.texture = 't.png' },
                   { count = 1, sprite.texture = 'mote:ring' }]
        collider = [{ type = 'terrain', resolution = 4 }])"));
    const auto assets_of_a_passing_plan = [&] {
        const Plan plan(effect);
        return std::vector<std::weak_ptr<const void>>{plan.emitters[0].shape.asset, plan.textures[0], plan.textures[1],
                                                      plan.colliders[0].heights.asset};
    };
    const auto first = assets_of_a_passing_plan();
    const auto second = assets_of_a_passing_plan();
    for (std::size_t i = 0; i < first.size(); ++i) {
        EXPECT_TRUE(!first[i].expired() && first[i].lock() == second[i].lock()) << i;
    }
    clear_asset_cache();
    EXPECT_TRUE(std::ranges::all_of(first, [](const auto& asset) { return asset.expired(); }));
}

TEST(AssetCache, AsksTheHostAgainOnlyWhenNothingHoldsItsFile) {
    int requests = 0;
    int z = 0;
    const Origin origin{.read_file = std::make_shared<const ReadFile>([&](const std::string& /*name*/) {
                            ++requests;
                            return triangle_at(z);
                        })};
    const auto load = [&] { return load_asset(AssetKind::mesh, "m.obj", origin); };
    std::shared_ptr<const Asset> held = load();
    EXPECT_EQ(load(), held);
    EXPECT_EQ(requests, 1);
    const std::weak_ptr<const Asset> first = std::exchange(held, nullptr);
    held = load();
    EXPECT_EQ(requests, 2);
    EXPECT_EQ(held, first.lock());
    held = nullptr;
    z = 7;
    EXPECT_GT(load()->max_magnitude, 7);
    EXPECT_TRUE(first.expired());
}

}  // namespace
}  // namespace mote::test
