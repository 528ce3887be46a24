#pragma once

#include <memory>
#include <span>

#include "portable/fluid_task.hpp"

namespace mote {

/// A fluid's memory, and the kernels that work on it in the order that they are asked for.
class FluidDevice {
public:
    FluidDevice() = default;
    FluidDevice(const FluidDevice&) = delete;
    FluidDevice& operator=(const FluidDevice&) = delete;
    virtual ~FluidDevice() = default;

    /// Zero at first. The host may only hand its addresses back.
    [[nodiscard]] virtual float* memory() = 0;
    /// Runs one of MOTE_STEP_KERNELS, or fills the edges.
    virtual void run(records::FluidKernel kernel, const records::FluidTask& task) = 0;
    /// Runs portable/projection.hpp.
    virtual void project(const records::FluidTask& task, const records::ProjectionTask& projection) = 0;
    virtual void clear(float* first, std::size_t words) = 0;
    virtual void read(const float* first, std::span<std::byte> bytes) = 0;
    virtual void write(float* first, std::span<const std::byte> bytes) = 0;
};

/// Throws OutOfMemory.
std::unique_ptr<FluidDevice> make_cpu_fluid_device(std::size_t words, int threads);

}  // namespace mote
