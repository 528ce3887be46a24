#pragma once

#include <fmt/format.h>

#include "apps/process.hpp"

namespace mote::test {

/// A fixture that starts a private Xvfb server, sends it input with xdotool, and reads its pixels.
class XServerTest : public ::testing::Test {
protected:
    void SetUp() override {
        if (!is_installed("Xvfb") || !is_installed("xdotool")) {
            GTEST_SKIP() << "there is no Xvfb or xdotool";
        }
        // By default the server resets when its last client exits, and refuses new clients until the reset is over.
        server.emplace(screen, "Xvfb -displayfd 1 -screen 0 1300x1000x24 -fbdir . -nolisten tcp -noreset");
        ASSERT_TRUE(eventually([&] { return server->out().ends_with('\n'); })) << server->err();
        display = fmt::format("env -u WAYLAND_DISPLAY DISPLAY=:{} ", std::stoi(server->out()));
    }

    std::string xdotool(const std::string& arguments) {
        Process process(folder, display + "xdotool " + arguments);
        process.wait();
        return process.out();
    }

    /// Finds the screen's pixels that are bright in only one channel: 2 for red, 1 for green or 0 for blue. Returns
    /// their centroid in x and y, and their count in z.
    dvec3 find_patch(std::size_t channel = 2) {
        const std::string dump = screen.read("Xvfb_screen0");
        const std::size_t start = dump.size() - std::size_t{1300} * 1000 * 4;
        dvec3 sum(0);
        for (std::size_t i = 0; i < std::size_t{1300} * 1000; ++i) {
            const auto level = [&](std::size_t offset) {
                return static_cast<unsigned char>(dump[start + 4 * i + (channel + offset) % 3]);
            };
            if (level(0) > 160 && level(1) < 90 && level(2) < 90) {
                sum += dvec3(i % 1300, std::floor(static_cast<double>(i) / 1300), 1);
            }
        }
        return {sum.x / sum.z, sum.y / sum.z, sum.z};
    }

    bool wait_for_patch_at(double x, double y, std::size_t channel = 2) {
        return eventually([&] { return glm::distance(glm::dvec2(find_patch(channel)), {x, y}) < 6; });
    }

    TempFolder screen;  ///< Holds the file that Xvfb maps its framebuffer to.
    TempFolder folder;  ///< The working directory of the programs under test.
    std::optional<Process> server;
    std::string display;  ///< A command prefix that directs a program to this server.
};

}  // namespace mote::test
