// The transport of a fluid's density and heat, as one cooperative launch.
#include "cooperative_grid.cuh"
#include "portable/transport.hpp"

namespace mote::cuda {
namespace {

template <int Dimensions>
__global__ void __launch_bounds__(grid_threads, 1) transport(const __grid_constant__ FluidTask task, MaxNorms* norms) {
    CooperativeGrid<Dimensions> grid(norms);
    scalar::Transport<CooperativeGrid<Dimensions>>(grid, task).run();
}

}  // namespace

cudaError_t launch_transport(const FluidTask& task, MaxNorms* norms, uint multiprocessors, cudaStream_t stream) {
    return enqueue(task.dimensions == 2 ? transport<2> : transport<3>, cooperative_shape(task, multiprocessors), stream,
                   task, norms);
}

}  // namespace mote::cuda
