// Tests that install Mote, move the installation to check that it is relocatable, and build the examples against it.
#include "apps/screen.hpp"

namespace mote::test {
namespace {

using ::testing::Not;

class Installed : public XServerTest {
protected:
    std::string shell(const std::string& command) {
        Process process(folder, "sh -ec \"" + command + "\"");
        EXPECT_EQ(process.wait(), 0) << command << "\n" << process.out() << process.err();
        return process.out();
    }

    void install() { shell("cmake --install '" MOTE_BUILD_DIR "' --prefix first; mv first moved"); }

    // Counts the pixels in a rectangle of the screen that have a bright red channel, as sparks do.
    int count_bright_pixels(int left, int top, int width, int height) {
        const std::string dump = screen.read("Xvfb_screen0");
        int count = 0;
        for (int i = 0; i < width * height; ++i) {
            const auto at = static_cast<std::size_t>(std::int64_t{top + i / width} * 1300 + left + i % width);
            count +=
                static_cast<unsigned char>(dump[dump.size() - std::size_t{1300} * 1000 * 4 + 4 * at + 2]) > 100 ? 1 : 0;
        }
        return count;
    }
};

TEST_F(Installed, ExamplesDrawInTheirHosts) {
    if (Process(folder, "pkg-config sdl2 epoxy openscenegraph-osgViewer").wait() != 0) {
        GTEST_SKIP() << "there is no SDL2, epoxy or OpenSceneGraph";
    }
    install();
    shell("cmake -S '" MOTE_SOURCE_DIR
          "/apps/examples' -B b -G Ninja -DCMAKE_PREFIX_PATH=\\$PWD/moved -DCMAKE_COMPILE_WARNING_AS_ERROR=ON; ninja "
          "-C b");
    {
        Process example(folder, display + "b/glfw_fog");
        // Sparks show above the wall and beside it, but not through it.
        EXPECT_TRUE(eventually([&] {
            return count_bright_pixels(220, 100, 90, 80) > 200 && count_bright_pixels(330, 260, 90, 60) > 200;
        })) << example.err();
        EXPECT_EQ(count_bright_pixels(220, 260, 90, 60), 0);
    }
    {
        Process example(folder, display + "b/own_shader");
        EXPECT_TRUE(eventually([&] { return find_patch(1).z > 5000 && std::abs(find_patch(1).x - 320) < 40; }))
            << example.err();
    }
    {
        Process example(folder, display + "b/sdl_sparks");
        EXPECT_TRUE(eventually([&] {
            xdotool("mousemove 150 300 click 1 sleep 0.3");
            return glm::distance(glm::dvec2(find_patch()), {150, 300}) < 6;
        })) << example.err();
    }
    Process example(folder, display + "b/osg_fire");
    EXPECT_TRUE(wait_for_patch_at(320, 240, 0)) << example.err();
    EXPECT_TRUE(eventually([&] { return count_bright_pixels(270, 290, 100, 40) > 2000; }));
    EXPECT_EQ(count_bright_pixels(305, 225, 30, 30), 0);
}

TEST_F(Installed, WorksFromPkgConfigAndPythonAndExportsOnlyMoteSymbols) {
    install();
    EXPECT_THAT(shell("moved/bin/mote list"), HasSubstr("wells"));
    folder.write("c.c",
                 "#include <mote/mote.h>\nint main(void) { return "
                 "mote_advance(mote_system_create(mote_effect_preset(\"rain\"), 0, 0), 0.1); }\n");
    const std::string lib = shell("dirname moved/lib*/libmote_core.* | head -n 1 | tr -d '\\n'");
    shell(
        fmt::format("cc -std=c99 -pedantic -Werror c.c \\$(PKG_CONFIG_PATH={0}/pkgconfig pkg-config --cflags --libs "
                    "mote); LD_LIBRARY_PATH={0} ./a.out",
                    lib));
    if (!fs::exists(folder / lib / "libmote.so")) {
        GTEST_SKIP() << "the rest is of the shared libraries";
    }
    EXPECT_EQ(shell(fmt::format("nm -D --defined-only -j {0}/libmote.so {0}/libmote_core.so | grep -Ev "
                                "'^(mote_|_Z[A-Z]*N?K?4mote|moved|$)' || true",
                                lib)),
              "");
    EXPECT_THAT(shell(fmt::format("readelf -d {}/libmote.so | grep NEEDED", lib)),
                Not(::testing::ContainsRegex("glfw|GLEW|cuda")));
    EXPECT_THAT(shell(fmt::format("readelf -d {}/libmote_core.so | grep NEEDED", lib)),
                Not(::testing::ContainsRegex("GL|X11|cuda")));
    EXPECT_EQ(shell(fmt::format("/usr/bin/python3 '{}/apps/examples/read_positions.py' {}/libmote_core.so",
                                MOTE_SOURCE_DIR, lib)),
              "100000 particles have fallen 5.0 units\n");
}

TEST(Readme, SnippetMatchesTheGlfwExample) {
    const auto text_of = [](const char* path) {
        std::ifstream file(path);
        return std::string(std::istreambuf_iterator<char>(file), {});
    };
    const std::string readme = text_of(MOTE_SOURCE_DIR "/README.md");
    const std::size_t start = readme.find("```cpp\n") + 7;
    std::istringstream lines(readme.substr(start, readme.find("```", start) - start));
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
        EXPECT_THAT(text_of(MOTE_SOURCE_DIR "/apps/examples/glfw_fog.cpp"), HasSubstr(line));
    }
    EXPECT_EQ(count, 10);
}

}  // namespace
}  // namespace mote::test
