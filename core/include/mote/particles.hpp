// Copies of particles, as System::read() returns and System::load() takes them, and their files.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

namespace mote {

/// One particle's state, in world space. A local-space particle's velocity excludes its emitter's.
struct Particle {
    std::uint64_t id = 0;             ///< Identifies the particle within its emitter.
    std::uint32_t emitter = 0;        ///< An index into Effect::emitters.
    std::array<float, 3> position{};  ///< In the effect's units of length.
    std::array<float, 3> velocity{};  ///< In units/s.
    float age = 0;                    ///< Seconds since birth.
    float lifetime = 0;               ///< In seconds, or infinity. When loading, 0 takes the emitter's.
    bool operator==(const Particle&) const = default;
};

/// A particle's own colour and size, which modify its emitter's.
struct Style {
    /// Linear RGB that multiplies the emitter's colour.
    std::array<float, 3> color{1, 1, 1};
    /// Replaces the peak of the emitter's size curve, in units. When loading, a negative size takes the emitter's.
    float size = -1;
    bool operator==(const Style&) const = default;
};

/// A particle's current appearance, with its emitter's curves and its own Style applied.
struct Look {
    std::array<float, 3> color{};  ///< Linear RGB, not multiplied by `intensity` or `alpha`.
    float alpha = 0;               ///< Opacity, from 0 to 1.
    float intensity = 0;           ///< Multiplies the colour.
    float size = 0;                ///< The diameter, in units.
    float angle = 0;               ///< The sprite's angle, in degrees.
};

/// Parallel arrays: `styles` and `looks` are each either empty or as long as `particles`.
struct Particles {
    std::vector<Particle> particles;
    std::vector<Style> styles;
    std::vector<Look> looks;
};

/// Reports the fraction of long work that is done, from 0 to 1. It is called periodically on the caller's thread, and
/// is not kept after the call that takes it. It may be empty. It may throw to cancel the work, and the exception then
/// reaches the caller.
using Progress = std::function<void(double)>;

enum class DumpFormat { csv, npy, ply };

/// Returns the format that the path's extension names: .csv, .npy or .ply, in any case. Throws InputError for any
/// other.
DumpFormat dump_format(const std::filesystem::path& path);
/// Writes particles atomically, in the format that dump_format() gives. CSV and NPY files include any styles, and PLY
/// files any looks. Throws Error if the file cannot be written.
void save_particles(const Particles& particles, const std::filesystem::path& path, const Progress& progress = {});
/// Passes the bytes that save_particles() would write in this format to `write`, in order.
void write_particles(const Particles& particles, DumpFormat format, const std::function<void(std::string_view)>& write,
                     const Progress& progress = {});
/// Reads an NPY file with named columns, as save_particles() writes. Only x, y and z are required, and columns of other
/// names are ignored. The file may instead hold a plain array, whose rows are (x, y), (x, y, z) or
/// (x, y, z, vx, vy, vz). Throws InputError if the file cannot be read.
Particles load_particles(const std::filesystem::path& path);

}  // namespace mote
