#include "scratch_buffer.hpp"

namespace mote::cuda {
namespace {

class DeviceScratchBuffer final : public ScratchBuffer {
public:
    DeviceScratchBuffer(Heap& heap, Uploader& uploader, std::size_t words)
        : heap_(heap),
          queue_(*heap.queue),
          uploader_(uploader),
          memory_(heap.allocate(words * sizeof(float), Heap::Sharing::device_only)) {}

    float* data() override { return memory_->data<float>(); }

    void clear(float* first, std::size_t words) override {
        const DeviceGuard guard(queue_.device);
        check(cudaMemsetAsync(first, 0, words * sizeof(float), queue_.stream), "to clear memory");
    }

    void read(const float* first, std::span<std::byte> bytes) override {
        const DeviceGuard guard(queue_.device);
        copy_and_wait(bytes.data(), first, bytes.size(), cudaMemcpyDeviceToHost, queue_.stream);
    }

    void write(float* first, std::span<const std::byte> bytes) override {
        const DeviceGuard guard(queue_.device);
        uploader_.upload(first, bytes);
    }

    unsigned copy_to_gl(const float* first, std::size_t words) override {
        const DeviceGuard guard(queue_.device);
        heap_.reserve(gl_copy_, words * sizeof(float), Heap::Sharing::with_gl);
        check(cudaMemcpyAsync(gl_copy_->data<void>(), first, words * sizeof(float), cudaMemcpyDeviceToDevice,
                              queue_.stream),
              "to copy");
        return gl_copy_->gl_buffer();
    }

private:
    Heap& heap_;
    const Queue& queue_;
    Uploader& uploader_;
    std::unique_ptr<Block> memory_;
    std::unique_ptr<Block> gl_copy_;
};

}  // namespace

std::unique_ptr<ScratchBuffer> make_scratch_buffer(Heap& heap, Uploader& uploader, std::size_t words) {
    return std::make_unique<DeviceScratchBuffer>(heap, uploader, words);
}

}  // namespace mote::cuda
