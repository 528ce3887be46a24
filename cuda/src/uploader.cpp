#include "uploader.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "launch.hpp"

namespace mote::cuda {
namespace {

constexpr std::size_t most_stagings = 16;
// Pinned memory is scarce, so larger uploads, such as a whole grid, go from pageable memory.
constexpr std::size_t most_staged_bytes = std::size_t{16} << 20U;

// "Not ready" would stay as the thread's last error, which Thrust and the host would take for their own.
bool has_happened(const Event& event) {
    const cudaError_t status = cudaEventQuery(event.get());
    if (status == cudaErrorNotReady) {
        cudaGetLastError();
    }
    return status == cudaSuccess;
}

}  // namespace

Uploader::~Uploader() {
    if (!stagings_.empty()) {
        cudaEventSynchronize(stagings_.back().copied.get());
    }
}

Uploader::Staging& Uploader::free_staging() {
    const bool busy = stagings_.empty() || !has_happened(stagings_.front().copied);
    if (busy && stagings_.size() < most_stagings) {
        return stagings_.emplace_back(Staging{make_event(cudaEventDisableTiming)});
    }
    if (busy) {
        check(cudaEventSynchronize(stagings_.front().copied.get()), "while running");
    }
    std::rotate(stagings_.begin(), stagings_.begin() + 1, stagings_.end());
    return stagings_.back();
}

void Uploader::upload(void* destination, std::span<const std::byte> bytes) {
    if (bytes.empty()) {
        return;
    }
    if (bytes.size() <= sizeof(InlineConstants)) {
        InlineConstants table{};
        std::memcpy(table.words, bytes.data(), bytes.size());
        check(launch_unpack(table, static_cast<uint>(bytes.size() / sizeof(uint)), static_cast<uint*>(destination),
                            stream_),
              "to upload");
        return;
    }
    if (bytes.size() > most_staged_bytes) {
        check(cudaMemcpyAsync(destination, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream_), "to upload");
        return;
    }
    Staging& staging = free_staging();
    if (staging.bytes < bytes.size()) {
        const std::size_t room = std::bit_ceil(bytes.size());
        void* memory = nullptr;
        check(cudaMallocHost(&memory, room), "to pin memory");
        staging.memory.reset(static_cast<std::byte*>(memory));
        staging.bytes = room;
    }
    std::ranges::copy(bytes, staging.memory.get());
    check(cudaMemcpyAsync(destination, staging.memory.get(), bytes.size(), cudaMemcpyHostToDevice, stream_),
          "to upload");
    check(cudaEventRecord(staging.copied.get(), stream_), "to upload");
}

}  // namespace mote::cuda
