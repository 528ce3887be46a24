#include "bake/flipbook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "bake/flipbook_json.hpp"
#include "base/memory.hpp"

namespace mote::baking {
namespace {

namespace fs = std::filesystem;

constexpr int max_texture_size = 16384;

void check_range(std::string_view name, double value, double low, double high) {
    if (!(value >= low && value <= high)) {
        throw InputError(fmt::format("a bake's {} must be from {} to {}, not {}", name, low, high, value));
    }
}

// Chooses the number of columns. Godot plays every cell of a grid, so a grid with no empty cell is preferred unless it
// is too far from square.
int default_columns(const BakeOptions& options) {
    const int square = static_cast<int>(std::ceil(std::sqrt(options.frames)));
    for (int columns = square; columns * columns <= 4 * options.frames && columns <= max_texture_size / options.width;
         ++columns) {
        if (options.frames % columns == 0) {
            return columns;
        }
    }
    return square;
}

}  // namespace

BakeOptions resolve_options(BakeOptions options, const fs::path& path) {
    if (const std::string extension = extension_of(path); extension != ".png" && extension != ".exr") {
        throw InputError(fmt::format("cannot write {}: a bake's file name must end in .png or .exr", path_text(path)));
    }
    options.sequence = options.sequence || unnumbered_path(path) != path;
    options.premultiplied = options.premultiplied || extension_of(path) == ".exr";
    options.gutter = options.gutter.value_or(options.tile || options.sequence ? 0 : 2);
    check_range("frames", options.frames, 1, 1e6);
    check_range("fps", options.fps, 0.01, 1000);
    check_range("start", options.start.value_or(0), 0, 1e8);
    check_range("supersampling", options.supersample, 1, 8);
    check_range("motion blur", options.motion_blur, 0, 1);
    check_range("normal strength", options.normal_strength, 0, 1000);
    check_range("columns", options.columns, 0, max_texture_size);
    check_range("gutter", *options.gutter, 0, 1024);
    for (const int side : {options.width, options.height}) {
        const int max_side = max_texture_size * (options.tile ? 3 : 4) / 4 / options.supersample;
        check_range(
            fmt::format("size, with a gutter of {} and supersampling of {},", *options.gutter, options.supersample),
            side, 2 * *options.gutter + 1, max_side);
    }
    if (options.sequence && options.columns > 1) {
        throw InputError(
            "numbered frames have no columns; leave the columns unset, or bake an atlas instead of a sequence");
    }
    options.columns = options.sequence ? 1 : options.columns != 0 ? options.columns : default_columns(options);
    const std::int64_t width = std::int64_t{options.columns} * options.width;
    const std::int64_t height = std::int64_t{(options.frames + options.columns - 1) / options.columns} * options.height;
    if (!options.sequence && std::max(width, height) > max_texture_size) {
        throw InputError(fmt::format(
            "the atlas would be {} x {}, and GPUs take at most {} a side: bake fewer or smaller frames, or a sequence",
            width, height, max_texture_size));
    }
    return options;
}

Flipbook::Flipbook(const BakeOptions& options, const fs::path& path, ToneMap tone_map, std::vector<fs::path> inputs)
    : settings{.tone_map = tone_map, .exr = extension_of(path) == ".exr"},
      options_(options),
      files_(options, path, std::move(inputs)),
      rows_(options.sequence ? 1 : (options.frames + options.columns - 1) / options.columns) {
    const int width = options.columns * options.width;
    const int height = rows_ * options.height;
    const std::size_t samples = 4 * static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
    // The PNG encoder needs as much memory again as the image, and the EXR encoder twice as much.
    check_host_memory(files_.kinds().size() * samples * (settings.exr ? 3 * sizeof(float) : 2));
    for (const std::string_view kind : files_.kinds()) {
        maps_.push_back({kind,
                         {width, height, std::vector<std::uint8_t>(settings.exr ? 0 : samples), kind == "color"},
                         {width, height, std::vector<float>(settings.exr ? samples : 0)}});
    }
    if (options.motion) {
        motion_.emplace(files_);
    }
}

Flipbook::~Flipbook() {
    if (encoding_.valid()) {
        encoding_.wait();
    }
}

// Copies a frame's texels into its cell and fills the gutter. A tile's gutter repeats the opposite side. Any other
// gutter repeats the edge, and is transparent in the colour map.
void Flipbook::write_cell(Map& map, const Raster& texels, int frame) const {
    const int cell = options_.sequence ? 0 : frame;
    const int gutter = options_.gutter.value_or(0);
    const glm::vec4 gutter_mask =
        options_.tile || map.kind != "color" ? glm::vec4(1) : glm::vec4(glm::vec3(options_.premultiplied ? 0 : 1), 0);
    for (int y = -gutter; y < texels.height + gutter; ++y) {
        const std::int64_t row = std::int64_t{cell / options_.columns} * options_.height + y + gutter;
        auto at = static_cast<std::size_t>(4 * (row * options_.columns + cell % options_.columns) * options_.width);
        for (int x = -gutter; x < texels.width + gutter; ++x, at += 4) {
            const bool inside = x >= 0 && y >= 0 && x < texels.width && y < texels.height;
            const glm::vec4 texel = inside ? texels.at(x, y) : texels.fetch(x, y, options_.tile) * gutter_mask;
            if (settings.exr) {
                std::copy_n(glm::value_ptr(texel), 4, &map.floats.rgba[at]);
            } else {
                std::copy_n(glm::value_ptr(glm::u8vec4(texel * 255.0F + 0.5F)), 4, &map.bytes.rgba[at]);
            }
        }
    }
}

void Flipbook::save(const Map& map, int frame) const {
    files_.write(files_.name(map.kind, frame), [&](const fs::path& draft) {
        settings.exr ? save_exr(map.floats, draft) : save_png(map.bytes, draft);
    });
}

void Flipbook::store(Map& map, const Raster& texels, int frame) const {
    write_cell(map, texels, frame);
    if (options_.sequence) {
        save(map, frame);
    }
}

void Flipbook::wait_for_encoding() {
    if (encoding_.valid()) {
        encoding_.get();
    }
}

void Flipbook::add(Frame frame) {
    wait_for_encoding();
    encoding_ = std::async(std::launch::async, [this, drawn = std::move(frame), number = frames_added_++] {
        const Raster color = color_texels(drawn, options_, settings);
        clear_ = clear_ && !shows_anything(color, options_, settings);
        store(maps_[0], color, number);
        if (options_.normals) {
            store(maps_[1], normal_texels(drawn.relief, options_), number);
        }
        if (motion_) {
            motion_->add(drawn);
        }
    });
}

bool Flipbook::is_clear() {
    wait_for_encoding();
    return clear_;
}

std::vector<fs::path> Flipbook::finish(std::string_view loop_kind, const Progress& progress) {
    wait_for_encoding();
    for (int frame = 0; frame < options_.frames && motion_; ++frame) {
        if (progress) {
            progress(1.0 * frame / options_.frames);
        }
        settings.motion_scale = motion_->scale();
        store(maps_.back(), motion_texels(motion_->read(frame), settings), frame);
    }
    std::vector<std::future<void>> saving;
    for (std::size_t i = 0; i < maps_.size() && !options_.sequence; ++i) {
        saving.push_back(std::async(std::launch::async, [this, i] { save(maps_[i], 0); }));
    }
    std::ranges::for_each(saving, &std::future<void>::get);
    FlipbookFacts facts{rows_, settings.exr, loop_kind, settings.motion_scale};
    for (const Map& map : maps_) {
        facts.files.emplace_back(map.kind, files_.name(map.kind, 0));
    }
    files_.write(files_.json_name(), [&](const fs::path& draft) {
        OutputFile json(draft);
        json.write(format_flipbook_json(options_, facts));
        json.commit();
    });
    if (progress) {
        progress(1);
    }
    return files_.commit();
}

}  // namespace mote::baking
