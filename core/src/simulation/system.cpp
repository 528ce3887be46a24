#include "cpu/cpu_backend.hpp"
#include "simulation/simulation.hpp"

namespace mote {

System::System(Effect effect, const SystemOptions& options) {
    if (options.backend != BackendKind::automatic && options.backend != BackendKind::cpu) {
        throw InputError("System's constructor runs on the CPU: use create_system() for another backend");
    }
    simulation_ =
        std::make_unique<Simulation>(std::move(effect), options, std::make_unique<CpuBackend>(options.threads));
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
void System::set_effect(Effect effect) { simulation_->set_effect(std::move(effect)); }
void System::set_parameter(const std::string& name, const Parameter& value) { simulation_->set_parameter(name, value); }
void System::set_pointer(Vec3 position, bool down) { simulation_->set_pointer(position, down); }
void System::set_transform(const Transform& transform) { simulation_->set_transform(transform, false); }
void System::teleport(const Transform& transform) { simulation_->set_transform(transform, true); }
void System::set_aspect(double aspect) { simulation_->set_aspect(aspect); }
void System::set_heights(const std::string& collider, int columns, int rows, std::span<const float> heights) {
    simulation_->set_heights(collider, columns, rows, heights);
}
void System::emit(const std::string& emitter, const Burst& burst) { simulation_->emit(emitter, burst); }
Particles System::read(const ReadOptions& options) { return simulation_->read(options); }
void System::load(const Particles& particles) { simulation_->load(particles); }
View System::view() const { return simulation_->view(); }
std::vector<EmitterStatistics> System::statistics() { return simulation_->statistics(); }
BackendStatus System::backend() const { return simulation_->backend().status(); }

}  // namespace mote
