// Writes particles as CSV, NPY or PLY, and reads them from NPY.
#include "io/dump.hpp"

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mote/values.hpp>

#include "base/diagnostics.hpp"
#include "base/memory.hpp"
#include "base/workers.hpp"
#include "io/file.hpp"
#include "io/npy.hpp"
#include "portable/scalar.hpp"

namespace mote {
namespace {

using Column = NpyArray::Column;

// The columns in file order: two integers, a particle's floats from `first_float`, and a style's from `first_style`.
constexpr std::array<std::string_view, 14> column_names{"emitter", "id",  "x",        "y", "z", "vx", "vy",
                                                        "vz",      "age", "lifetime", "r", "g", "b",  "size"};
constexpr std::size_t first_float = 2;
constexpr std::size_t first_style = 10;

// The rows that one task reads or formats.
constexpr std::size_t rows_per_chunk = 8192;

// Returns pointers to a particle's floats, in the order of `column_names`.
template <class ParticleType>
auto floats_of(ParticleType& p) {
    return std::array{&p.position[0], &p.position[1], &p.position[2], &p.velocity[0],
                      &p.velocity[1], &p.velocity[2], &p.age,         &p.lifetime};
}

template <class StyleType>
auto style_floats_of(StyleType& style) {
    return std::array{&style.color[0], &style.color[1], &style.color[2], &style.size};
}

template <class Value>
void append_bytes(fmt::memory_buffer& out, const Value& value) {
    out.resize(out.size() + sizeof value);
    std::memcpy(out.end() - sizeof value, &value, sizeof value);
}

std::string header_of(const Particles& all, DumpFormat format) {
    const std::span columns(column_names.data(), all.styles.empty() ? first_style : column_names.size());
    if (format == DumpFormat::csv) {
        return fmt::format("{}\n", fmt::join(columns, ","));
    }
    if (format == DumpFormat::npy) {
        std::vector<Column> types{{"emitter", 'u', 4}, {"id", 'u', 8}};
        for (const std::string_view name : columns.subspan(first_float)) {
            types.push_back({std::string(name), 'f', 4});
        }
        return npy_header(types, std::array{all.particles.size()});
    }
    // PLY has no 64-bit integers, so the id is written as two 32-bit halves.
    return fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float {}\n"
        "property uint emitter\nproperty uint id\nproperty uint id_high\n{}end_header\n",
        all.particles.size(), fmt::join(columns.subspan(first_float, first_style - first_float), "\nproperty float "),
        all.looks.empty() ? ""
                          : "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                            "property uchar alpha\nproperty float size\n");
}

void append_ply_row(fmt::memory_buffer& out, const Particles& all, std::size_t i) {
    for (const float* value : floats_of(all.particles[i])) {
        append_bytes(out, *value);
    }
    append_bytes(out, all.particles[i].emitter);
    append_bytes(out, all.particles[i].id);
    if (!all.looks.empty()) {
        const Look& look = all.looks[i];
        for (const float channel : {scalar::encode_srgb(look.color[0]), scalar::encode_srgb(look.color[1]),
                                    scalar::encode_srgb(look.color[2]), look.alpha}) {
            append_bytes(out, static_cast<std::uint8_t>(scalar::to_uint(scalar::saturate(channel) * 255 + 0.5F)));
        }
        append_bytes(out, look.size);
    }
}

// Appends one particle as a line of CSV or as an NPY item.
void append_row(fmt::memory_buffer& out, const Particles& all, std::size_t i, DumpFormat format) {
    const Particle& p = all.particles[i];
    const bool csv = format == DumpFormat::csv;
    const auto append_floats = [&](const auto& floats) {
        for (const float* value : floats) {
            csv ? static_cast<void>(fmt::format_to(fmt::appender(out), FMT_COMPILE(",{}"), *value))
                : append_bytes(out, *value);
        }
    };
    if (csv) {
        fmt::format_to(fmt::appender(out), FMT_COMPILE("{},{}"), p.emitter, p.id);
    } else {
        append_bytes(out, p.emitter);
        append_bytes(out, p.id);
    }
    append_floats(floats_of(p));
    if (!all.styles.empty()) {
        append_floats(style_floats_of(all.styles[i]));
    }
    if (csv) {
        out.push_back('\n');
    }
}

// Where one of a particle's values lies in an array. Particle i has it in item `i * stride + offset`.
struct Source {
    const Column* column = nullptr;  // It is null if the array lacks the value.
    std::size_t stride = 1;
    std::size_t offset = 0;
};

// Finds each of `column_names` in an array, by its name or, in a plain array, by its place in the row.
std::array<Source, column_names.size()> sources_in(const NpyArray& array) {
    std::array<Source, column_names.size()> sources{};
    if (array.columns.front().name.empty()) {
        const std::size_t width = array.shape.size() == 2 ? array.shape[1] : 0;
        if (width != 2 && width != 3 && width != 6) {
            throw InputError(
                fmt::format("its shape is ({}); give (N, 2) or (N, 3) for positions, (N, 6) for positions "
                            "and velocities, or named columns as `mote dump` writes",
                            fmt::join(array.shape, ", ")));
        }
        for (std::size_t k = 0; k < width; ++k) {
            sources.at(first_float + k) = {array.columns.data(), width, k};
        }
        return sources;
    }
    std::vector<std::string_view> names;
    for (const Column& column : array.columns) {
        names.push_back(column.name);
        if (const auto name = std::ranges::find(column_names, column.name); name != column_names.end()) {
            sources.at(static_cast<std::size_t>(name - column_names.begin())).column = &column;
        }
    }
    for (std::size_t k = first_float; k < first_float + 3; ++k) {
        if (sources.at(k).column == nullptr) {
            throw InputError(fmt::format("it needs the columns x, y and z, and has {}", fmt::join(names, ", ")));
        }
    }
    return sources;
}

Particles particles_of(const NpyArray& array) {
    const auto sources = sources_in(array);
    const auto has = [](const Source& source) { return source.column != nullptr; };
    const std::size_t count = array.count / sources[first_float].stride;
    Particles all;
    resize_on_huge_pages(all.particles, count);
    all.styles.resize(std::ranges::any_of(std::span(sources).subspan(first_style), has) ? count : 0);
    const auto read_row = [&](std::size_t i) {
        const auto fill = [&](const auto& floats, std::size_t first) {
            for (std::size_t k = 0; k < floats.size(); ++k) {
                if (const Source& source = sources.at(first + k); has(source)) {
                    const double value = array.as_double(i * source.stride + source.offset, *source.column);
                    // A huge value becomes an infinity explicitly, because converting it to float could overflow.
                    *floats.at(k) = static_cast<float>(std::abs(value) > 1e30 ? value * forever : value);
                }
            }
        };
        Particle& p = all.particles[i];
        p.emitter =
            has(sources[0])
                ? static_cast<std::uint32_t>(std::min<std::uint64_t>(array.as_unsigned(i, *sources[0].column), ~0U))
                : 0;
        p.id = has(sources[1]) ? array.as_unsigned(i, *sources[1].column) : 0;
        fill(floats_of(p), first_float);
        if (!all.styles.empty()) {
            fill(style_floats_of(all.styles[i]), first_style);
        }
    };
    parallel_for((count + rows_per_chunk - 1) / rows_per_chunk, [&](std::size_t chunk) {
        for (std::size_t i = chunk * rows_per_chunk; i < std::min((chunk + 1) * rows_per_chunk, count); ++i) {
            read_row(i);
        }
    });
    return all;
}

}  // namespace

DumpFormat dump_format(const std::filesystem::path& path) {
    const std::string extension = extension_of(path);
    if (extension != ".csv" && extension != ".npy" && extension != ".ply") {
        throw InputError(fmt::format("cannot write {}: a dump ends in .csv, .npy or .ply", path_text(path)));
    }
    return extension == ".csv" ? DumpFormat::csv : extension == ".npy" ? DumpFormat::npy : DumpFormat::ply;
}

void write_particles(const Particles& particles, DumpFormat format, const std::function<void(std::string_view)>& write,
                     const Progress& progress) {
    const std::size_t count = particles.particles.size();
    if ((!particles.styles.empty() && particles.styles.size() != count) ||
        (!particles.looks.empty() && particles.looks.size() != count)) {
        throw InputError("styles and looks must be empty or as many as the particles");
    }
    write(header_of(particles, format));
    // Format a batch of chunks in parallel, and then write them in order.
    std::vector<fmt::memory_buffer> chunks(16);
    for (std::size_t first = 0; first < count; first += rows_per_chunk * chunks.size()) {
        parallel_for(chunks.size(), [&](std::size_t k) {
            chunks[k].clear();
            for (std::size_t i = first + k * rows_per_chunk; i < std::min(first + (k + 1) * rows_per_chunk, count);
                 ++i) {
                format == DumpFormat::ply ? append_ply_row(chunks[k], particles, i)
                                          : append_row(chunks[k], particles, i, format);
            }
        });
        for (const fmt::memory_buffer& chunk : chunks) {
            write({chunk.data(), chunk.size()});
        }
        if (progress) {
            progress(static_cast<double>(first) / static_cast<double>(count));
        }
    }
}

void save_particles(const Particles& particles, const std::filesystem::path& path, const Progress& progress) {
    const DumpFormat format = dump_format(path);
    OutputFile file(path);
    write_particles(
        particles, format, [&](std::string_view bytes) { file.write(bytes); }, progress);
    file.commit();
}

Particles parse_particles(std::string_view bytes) { return particles_of(parse_npy(bytes)); }

Particles load_particles(const std::filesystem::path& path) {
    constexpr std::size_t max_bytes = std::size_t{16} << 30U;
    const std::string bytes = read_file(path, max_bytes);
    return naming_file(path_text(path), [&] { return parse_particles(bytes); });
}

}  // namespace mote
