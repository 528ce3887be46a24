// The backends that can run an effect, and how their particle storage is addressed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace mote {

/// Where the physics runs: in CUDA kernels, in OpenGL transform feedback, or on the CPU's threads.
/// In create_system(), `automatic` chooses `cuda` from SystemOptions::cuda_from slots if CUDA can start. Otherwise it
/// chooses `gl` if there is a context on a GPU, except on macOS, and otherwise `cpu`.
enum class BackendKind { automatic, cuda, gl, cpu };

/// Describes the backend that a system runs on. It is a copy, which does not follow later changes.
struct BackendStatus {
    BackendKind kind = BackendKind::cpu;  ///< Never `automatic`.
    std::string name;                     ///< "cuda", "gl" or "cpu".
    std::string device;                   ///< The name of the processor or GPU.
    std::string detail;                   ///< The threads and instruction set, or the driver. It is text for people.
    std::string note;                     ///< Why a slower path is in use, or empty if none is.
};

/// The `count` consecutive slots of one emitter that start at `first`. A slot is a place for one particle.
struct SlotRange {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// An emitter's slots that may be alive. The second range is empty unless the slots wrap around the end of the storage.
/// Slots inside the ranges may be dead, so check each one. Slots outside them hold no live particle.
using LiveRanges = std::array<SlotRange, 2>;

/// Where a stream lies in a GL buffer. A stream has one entry of 16 bytes for each slot, with no gaps.
struct BufferPlace {
    /// The GL name of the buffer, or 0 if there is no such stream. Mote owns the buffer: do not delete or write to it.
    /// Ask for it again after each use of the system, because the stream may have moved.
    unsigned buffer = 0;
    /// The offset of slot 0's entry, in bytes.
    std::size_t offset = 0;
};

}  // namespace mote
