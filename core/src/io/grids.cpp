#include "io/grids.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <mote/error.hpp>

#include "base/limits.hpp"
#include "io/npy.hpp"
#include "io/picture.hpp"
#include "io/text.hpp"

namespace mote {
namespace {

void check_size(double columns, double rows, double layers, double min_side) {
    if (std::min(columns, rows) < min_side || layers < 1 ||
        columns * rows * layers > static_cast<double>(limits::asset_samples)) {
        throw InputError(fmt::format("its grid is {} x {} x {}; it needs at least {} a side, and at most {} samples",
                                     columns, rows, layers, min_side, limits::asset_samples));
    }
}

Grid sized_grid(std::size_t columns, std::size_t rows, std::size_t layers, double min_side) {
    check_size(static_cast<double>(columns), static_cast<double>(rows), static_cast<double>(layers), min_side);
    Grid grid;
    grid.columns = columns;
    grid.rows = rows;
    grid.layers = layers;
    return grid;
}

// Reads the numbers of an FGA file in turn. Commas and white space separate them.
class FgaReader {
public:
    explicit FgaReader(std::string_view text) : text_(utf8_text(text)) {}

    bool has_more() {
        at_ = std::min(text_.find_first_not_of(separators, at_), text_.size());
        return at_ < text_.size();
    }

    float next() {
        if (!has_more()) {
            fail("it ends before its grid is full; check the size on its first line");
        }
        const std::size_t end = std::min(text_.find_first_of(separators, at_), text_.size());
        const double value = parse_number(text_.substr(at_, end - at_)).value_or(NAN);
        if (!(std::abs(value) <= 1e9)) {
            fail(fmt::format("'{}' is not a number from -1e9 to 1e9",
                             text_.substr(at_, std::min<std::size_t>(end - at_, 40))));
        }
        at_ = end;
        return static_cast<float>(value);
    }

    Vec3 triple() { return {next(), next(), next()}; }

    [[noreturn]] void fail(const std::string& message) const {
        throw InputError(fmt::format("line {}: {}", std::ranges::count(text_.substr(0, at_), '\n') + 1, message));
    }

private:
    static constexpr std::string_view separators = ", \t\r\n";
    std::string_view text_;
    std::size_t at_ = 0;
};

}  // namespace

float checked_sample(double value) {
    if (!(std::abs(value) <= 1e9)) {
        throw InputError(fmt::format("it holds {}; values must be from -1e9 to 1e9", value));
    }
    return static_cast<float>(value);
}

Grid parse_fga(std::string_view text) {
    FgaReader numbers(text);
    const Vec3 size = numbers.triple();
    if (size != Vec3{std::floor(size.x), std::floor(size.y), std::floor(size.z)}) {
        numbers.fail("the grid's size must be whole numbers");
    }
    check_size(size.x, size.y, size.z, 1);
    Grid grid = sized_grid(static_cast<std::size_t>(size.x), static_cast<std::size_t>(size.y),
                           static_cast<std::size_t>(size.z), 1);
    grid.low = numbers.triple();
    grid.high = numbers.triple();
    const auto valid_extent = [](double low, double high, double samples) {
        return high - low > 1e-6 || (high == low && samples == 1);
    };
    if (!valid_extent(grid.low.x, grid.high.x, size.x) || !valid_extent(grid.low.y, grid.high.y, size.y) ||
        !valid_extent(grid.low.z, grid.high.z, size.z)) {
        numbers.fail("the maximum corner must lie beyond the minimum corner");
    }
    const std::size_t count = 3 * grid.columns * grid.rows * grid.layers;
    // A number takes at least two bytes, so a short file cannot force a large allocation by claiming a large grid.
    grid.samples.reserve(std::min(count, text.size() / 2));
    std::generate_n(std::back_inserter(grid.samples), count, [&] { return numbers.next(); });
    if (numbers.has_more()) {
        numbers.fail("it has more vectors than its grid; check the size on its first line");
    }
    return grid;
}

Grid parse_npy_vectors(std::string_view bytes) {
    const NpyArray array = parse_npy(bytes);
    const std::size_t rank = array.shape.size();
    if (array.columns.size() != 1 || (rank != 3 && rank != 4) || (array.shape.back() != 2 && array.shape.back() != 3)) {
        throw InputError(
            fmt::format("its shape is ({}); a vector field is (nz, ny, nx, 3) or (ny, nx, 2), of plain numbers",
                        fmt::join(array.shape, ", ")));
    }
    Grid grid = sized_grid(array.shape[rank - 2], array.shape[rank - 3], rank == 4 ? array.shape[0] : 1, 1);
    const std::size_t components = array.shape.back();
    grid.samples.resize(array.count / components * 3);
    for (std::size_t i = 0; i < array.count; ++i) {
        grid.samples[i / components * 3 + i % components] = checked_sample(array.as_double(i, array.columns[0]));
    }
    return grid;
}

// X is unchanged. Y and Z are swapped if the file has Z up, and the new Z is negated where the result would be
// mirrored.
Grid in_mote_axes(Grid field, Axes axes) {
    if (axes == Axes::mote) {
        return field;
    }
    const bool swapped = axes != Axes::unity;
    const bool reversed = axes != Axes::unreal;
    const auto convert = [&](const Vec3& v) {
        return Vec3{v.x, swapped ? v.z : v.y, (swapped ? v.y : v.z) * (reversed ? -1 : 1)};
    };
    Grid grid{field.columns,
              swapped ? field.layers : field.rows,
              swapped ? field.rows : field.layers,
              convert(field.low),
              convert(field.high),
              {},
              swapped ? 1 : 2};
    if (reversed) {
        std::swap(grid.low.z, grid.high.z);
    }
    grid.samples.reserve(field.samples.size());
    for (std::size_t row = 0; row < grid.rows * grid.layers; ++row) {
        const std::size_t y = row % grid.rows;
        const std::size_t z = reversed ? grid.layers - 1 - row / grid.rows : row / grid.rows;
        const float* from = &field.samples[3 * field.columns * (swapped ? y * field.rows + z : z * field.rows + y)];
        for (std::size_t x = 0; x < grid.columns; ++x, from += 3) {
            const Vec3 v = convert({from[0], from[1], from[2]});
            grid.samples.insert(grid.samples.end(),
                                {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)});
        }
    }
    return grid;
}

Grid parse_npy_heights(std::string_view bytes) {
    const NpyArray array = parse_npy(bytes);
    if (array.columns.size() != 1 || array.shape.size() != 2) {
        throw InputError(fmt::format("its shape is ({}); a height field is (rows, columns), of plain numbers",
                                     fmt::join(array.shape, ", ")));
    }
    Grid grid = sized_grid(array.shape[1], array.shape[0], 1, 2);
    grid.samples.reserve(array.count);
    for (std::size_t i = 0; i < array.count; ++i) {
        grid.samples.push_back(checked_sample(array.as_double(i, array.columns[0])));
    }
    return grid;
}

Grid parse_picture_heights(std::string_view bytes) {
    const Image16 image = decode_picture(bytes);
    Grid grid = sized_grid(image.width, image.height, 1, 2);
    grid.samples.reserve(image.width * image.height);
    for (std::size_t i = 0; i < image.rgba.size(); i += 4) {
        // The weights are whole numbers, so that a grey pixel keeps its exact value.
        const double luma = (2126.0 * image.rgba[i] + 7152.0 * image.rgba[i + 1] + 722.0 * image.rgba[i + 2]) / 10000;
        grid.samples.push_back(static_cast<float>(luma) / 65535);
    }
    return grid;
}

}  // namespace mote
