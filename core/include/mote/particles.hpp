#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

namespace mote {

/// In world space. A local-space particle's velocity leaves out its emitter's.
struct Particle {
    std::uint64_t id = 0;
    std::uint32_t emitter = 0;
    std::array<float, 3> position{};
    std::array<float, 3> velocity{};
    float age = 0;
    float lifetime = 0;  ///< when loading, 0 takes the emitter's
    bool operator==(const Particle&) const = default;
};

/// A particle's own colour, which multiplies its emitter's, and its own size, which replaces the peak of its
/// emitter's size curve.
struct Style {
    std::array<float, 3> color{1, 1, 1};
    float size = -1;  ///< when loading, a negative size takes the emitter's
    bool operator==(const Style&) const = default;
};

/// A particle as it is drawn now.
struct Look {
    std::array<float, 3> color{};  ///< linear, before intensity
    float alpha = 0;
    float intensity = 0;
    float size = 0;
    float angle = 0;
};

/// `styles` and `looks` are either empty or as long as `particles`.
struct Particles {
    std::vector<Particle> particles;
    std::vector<Style> styles;
    std::vector<Look> looks;
};

/// Called now and then during long work, with the share that is done. It may throw to stop the work.
using Progress = std::function<void(double)>;

enum class DumpFormat { csv, npy, ply };

/// By the extension. Throws InputError for any other.
DumpFormat dump_format(const std::filesystem::path& path);
/// The file appears whole or not at all. CSV and NPY get any styles, and PLY any looks.
void save_particles(const Particles& particles, const std::filesystem::path& path, const Progress& progress = {});
/// Reads an NPY file with named columns, as save_particles writes. Only x, y and z are required.
Particles load_particles(const std::filesystem::path& path);

}  // namespace mote
