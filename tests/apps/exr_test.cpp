// Reads Mote's EXR files with another program.
#include <cstring>

#include "apps/process.hpp"

namespace mote::test {
namespace {

TEST(Exr, LightBeyondTheRangeOfHalfFloatsIsKept) {
    if (!is_installed("ffmpeg")) {
        GTEST_SKIP() << "there is no ffmpeg";
    }
    const TempFolder folder;
    for (const float red : {65504.0F, 65600.0F, 3e9F}) {
        save_exr({1, 1, {red, 0.5F, 7, 1}}, folder / "a.exr");
        Process reader(folder, "ffmpeg -v error -i a.exr -f rawvideo -pix_fmt gbrapf32le -");
        ASSERT_EQ(reader.wait(), 0);
        const std::string bytes = reader.out();
        std::array<float, 4> planes{};
        ASSERT_EQ(bytes.size(), sizeof planes);
        std::memcpy(planes.data(), bytes.data(), sizeof planes);
        EXPECT_THAT(planes, ::testing::ElementsAre(0.5, 7, red, 1));
    }
}

}  // namespace
}  // namespace mote::test
