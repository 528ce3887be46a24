// Tests that `mote` destroys no file, and leaves none unfinished, whatever it is asked and however it ends.
#include <fmt/format.h>

#include <csignal>

#include "apps/command.hpp"

namespace mote::test {
namespace {

using ::testing::ElementsAre;

class Safety : public Command {
protected:
    Safety() {
        save_png({1, 1, {255, 255, 255, 255}}, folder / "t_0001.png");
        folder.write("t.toml", "emitter = [{ count = 5, size = 0.5, sprite.texture = 't_0001.png' }]");
    }

    [[nodiscard]] bool has_unfinished_file() const { return folder.names()[0].starts_with(".mote-"); }
};

TEST_F(Safety, NoOutputReplacesAnInput) {
    ASSERT_EQ(mote("dump e.toml --backend cpu --time 1 -o p.npy"), 0) << err;
    folder.write("effect.csv", folder.read("e.toml"));
    fs::create_symlink("t_0001.png", folder / "link.mkv");
    const auto contents = [&] { return folder.read("t_0001.png") + folder.read("p.npy") + folder.read("effect.csv"); };
    const std::string before = contents();
    for (const std::string command :
         {"render t.toml -o t_0001.png", "render e.toml t.toml -o ./t_0001.png", "render t.toml --duration 1 -o t.png",
          "render t.toml --duration 1 -o link.mkv", "run t.toml --frames 1 -o t_0001.png", "bake t.toml -o t_0001.png",
          "dump e.toml --load p.npy -o p.npy", "dump effect.csv -o effect.csv"}) {
        EXPECT_EQ(mote(command), 2) << command;
        EXPECT_THAT(err, HasSubstr("would replace the input")) << command;
    }
    EXPECT_EQ(contents(), before);
}

TEST_F(Safety, ASequenceReplacesOnlyMotesOwnPictures) {
    for (const std::string extension : {"png", "exr"}) {
        const std::string render = "render e.toml --backend cpu --size 8x8 --duration 0.05 -o f." + extension;
        ASSERT_EQ(mote(render), 0) << err;
        ASSERT_EQ(mote(render), 0) << err;
        folder.write("f_0002." + extension, "precious");
        EXPECT_EQ(mote(render), 2);
        EXPECT_THAT(err, HasSubstr("Mote did not write it"));
        EXPECT_EQ(folder.read("f_0002." + extension), "precious");
    }
}

// One frame of this effect takes hours to draw, so the test finishes only if the signal interrupts the draw.
TEST_F(Safety, ASignalEndsADrawAndRemovesTheUnfinishedFile) {
    if (!is_installed("ffmpeg")) {
        GTEST_SKIP() << "there is no ffmpeg";
    }
    folder.write("e.toml", "emitter = [{ count = 2_000_000, size = 10, blend = 'alpha', alpha = 0.001 }]");
    folder.write("a.mp4", "precious");
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        Process process(folder, "'" MOTE_PROGRAM "' render e.toml --backend cpu --duration 1 -o a.mp4");
        ASSERT_TRUE(eventually([&] { return has_unfinished_file(); }));
        // A closing terminal sends its signal twice.
        process.signal(signal);
        process.signal(signal);
        ASSERT_TRUE(eventually([&] { return !process.running(); }));
        EXPECT_EQ(process.wait(), 128 + signal);
        EXPECT_EQ(process.err(), "");
        EXPECT_THAT(folder.names(), ElementsAre("a.mp4", "e.toml", "t.toml", "t_0001.png"));
    }
    EXPECT_EQ(folder.read("a.mp4"), "precious");
}

TEST_F(Safety, AHangupIsIgnoredUnderNohup) {
    Process process(folder, "nohup '" MOTE_PROGRAM "' render e.toml --backend cpu --size 8x8 --duration 1e5 -o f.png");
    ASSERT_TRUE(eventually([&] { return fs::exists(folder / "f_0000.png"); }));
    process.signal(SIGHUP);
    process.signal(SIGTERM);
    EXPECT_EQ(process.wait(), 128 + SIGTERM);
    EXPECT_FALSE(has_unfinished_file());
}

}  // namespace
}  // namespace mote::test
