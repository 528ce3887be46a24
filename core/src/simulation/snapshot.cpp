#include "simulation/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/limits.hpp"
#include "base/memory.hpp"
#include "device/host_streams.hpp"
#include "plan/emitter_block.hpp"
#include "simulation/particle_ids.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

std::array<float, 3> translated(const std::array<float, 3>& position, const dvec3& by) {
    return {narrow(position[0] + by.x), narrow(position[1] + by.y), narrow(position[2] + by.z)};
}

// Reads the live particles in order of id, with a counting sort: one sweep counts them, and a second copies them.
class ParticleReader {
public:
    ParticleReader(Backend& backend, const Population& population, const PassBuilder& builder,
                   const ReadOptions& options)
        : backend_(backend), population_(population), builder_(builder), options_(options) {}

    /// Counts the live particles, and finds where each run of ids starts in the output. The slots of a ring or a child
    /// are already in order of id, and form one run. A count emitter has one run for each generation.
    std::size_t count() {
        for_each_chunk(1U << STREAM_VELOCITY, [&](std::size_t i, uint /*first*/) {
            for (const StreamEntry& entry : streams_[STREAM_VELOCITY]) {
                if (entry.w % 2 != 0) {
                    ++output_index_of(i, entry.w);
                }
            }
        });
        std::size_t total = 0;
        for (auto& run : output_indices_) {
            total += std::exchange(run.second, total);
        }
        return total;
    }

    Particles read() {
        const std::size_t total = count();
        check_host_memory(
            total * (sizeof(Particle) + (options_.styles ? sizeof(Style) : 0) + (options_.looks ? sizeof(Look) : 0)));
        resize_on_huge_pages(particles_.particles, total);
        resize_on_huge_pages(particles_.styles, options_.styles ? total : 0);
        resize_on_huge_pages(particles_.looks, options_.looks ? total : 0);
        for_each_chunk(drawn_streams, [&](std::size_t i, uint first) {
            HostPhysics physics(builder_.bindings(population_, i), {&streams_, 0});
            for (uint index = 0; index < streams_[STREAM_VELOCITY].size(); ++index) {
                if (const uint tag = streams_[STREAM_VELOCITY][index].w; tag % 2 != 0) {
                    physics.storage.index = index;
                    copy_particle(physics, i, first + index, output_index_of(i, tag)++);
                }
            }
        });
        return std::move(particles_);
    }

private:
    // Reads these streams into `streams_`, in chunks that are small enough to stay in the cache, and calls
    // visit(emitter, first slot) for each chunk.
    template <class Visit>
    void for_each_chunk(StreamSet streams, Visit visit) {
        for (std::size_t i = 0; i < population_.states.size(); ++i) {
            index_cache_ = {};
            for (const SlotRange& range : population_.live(i)) {
                for (uint first = range.first; first < range.first + range.count; first += host_chunk_slots) {
                    read_host_streams(backend_, population_.layout, i, streams,
                                      {first, std::min(host_chunk_slots, range.first + range.count - first)}, streams_);
                    visit(i, first);
                }
            }
        }
    }

    // Returns the counter for the run that this tag belongs to. A direct-mapped cache avoids most look-ups in the map.
    std::size_t& output_index_of(std::size_t i, uint tag) {
        const uint run = (population_.features(i) & IS_COUNT) != 0 ? tag : 1;
        auto& [cached_run, output_index] = index_cache_.at(run / 2 % index_cache_.size());
        if (std::exchange(cached_run, run) != run) {
            output_index = &output_indices_[{i, run}];
        }
        return *output_index;
    }

    void copy_particle(HostPhysics& physics, std::size_t i, uint slot, std::size_t at) {
        const Plan& plan = *population_.plan;
        const HostPhysics::Particle p = physics.load_particle(slot);
        const float age = narrow(plan.time.seconds(std::min(physics.end_tick() - p.birth, MAX_AGE_TICKS)));
        particles_.particles[at] = {id_of(population_, i, slot, p.tag >> 1U),
                                    static_cast<uint>(i),
                                    translated(streams_[STREAM_POSITION][physics.storage.index].xyz,
                                               population_.states[i].origin - to_glm(options_.origin)),
                                    streams_[STREAM_VELOCITY][physics.storage.index].xyz,
                                    age,
                                    narrow(p.lifetime == IMMORTAL_TICKS ? forever : plan.time.seconds(p.lifetime))};
        if (options_.styles) {
            const StreamEntry own = physics.has(HAS_STYLE) ? streams_[STREAM_STYLE][physics.storage.index]
                                                           : initial_entry(STREAM_STYLE, {});
            const auto size = std::bit_cast<float>(own.w);
            particles_.styles[at] = {own.xyz, size < 0 ? -size * narrow(peak_size(plan.effect.emitters[i])) : size};
        }
        if (options_.looks) {
            const float life = physics.life_of(p, age);
            const scalar::Real3 color = physics.color_of(p, life);
            particles_.looks[at] = {{color.x, color.y, color.z},
                                    physics.alpha_of(p, life),
                                    physics.intensity_of(p, life),
                                    physics.size_of(p, life),
                                    physics.angle_of(p, life, age)};
        }
    }

    Backend& backend_;
    const Population& population_;
    const PassBuilder& builder_;
    ReadOptions options_;
    HostStreams streams_;
    // For each emitter and run, this holds first the number of particles, and then the next index in the output.
    std::map<std::pair<std::size_t, uint>, std::size_t> output_indices_;
    std::array<std::pair<uint, std::size_t*>, 256> index_cache_{};
    Particles particles_;
};

// Checks a host's particles, and builds their streams in host memory. It changes the backend only after all checks have
// passed.
class ParticleLoader {
public:
    ParticleLoader(const Population& population, std::int64_t now, const Particles& particles)
        : previous_(population),
          next_(population),
          plan_(*next_.plan),
          now_(now),
          particles_(particles),
          indices_by_emitter_(next_.states.size()),
          ids_(next_.states.size()) {}

    Population load(Backend& backend, const PassBuilder& builder) {
        if (!particles_.styles.empty() && particles_.styles.size() != particles_.particles.size()) {
            throw InputError("styles must be empty or as many as the particles");
        }
        for (std::size_t k = 0; k < particles_.particles.size(); ++k) {
            check(k);
            indices_by_emitter_[particles_.particles[k].emitter].push_back(k);
            ids_[particles_.particles[k].emitter].push_back(particles_.particles[k].id);
        }
        slots_ = place_ids(next_, ids_);
        choose_origins();
        next_.update_layout();
        check_host_memory(next_.layout.entries * sizeof(StreamEntry));
        std::vector<HostStreams> streams;
        for (std::size_t i = 0; i < indices_by_emitter_.size(); ++i) {
            streams.push_back(build_streams(i, builder.bindings(next_, i)));
        }
        for (std::size_t i = 0; i < next_.states.size(); ++i) {
            next_.states[i].dropped += drops_in_slots(backend, previous_, i);
        }
        next_.update_layout();
        backend.allocate(next_.layout);
        for (std::size_t i = 0; i < indices_by_emitter_.size(); ++i) {
            for (int stream = 0; stream < STREAM_COUNT; ++stream) {
                if (const std::vector<StreamEntry>& entries = streams[i].at(static_cast<std::size_t>(stream));
                    next_.layout.emitters[i].has(stream) && !entries.empty()) {
                    backend.write(i, stream, 0, entries);
                }
            }
        }
        return std::move(next_);
    }

private:
    static void require(bool condition, std::size_t k, std::string_view message) {
        if (!condition) {
            throw InputError(fmt::format("particle {}: {}", k, message));
        }
    }

    void check(std::size_t k) const {
        const Particle& p = particles_.particles[k];
        const auto finite = [](float x) { return std::abs(x) <= scalar::MAX_MAGNITUDE; };
        require(p.emitter < indices_by_emitter_.size(), k,
                "the effect has no emitter of that index; emitters are numbered from 0");
        require(std::ranges::all_of(p.position, finite) && std::ranges::all_of(p.velocity, finite), k,
                "its position and velocity must be finite, and at most 1e12");
        const bool endless = plan_.effect.emitters[p.emitter].lifetime.max == forever;
        require(p.lifetime == 0 || (p.lifetime >= 0.001F && p.lifetime <= limits::lifetime) ||
                    (endless && p.lifetime == forever),
                k, "its lifetime must be 0 for the emitter's, from 0.001 to 10000, or inf if the emitter's is");
        require(p.age >= 0 && p.age < 15000 && (p.lifetime == 0 || p.age <= p.lifetime), k,
                "its age must be from 0 to its lifetime");
        if (!particles_.styles.empty()) {
            const Style& style = particles_.styles[k];
            require(
                finite(style.size) && std::ranges::all_of(style.color, [&](float x) { return x >= 0 && finite(x); }), k,
                "its colour and size must be finite, and its colour not negative");
        }
    }

    // Moves the origin of a family to its first particle, if that is far away and its root has no births to come.
    void choose_origins() {
        std::vector<bool> chosen(next_.states.size());
        for (const std::size_t i : plan_.order) {
            const std::size_t root = plan_.emitters[i].root;
            const Emitter& emitter = plan_.effect.emitters[root];
            EmitterState& state = next_.states[root];
            if (indices_by_emitter_[i].empty() || chosen[root] || emitter.space == Space::local || emitter.count ||
                BirthSchedule::has_more(emitter, plan_.time, now_ - 1)) {
                continue;
            }
            const auto [x, y, z] = particles_.particles[indices_by_emitter_[i].front()].position;
            const dvec3 first(x, y, plan_.effect.planar ? 0 : z);
            state.origin = is_far(first - state.origin) ? origin_near(first) : state.origin;
            state.origin_held_until = now_ + plan_.emitters[root].family_lifetime;
            chosen[root] = true;
        }
        for (std::size_t i = 0; i < chosen.size(); ++i) {
            next_.states[i].origin = next_.states[plan_.emitters[i].root].origin;
        }
        ++next_.origin_moves;
    }

    // Returns the streams of emitter `i`, with each loaded particle in the slot that its id implies.
    HostStreams build_streams(std::size_t i, const Bindings& bindings) {
        const std::uint64_t capacity = next_.layout.emitters[i].capacity;
        const uint features = next_.features(i);
        const auto& record = record_at<EmitterRecord>(bindings.emitter_block);
        HostStreams streams;
        // A loaded particle may bring a style or a lifetime of its own to any emitter.
        const StreamSet filled = streams_of(features | HAS_STYLE | HAS_ORIGIN) & ~event_streams;
        for (int stream = 0; stream < STREAM_COUNT; ++stream) {
            resize_on_huge_pages(streams.at(static_cast<std::size_t>(stream)), contains(filled, stream) ? capacity : 0);
        }
        std::ranges::fill(streams[STREAM_POSITION], StreamEntry{{}, static_cast<uint>(now_)});
        // Loading clears the parents' counts of impacts, so each child slot has seen all of them.
        std::ranges::fill(streams[STREAM_DROPS], StreamEntry{{1, 0, 0}, 0});
        std::int64_t max_remaining_life = 0;
        for (std::size_t m = 0; m < indices_by_emitter_[i].size(); ++m) {
            const std::size_t k = indices_by_emitter_[i][m];
            const Particle& p = particles_.particles[k];
            const std::uint64_t id = ids_[i][m];
            const uint slot = slots_[i][m];
            const std::uint64_t number = (features & IS_COUNT) != 0 ? id / capacity : id & number_mask;
            require(number <= number_mask && id >> 63U == 0, k,
                    "its id is too large; set every id to 0 to have them numbered");
            require(streams[STREAM_VELOCITY][slot].w == 0, k,
                    "its id needs the same slot as another particle's; use distinct ids, or set every id to 0");
            // A particle needs to store its lifetime only if that differs from the one that its id gives.
            const uint key =
                (features & IS_COUNT) != 0
                    ? scalar::identity_key(slot, static_cast<uint>(number), record.hash_seed_a, record.hash_seed_b)
                    : scalar::identity_key(static_cast<uint>(number),
                                           (features & IS_RING) != 0 ? static_cast<uint>(id >> 31U) : 0,
                                           record.hash_seed_a, record.hash_seed_b);
            const uint default_lifetime = HostPhysics(bindings, {}).random_lifetime(key);
            const bool has_default_lifetime =
                p.lifetime == 0 || p.lifetime == forever || p.lifetime == narrow(plan_.time.seconds(default_lifetime));
            const std::int64_t lifetime = has_default_lifetime ? default_lifetime : plan_.time.ticks(p.lifetime);
            const std::int64_t age = std::min(plan_.time.ticks(p.age), lifetime - 1);
            const Style style = particles_.styles.empty() ? Style{} : particles_.styles[k];
            const std::array<float, 3> position = translated(p.position, -next_.states[i].origin);
            // Position and velocity come from every particle. The other streams start with their initial values.
            for (StreamSet left = filled & ~streams_of(COUNTS_DROPS); left != 0; left &= left - 1) {
                const int stream = std::countr_zero(left);
                streams.at(static_cast<std::size_t>(stream))[slot] = initial_entry(stream, position);
            }
            streams[STREAM_POSITION][slot] = {position, static_cast<uint>(now_ - age)};
            streams[STREAM_VELOCITY][slot] = {p.velocity, static_cast<uint>(number * 2 + 1)};
            streams[STREAM_STYLE][slot] = {style.color, std::bit_cast<uint>(style.size < 0 ? -1.0F : style.size)};
            streams[STREAM_ORIGIN][slot].w = has_default_lifetime ? 0 : static_cast<uint>(lifetime);
            // A loaded velocity includes the flow. A tracer with none starts at rest in the fluid, as a newborn does.
            if ((features & HAS_OWN_VELOCITY) != 0 && p.velocity != std::array<float, 3>{}) {
                streams[STREAM_OWN_VELOCITY][slot] = {p.velocity, std::bit_cast<uint>(1.0F)};
            }
            next_.states[i].extra_features |=
                (particles_.styles.empty() ? 0 : HAS_STYLE) | (has_default_lifetime ? 0 : HAS_ORIGIN);
            MotionBounds loaded{.speed = glm::length(dvec3(p.velocity[0], p.velocity[1], p.velocity[2])),
                                .size = std::max(style.size, 0.0F) * plan_.effect.emitters[i].size_scale};
            loaded.positions.add(dvec3(p.position[0], p.position[1], p.position[2]));
            // Make the bounds infinite for a child, whose birth positions are taken as relative to its parent's, and
            // for a particle that has its own lifetime, which may be of any length.
            loaded.speed = (features & IS_CHILD) != 0 || !has_default_lifetime ? forever : loaded.speed;
            next_.states[i].births.add_once(loaded);
            max_remaining_life = std::max(max_remaining_life, lifetime - age);
        }
        const EmitterPlan& planned = plan_.emitters[i];
        if (next_.is_ring(planned.root) && !indices_by_emitter_[i].empty()) {
            // Give the cohort a birth tick that makes it expire once these particles and all their descendants are
            // dead.
            const std::int64_t family_lifetime = plan_.emitters[planned.root].family_lifetime;
            const bool endless = family_lifetime == Timebase::never;
            next_.states[planned.root].ring.close_cohort(
                endless
                    ? now_
                    : now_ + max_remaining_life + (planned.family_lifetime - planned.max_lifetime) - family_lifetime,
                true);
        }
        return streams;
    }

    const Population& previous_;
    Population next_;
    const Plan& plan_;
    std::int64_t now_;
    const Particles& particles_;
    std::vector<std::vector<std::size_t>> indices_by_emitter_;
    std::vector<std::vector<std::uint64_t>> ids_;
    std::vector<std::vector<std::uint32_t>> slots_;
};

}  // namespace

Particles read_particles(Backend& backend, const Population& population, const PassBuilder& builder,
                         const ReadOptions& options) {
    return ParticleReader(backend, population, builder, options).read();
}

std::size_t count_particles(Backend& backend, const Population& population, const PassBuilder& builder) {
    return ParticleReader(backend, population, builder, {}).count();
}

Population load_particles(Backend& backend, const Population& population, const PassBuilder& builder, std::int64_t now,
                          const Particles& particles) {
    return ParticleLoader(population, now, particles).load(backend, builder);
}

}  // namespace mote
