#include "raster/canvas.hpp"

#include "effect/queries.hpp"

namespace mote {

Canvas::Canvas(std::size_t width, std::size_t height, int threads)
    : width_(width),
      height_(height),
      band_count_((height + Band::rows - 1) / Band::rows),
      workers_(threads),
      scratch_(workers_.size()) {}

int Canvas::atlas_index_of(const Plan& plan, std::size_t emitter, bool colored) {
    const EmitterPlan& planned = plan.emitters[emitter];
    const std::shared_ptr<const Texture>& texture = plan.textures[planned.texture];
    const SpriteAtlas atlas{
        &mipmaps_.get({&texture, 1}, [&] { return Mipmaps(*texture); }), static_cast<int>(planned.columns),
        static_cast<int>(planned.rows),
        static_cast<int>(plan.effect.emitters[emitter].sprite.frames.value_or(planned.columns * planned.rows)),
        colored};
    if (atlases_.empty() || atlases_.back() != atlas) {
        atlases_.push_back(atlas);
    }
    return static_cast<int>(atlases_.size()) - 1;
}

// Any worker may get the largest task, so all of them reserve room for it, up to a limit. Beyond the limit, a worker
// grows its memory only when it gets such a task.
void Canvas::reserve_scratch() {
    const std::size_t count = std::min(std::bit_ceil(2 * max_task_sprites_), std::size_t{1} << 18U);
    for (Scratch& scratch : scratch_) {
        scratch.sprites.reserve(count);
        scratch.sort.reserve(count);
        scratch.pixels.reserve(2 * stride() * (Band::rows + 1));
    }
}

void Canvas::add_sprites(const Plan& plan, std::span<const Slice> slices, bool untextured,
                         const records::ViewUniforms& view, const float* depths) {
    batches_.resize(std::max(batches_.size(), batches_used_ + slices.size()));
    for (std::size_t i = 0; i < slices.size(); ++i) {
        max_task_sprites_ = std::max<std::size_t>(max_task_sprites_, slices[i].slots.count + 64);
        const std::size_t emitter = slices[i].emitter;
        batches_[batches_used_ + i].atlas_index =
            untextured || has_plain_dot_sprite(plan.effect.emitters[emitter])
                ? -1
                : atlas_index_of(plan, emitter, view.output_kind == records::OUTPUT_LIGHT);
    }
    reserve_scratch();
    workers_.run(slices.size(), slices.size(), [&](std::size_t i, std::size_t worker) {
        std::vector<ScreenSprite>& projected = scratch_[worker].sprites;
        Batch& batch = batches_[batches_used_ + i];
        grow_to_fit(projected, slices[i].slots.count + 64);
        batch.sprites.fill(
            {projected.data(), project_sprites(slices[i], view, depths, batch.atlas_index, projected.data())}, height_);
    });
    batches_used_ += slices.size();
}

void Canvas::add_ribbons(const Simulation& simulation, std::span<const Slice> slices,
                         std::map<std::size_t, RibbonHistory>& histories, const records::ViewUniforms& view) {
    ribbons_.resize(std::max(ribbons_.size(), ribbons_used_ + slices.size()));
    for (std::size_t i = 0; i < slices.size(); ++i) {
        if (i == 0 || slices[i].emitter != slices[i - 1].emitter) {
            histories[slices[i].emitter].advance(simulation, slices[i].emitter, view.since_step);
        }
        for (Scratch& scratch : scratch_) {
            grow_to_fit(scratch.ribbons, slices[i].slots.count);
        }
    }
    workers_.run(slices.size(), slices.size(),
                 [&](std::size_t i, std::size_t /*worker*/) { histories.at(slices[i].emitter).record(slices[i]); });
    workers_.run(slices.size(), slices.size(), [&](std::size_t i, std::size_t worker) {
        std::vector<ScreenRibbon>& projected = scratch_[worker].ribbons;
        const std::size_t count = project_ribbons(slices[i], view, histories.at(slices[i].emitter), projected);
        ribbons_[ribbons_used_ + i].fill({projected.data(), count}, height_);
    });
    ribbons_used_ += slices.size();
}

void Canvas::clear() {
    batches_used_ = ribbons_used_ = 0;
    atlases_.clear();
    mipmaps_.purge();
}

// Gathers the band's sprites into `scratch`, and returns their indices from far to near. Only the top 22 bits of the
// band's range of depth keys are sorted on, which takes two radix passes.
std::span<const std::uint32_t> Canvas::sort_band(std::size_t band, Scratch& scratch) const {
    std::size_t count = 0;
    for (const Batch& batch : std::span(batches_).first(batches_used_)) {
        const std::span<const ScreenSprite> binned = batch.sprites.in_band(band);
        grow_to_fit(scratch.sprites, count + binned.size());
        std::ranges::copy(binned, scratch.sprites.data() + std::exchange(count, count + binned.size()));
    }
    std::uint32_t min_key = ~0U;
    std::uint32_t max_key = 0;
    for (const ScreenSprite& sprite : std::span(scratch.sprites).first(count)) {
        min_key = std::min(min_key, sprite.depth_key);
        max_key = std::max(max_key, sprite.depth_key);
    }
    constexpr unsigned digits = 2;
    constexpr int kept_bits = digits * RadixSort::digit_bits;
    const int dropped_bits = std::max(static_cast<int>(std::bit_width(max_key - min_key)) - kept_bits, 0);
    return scratch.sort.sort<digits>(count, [&](const auto& add) {
        for (std::uint32_t i = 0; i < count; ++i) {
            add((scratch.sprites[i].depth_key - min_key) >> dropped_bits, i);
        }
    });
}

void Canvas::draw(const DrawnLight& drawn, bool clear_first) {
    for (std::size_t band = 0; band < band_count_; ++band) {
        std::size_t count = 0;
        for (const Batch& batch : std::span(batches_).first(batches_used_)) {
            count += batch.sprites.in_band(band).size();
        }
        max_task_sprites_ = std::max(max_task_sprites_, count);
    }
    reserve_scratch();
    workers_.run(band_count_, band_count_ / 4, [&](std::size_t band, std::size_t worker) {
        Scratch& scratch = scratch_[worker];
        const std::size_t top = band * Band::rows;
        const std::size_t rows = std::min<std::size_t>(Band::rows, height_ - top);
        const std::size_t stride = this->stride();
        const std::size_t surface_offset = drawn.surface != nullptr ? stride * (Band::rows + 1) : 0;
        const auto for_each_row = [&](const auto& copy) {
            for (std::size_t y = 0; y < rows; ++y) {
                const std::size_t first = 4 * width_ * (height_ - 1 - top - y);
                copy(drawn.light + first, &scratch.pixels[y * stride]);
                if (drawn.surface != nullptr) {
                    copy(drawn.surface + first, &scratch.pixels[surface_offset + y * stride]);
                }
            }
        };
        const std::span<const std::uint32_t> order = sort_band(band, scratch);
        // Copy the band's rows into the scratch memory, blend there, and copy them back.
        scratch.pixels.resize(surface_offset + stride * (Band::rows + 1));
        for_each_row([&](const float* in_picture, float* in_band) {
            clear_first ? std::fill_n(in_band, 4 * width_, 0.0F) : std::copy_n(in_picture, 4 * width_, in_band);
        });
        const Band pixels{scratch.pixels.data(),        stride,        static_cast<int>(width_), static_cast<int>(top),
                          static_cast<int>(top + rows), surface_offset};
        for (const BandBins<ScreenRibbon>& ribbons : std::span(ribbons_).first(ribbons_used_)) {
            blend_ribbons(pixels, ribbons.in_band(band));
        }
        blend_sprites(pixels, scratch.sprites.data(), order, atlases_.data());
        for_each_row([&](float* in_picture, const float* in_band) { std::copy_n(in_band, 4 * width_, in_picture); });
    });
}

}  // namespace mote
