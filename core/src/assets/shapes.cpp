#include "assets/shapes.hpp"

#include <algorithm>
#include <bit>
#include <mote/error.hpp>

#include "base/geometry.hpp"
#include "base/memory.hpp"

namespace mote {
namespace {

// Builds a table from which a random 32-bit word picks an element in proportion to its weight. The table holds the
// cumulative distribution, scaled to 2^32, followed by the elements' values. Elements of no weight are left out. The
// weights are computed twice, so that a large table is built with no memory beyond its own.
template <class WeightOf, class ValuesOf>
Asset discrete_distribution(std::size_t count, WeightOf weight_of, ValuesOf values_of, const char* empty_message) {
    Asset asset;
    double total = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double weight = weight_of(i);
        total += weight;
        asset.element_count += weight > 0 ? 1 : 0;
    }
    if (asset.element_count == 0) {
        throw InputError(empty_message);
    }
    const std::size_t words = asset.element_count * (1 + std::tuple_size_v<decltype(values_of(0))>);
    check_host_memory(words * sizeof(std::uint32_t));
    asset.words.resize(words);
    std::uint32_t* threshold = asset.words.data();
    std::uint32_t* element = threshold + asset.element_count;
    const double scale = 0x1p32 / total;
    double before = 0;
    for (std::size_t i = 0; i < count; ++i) {
        if (const double weight = weight_of(i); weight > 0) {
            *threshold++ = static_cast<std::uint32_t>(std::min(before * scale, 0x1p32 - 1));
            before += weight;
            for (const double value : values_of(i)) {
                *element++ = std::bit_cast<std::uint32_t>(narrow(value));
            }
        }
    }
    return asset;
}

}  // namespace

Asset mesh_asset(const Mesh& mesh) {
    const auto corner = [&](std::size_t triangle, std::size_t k) {
        const std::array<float, 3>& p = mesh.positions[mesh.triangles[triangle].at(k)];
        return dvec3(p[0], p[1], p[2]);
    };
    const auto area_of = [&](std::size_t i) {
        return glm::length(glm::cross(corner(i, 1) - corner(i, 0), corner(i, 2) - corner(i, 0)));
    };
    double max_distance = 0;
    const auto values_of = [&](std::size_t i) {
        const dvec3 a = corner(i, 0);
        const dvec3 b = corner(i, 1) - a;
        const dvec3 c = corner(i, 2) - a;
        max_distance = std::max({max_distance, glm::length(a), glm::length(a + b), glm::length(a + c)});
        return std::array{a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z};
    };
    Asset asset = discrete_distribution(
        mesh.triangles.size(), area_of, values_of,
        "it is not an OBJ file with faces that have area; export the mesh as OBJ, with its faces");
    asset.max_magnitude = max_distance;
    return asset;
}

Asset image_asset(const Image16& image) {
    const auto values_of = [&](std::size_t i) {
        const auto linear = [&](std::size_t channel) {
            return linear_from_srgb(image.rgba[4 * i + channel] / 65535.0);
        };
        const std::size_t row = image.height - 1 - i / image.width;
        return std::array{static_cast<double>(i % image.width), static_cast<double>(row), linear(0), linear(1),
                          linear(2)};
    };
    Asset asset = discrete_distribution(
        image.width * image.height, [&](std::size_t i) { return image.rgba[4 * i + 3]; }, values_of,
        "every pixel is transparent; give some pixels an alpha above 0");
    asset.grid.columns = image.width;
    asset.grid.rows = image.height;
    return asset;
}

}  // namespace mote
