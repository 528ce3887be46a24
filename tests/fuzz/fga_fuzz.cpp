// Fuzzes the FGA parser. Any text must either be rejected, or give a grid that has all its samples.
#include <cstdlib>
#include <mote/error.hpp>

#include "io/grids.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* text, std::size_t size) {
    try {
        const mote::Grid grid = mote::parse_fga({text, size});
        if (grid.samples.empty() || grid.samples.size() != 3 * grid.columns * grid.rows * grid.layers) {
            std::abort();
        }
    } catch (const mote::InputError&) {  // NOLINT(bugprone-empty-catch)
    }
    return 0;
}
