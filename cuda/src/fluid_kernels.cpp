// The CUDA implementation of FluidKernels, which enqueues the launches of fluid.cu, transport.cu and projection.cu.
#include "fluid_kernels.hpp"

#include "launch.hpp"

namespace mote::cuda {
namespace {

using records::FluidKernel;
using records::FluidTask;
using records::MaxNorms;

uint multiprocessors_of(int device) {
    int count = 0;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device), "to describe the GPU");
    return static_cast<uint>(count);
}

class CudaFluidKernels final : public FluidKernels {
public:
    explicit CudaFluidKernels(DeviceAllocator& allocator)
        : interop_(*allocator.interop),
          multiprocessors_(multiprocessors_of(interop_.device)),
          norms_(allocator.allocate(2 * sizeof(MaxNorms) * multiprocessors_, DeviceAllocator::Sharing::device_only)) {}

    void run(FluidKernel kernel, const FluidTask& task) override {
        const DeviceGuard guard(interop_.device);
        check(records::fills_ghosts(kernel) ? launch_ghost_fill(kernel, task, multiprocessors_, interop_.stream)
                                            : launch_cells(kernel, task, interop_.stream),
              "to step the fluid");
    }

    void transport(const FluidTask& task) override {
        const DeviceGuard guard(interop_.device);
        check(launch_transport(task, norms_->data<MaxNorms>(), multiprocessors_, interop_.stream),
              "to carry the fluid's density and heat");
    }

    void project(const FluidTask& task, const records::ProjectionTask& projection) override {
        const DeviceGuard guard(interop_.device);
        check(launch_projection(task, projection, norms_->data<MaxNorms>(), multiprocessors_, interop_.stream),
              "to project the fluid");
    }

private:
    const InteropStream& interop_;
    uint multiprocessors_;
    std::unique_ptr<DeviceBuffer> norms_;  // The per-block maxima of a cooperative launch.
};

}  // namespace

std::unique_ptr<FluidKernels> make_fluid_kernels(DeviceAllocator& allocator) {
    return std::make_unique<CudaFluidKernels>(allocator);
}

}  // namespace mote::cuda
