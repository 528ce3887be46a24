// Converts between a fluid's arrays and the public FluidGrid, and saves a FluidGrid as an NPY file.
#include <fmt/format.h>

#include <algorithm>
#include <mote/files.hpp>

#include "effect/queries.hpp"
#include "fluid/solver.hpp"
#include "io/npy.hpp"

namespace mote {
namespace {

// An `axis` argument names the axis whose faces hold the samples, or is `centres` for samples at the cells' centres.
constexpr int centres = -1;

// Returns the number of samples along each axis. Faces number one more than cells along their own axis.
std::array<std::size_t, 3> extent_of(const std::array<int, 3>& cells, int axis) {
    const auto along = [&](int i) {
        return static_cast<std::size_t>(cells.at(static_cast<std::size_t>(i))) + (i == axis ? 1 : 0);
    };
    return {along(0), along(1), along(2)};
}

std::size_t sample_count(const std::array<int, 3>& cells, int axis) {
    const auto [columns, rows, layers] = extent_of(cells, axis);
    return columns * rows * layers;
}

// Reverses the packing of the make_normals kernel.
std::array<float, 3> unpack_normal(std::uint32_t word) {
    const float x = (static_cast<float>(word & 0xffffU) - 32768) / 32767;
    const float y = (static_cast<float>(word >> 16U) - 32768) / 32767;
    return {x, y, std::sqrt(std::max(1 - x * x - y * y, 0.0F))};
}

}  // namespace

// Copies an array into `staging_`, and calls visit(index, word) for each sample there. The visitor may change the word.
template <class Visit>
void FluidSolver::visit_array(const float* array, int axis, Visit visit) const {
    staging_.resize(arrays_.array_words);
    memory_->read(array - arrays_.origin_words, std::as_writable_bytes(std::span(staging_)));
    const auto [columns, rows, layers] = extent_of(shape.cells, axis);
    const int* stride = arrays_.levels[0].stride;
    for (std::size_t row = 0; row < rows * layers; ++row) {
        float* line = &staging_[arrays_.origin_words + row % rows * static_cast<std::size_t>(stride[1]) +
                                row / rows * static_cast<std::size_t>(stride[2])];
        for (std::size_t x = 0; x < columns; ++x) {
            visit(row * columns + x, line[x]);
        }
    }
}

void FluidSolver::fetch_normals(GlField& field) const {
    field.row_words = static_cast<std::size_t>(arrays_.levels[0].stride[1]);
    const std::size_t words = field.row_words * static_cast<std::size_t>(shape.cells[1]);
    field.buffer = memory_->copy_to_gl(arrays_.normals, words);
    if (field.buffer == 0) {
        field.words.resize(words);
        memory_->read(arrays_.normals, std::as_writable_bytes(std::span(field.words)));
    }
}

records::ProjectionReport FluidSolver::report() const {
    records::ProjectionReport found{};
    memory_->read(arrays_.report, std::as_writable_bytes(std::span(&found, 1)));
    return found;
}

std::vector<float> FluidSolver::residuals() const {
    const records::ProjectionReport latest = report();
    return {latest.residuals, latest.residuals + latest.summary.residual_count};
}

FluidGrid FluidSolver::read(const Plan& plan) const {
    const double rate = plan.effect.step_rate;
    const records::ProjectionReport::Summary latest = report().summary;
    FluidGrid grid{.cells = shape.cells,
                   .cell_size = cell_size_of(*plan.effect.fluid),
                   .divergence_before = latest.divergence_before * rate,
                   .divergence_after = latest.divergence_after * rate,
                   .cycles = latest.cycles};
    check_host_memory(12 * sizeof(float) * sample_count(shape.cells, centres));
    const auto values = [&](const float* array, int axis, double scale, double offset = 0) {
        std::vector<float> all(sample_count(shape.cells, axis));
        visit_array(array, axis, [&](std::size_t i, float word) { all[i] = narrow(word * scale + offset); });
        return all;
    };
    const double speed = grid.cell_size * rate;
    for (std::size_t axis = 0; axis < static_cast<std::size_t>(shape.dimensions); ++axis) {
        grid.velocity.at(axis) = values(arrays_.fields.at(axis), static_cast<int>(axis), speed);
    }
    grid.density = values(arrays_.fields[records::DENSITY], centres, 1);
    grid.temperature = values(arrays_.fields[records::HEAT], centres, 1, plan.effect.fluid->ambient);
    grid.pressure = values(arrays_.levels[0].pressure, centres, speed * speed);
    if (shape.surface) {
        grid.height = values(arrays_.heights[0], centres, 1);
        visit_array(arrays_.normals, centres, [&](std::size_t /*i*/, float word) {
            grid.normal.push_back(unpack_normal(std::bit_cast<std::uint32_t>(word)));
        });
    }
    return grid;
}

void FluidSolver::load(const Plan& plan, const FluidGrid& grid) {
    if (grid.cells != shape.cells) {
        throw InputError(
            fmt::format("the grid has {} x {} x {} cells, but the fluid has {} x {} x {}; start from the grid that "
                        "read_fluid returns",
                        grid.cells[0], grid.cells[1], grid.cells[2], shape.cells[0], shape.cells[1], shape.cells[2]));
    }
    // One array to upload. The stored value is (value - offset) / scale.
    struct FieldUpload {
        std::string_view name;
        const std::vector<float>& values;
        float* array;
        int axis;
        double scale;
        double offset;
    };
    const double speed = cell_size_of(*plan.effect.fluid) * plan.effect.step_rate;
    const std::array<FieldUpload, 8> uploads{
        {{"x velocity", grid.velocity[0], arrays_.fields[0], 0, speed, 0},
         {"y velocity", grid.velocity[1], arrays_.fields[1], 1, speed, 0},
         {"z velocity", grid.velocity[2], shape.dimensions == 3 ? arrays_.fields[2] : nullptr, 2, speed, 0},
         {"density", grid.density, arrays_.fields[records::DENSITY], centres, 1, 0},
         {"temperature", grid.temperature, arrays_.fields[records::HEAT], centres, 1, plan.effect.fluid->ambient},
         {"pressure", grid.pressure, arrays_.levels[0].pressure, centres, speed * speed, 0},
         {"height", grid.height, arrays_.heights[0], centres, 1, 0},
         {"height", grid.height, arrays_.heights[1], centres, 1, 0}}};
    // Validate every array before writing any, so that an error leaves the fluid unchanged.
    for (const FieldUpload& upload : uploads) {
        if (!upload.values.empty() && upload.values.size() != sample_count(shape.cells, upload.axis)) {
            throw InputError(fmt::format("the grid's {} has {} samples, and needs {} or none", upload.name,
                                         upload.values.size(), sample_count(shape.cells, upload.axis)));
        }
        if (!std::ranges::all_of(upload.values, [&](float x) { return std::abs(x / upload.scale) <= 1e15; })) {
            throw InputError(
                fmt::format("the grid's {} holds a value that is not finite, or is far too large; replace that value",
                            upload.name));
        }
    }
    for (const FieldUpload& upload : uploads) {
        if (upload.array != nullptr && !upload.values.empty()) {
            visit_array(upload.array, upload.axis, [&](std::size_t i, float& word) {
                word = narrow((upload.values[i] - upload.offset) / upload.scale);
                carries_scalars_ =
                    carries_scalars_ ||
                    (word != 0 && (&upload.values == &grid.density || &upload.values == &grid.temperature));
            });
            memory_->write(upload.array - arrays_.origin_words, std::as_bytes(std::span(staging_)));
        }
    }
    configured_ = false;
    origin_ = Origin::loaded;
}

void FluidSolver::take_over(const Plan& plan, const FluidSolver& previous, const Plan& previous_plan) {
    stirs_ = previous.stirs_;
    if (shape.cells != previous.shape.cells) {
        return;
    }
    load(plan, previous.read(previous_plan));
    origin_ = previous.origin_;
    implicit_viscosity_ = previous.implicit_viscosity_ && shape.dimensions == previous.shape.dimensions;
    if (implicit_viscosity_) {
        staging_.resize(arrays_.array_words);
        previous.memory_->read(previous.arrays_.viscous_pressure - arrays_.origin_words,
                               std::as_writable_bytes(std::span(staging_)));
        memory_->write(arrays_.viscous_pressure - arrays_.origin_words, std::as_bytes(std::span(staging_)));
    }
}

void save_grid(const FluidGrid& grid, const std::filesystem::path& path) {
    const auto [columns, rows, layers] = extent_of(grid.cells, centres);
    const std::size_t count = columns * rows * layers;
    const auto fits = [&](const auto& values, int axis) { return values.size() == sample_count(grid.cells, axis); };
    const bool surface = !grid.height.empty();
    if (!fits(grid.velocity[0], 0) || !fits(grid.velocity[1], 1) ||
        !(fits(grid.velocity[2], 2) || grid.velocity[2].empty()) || !fits(grid.density, centres) ||
        !fits(grid.temperature, centres) || !fits(grid.pressure, centres) ||
        (surface && !(fits(grid.height, centres) && fits(grid.normal, centres)))) {
        throw InputError(
            "the grid's arrays do not match its cells; give each array one sample for each cell, and each velocity "
            "array one more along its own axis");
    }
    std::vector<NpyArray::Column> names{{"vx"},         {"vy"},     {"vz"}, {"density"}, {"temperature"}, {"pressure"},
                                        {"divergence"}, {"height"}, {"nx"}, {"ny"},      {"nz"}};
    names.resize(surface ? names.size() : 7);
    OutputFile file(path);
    file.write(npy_header(names, std::array{layers, rows, columns}));
    std::vector<float> line;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = i / columns;
        // Find the cell's lower face in each velocity array, and the stride from there to its upper face.
        const std::array<std::size_t, 3> lower{i + row, i + row / rows * columns, i};
        const std::array<std::size_t, 3> step{1, columns, columns * rows};
        double outflow = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::vector<float>& faces = grid.velocity.at(axis);
            const double low = faces.empty() ? 0 : faces[lower.at(axis)];
            const double high = faces.empty() ? 0 : faces[lower.at(axis) + step.at(axis)];
            line.push_back(narrow((low + high) / 2));
            outflow += high - low;
        }
        line.insert(line.end(),
                    {grid.density[i], grid.temperature[i], grid.pressure[i], narrow(outflow / grid.cell_size)});
        if (surface) {
            line.insert(line.end(), {grid.height[i], grid.normal[i][0], grid.normal[i][1], grid.normal[i][2]});
        }
        if ((i + 1) % columns == 0) {
            file.write({reinterpret_cast<const char*>(line.data()), line.size() * sizeof(float)});
            line.clear();
        }
    }
    file.commit();
}

}  // namespace mote
