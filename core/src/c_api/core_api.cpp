// The part of the C API that needs no OpenGL. The rest is in render/src/c_api.cpp.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "c_api/handles.hpp"
#include "io/file.hpp"

using namespace mote;     // NOLINT(google-build-using-namespace)
using namespace mote::c;  // NOLINT(google-build-using-namespace)

namespace {

// The message is kept in a fixed array, so that recording a failure never allocates.
thread_local std::array<char, 2048> last_error{};

Vec3 vector_of(const double* v, const char* name) { return {non_null(v, name)[0], v[1], v[2]}; }
Quaternion rotation_of(const double* q) { return q != nullptr ? Quaternion{q[0], q[1], q[2], q[3]} : Quaternion{}; }

}  // namespace

mote_status mote::c::record_failure() noexcept {
    const auto record = [](const char* message, mote_status status) {
        std::snprintf(last_error.data(), last_error.size(), "%s", message);
        return status;
    };
    try {
        throw;
    } catch (const InputError& error) {
        return record(error.what(), MOTE_BAD_INPUT);
    } catch (const std::bad_alloc&) {
        return record("out of memory", MOTE_FAILED);
    } catch (const std::exception& error) {
        return record(error.what(), MOTE_FAILED);
    } catch (...) {
        return record("a callback threw an exception; catch it inside the callback", MOTE_FAILED);
    }
}

std::vector<System*> mote::c::systems_of(mote_system* const* handles, std::size_t count) {
    std::vector<System*> systems(count);
    for (std::size_t i = 0; i < count; ++i) {
        systems[i] = &system_of(non_null(handles, "systems")[i]);
    }
    return systems;
}

const char* mote_version() { return version(); }
const char* mote_last_error() { return last_error.data(); }

void mote_set_log(void (*log)(const char*, void*), void* user) {
    catch_errors([&] {
        set_log(log != nullptr ? Log([=](const std::string& message) { log(message.c_str(), user); }) : Log());
    });
}

mote_effect* mote_effect_load(const char* path) {
    return create_handle<mote_effect>([&] { return load_effect(text_path(non_null(path, "path"))); });
}

mote_effect* mote_effect_preset(const char* name) {
    return create_handle<mote_effect>([&] { return load_preset(non_null(name, "name")); });
}

mote_effect* mote_effect_parse(const char* text, mote_read_file read, void* user) {
    return create_handle<mote_effect>([&] {
        Effect effect = parse_effect(non_null(text, "text"));
        if (read != nullptr) {
            effect.origin.read_file = std::make_shared<const ReadFile>([=](const std::string& name) {
                std::size_t size = 0;
                const void* bytes = read(name.c_str(), &size, user);
                return bytes != nullptr
                           ? std::optional<std::string>(std::in_place, static_cast<const char*>(bytes), size)
                           : std::nullopt;
            });
        }
        return effect;
    });
}

mote_status mote_effect_scale(mote_effect* effect, int64_t particles) {
    return catch_errors([&] { effect->effect = scale_effect(non_null(effect, "effect")->effect, particles); });
}

mote_status mote_effect_set_seed(mote_effect* effect, uint32_t seed) {
    return catch_errors([&] { non_null(effect, "effect")->effect.seed = seed; });
}

void mote_effect_destroy(mote_effect* effect) { delete effect; }

mote_system* mote_system_create_cpu(const mote_effect* effect, int threads) {
    return create_handle<mote_system>([&] { return System(non_null(effect, "effect")->effect, {.threads = threads}); });
}

void mote_system_destroy(mote_system* system) { delete system; }

mote_status mote_advance(mote_system* system, double seconds) {
    return catch_errors([&] { system_of(system).advance(seconds); });
}

mote_status mote_advance_all(mote_system* const* systems, size_t count, double seconds) {
    return catch_errors([&] { advance_all(systems_of(systems, count), seconds); });
}

mote_status mote_seek(mote_system* system, double seconds) {
    return catch_errors([&] { system_of(system).seek(seconds); });
}

mote_status mote_set_effect(mote_system* system, const mote_effect* effect) {
    return catch_errors([&] { system_of(system).set_effect(non_null(effect, "effect")->effect); });
}

mote_status mote_set_parameter(mote_system* system, const char* name, const double* values, int count) {
    return catch_errors([&] {
        if (count != 1 && count != 3) {
            throw InputError("a parameter has 1 value or 3; pass a count of 1 for a number, or 3 for a vector");
        }
        system_of(system).set_parameter(non_null(name, "name"), count == 1 ? Parameter(*non_null(values, "values"))
                                                                           : Parameter(vector_of(values, "values")));
    });
}

mote_status mote_set_pointer(mote_system* system, const double position[3], int down) {
    return catch_errors([&] { system_of(system).set_pointer(vector_of(position, "position"), down != 0); });
}

mote_status mote_set_transform(mote_system* system, const double position[3], const double rotation[4], int teleport) {
    return catch_errors([&] {
        const Transform transform{vector_of(position, "position"), rotation_of(rotation)};
        teleport != 0 ? system_of(system).teleport(transform) : system_of(system).set_transform(transform);
    });
}

mote_status mote_set_heights(mote_system* system, const char* collider, int columns, int rows, const float* heights) {
    return catch_errors([&] {
        const auto count = static_cast<std::size_t>(std::max(columns, 0)) * static_cast<std::size_t>(std::max(rows, 0));
        system_of(system).set_heights(non_null(collider, "collider"), columns, rows,
                                      {non_null(heights, "heights"), count});
    });
}

mote_burst mote_default_burst() { return {1, {0, 0, 0}, {0, 0, 0, 1}, {0, 0, 0}, 1, {1, 1, 1}}; }

mote_status mote_emit(mote_system* system, const char* emitter, const mote_burst* burst) {
    return catch_errors([&] {
        const mote_burst& b = *non_null(burst, "burst");
        system_of(system).emit(non_null(emitter, "emitter"), {b.count,
                                                              vector_of(b.position, ""),
                                                              rotation_of(b.rotation),
                                                              vector_of(b.velocity, ""),
                                                              b.scale,
                                                              {b.tint[0], b.tint[1], b.tint[2]}});
    });
}

mote_status mote_stir(mote_system* system, const double position[3], double radius, double strength,
                      const double velocity[3], const double* density, const double* temperature) {
    return catch_errors([&] {
        const auto optional = [](const double* value) {
            return value != nullptr ? std::optional(*value) : std::nullopt;
        };
        system_of(system).stir({vector_of(position, "position"), radius, strength,
                                velocity != nullptr ? std::optional(vector_of(velocity, "")) : std::nullopt,
                                optional(density), optional(temperature)});
    });
}

mote_status mote_read_fluid(mote_system* system, mote_fluid* fluid) {
    return catch_errors([&] {
        const FluidGrid grid = system_of(system).read_fluid();
        const auto copy = [](const auto& values, float* to) {
            if (to != nullptr) {
                std::ranges::copy(std::as_bytes(std::span(values)), reinterpret_cast<std::byte*>(to));
            }
        };
        non_null(fluid, "fluid")->cell_size = grid.cell_size;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            fluid->cells[axis] = grid.cells.at(axis);
            copy(grid.velocity.at(axis), fluid->velocity[axis]);
        }
        copy(grid.density, fluid->density);
        copy(grid.temperature, fluid->temperature);
        copy(grid.pressure, fluid->pressure);
        copy(grid.height, fluid->height);
        copy(grid.normal, fluid->normal);
    });
}

mote_status mote_get_state(mote_system* system, mote_state* state) {
    return catch_errors([&] {
        System& s = system_of(system);
        const auto [low, high] = s.bounds();
        *non_null(state, "state") = {s.time(), {low.x, low.y, low.z}, {high.x, high.y, high.z}, 0, 0,
                                     0,        s.finished() ? 1 : 0};
        for (const EmitterStatistics& emitter : s.statistics()) {
            state->slots += emitter.active;
            state->dropped += emitter.dropped;
            ++state->emitters;
        }
    });
}

mote_status mote_read(mote_system* system, mote_particle* particles, size_t capacity, size_t* alive) {
    return catch_errors([&] {
        const Particles all = capacity != 0 ? system_of(system).read({.looks = true}) : Particles{};
        *non_null(alive, "alive") = capacity != 0 ? all.particles.size() : system_of(system).alive();
        for (std::size_t i = 0; i < std::min(capacity, *alive); ++i) {
            const Particle& p = all.particles[i];
            const Look& look = all.looks[i];
            non_null(particles, "particles")[i] = {p.id,
                                                   p.emitter,
                                                   {p.position[0], p.position[1], p.position[2]},
                                                   {p.velocity[0], p.velocity[1], p.velocity[2]},
                                                   p.age,
                                                   p.lifetime,
                                                   {look.color[0] * look.intensity, look.color[1] * look.intensity,
                                                    look.color[2] * look.intensity, look.alpha},
                                                   look.size,
                                                   look.angle};
        }
    });
}

mote_status mote_get_origins(mote_system* system, double* origins, size_t count) {
    return catch_errors([&] {
        const std::vector<Vec3> all = system_of(system).origins();
        if (count > all.size() || (count != 0 && origins == nullptr)) {
            throw InputError(
                fmt::format("the effect has {} emitters, so `origins` needs room for 3 numbers for each of "
                            "at most that many",
                            all.size()));
        }
        for (std::size_t i = 0; i < count; ++i) {
            std::ranges::copy(std::array{all[i].x, all[i].y, all[i].z}, origins + 3 * i);
        }
    });
}

mote_status mote_get_arrays(mote_system* system, mote_arrays* arrays, size_t count) {
    return catch_errors([&] {
        fill_per_emitter(system_of(system).arrays(), arrays, count, [](const EmitterArrays& from, mote_arrays& to) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                to.position[axis] = from.position.at(axis).data();
                to.velocity[axis] = from.velocity.at(axis).data();
            }
            to.tag = from.tag.data();
        });
    });
}
