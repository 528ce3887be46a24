// The one interface between the backends and the rest of Mote. A backend holds the particles' streams, runs the
// physics over them, and offers them for drawing.
#pragma once

#include <functional>
#include <utility>

#include "base/memory.hpp"
#include "device/fluid_kernels.hpp"
#include "device/pass.hpp"
#include "device/scratch_buffer.hpp"
#include "device/slice.hpp"
#include "device/splat_image.hpp"

namespace mote {

/// Says which of Backend's optional functions work. It can change with each call of Backend::allocate().
struct Capabilities {
    /// The streams are arrays in the host's memory: host_slices() works, and the CPU can rasterise from them.
    bool host_streams = false;
    /// The streams lie in GL buffers: gl_stream() works.
    bool gl_streams = false;
    /// The streams lie in CUDA's memory: lend_device_stream() works.
    bool device_streams = false;
    /// splat() works. Several systems can splat into one picture only if they all have host streams.
    bool splats = false;
    /// sort_by_depth() works.
    bool sorts = false;
    /// If this is not null, it identifies the only GL context that can draw the streams.
    const void* gl_context = nullptr;
    /// The most host threads that a step uses. It is 0 if steps run on a device.
    std::size_t threads = 0;
};

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual BackendStatus status() const = 0;
    [[nodiscard]] virtual Capabilities capabilities() const = 0;
    /// Throws Error if this thread cannot use the backend, as when its GL context is not current. A caller asks before
    /// it changes any state of its own.
    virtual void check_usable() const {}

    // Memory. What the make_ functions return must not outlive the backend.

    /// Replaces the streams with zeroed ones. If it throws, the old ones are intact.
    virtual void allocate(const Layout& layout) = 0;
    virtual void read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) = 0;
    virtual void write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) = 0;
    /// Throws OutOfMemory.
    virtual std::unique_ptr<ScratchBuffer> make_scratch_buffer(std::size_t words) = 0;
    virtual std::unique_ptr<FluidKernels> make_fluid_kernels() = 0;

    // Simulation.

    /// Announces a new plan. Its assets stay valid until the next call, and its programs need at most `registers`.
    virtual void configure(std::span<const std::uint32_t> assets, int registers) = 0;
    /// Finishes all work that reads the plan's assets or the fluid, so that they may change or be freed.
    virtual void release_inputs() {}
    /// The work may be deferred or queued, but every later call sees its result.
    virtual void run(const Pass& pass) = 0;
    virtual void wait() = 0;
    /// Between these two, what must be done around each use of the device is done only once.
    virtual void begin_batch() noexcept {}
    virtual void end_batch() noexcept {}
    /// Calls `work`, waits, and returns how long the backend took over it, by the device's own clock if it has one.
    virtual double seconds_taken(const std::function<void()>& work);

    // Views of the streams. Each is valid until the backend is next used.

    /// Returns the jobs' live slots in order, cut into slices of a size that suits one thread.
    virtual std::span<const Slice> host_slices(const JobList& list);
    /// Returns where a stream lies. The buffer is 0 if the emitter lacks the stream.
    [[nodiscard]] virtual BufferPlace gl_stream(std::size_t emitter, int stream) const;
    /// Lets GL read the streams and all buffers that other calls have returned. This may release the buffers of every
    /// backend in the context, so a frame should do all its backend work first.
    virtual void release_to_gl() {}
    /// Does the same, and keeps them with GL even while other systems are used, for a host that draws by itself.
    virtual void lend_to_gl() {}
    /// Returns a stream's address on the device, and keeps it there even while other systems are drawn.
    virtual const StreamEntry* lend_device_stream(std::size_t emitter, int stream);

    // Drawing.

    /// Adds the jobs' light to a splat image. A backend with host streams adds it to `image`. Any other keeps the image
    /// on its device, and returns the GL buffer that holds it, or 0 if there is none.
    virtual unsigned splat(const JobList& list, const records::ViewUniforms& view, SplatImage& image);
    /// Copies the last splat into `image`, unless it is there already.
    virtual void read_splats(SplatImage& /*image*/) {}
    /// Numbers the jobs' live slots in order, and returns a GL buffer that holds those numbers sorted from far to near.
    virtual unsigned sort_by_depth(const JobList& list, const records::ViewUniforms& view);
};

/// Keeps a backend's batch open for as long as it lives.
class BackendBatch {
public:
    /// Throws Error if the backend cannot be used now.
    explicit BackendBatch(Backend& backend) : backend_(backend) {
        backend.check_usable();
        backend.begin_batch();
    }
    BackendBatch(const BackendBatch&) = delete;
    BackendBatch& operator=(const BackendBatch&) = delete;
    ~BackendBatch() { backend_.end_batch(); }

private:
    Backend& backend_;
};

}  // namespace mote
