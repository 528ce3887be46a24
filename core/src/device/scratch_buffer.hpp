#pragma once

#include <cstddef>
#include <span>

namespace mote {

/// Memory that a backend's kernels can use, for anything but the particles' streams. It starts out as zeros. Its
/// operations run in order with the backend's kernels, and only read() waits for the device.
class ScratchBuffer {
public:
    ScratchBuffer() = default;
    ScratchBuffer(const ScratchBuffer&) = delete;
    ScratchBuffer& operator=(const ScratchBuffer&) = delete;
    virtual ~ScratchBuffer() = default;

    /// Returns its address on the device. The host may offset that and pass it back, but must not dereference it.
    [[nodiscard]] virtual float* data() = 0;
    virtual void clear(float* first, std::size_t words) = 0;
    virtual void read(const float* first, std::span<std::byte> bytes) = 0;
    virtual void write(float* first, std::span<const std::byte> bytes) = 0;
    /// Copies these words into a GL buffer without passing through the host, and returns the buffer's name, or 0 if
    /// the backend cannot do that. GL may read it after Backend::release_to_gl(), until the next call of this function.
    virtual unsigned copy_to_gl(const float* /*first*/, std::size_t /*words*/) { return 0; }
};

}  // namespace mote
