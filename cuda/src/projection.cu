// The pressure projection and the filling of ghost cells, each of which is one cooperative launch.
#include "cooperative_grid.cuh"
#include "portable/projection.hpp"

namespace mote::cuda {
namespace {

using records::ProjectionTask;

template <int Dimensions>
__global__ void __launch_bounds__(grid_threads, 1)
    project(const __grid_constant__ FluidTask task, const __grid_constant__ ProjectionTask projection,
            MaxNorms* norms) {
    CooperativeGrid<Dimensions> grid(norms);
    scalar::Projection<CooperativeGrid<Dimensions>>(grid, task, projection).run();
}

template <int Dimensions>
__global__ void __launch_bounds__(grid_threads, 1)
    over_sides(const __grid_constant__ FluidTask task, FluidKernel kernel) {
    CooperativeGrid<Dimensions>(nullptr).fill_ghosts(kernel, task);
}

}  // namespace

cudaError_t launch_projection(const FluidTask& task, const ProjectionTask& projection, MaxNorms* norms,
                              uint multiprocessors, cudaStream_t stream) {
    return enqueue(task.dimensions == 2 ? project<2> : project<3>, cooperative_shape(task, multiprocessors), stream,
                   task, projection, norms);
}

cudaError_t launch_ghost_fill(FluidKernel kernel, const FluidTask& task, uint multiprocessors, cudaStream_t stream) {
    int lines = 0;
    for (int axis = 0; axis < task.dimensions; ++axis) {
        lines = std::max(lines, scalar::SidePair(task, axis).lines());
    }
    return enqueue(task.dimensions == 2 ? over_sides<2> : over_sides<3>,
                   cooperative_shape(static_cast<uint>(lines), multiprocessors), stream, task, kernel);
}

}  // namespace mote::cuda
