#pragma once

#include <mote/backend.hpp>
#include <mote/effect.hpp>
#include <mote/particles.hpp>
#include <mote/prepared_effect.hpp>
#include <span>

namespace mote {

class SceneResources;
class Simulation;

struct SystemOptions {
    BackendKind backend = BackendKind::automatic;
    int threads = 0;                   ///< at most this many for `cpu`; 0 is every core
    double max_advance = 0.25;         ///< seconds that one advance() simulates at most, or one step if that is longer
    double aspect = 16.0 / 9;          ///< of the view whose edges a `view` collider follows
    std::int64_t cuda_from = 200'000;  ///< `automatic` starts CUDA only for this capacity or more
    /// The host's cudaStream_t to work on, which must be of the current device and outlive the system. Without one,
    /// the systems of a Context share a stream of Mote's.
    void* cuda_stream = nullptr;
};

/// Particles that the host fires. Its pose stands in for the system's transform.
struct Burst {
    std::int64_t count = 1;
    Vec3 position;
    Quaternion rotation;
    Vec3 velocity;     ///< added in world space
    double scale = 1;  ///< multiplies the shape, launch velocity and size
    Color tint;
};

/// A camera at one moment, in world space.
struct View {
    Vec3 position{0, 0, 4};
    Vec3 target;
    Vec3 up{0, 1, 0};
    Projection projection = Projection::perspective;
    double fov = 40;    ///< vertical, in degrees
    double height = 2;  ///< of an orthographic view
    bool operator==(const View&) const = default;
};

struct EmitterStatistics {
    std::int64_t capacity = 0;
    std::int64_t active = 0;    ///< slots that are stepped and drawn: at least the particles alive
    std::uint64_t born = 0;     ///< into a ring
    std::uint64_t dropped = 0;  ///< because the ring was full
};

/// A `cpu` emitter's own arrays, indexed by slot, as of the last step. A particle is alive while its tag is odd.
struct EmitterArrays {
    std::array<std::span<const float>, 3> position;
    std::array<std::span<const float>, 3> velocity;
    std::span<const std::uint32_t> tag;
    LiveRanges ranges;
};

/// Inverted, with `low` above `high`, when it holds nothing.
struct WorldBox {
    Vec3 low;
    Vec3 high;
};

struct ReadOptions {
    bool styles = false;
    bool looks = false;
};

/// A running effect. Use it from one thread at a time. Calls throw InputError for a bad argument, leaving the
/// system as it was, and Error when a device or memory fails.
class System {
public:
    /// Runs on the CPU. create_system() in <mote/mote.hpp> offers the GPU backends too.
    explicit System(Effect effect, const SystemOptions& options = {});
    explicit System(const PreparedEffect& effect, const SystemOptions& options = {});
    explicit System(std::unique_ptr<Simulation> simulation);
    System(System&& other) noexcept;
    System& operator=(System&& other) noexcept;
    ~System();

    /// Runs the whole steps that are due, and keeps the remainder for drawing. Does nothing while paused.
    void advance(double seconds);
    /// Runs whole steps, paused or not.
    void step(std::int64_t steps = 1);
    /// Goes to step round(seconds * step_rate), starting again if that is in the past.
    void seek(double seconds, const Progress& progress = {});
    /// Starts again. Parameters, the pointer and the transform are kept.
    void reset();
    void set_paused(bool paused);
    [[nodiscard]] bool paused() const;
    /// Seconds since time 0, with the remainder of a step.
    [[nodiscard]] double time() const;
    /// Whether nothing can be alive and nothing more is scheduled.
    [[nodiscard]] bool finished() const;
    /// Waits until the device has done all that was asked of it.
    void wait();

    [[nodiscard]] const Effect& effect() const;
    /// Edits the effect while it runs. Emitters are matched by name, or by index if they have none, and keep
    /// their particles. A new seed, step rate or prewarm starts it again.
    void set_effect(Effect effect);
    void set_parameter(const std::string& name, const Parameter& value);
    /// Where the pointer is, in the system's axes, at the end of the next advance.
    void set_pointer(Vec3 position, bool down);
    /// Where the system is at the end of the next advance. Births are spread along the way.
    void set_transform(const Transform& transform);
    /// Jumps there, with no births along the gap.
    void teleport(const Transform& transform);
    void set_aspect(double aspect);
    /// Replaces a height field's samples, in rows from -Z to +Z. They are copied.
    void set_heights(const std::string& collider, int columns, int rows, std::span<const float> heights);

    /// Fires from an emitter that has a ring. The particles are there for the next draw or read.
    void emit(const std::string& emitter, const Burst& burst);

    /// These four throw InputError if the effect has no fluid. A stir acts in the next step.
    void stir(const Stir& stir);
    /// The centre and axes of its box in the world, now.
    [[nodiscard]] Transform fluid_transform() const;
    [[nodiscard]] FluidGrid read_fluid();
    /// Replaces each array that the grid has, but for the normals. Its cells must be the fluid's.
    void load_fluid(const FluidGrid& grid);

    /// How many particles are alive. It reads a word of each.
    [[nodiscard]] std::size_t alive();
    /// The live particles, ordered by emitter and id.
    [[nodiscard]] Particles read(const ReadOptions& options = {});
    /// Replaces all live particles. An emitter whose ids are all 0 has them numbered in order.
    void load(const Particles& particles);

    /// With no copy, for the `cpu` backend. Valid until the system is next used.
    [[nodiscard]] std::vector<EmitterArrays> arrays();
    /// For culling: a box around all that can be drawn, found without reading any particle. It is infinite under a
    /// fluid, a custom force, a moving collider, or a birth expression for position, velocity or size.
    [[nodiscard]] WorldBox bounds();

    /// The effect's camera now.
    [[nodiscard]] View view() const;
    [[nodiscard]] std::vector<EmitterStatistics> statistics();
    [[nodiscard]] BackendStatus backend() const;

    /// For Mote's own renderers and benchmarks.
    [[nodiscard]] Simulation& simulation() { return *simulation_; }

private:
    friend class SceneResources;

    // The GL objects that draw() and gl_buffers() have made for this system. They are destroyed after the simulation,
    // so that the textures which only it used can go with them.
    std::shared_ptr<SceneResources> scene_resources_;
    std::unique_ptr<Simulation> simulation_;
};

/// Advances different systems together: small `cpu` ones share the cores, up to the least of their thread caps,
/// and a GL context's state is saved once.
void advance_all(std::span<System* const> systems, double seconds);

/// Hears why a slower path was taken, on the thread that took it. Mote prints nothing itself.
using Log = std::function<void(const std::string&)>;
void set_log(Log log);

const char* version();

}  // namespace mote
