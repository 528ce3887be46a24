#pragma once

#include "apps/process.hpp"

namespace mote::test {

inline const std::string no_display = "env -u DISPLAY -u WAYLAND_DISPLAY ";
inline const std::string no_driver = "__EGL_VENDOR_LIBRARY_FILENAMES=/none ";

/// A fixture that runs `mote` from a shell, as a user does, with no display.
class Command : public ::testing::Test {
protected:
    // Runs a command in `folder`, stores its output in `out` and `err`, and returns its exit status.
    int shell(const std::string& command) {
        Process process(folder, command);
        const int status = process.wait();
        out = process.out();
        err = process.err();
        return status;
    }
    int mote(const std::string& arguments, const std::string& variables = "") {
        return shell(no_display + variables + "'" MOTE_PROGRAM "' " + arguments);
    }

    TempFolder folder;
    const fs::path effect = folder.write(
        "e.toml",
        "parameters = { k = 1, v = [0, 0, 0] }\nrender.trails = 0.02\n"
        "emitter = [{ rate = '100 * k', velocity = 'v', spread = 90, speed = 1, size = 0.3, color = '#f80' }]");
    std::string out;
    std::string err;
};

}  // namespace mote::test
