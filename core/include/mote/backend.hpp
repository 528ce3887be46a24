// The backends that can run an effect, and how their particle storage is addressed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace mote {

enum class BackendKind { automatic, cuda, gl, cpu };

struct BackendStatus {
    BackendKind kind = BackendKind::cpu;
    std::string name;    ///< "cuda", "gl" or "cpu"
    std::string device;  ///< the processor or GPU
    std::string detail;  ///< threads and instruction set, or the driver
    std::string note;    ///< why a slower path is in use, if one is
};

struct SlotRange {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// The slots that may be alive, in two parts if a ring wraps.
using LiveRanges = std::array<SlotRange, 2>;

/// Where slot 0 of a stream lies in a GL buffer. An entry is 16 bytes; `buffer` is 0 if there is no such stream.
struct BufferPlace {
    unsigned buffer = 0;
    std::size_t offset = 0;
};

}  // namespace mote
