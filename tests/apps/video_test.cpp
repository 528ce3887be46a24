// Tests of the videos that `mote render` writes, which ffmpeg reads back.
#include <fmt/format.h>

#include "apps/command.hpp"

namespace mote::test {
namespace {

class Video : public Command {
protected:
    void SetUp() override {
        if (!is_installed("ffmpeg")) {
            GTEST_SKIP() << "there is no ffmpeg";
        }
    }

    // Returns a video's first frame. Only libvpx decodes the alpha of a WebM file.
    Image first_frame(const std::string& name) {
        EXPECT_EQ(shell(fmt::format("ffmpeg -v error -y {} -i {} -frames:v 1 -pix_fmt rgba frame.png",
                                    name.ends_with(".webm") ? "-c:v libvpx-vp9" : "", name)),
                  0)
            << err;
        return load_png(folder / "frame.png");
    }

    std::string probe(const std::string& name, const std::string& entries) {
        EXPECT_EQ(
            shell(fmt::format("ffprobe -v error -show_entries stream={} -of default=nw=1:nk=1 {}", entries, name)), 0);
        return out;
    }
};

// The limit is just under the video's size, so only the last write fails.
TEST_F(Video, AVideoWhoseEndCannotBeWrittenLeavesTheOldFile) {
    for (const std::string name : {"a.mp4", "a.mkv", "a.mov", "a.webm", "a.gif"}) {
        const std::string render = "render e.toml --backend cpu --size 64x64 --time 1 --duration 0.2 -o " + name;
        ASSERT_EQ(mote(render), 0) << err;
        const std::uintmax_t blocks = (fs::file_size(folder / name) - 1) / 512;
        folder.write(name, "precious");
        EXPECT_EQ(shell(fmt::format("sh -c 'ulimit -f {}; exec {} {}'", blocks, MOTE_PROGRAM, render)), 1) << name;
        EXPECT_EQ(folder.read(name), "precious") << name;
        EXPECT_FALSE(folder.names()[0].starts_with('.'));
    }
}

TEST_F(Video, ColoursAreTaggedAndReadBackAsDrawn) {
    folder.write("e.toml", "emitter = [{ count = 20, size = 3, blend = 'alpha', color = '#20c040' }]");
    const std::string render = "render e.toml --backend cpu --size 64x64 --time 0 ";
    ASSERT_EQ(mote(render + "-o still.png"), 0) << err;
    const Image still = load_png(folder / "still.png");
    for (const std::string output : {"-o a.mp4", "--transparent -o a.mov", "--transparent -o a.webm"}) {
        ASSERT_EQ(mote(fmt::format("{} --duration 0.05 {}", render, output)), 0) << err;
        const std::string name = output.substr(output.rfind(' ') + 1);
        EXPECT_EQ(probe(name, "color_space,color_primaries"), "bt709\nbt709\n") << name;
        const Image frame = first_frame(name);
        for (std::size_t at = 4 * (32 * 64 + 32), end = at + 3; at < end; ++at) {
            EXPECT_NEAR(frame.rgba.at(at), still.rgba[at], 4) << name;
        }
    }
}

TEST_F(Video, ThePaddingOfAnOddSizeDoesNotShow) {
    folder.write("e.toml", "render.background = '#fff'\nemitter = [{ count = 1 }]");
    const std::string render = "render e.toml --backend cpu --size 33x17 --duration 0.05 ";
    ASSERT_EQ(mote(render + "--transparent -o a.webm"), 0) << err;
    EXPECT_EQ(first_frame("a.webm").rgba.back(), 0);
    ASSERT_EQ(mote(render + "-o a.mp4"), 0) << err;
    const Image opaque = first_frame("a.mp4");
    EXPECT_NEAR(opaque.rgba[opaque.rgba.size() - 2], opaque.rgba[2], 2);
}

TEST_F(Video, AFractionalRateIsKeptExactly) {
    ASSERT_EQ(mote("render e.toml --backend cpu --size 16x16 --duration 0.5 --fps 30000/1001 -o a.mp4"), 0) << err;
    EXPECT_EQ(probe("a.mp4", "r_frame_rate"), "30000/1001\n");
}

}  // namespace
}  // namespace mote::test
