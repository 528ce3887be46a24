#include "assets/assets.hpp"

#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "assets/terrain.hpp"
#include "base/diagnostics.hpp"
#include "base/embedded.hpp"
#include "base/geometry.hpp"
#include "base/limits.hpp"
#include "base/recent_cache.hpp"
#include "effect/named_files.hpp"
#include "io/file.hpp"
#include "io/file_stamp.hpp"
#include "io/png.hpp"

namespace mote {
namespace {

// Builds a table from which a random 32-bit word picks an element in proportion to its weight. The table holds the
// cumulative distribution, scaled to 2^32, followed by the elements' values.
class DiscreteDistribution {
public:
    void add(double weight, std::initializer_list<double> values) {
        if (weight > 0) {
            weights_.push_back(weight);
            for (const double value : values) {
                elements_.push_back(std::bit_cast<std::uint32_t>(narrow(value)));
            }
        }
    }

    [[nodiscard]] Asset finish(const char* empty_message) const {
        if (weights_.empty()) {
            throw InputError(empty_message);
        }
        const double scale = 0x1p32 / std::accumulate(weights_.begin(), weights_.end(), 0.0);
        Asset asset;
        asset.element_count = static_cast<std::uint32_t>(weights_.size());
        double before = 0;
        for (const double weight : weights_) {
            asset.words.push_back(static_cast<std::uint32_t>(std::min(before * scale, 0x1p32 - 1)));
            before += weight;
        }
        asset.words.insert(asset.words.end(), elements_.begin(), elements_.end());
        return asset;
    }

private:
    std::vector<double> weights_;
    std::vector<std::uint32_t> elements_;
};

// Parses an OBJ file into triangles that are weighted by area. Each is stored as one vertex and two edges.
Asset mesh_asset(const std::string& text) {
    tinyobj::ObjReader reader;
    if (!reader.ParseFromString(text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text, "")) {
        throw InputError(reader.Error().substr(0, reader.Error().find('\n')));
    }
    // tinyobjloader skips a polygon that has a missing vertex, and reports that only as a warning.
    if (reader.Warning().find("Vertex indices out of bounds") != std::string::npos) {
        throw InputError("a face names a vertex that does not exist; check the faces' indices");
    }
    const std::vector<float>& coordinates = reader.GetAttrib().vertices;
    const auto vertex = [&](const tinyobj::index_t& index) {
        const std::size_t at = 3 * static_cast<std::size_t>(index.vertex_index);
        if (index.vertex_index < 0 || at >= coordinates.size()) {
            throw InputError("a face names a vertex that does not exist; check the faces' indices");
        }
        return dvec3(checked_sample(coordinates[at]), checked_sample(coordinates[at + 1]),
                     checked_sample(coordinates[at + 2]));
    };
    DiscreteDistribution triangles;
    std::size_t count = 0;
    double max_distance = 0;
    for (const tinyobj::shape_t& shape : reader.GetShapes()) {
        const std::vector<tinyobj::index_t>& indices = shape.mesh.indices;
        count += indices.size() / 3;
        if (count > limits::asset_samples) {
            throw InputError(fmt::format("the limit is {} triangles; simplify the mesh", limits::asset_samples));
        }
        for (std::size_t i = 0; i + 2 < indices.size(); i += 3) {
            const dvec3 a = vertex(indices[i]);
            const dvec3 b = vertex(indices[i + 1]) - a;
            const dvec3 c = vertex(indices[i + 2]) - a;
            max_distance = std::max({max_distance, glm::length(a), glm::length(a + b), glm::length(a + c)});
            triangles.add(glm::length(glm::cross(b, c)), {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z});
        }
    }
    Asset asset =
        triangles.finish("it is not an OBJ file with faces that have area; export the mesh as OBJ, with its faces");
    asset.max_magnitude = max_distance;
    return asset;
}

// Decodes a PNG file into pixels that are weighted by alpha. Each is stored as its column, its row counted from the
// bottom, and its linear colour.
Asset image_asset(const std::string& bytes) {
    const Image16 image = decode_png(bytes);
    DiscreteDistribution pixels;
    const std::uint16_t* pixel = image.rgba.data();
    for (std::size_t row = image.height; row-- > 0;) {
        for (std::size_t column = 0; column < image.width; ++column, pixel += 4) {
            const auto linear = [&](int i) { return pixel[3] == 0 ? 0 : linear_from_srgb(pixel[i] / 65535.0); };
            pixels.add(pixel[3],
                       {static_cast<double>(column), static_cast<double>(row), linear(0), linear(1), linear(2)});
        }
    }
    Asset asset = pixels.finish("every pixel is transparent; give some pixels an alpha above 0");
    asset.grid.columns = image.width;
    asset.grid.rows = image.height;
    return asset;
}

// Returns the bytes of a built-in file, or else of a file from the host's callback if there is one, or else from disk.
std::string read_asset_file(const std::string& file, const Origin& origin) {
    if (!is_built_in(file) && origin.read_file) {
        std::optional<std::string> bytes = (*origin.read_file)(file);
        if (!bytes || bytes->size() > limits::asset_bytes) {
            throw InputError(
                fmt::format("the host has no file '{}' of at most {} MiB; check the name, and what read_file returns",
                            file, limits::asset_bytes >> 20U));
        }
        return std::move(*bytes);
    }
    if (!is_built_in(file)) {
        return read_file(resolve_file_name(file, origin.directory), limits::asset_bytes);
    }
    const std::span<const EmbeddedFile> files = preset_files();
    const auto found =
        std::ranges::find(files, std::string_view(file).substr(built_in_prefix.size()), &EmbeddedFile::name);
    if (found == files.end()) {
        throw InputError(
            fmt::format("there is no built-in file '{}'; check the name, or give the path of your own file", file));
    }
    return std::string(found->bytes);
}

Asset parse_asset(AssetKind kind, const std::string& bytes, bool npy, Axes axes) {
    if (kind == AssetKind::mesh || kind == AssetKind::image) {
        return kind == AssetKind::mesh ? mesh_asset(bytes) : image_asset(bytes);
    }
    if (kind == AssetKind::texture) {
        return {.texture = decode_texture(bytes)};
    }
    if (kind == AssetKind::vectors) {
        return grid_asset(in_mote_axes(npy ? parse_npy_vectors(bytes) : parse_fga(bytes), axes));
    }
    return grid_asset(npy ? parse_npy_heights(bytes) : parse_png_heights(bytes));
}

// A decoded file, and what is needed to tell whether the file still holds the same bytes.
class LoadedFile {
public:
    LoadedFile(Asset decoded, std::string_view bytes) : asset(std::move(decoded)), digest_(digest_of(bytes)) {}

    [[nodiscard]] bool came_from(std::string_view bytes) const { return digest_ == digest_of(bytes); }

    // Records where those bytes were last found: on disk, in a file that had this stamp just before, or by a callback.
    void set_source(const std::optional<FileStamp>& stamp, const std::shared_ptr<const ReadFile>& reader) const {
        const std::scoped_lock lock(mutex_);
        stamp_ = stamp;
        reader_ = reader;
    }

    [[nodiscard]] bool has_stamp(const FileStamp& stamp) const {
        const std::scoped_lock lock(mutex_);
        return stamp_ == stamp;
    }

    [[nodiscard]] bool has_reader(const std::shared_ptr<const ReadFile>& reader) const {
        const std::scoped_lock lock(mutex_);
        return !reader_.owner_before(reader) && !reader.owner_before(reader_);
    }

    const Asset asset;

private:
    using Digest = std::pair<std::size_t, std::size_t>;
    static Digest digest_of(std::string_view bytes) { return {bytes.size(), std::hash<std::string_view>()(bytes)}; }

    Digest digest_;
    mutable std::mutex mutex_;
    mutable std::optional<FileStamp> stamp_;
    mutable std::weak_ptr<const ReadFile> reader_;
};

// A later callback of the host's may have an earlier one's address, which LoadedFile::has_reader() reveals.
using FileKey = std::tuple<AssetKind, Axes, const ReadFile*, std::string>;

RecentCache<FileKey, LoadedFile>& file_cache() {
    static RecentCache<FileKey, LoadedFile> cache(std::size_t{512} << 20U);
    return cache;
}

}  // namespace

Asset grid_asset(Grid grid) {
    Asset asset;
    asset.max_sample = std::ranges::max(grid.samples);
    asset.max_magnitude = std::max(asset.max_sample, -std::ranges::min(grid.samples));
    asset.words.resize(grid.samples.size());
    std::ranges::transform(std::exchange(grid.samples, {}), asset.words.begin(),
                           [](float x) { return std::bit_cast<std::uint32_t>(x); });
    asset.grid = std::move(grid);
    return asset;
}

std::shared_ptr<const Asset> load_asset(AssetKind kind, const std::string& file, const Origin& origin, Axes axes) {
    const bool built_in = is_built_in(file);
    const ReadFile* host = built_in ? nullptr : origin.read_file.get();
    const bool on_disk = !built_in && host == nullptr;
    const std::filesystem::path path = on_disk ? resolve_file_name(file, origin.directory) : text_path(file);
    const FileKey key(kind, axes, host, path_text(path));
    const std::optional<FileStamp> stamp = on_disk ? settled_stamp(path) : std::nullopt;
    auto [loaded, in_use] = file_cache().find(key);
    if (loaded &&
        (built_in || (on_disk ? stamp && loaded->has_stamp(*stamp) : in_use && loaded->has_reader(origin.read_file)))) {
        return {loaded, &loaded->asset};
    }
    const bool generated = built_in && kind == AssetKind::texture;
    const std::string bytes = generated ? "" : read_asset_file(file, origin);
    if (!loaded || !loaded->came_from(bytes)) {
        if (generated) {
            loaded = std::make_shared<const LoadedFile>(Asset{.texture = generate_texture(file)}, bytes);
        } else {
            try {
                loaded = std::make_shared<const LoadedFile>(
                    parse_asset(kind, bytes, extension_of(path) == ".npy", axes), bytes);
            } catch (const InputError& error) {
                throw InputError(fmt::format("{}: {}", file, error.what()));
            }
        }
        file_cache().insert(key, loaded, loaded->asset.bytes());
    }
    loaded->set_source(stamp, origin.read_file);
    return {loaded, &loaded->asset};
}

void clear_asset_cache() {
    file_cache().release();
    clear_terrain_cache();
}

}  // namespace mote
