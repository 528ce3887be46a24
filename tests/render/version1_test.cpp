// Tests that files from an earlier Mote still open, and lose nothing. Commit e2cb222 wrote all that is in
// tests/data/version1, so never edit those files or write them again.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "io/file.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

const fs::path old_files = fs::path(MOTE_SOURCE_DIR) / "tests/data/version1";

std::string read_old(const char* name) { return read_file(old_files / name, 1U << 20U); }

// These two came from save_effect(), and so spell each value as it is written again.
TEST(Version1, SavedEffectsKeepEveryKey) {
    for (const char* name : {"particles.toml", "fluid.toml"}) {
        const std::string written = "\n" + format_effect(load_effect(old_files / name));
        std::istringstream lines(read_old(name));
        std::size_t at = 0;
        for (std::string line; std::getline(lines, line);) {
            at = written.find(fmt::format("\n{}\n", line), at);
            ASSERT_NE(at++, std::string::npos) << name << " has lost: " << line;
        }
    }
}

TEST(Version1, EffectsRun) {
    for (const char* name : {"particles.toml", "fluid.toml", "fountain.toml"}) {
        System system(scale_effect(load_effect(old_files / name), 100));
        system.seek(0.5);
        EXPECT_GT(system.alive(), 0) << name;
    }
}

// Both dumps are of particles.toml at 0.5 seconds, with styles.
TEST(Version1, ADumpHoldsWhatItsCsvDoesAndLoadsIntoItsEffect) {
    const Particles dump = load_particles(old_files / "dump.npy");
    std::string csv;
    write_particles(dump, DumpFormat::csv, [&](std::string_view bytes) { csv += bytes; });
    EXPECT_EQ(csv, read_old("dump.csv"));
    System system(load_effect(old_files / "particles.toml"));
    system.load(dump);
    const std::vector<Particle> loaded = system.read().particles;
    ASSERT_EQ(loaded.size(), 32);
    for (std::size_t i = 0; i < loaded.size(); ++i) {
        EXPECT_EQ(loaded[i].emitter, dump.particles[i].emitter);
        EXPECT_EQ(loaded[i].id, dump.particles[i].id);
        EXPECT_TRUE(near(position(loaded[i]), position(dump.particles[i]), 1e-6));
        EXPECT_TRUE(near(velocity(loaded[i]), velocity(dump.particles[i]), 1e-6));
    }
}

TEST(Version1, ABakeIsKnownAsMotesOwnAndItsJsonKeepsEveryKey) {
    const TempFolder folder;
    for (const char* name : {"bake.json", "bake.png", "bake_normal.png", "bake_motion.png"}) {
        folder.write(name, read_old(name));
    }
    EXPECT_EQ(load_png(folder / "bake.png").width, 32);
    BakeOptions options;
    options.frames = 4;
    options.fps = 24;
    options.start = 1;
    options.width = options.height = 16;
    options.normals = options.motion = true;
    const BakeReport report =
        bake(scale_effect(load_effect(old_files / "fountain.toml"), 500), options, folder / "bake.png");
    EXPECT_NE(folder.read("bake_normal.png"), read_old("bake_normal.png"));
    nlohmann::json before = nlohmann::json::parse(read_old("bake.json"));
    before.at("motion_scale") = report.motion_scale;
    const nlohmann::json after = nlohmann::json::parse(folder.read("bake.json"));
    for (const auto& entry : before.items()) {
        EXPECT_EQ(after.at(entry.key()), entry.value()) << entry.key();
    }
}

}  // namespace
}  // namespace mote::test
