// A ScratchBuffer in the host's memory.
#include <cstring>

#include "backend_cpu/factories.hpp"

namespace mote {
namespace {

class HostScratchBuffer final : public ScratchBuffer {
public:
    explicit HostScratchBuffer(std::size_t words) : memory_(words * sizeof(float)) {}

    float* data() override { return memory_.as<float>(); }
    void clear(float* first, std::size_t words) override { std::memset(first, 0, words * sizeof(float)); }
    void read(const float* first, std::span<std::byte> bytes) override {
        std::memcpy(bytes.data(), first, bytes.size());
    }
    void write(float* first, std::span<const std::byte> bytes) override {
        std::ranges::copy(bytes, reinterpret_cast<std::byte*>(first));
    }

private:
    PageBuffer memory_;
};

}  // namespace

std::unique_ptr<ScratchBuffer> make_host_scratch_buffer(std::size_t words) {
    return std::make_unique<HostScratchBuffer>(words);
}

}  // namespace mote
