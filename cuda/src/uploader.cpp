#include "uploader.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "launch.hpp"

namespace mote::cuda {
namespace {

constexpr std::size_t max_staging_buffers = 16;
// Pinned memory is scarce, so larger uploads, such as a whole grid, go from pageable memory.
constexpr std::size_t max_staged_bytes = std::size_t{16} << 20U;

// Clears cudaErrorNotReady, which would otherwise remain the thread's last error and be mistaken by Thrust or the host
// for an error of their own.
bool is_complete(const Event& event) {
    const cudaError_t status = cudaEventQuery(event.get());
    if (status == cudaErrorNotReady) {
        cudaGetLastError();
    }
    return status == cudaSuccess;
}

}  // namespace

Uploader::~Uploader() {
    if (!staging_buffers_.empty()) {
        cudaEventSynchronize(staging_buffers_.back().copied.get());
    }
}

Uploader::StagingBuffer& Uploader::acquire_staging_buffer() {
    const bool busy = staging_buffers_.empty() || !is_complete(staging_buffers_.front().copied);
    if (busy && staging_buffers_.size() < max_staging_buffers) {
        return staging_buffers_.emplace_back(StagingBuffer{make_event(cudaEventDisableTiming)});
    }
    if (busy) {
        check(cudaEventSynchronize(staging_buffers_.front().copied.get()), "while running");
    }
    std::rotate(staging_buffers_.begin(), staging_buffers_.begin() + 1, staging_buffers_.end());
    return staging_buffers_.back();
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
    if (bytes.size() > max_staged_bytes) {
        check(cudaMemcpyAsync(destination, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream_), "to upload");
        return;
    }
    StagingBuffer& staging = acquire_staging_buffer();
    if (staging.bytes < bytes.size()) {
        const std::size_t capacity = std::bit_ceil(bytes.size());
        void* memory = nullptr;
        check(cudaMallocHost(&memory, capacity), "to pin memory");
        staging.memory.reset(static_cast<std::byte*>(memory));
        staging.bytes = capacity;
    }
    std::ranges::copy(bytes, staging.memory.get());
    check(cudaMemcpyAsync(destination, staging.memory.get(), bytes.size(), cudaMemcpyHostToDevice, stream_),
          "to upload");
    check(cudaEventRecord(staging.copied.get(), stream_), "to upload");
}

}  // namespace mote::cuda
