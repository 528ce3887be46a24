// What a backend does: hold the streams, and run the physics over them as a pass describes.
#pragma once

#include <bit>
#include <mote/backend.hpp>
#include <utility>
#include <vector>

#include "base/memory.hpp"
#include "device/fluid_device.hpp"
#include "device/pass.hpp"

namespace mote {

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual BackendStatus status() const = 0;
    /// Replaces the streams with zeroed ones. If it throws, the old ones are intact.
    virtual void allocate(const Layout& layout) = 0;
    /// Memory and kernels for a fluid that this backend's particles can read. It must not outlive the backend.
    virtual std::unique_ptr<FluidDevice> make_fluid_device(std::size_t words) = 0;
    /// Finishes with the last plan's assets and the fluid, which may then change or go.
    virtual void release_inputs() {}
    /// Announces a new plan. Its assets stay valid until the next call, and its programs need at most `registers`.
    virtual void configure(std::span<const std::uint32_t> assets, int registers) = 0;
    virtual void run(const Pass& pass) = 0;
    virtual void read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) = 0;
    virtual void write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) = 0;
    virtual void wait() = 0;
    /// Between these, what must be done around each use of the device is done once.
    virtual void begin_batch() noexcept {}
    virtual void end_batch() noexcept {}
};

class BackendBatch {
public:
    explicit BackendBatch(Backend& backend) : backend_(backend) { backend.begin_batch(); }
    BackendBatch(const BackendBatch&) = delete;
    BackendBatch& operator=(const BackendBatch&) = delete;
    ~BackendBatch() { backend_.end_batch(); }

private:
    Backend& backend_;
};

}  // namespace mote
