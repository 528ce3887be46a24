// System, which runs an effect, and the types that its calls take and return.
// Times are in seconds, and lengths are in your own unit ("units"). Numbers must lie within -1e9 to 1e9 unless their
// comment gives another range.
#pragma once

#include <mote/backend.hpp>
#include <mote/effect.hpp>
#include <mote/particles.hpp>
#include <mote/prepared_effect.hpp>
#include <span>

namespace mote {

class SceneResources;
class Simulation;

/// How a system runs. The options are copied when the system is made.
struct SystemOptions {
    /// System's own constructors accept only `automatic` and `cpu`. create_system() accepts all.
    BackendKind backend = BackendKind::automatic;
    /// The most threads that work on the CPU uses; 0 or more. 0 means one for each core.
    int threads = 0;
    /// The most seconds that one advance() simulates, or one step if that is longer; 0 or more.
    double max_advance = 0.25;
    /// The width divided by the height of the view whose edges a `view` collider follows; 1e-6 to 1e6.
    double aspect = 16.0 / 9;
    /// `automatic` tries CUDA only if the effect starts with at least this many slots in all.
    std::int64_t cuda_from = 200'000;
    /// The cudaStream_t to work on. The host owns it, and it must belong to the current device and outlive the system.
    /// If it is null, the systems of a Context share a stream that Mote owns.
    void* cuda_stream = nullptr;
};

/// Particles that the host fires with System::emit(). The burst's pose takes the place of the system's transform.
struct Burst {
    std::int64_t count = 1;  ///< The number of particles; 0 to 1e9.
    Vec3 position;           ///< In world space, in units.
    Quaternion rotation;     ///< From the system's axes to the world's.
    Vec3 velocity;           ///< Added to each particle's launch velocity, in world space, in units/s.
    double scale = 1;        ///< Multiplies the emitter's offset, shape, launch velocity and size; above 0, up to 1e6.
    Color tint;              ///< Multiplies the particles' colour; each component 0 or more.
};

/// A camera at one moment, in world space.
struct View {
    Vec3 position{0, 0, 4};  ///< Where the camera is, in units.
    Vec3 target;             ///< The point that it looks at, in units.
    Vec3 up{0, 1, 0};        ///< The direction that is up in the picture. It need not be normalised.
    Projection projection = Projection::perspective;
    double fov = 40;    ///< The vertical field of view of a perspective camera, in degrees.
    double height = 2;  ///< The height that an orthographic camera sees, in units.
    bool operator==(const View&) const = default;
};

/// One emitter's counters. A ring emitter is one that has neither a count nor a parent. `born` and `dropped` count from
/// the last reset.
struct EmitterStatistics {
    std::int64_t capacity = 0;  ///< The slots that are allocated.
    std::int64_t active = 0;    ///< The slots that are stepped and drawn, which is at least the number alive.
    std::uint64_t born = 0;     ///< The particles that a ring emitter has given birth to. Others give 0.
    /// The births that were dropped: because a ring was full, because a parent particle bounced more often than
    /// Emitter::overlap allows, or because it bounced more than once in a step.
    std::uint64_t dropped = 0;
};

/// Views of one emitter's state on the `cpu` backend, as of the last step. The system owns the arrays, which are valid
/// until it is next used. They are indexed by slot, and are empty if no slot may be alive.
struct EmitterArrays {
    std::array<std::span<const float>, 3> position;  ///< X, Y and Z in units, from System::origins().
    std::array<std::span<const float>, 3> velocity;  ///< X, Y and Z in units/s.
    std::span<const std::uint32_t> tag;              ///< A slot within `ranges` is alive if its tag is odd.
    LiveRanges ranges;                               ///< The slots that may be alive. Ignore all others.
};

/// An axis-aligned box in world space, in units. An empty box has `low` above `high`. Either may be infinite.
struct WorldBox {
    Vec3 low;
    Vec3 high;
};

/// Which optional arrays System::read() fills.
struct ReadOptions {
    bool styles = false;  ///< Fills Particles::styles.
    bool looks = false;   ///< Fills Particles::looks.
    /// Positions are given relative to this point in the world. Floats are precise only near it.
    Vec3 origin;
};

/// A running effect. It owns its particles, and keeps no reference to the arguments of any call.
///
/// Use it from one thread at a time. If it was made or drawn with a GL context, that context must be current in every
/// call, including the destructor. A call throws InputError for a bad argument, and leaves the system as it was. It
/// throws Error if a device or memory fails.
///
/// Any prewarm runs in the first call that steps, reads or draws the particles, so that call may take longer. Reading
/// and drawing never change what happens next: until the first advance(), step(), seek() or load(), the first births
/// and the prewarm run again after a change of the transform, the pointer, a parameter or the effect.
class System {
public:
    /// Runs the effect on the CPU. create_system() in <mote/mote.hpp> offers the GPU backends too. Throws InputError if
    /// the effect, a file that it names or an option is not valid.
    explicit System(Effect effect, const SystemOptions& options = {});
    /// Does the same, but shares the prepared effect's files and expressions. The system may outlive `effect`.
    explicit System(const PreparedEffect& effect, const SystemOptions& options = {});
    /// For Mote's own use.
    explicit System(std::unique_ptr<Simulation> simulation);
    /// A system that has been moved from may only be assigned to or destroyed.
    System(System&& other) noexcept;
    System& operator=(System&& other) noexcept;
    ~System();

    /// Adds `seconds` (0 or more) to the clock, runs the whole steps that are due, and keeps the remainder for drawing.
    /// Time beyond SystemOptions::max_advance is discarded. It does nothing while the system is paused.
    void advance(double seconds);
    /// Runs this many whole steps (0 or more), even while the system is paused.
    void step(std::int64_t steps = 1);
    /// Runs up to step round(seconds * step_rate), and resets first if that is in the past. `seconds` is 0 or more.
    /// `progress` is called on this thread after each step, and is not kept. It may use the GL context, but must not
    /// use this system. If it throws, the seek stops at the step that it has reached, and the next call goes on from
    /// there, within a prewarm too.
    void seek(double seconds, const Progress& progress = {});
    /// Restarts the effect and its fluid. The parameters, the pointer, the transform and the pause state are kept.
    void reset();
    /// Pausing affects only advance() and advance_all().
    void set_paused(bool paused);
    [[nodiscard]] bool paused() const;
    /// Returns the seconds since the end of any prewarm, including the remainder of a step.
    [[nodiscard]] double time() const;
    /// Returns whether no particle can be alive and no birth is scheduled. An effect that draws water or terrain, or
    /// has a count above 0, never finishes.
    [[nodiscard]] bool finished() const;
    /// Blocks until the backend has done all the work that has been queued.
    void wait();

    /// Returns the running effect, without the changes of set_parameter(). The reference is valid until the next
    /// set_effect() or set_heights(), or until the system is destroyed.
    [[nodiscard]] const Effect& effect() const;
    /// Edits the effect while it runs. Emitters are matched by name, or by index if they have none, and keep their
    /// particles. A new seed, step rate or prewarm restarts the effect. A value from set_parameter() is kept unless the
    /// edit changes that parameter.
    void set_effect(Effect effect);
    /// Sets a parameter that the effect declares. The value must be of the declared kind: a number or a vector.
    void set_parameter(const std::string& name, const Parameter& value);
    /// Sets where the pointer will be at the end of the next advance, in units in the system's axes, and whether its
    /// button is down.
    void set_pointer(Vec3 position, bool down);
    /// Sets where the system will be at the end of the next advance. Births are spread along the way, unless the move
    /// is longer than the smallest Emitter::teleport_distance, which makes it a teleport.
    void set_transform(const Transform& transform);
    /// Moves the system at once, with no births along the way.
    void teleport(const Transform& transform);
    /// Changes SystemOptions::aspect; 1e-6 to 1e6.
    void set_aspect(double aspect);
    /// Replaces the samples of the named height field with a copy of `heights`, in rows from -Z to +Z. There must be
    /// `columns` x `rows` samples: at least 2 x 2, and at most 2^24. They last through set_effect() and reset().
    void set_heights(const std::string& collider, int columns, int rows, std::span<const float> heights);

    /// Fires a burst from the named emitter, which must have neither a count nor a parent. It may be called any number
    /// of times in a frame, and the particles are there for the next draw or read. They are born with the parameters
    /// that are set now. Births that do not fit in a fixed capacity are dropped, and statistics() counts them.
    void emit(const std::string& emitter, const Burst& burst);

    // The four calls for fluids throw InputError if the effect has no fluid.

    /// Pushes the fluid in the next step. At most 1000 stirs can wait for one step.
    void stir(const Stir& stir);
    /// Returns the current centre and axes of the fluid's box, in world space.
    [[nodiscard]] Transform fluid_transform() const;
    /// Returns a copy of the fluid's state as of the last step.
    [[nodiscard]] FluidGrid read_fluid();
    /// Copies each of the grid's arrays that is not empty into the fluid, except the normals. The grid must have the
    /// same `cells` as the fluid.
    void load_fluid(const FluidGrid& grid);

    /// Returns how many particles are alive. It waits for the backend and reads every active slot; statistics() gives
    /// an upper bound without that cost.
    [[nodiscard]] std::size_t alive();
    /// Returns a copy of the live particles as of the last step, ordered by emitter and then by id.
    [[nodiscard]] Particles read(const ReadOptions& options = {});
    /// Replaces all live particles with copies of these, and ignores their `looks`. If all of an emitter's ids are 0,
    /// its particles are numbered in order. Otherwise no two ids may need the same slot; those from read() never do.
    void load(const Particles& particles);

    /// Returns views of each emitter's arrays, in the effect's order, without copying them. They are valid until the
    /// system is next used. Throws InputError unless the backend is `cpu`.
    [[nodiscard]] std::vector<EmitterArrays> arrays();
    /// Returns, for each emitter in the effect's order, the point in the world from which the positions in arrays(),
    /// gl_buffers() and cuda_pointers() count. It is zero until the emitter is more than 1024 units away along an axis,
    /// and then follows the emitter, so that floats stay precise. It can change in any step.
    [[nodiscard]] std::vector<Vec3> origins();
    /// Returns a box around all that can be drawn, for culling, without reading any particle. The box is infinite with
    /// water, terrain, a fluid, a custom force, a moving collider, or a birth expression for position, velocity or
    /// size.
    [[nodiscard]] WorldBox bounds();

    /// Returns the effect's camera at the current time.
    [[nodiscard]] View view() const;
    /// Returns each emitter's counters, in the effect's order. It waits for the backend only if a sub-emitter is fired
    /// by bounces, whose drops are counted there.
    [[nodiscard]] std::vector<EmitterStatistics> statistics();
    /// Describes the backend that the system runs on.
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

/// Calls advance(seconds) on each system, with less overhead. Small `cpu` systems run in parallel, on no more threads
/// than the smallest of their limits, and a GL context's state is saved only once. No other thread may use the systems
/// during the call. Throws InputError if a pointer is null or is listed twice.
void advance_all(std::span<System* const> systems, double seconds);

/// Receives a message that says why Mote took a slower path, or why a ring could not grow. It hears one message at a
/// time, on any thread that is in a call to Mote, or on a worker. It may call Mote, but not on a system that is in use,
/// and messages that its own calls cause are dropped. It should not throw. The string is valid only during the call.
using Log = std::function<void(const std::string&)>;
/// Sets the one log callback of the process, or removes it if `log` is empty. Mote prints nothing itself. The callback
/// is kept until the next call, so whatever it refers to must live that long. Any thread may call this, and once it
/// returns, the previous callback is not called again.
void set_log(Log log);

/// Returns the library's version as "major.minor.patch". The string is static, and must not be freed.
const char* version();

}  // namespace mote
