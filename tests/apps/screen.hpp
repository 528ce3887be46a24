#pragma once

#include <fmt/format.h>

#include "apps/process.hpp"

namespace mote::test {

/// A test with an X server of its own.
class XServerTest : public ::testing::Test {
protected:
    void SetUp() override {
        if (!is_installed("Xvfb") || !is_installed("xdotool")) {
            GTEST_SKIP() << "there is no Xvfb or xdotool";
        }
        // A server that resets after its last client refuses the next one meanwhile.
        server.emplace(screen, "Xvfb -displayfd 1 -screen 0 1300x1000x24 -fbdir . -nolisten tcp -noreset");
        ASSERT_TRUE(eventually([&] { return server->out().ends_with('\n'); })) << server->err();
        display = fmt::format("env -u WAYLAND_DISPLAY DISPLAY=:{} ", std::stoi(server->out()));
    }

    std::string xdotool(const std::string& arguments) {
        Process process(folder, display + "xdotool " + arguments);
        process.wait();
        return process.out();
    }

    // The count and centre of the screen's pixels that are bright in one channel alone. 2 is red, 1 green, 0 blue.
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

    Folder screen;
    Folder folder;
    std::optional<Process> server;
    std::string display;
};

}  // namespace mote::test
