// The CUDA implementation of FluidKernels, which enqueues the launches of fluid.cu and projection.cu.
#include "fluid_kernels.hpp"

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

class CudaFluidKernels final : public FluidKernels {
public:
    explicit CudaFluidKernels(Heap& heap)
        : queue_(*heap.queue),
          multiprocessors_(multiprocessors_of(queue_.device)),
          norms_(heap.allocate(2 * sizeof(Peaks) * multiprocessors_, Heap::Sharing::device_only)) {}

    void run(FluidKernel kernel, const FluidTask& task) override {
        const DeviceGuard guard(queue_.device);
        check(records::fills_ghosts(kernel) ? launch_edges(kernel, task, multiprocessors_, queue_.stream)
                                            : launch_cells(kernel, task, queue_.stream),
              "to step the fluid");
    }

    void project(const FluidTask& task, const records::ProjectionTask& projection) override {
        const DeviceGuard guard(queue_.device);
        check(launch_projection(task, projection, norms_->data<Peaks>(), multiprocessors_, queue_.stream),
              "to project the fluid");
    }

private:
    const Queue& queue_;
    uint multiprocessors_;
    std::unique_ptr<Block> norms_;  // The projection's per-block maxima.
};

}  // namespace

std::unique_ptr<FluidKernels> make_fluid_kernels(Heap& heap) { return std::make_unique<CudaFluidKernels>(heap); }

}  // namespace mote::cuda
