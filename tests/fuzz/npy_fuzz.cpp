// Fuzzes the NPY parsers. Any bytes must either be rejected, or give a result whose size is consistent.
#include <cstdlib>
#include <mote/error.hpp>

#include "io/dump.hpp"
#include "io/grids.hpp"

namespace {

template <class Read>
void expect_valid_or_rejected(Read read) {
    try {
        if (!read()) {
            std::abort();
        }
    } catch (const mote::InputError&) {  // NOLINT(bugprone-empty-catch)
    }
}

bool has_all_samples(const mote::Grid& grid, std::size_t components) {
    return !grid.samples.empty() && grid.samples.size() == components * grid.columns * grid.rows * grid.layers;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    expect_valid_or_rejected([&] { return has_all_samples(mote::parse_npy_vectors({bytes, size}), 3); });
    expect_valid_or_rejected([&] { return has_all_samples(mote::parse_npy_heights({bytes, size}), 1); });
    expect_valid_or_rejected([&] { return mote::parse_particles({bytes, size}).particles.size() <= size; });
    return 0;
}
