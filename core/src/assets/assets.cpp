#include "assets/assets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "assets/shapes.hpp"
#include "assets/terrain.hpp"
#include "base/diagnostics.hpp"
#include "base/embedded.hpp"
#include "base/limits.hpp"
#include "base/recent_cache.hpp"
#include "effect/named_files.hpp"
#include "io/file.hpp"
#include "io/file_stamp.hpp"
#include "io/npy.hpp"

namespace mote {
namespace {

std::string read_from_disk(const std::string& file, const std::filesystem::path& directory) {
    const std::filesystem::path path = resolve_file_name(file, directory);
    const bool has_drive = file.find(':') == 1 && !text_path(file).has_root_name();
    if (std::error_code missing; has_drive && !std::filesystem::exists(path, missing)) {
        throw InputError(fmt::format(
            "cannot read {}: it is on a Windows drive; put the file near the effect, and give a relative path", file));
    }
    return read_file(path, limits::asset_bytes);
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
        return read_from_disk(file, origin.directory);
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

Asset parse_asset(AssetKind kind, const std::string& bytes, Axes axes) {
    if (kind == AssetKind::mesh || kind == AssetKind::image) {
        return kind == AssetKind::mesh ? mesh_asset(parse_obj(bytes)) : image_asset(decode_picture(bytes));
    }
    if (kind == AssetKind::texture) {
        return {.texture = decode_texture(bytes)};
    }
    if (kind == AssetKind::vectors) {
        return grid_asset(in_mote_axes(is_from_numpy(bytes) ? parse_npy_vectors(bytes) : parse_fga(bytes), axes));
    }
    return grid_asset(is_from_numpy(bytes) ? parse_npy_heights(bytes) : parse_picture_heights(bytes));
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
        loaded = std::make_shared<const LoadedFile>(
            generated ? Asset{.texture = generate_texture(file)}
                      : naming_file(file, [&] { return parse_asset(kind, bytes, axes); }),
            bytes);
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
