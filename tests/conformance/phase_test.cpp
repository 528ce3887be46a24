// Tests that a backend runs a pass as the list of phases that it is.
#include <fmt/format.h>

#include "simulation/simulation.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

// The table still describes the last step, so each step phase moves the particles by that step again.
TEST_P(Conformance, EveryPhaseOfAPassRunsOverItsOwnJobs) {
    // The CPU runs ahead only in a large system.
    const int count = GetParam() == BackendKind::cpu ? 40'000 : 100;
    for (const bool reads_other_slots : {false, true}) {
        System system =
            make(fmt::format("step_rate = 8\nemitter = [{{ count = {0}, lifetime = inf, velocity = [8, 0, 0] }},"
                             "{{ count = {0}, lifetime = inf, velocity = [0, 8, 0] }}]",
                             count));
        system.step();
        Simulation& simulation = system.simulation();
        const JobList live = simulation.frame_snapshot().live;
        const std::array phases{Phase{Kernel::step, live.jobs}, Phase{Kernel::move_state, live.jobs},
                                Phase{Kernel::step, live.jobs.last(1), reads_other_slots}};
        const Pass pass{.table = live.table, .phases = phases, .more_follow = true};
        EXPECT_EQ(pass.can_run_ahead(), !reads_other_slots);
        simulation.backend().run(pass);
        simulation.backend().run(pass);
        const std::vector<Particle> all = system.read().particles;
        ASSERT_EQ(all.size(), 2 * count);
        const auto error = [](const Particle& p) {
            return glm::distance(position(p), p.emitter == 0 ? dvec3(3, 0, 0) : dvec3(0, 5, 0));
        };
        EXPECT_LT(max_of(all, error), 1e-5);
    }
}

}  // namespace
}  // namespace mote::test
