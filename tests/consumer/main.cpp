// Steps a preset through the public API, and exits with 0 if the expected number of particles is alive.
#include <cstdio>
#include <exception>

#ifdef WITH_RENDER
#include <mote/mote.hpp>
#else
#include <mote/system.hpp>
#endif

int main() try {
    const mote::Effect effect = mote::scale_effect(mote::load_preset("wells"), 10'000);
#ifdef WITH_RENDER
    mote::System system = mote::create_system(effect, {mote::BackendKind::gl}, mote::Context::headless());
#else
    mote::System system(effect);
#endif
    system.advance(0.1);
    return system.read().particles.size() == 10'000 ? 0 : 1;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
