// Compares what `mote check` says that an effect needs with the peak memory of `mote render`.
#include <fmt/format.h>

#include "apps/process.hpp"

namespace mote::test {
namespace {

class PeakMemory : public ::testing::Test {
protected:
    // A process inherits the peak of the one that forked it, so a small one must start the program and measure it.
    void expect_within_a_quarter(const std::string& toml, const std::string& flags = "") const {
        folder.write("e.toml", toml);
        folder.write("peak.py",
                     "import resource, subprocess, sys\n"
                     "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
                     "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)\n");
        const std::string arguments = fmt::format("e.toml --backend cpu --threads 2 {}", flags);
        Process render(folder,
                       fmt::format("python3 peak.py '{}' render {} --time 0.3 -o a.png", MOTE_PROGRAM, arguments));
        ASSERT_EQ(render.wait(), 0) << render.err();
        Process check(folder, fmt::format("'{}' check {}", MOTE_PROGRAM, arguments));
        ASSERT_EQ(check.wait(), 0) << check.err();
        const std::string report = check.out();
        const double peak = std::stod(render.out()) * 1024 / 1e6;
        EXPECT_NEAR(std::stod(report.substr(report.find("about ") + 6)), peak, peak / 4) << report;
    }

    void SetUp() override {
        if (!is_installed("python3")) {
            GTEST_SKIP() << "python3 is not installed";
        }
    }

    void write_picture(int side) const {
        save_png({side, side, std::vector<std::uint8_t>(4 * static_cast<std::size_t>(side * side), 200)},
                 folder / "p.png");
    }

    TempFolder folder;
};

const std::string cloud = "[[emitter]]\nshape = { type = 'sphere' }\nspeed = 0.1\n";

TEST_F(PeakMemory, OfSplatsAndTheirPicture) {
    expect_within_a_quarter(cloud + "count = 2e6");
    expect_within_a_quarter(cloud + "count = 1\n[render]\nbloom = 0.1", "--size 2000x1500");
}

TEST_F(PeakMemory, OfRibbonsAndSortedSprites) {
    expect_within_a_quarter(cloud + "count = 1e5\nribbon = { duration = 0.28, segments = 17 }", "--size 320x180");
    expect_within_a_quarter(cloud + "count = 1e6\nblend = 'alpha'", "--size 640x360");
}

TEST_F(PeakMemory, OfAPictureAsAShapeATextureOrAHeightField) {
    write_picture(2048);
    expect_within_a_quarter("[[emitter]]\ncount = 1\nshape = { type = 'image', file = 'p.png' }");
    expect_within_a_quarter("[[emitter]]\ncount = 1\nsprite.texture = 'p.png'");
    expect_within_a_quarter("[[emitter]]\ncount = 1\n[[collider]]\ntype = 'height_field'\nfile = 'p.png'");
}

}  // namespace
}  // namespace mote::test
