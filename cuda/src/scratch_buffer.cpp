#include "scratch_buffer.hpp"

namespace mote::cuda {
namespace {

class DeviceScratchBuffer final : public ScratchBuffer {
public:
    DeviceScratchBuffer(DeviceAllocator& allocator, Uploader& uploader, std::size_t words)
        : allocator_(allocator),
          interop_(*allocator.interop),
          uploader_(uploader),
          memory_(allocator.allocate(words * sizeof(float), DeviceAllocator::Sharing::device_only)) {}

    float* data() override { return memory_->data<float>(); }

    void clear(float* first, std::size_t words) override {
        const DeviceGuard guard(interop_.device);
        check(cudaMemsetAsync(first, 0, words * sizeof(float), interop_.stream), "to clear memory");
    }

    void read(const float* first, std::span<std::byte> bytes) override {
        const DeviceGuard guard(interop_.device);
        copy_and_wait(bytes.data(), first, bytes.size(), cudaMemcpyDeviceToHost, interop_.stream);
    }

    void write(float* first, std::span<const std::byte> bytes) override {
        const DeviceGuard guard(interop_.device);
        uploader_.upload(first, bytes);
    }

    unsigned copy_to_gl(const float* first, std::size_t words) override {
        const DeviceGuard guard(interop_.device);
        allocator_.reserve(gl_copy_, words * sizeof(float), DeviceAllocator::Sharing::with_gl);
        check(cudaMemcpyAsync(gl_copy_->data<void>(), first, words * sizeof(float), cudaMemcpyDeviceToDevice,
                              interop_.stream),
              "to copy");
        return gl_copy_->gl_buffer();
    }

private:
    DeviceAllocator& allocator_;
    const InteropStream& interop_;
    Uploader& uploader_;
    std::unique_ptr<DeviceBuffer> memory_;
    std::unique_ptr<DeviceBuffer> gl_copy_;
};

}  // namespace

std::unique_ptr<ScratchBuffer> make_scratch_buffer(DeviceAllocator& allocator, Uploader& uploader, std::size_t words) {
    return std::make_unique<DeviceScratchBuffer>(allocator, uploader, words);
}

}  // namespace mote::cuda
