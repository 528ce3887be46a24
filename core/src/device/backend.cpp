#include "device/backend.hpp"

#include <fmt/format.h>

#include <chrono>

namespace mote {
namespace {

// Callers check Capabilities first, so reaching this is a fault in Mote, not in the user's input.
[[noreturn]] void unsupported(const Backend& backend, std::string_view what) {
    throw std::logic_error(fmt::format("the {} backend cannot {}", backend.status().name, what));
}

}  // namespace

double Backend::seconds_taken(const std::function<void()>& work) {
    wait();
    const auto start = std::chrono::steady_clock::now();
    work();
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::span<const Slice> Backend::host_slices(const JobList& /*list*/) { unsupported(*this, "give host arrays"); }

BufferPlace Backend::gl_stream(std::size_t /*emitter*/, int /*stream*/) const { unsupported(*this, "give GL buffers"); }

const StreamEntry* Backend::lend_device_stream(std::size_t /*emitter*/, int /*stream*/) {
    unsupported(*this, "give device pointers");
}

unsigned Backend::splat(const JobList& /*list*/, const records::ViewUniforms& /*view*/, SplatImage& /*image*/) {
    unsupported(*this, "splat");
}

unsigned Backend::sort_by_depth(const JobList& /*list*/, const records::ViewUniforms& /*view*/) {
    unsupported(*this, "sort by depth");
}

}  // namespace mote
