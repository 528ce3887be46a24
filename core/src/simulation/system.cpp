// The public System class, which forwards to Simulation, and advance_all().
#include <algorithm>
#include <deque>

#include "backend_cpu/factories.hpp"
#include "base/workers.hpp"
#include "simulation/simulation.hpp"

namespace mote {

System::System(Effect effect, const SystemOptions& options)
    : System(PreparedEffect(std::move(effect), options.threads), options) {}

System::System(const PreparedEffect& effect, const SystemOptions& options) {
    if (options.backend != BackendKind::automatic && options.backend != BackendKind::cpu) {
        throw InputError("System's constructor runs on the CPU: use create_system() for another backend");
    }
    simulation_ = std::make_unique<Simulation>(
        effect.plan(), options, [&](const Layout& /*layout*/) { return make_cpu_backend(options.threads); });
}

System::System(std::unique_ptr<Simulation> simulation) : simulation_(std::move(simulation)) {}
System::System(System&& other) noexcept = default;
System& System::operator=(System&& other) noexcept = default;
System::~System() = default;

void System::advance(double seconds) { simulation_->advance(seconds); }
void System::step(std::int64_t steps) { simulation_->step(steps); }
void System::seek(double seconds, const Progress& progress) { simulation_->seek(seconds, progress); }
void System::reset() { simulation_->reset(); }
void System::set_paused(bool paused) { simulation_->paused = paused; }
bool System::paused() const { return simulation_->paused; }
double System::time() const { return simulation_->time(); }
bool System::finished() const { return simulation_->finished(); }
void System::wait() { simulation_->backend().wait(); }
const Effect& System::effect() const { return simulation_->plan().effect; }
void System::set_effect(Effect effect) {
    const ScopedThreadLimit limit(static_cast<int>(simulation_->backend().capabilities().threads));
    simulation_->set_effect(std::move(effect));
}
void System::set_parameter(const std::string& name, const Parameter& value) { simulation_->set_parameter(name, value); }
void System::set_pointer(Vec3 position, bool down) { simulation_->set_pointer(position, down); }
void System::set_transform(const Transform& transform) { simulation_->set_transform(transform, false); }
void System::teleport(const Transform& transform) { simulation_->set_transform(transform, true); }
void System::set_aspect(double aspect) { simulation_->set_aspect(aspect); }
void System::set_heights(const std::string& collider, int columns, int rows, std::span<const float> heights) {
    simulation_->set_heights(collider, columns, rows, heights);
}
void System::emit(const std::string& emitter, const Burst& burst) { simulation_->emit(emitter, burst); }
void System::stir(const Stir& stir) { simulation_->stir(stir); }
Transform System::fluid_transform() const {
    const auto [centre, rotation] = simulation_->fluid_frame().centre();
    return {to_vec3(centre), {rotation.x, rotation.y, rotation.z, rotation.w}};
}
FluidGrid System::read_fluid() { return simulation_->read_fluid(); }
void System::load_fluid(const FluidGrid& grid) { simulation_->load_fluid(grid); }
std::size_t System::alive() { return simulation_->alive(); }
Particles System::read(const ReadOptions& options) { return simulation_->read(options); }
void System::load(const Particles& particles) { simulation_->load(particles); }
View System::view() const { return simulation_->view(); }
std::vector<EmitterStatistics> System::statistics() { return simulation_->statistics(); }
std::vector<Vec3> System::origins() { return simulation_->origins(); }
BackendStatus System::backend() const { return simulation_->backend().status(); }

WorldBox System::bounds() {
    const Box box = simulation_->bounds();
    return {to_vec3(box.low), to_vec3(box.high)};
}

std::vector<EmitterArrays> System::arrays() {
    Backend& backend = simulation_->backend();
    if (!backend.capabilities().host_streams) {
        throw InputError("only a system on the cpu backend has arrays; read() copies from any");
    }
    const JobList live = simulation_->stepped_particles();
    std::vector<EmitterArrays> all(simulation_->layout().emitters.size());
    for (const Job& job : live.jobs) {
        using records::STREAM_POSITION, records::STREAM_VELOCITY;
        const StreamArrays& arrays = *backend.host_slices({live.table, {&job, 1}}).front().arrays;
        const std::size_t capacity = simulation_->layout().emitters[job.emitter].capacity;
        const auto vectors = [&](int stream) {
            const auto axis = [&](std::size_t i) {
                return std::span(reinterpret_cast<const float*>(arrays.words(stream, i)), capacity);
            };
            return std::array{axis(0), axis(1), axis(2)};
        };
        all[job.emitter] = {
            vectors(STREAM_POSITION), vectors(STREAM_VELOCITY), {arrays.words(STREAM_VELOCITY, 3), capacity}, job.live};
    }
    return all;
}

void advance_all(std::span<System* const> systems, double seconds) {
    // Small CPU systems run in parallel with each other. The rest run one at a time, each on all its threads or on its
    // device.
    // The lists are kept between calls to avoid allocating. A call takes them for itself, because the log's callback
    // may call this function again.
    thread_local std::array<std::vector<Simulation*>, 2> spare_lists;
    std::vector<Simulation*> small = std::move(spare_lists[0]);
    std::vector<Simulation*> large = std::move(spare_lists[1]);
    // Use `small` as scratch space to check for null and repeated systems.
    small.assign(systems.size(), nullptr);
    std::ranges::transform(systems, small.begin(),
                           [](System* system) { return system != nullptr ? &system->simulation() : nullptr; });
    if (!std::ranges::is_sorted(small)) {
        std::ranges::sort(small);
    }
    if (std::ranges::adjacent_find(small) != small.end() || (!small.empty() && small.front() == nullptr)) {
        throw InputError("advance_all: a system is null, or is listed twice; list each system once");
    }
    small.clear();
    large.clear();
    // Begin every device's batch before any work, so that the device knows all the systems that will use it.
    std::optional<std::deque<BackendBatch>> batches;
    std::size_t threads = std::numeric_limits<std::size_t>::max();
    std::size_t slots = 0;
    for (System* system : systems) {
        Simulation& simulation = system->simulation();
        const std::size_t own_threads = simulation.backend().capabilities().threads;
        if (own_threads == 0) {
            (batches ? *batches : batches.emplace()).emplace_back(simulation.backend());
        }
        if (own_threads != 0 && fits_one_thread(simulation.layout().slots) && simulation.fluid() == nullptr) {
            small.push_back(&simulation);
            threads = std::min(threads, own_threads);
            slots += simulation.layout().slots;
        } else {
            large.push_back(&simulation);
        }
    }
    for (Simulation* simulation : large) {
        simulation->advance(seconds);
    }
    static Workers workers(0);
    constexpr std::size_t systems_per_task = 16;
    const std::span<Simulation* const> all = small;
    workers.run((all.size() + systems_per_task - 1) / systems_per_task, fits_one_thread(slots) ? 1 : threads,
                [&](std::size_t task, std::size_t /*worker*/) {
                    for (std::size_t i = task * systems_per_task;
                         i < std::min((task + 1) * systems_per_task, all.size()); ++i) {
                        all[i]->advance(seconds);
                    }
                });
    spare_lists = {std::move(small), std::move(large)};
}

const char* version() { return MOTE_VERSION; }

}  // namespace mote
