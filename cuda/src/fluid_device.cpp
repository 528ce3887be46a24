#include "fluid_device.hpp"

#include "launch.hpp"

namespace mote::cuda {
namespace {

using records::FluidKernel;
using records::FluidTask;
using records::Peaks;

uint multiprocessors_of(int device) {
    int count = 0;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device), "to describe the GPU");
    return static_cast<uint>(count);
}

class CudaFluidDevice final : public FluidDevice {
public:
    CudaFluidDevice(Heap& heap, Uploader& uploader, std::size_t words)
        : queue_(*heap.queue),
          uploader_(uploader),
          multiprocessors_(multiprocessors_of(queue_.device)),
          memory_(heap.allocate(words * sizeof(float), Heap::Sharing::device_only)),
          peaks_(heap.allocate(2 * sizeof(Peaks) * multiprocessors_, Heap::Sharing::device_only)) {}

    float* memory() override { return memory_->data<float>(); }

    void run(FluidKernel kernel, const FluidTask& task) override {
        const DeviceGuard guard(queue_.device);
        check(records::fills_edges(kernel) ? launch_edges(kernel, task, multiprocessors_, queue_.stream)
                                           : launch_cells(kernel, task, queue_.stream),
              "to step the fluid");
    }

    void project(const FluidTask& task, const records::ProjectionTask& projection) override {
        const DeviceGuard guard(queue_.device);
        check(launch_projection(task, projection, peaks_->data<Peaks>(), multiprocessors_, queue_.stream),
              "to project the fluid");
    }

    void clear(float* first, std::size_t words) override {
        const DeviceGuard guard(queue_.device);
        check(cudaMemsetAsync(first, 0, words * sizeof(float), queue_.stream), "to clear the fluid");
    }

    void read(const float* first, std::span<std::byte> bytes) override {
        const DeviceGuard guard(queue_.device);
        copy_and_wait(bytes.data(), first, bytes.size(), cudaMemcpyDeviceToHost, queue_.stream);
    }

    void write(float* first, std::span<const std::byte> bytes) override {
        const DeviceGuard guard(queue_.device);
        uploader_.upload(first, bytes);
    }

private:
    const Queue& queue_;
    Uploader& uploader_;
    uint multiprocessors_;
    std::unique_ptr<Block> memory_;
    std::unique_ptr<Block> peaks_;
};

}  // namespace

std::unique_ptr<FluidDevice> make_fluid_device(Heap& heap, Uploader& uploader, std::size_t words) {
    return std::make_unique<CudaFluidDevice>(heap, uploader, words);
}

}  // namespace mote::cuda
