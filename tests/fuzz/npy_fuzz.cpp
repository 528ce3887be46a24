#include <cstdlib>
#include <mote/error.hpp>

#include "io/dump.hpp"
#include "io/grids.hpp"

namespace {

template <class Read>
void attempt(Read read) {
    try {
        if (!read()) {
            std::abort();
        }
    } catch (const mote::InputError&) {  // NOLINT(bugprone-empty-catch)
    }
}

bool is_full(const mote::Grid& grid, std::size_t components) {
    return !grid.samples.empty() && grid.samples.size() == components * grid.columns * grid.rows * grid.layers;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    attempt([&] { return is_full(mote::parse_npy_vectors({bytes, size}), 3); });
    attempt([&] { return is_full(mote::parse_npy_heights({bytes, size}), 1); });
    attempt([&] { return mote::parse_particles({bytes, size}).particles.size() <= size; });
    return 0;
}
