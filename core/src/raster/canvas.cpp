#include "raster/canvas.hpp"

#include "effect/queries.hpp"
#include "simulation/simulation.hpp"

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
    auto& by_grid = mipmaps_.get({&texture, 1}, [] { return MipmapsByGrid(); });
    const SpriteAtlas atlas{
        &by_grid.try_emplace({planned.columns, planned.rows}, *texture, planned.columns, planned.rows).first->second,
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
        scratch.order.reserve(sorted_ ? count : 0);
        scratch.pixels.reserve(2 * stride() * (Band::rows + 1));
    }
}

std::span<Canvas::Batch> Canvas::add_batches(std::size_t count, bool has_ribbons) {
    batches_.resize(std::max(batches_.size(), batches_used_ + count));
    const std::span added = std::span(batches_).subspan(std::exchange(batches_used_, batches_used_ + count), count);
    for (Batch& batch : added) {
        batch.has_ribbons = has_ribbons;
    }
    return added;
}

void Canvas::add_sprites(const Plan& plan, std::span<const Slice> slices, bool as_splats,
                         const records::ViewUniforms& view, const float* depths) {
    const std::span<Batch> batches = add_batches(slices.size(), false);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        max_task_sprites_ = std::max<std::size_t>(max_task_sprites_, slices[i].slots.count + 64);
        const Emitter& emitter = plan.effect.emitters[slices[i].emitter];
        sorted_ = sorted_ || (!as_splats && emitter.blend == Blend::alpha);
        batches[i].atlas_index =
            as_splats ? splat_dots
            : has_plain_dot_sprite(emitter)
                ? plain_dots
                : atlas_index_of(plan, slices[i].emitter, view.output_kind == records::OUTPUT_LIGHT);
    }
    reserve_scratch();
    workers_.run(slices.size(), slices.size(), [&](std::size_t i, std::size_t worker) {
        std::vector<ScreenSprite>& projected = scratch_[worker].sprites;
        Batch& batch = batches[i];
        grow_to_fit(projected, slices[i].slots.count + 64);
        batch.sprites.fill(
            {projected.data(), project_sprites(slices[i], view, depths, batch.atlas_index, projected.data())}, height_);
    });
}

void Canvas::add_ribbons(const Simulation& simulation, std::span<const Slice> slices,
                         std::map<std::size_t, RibbonHistory>& histories, const records::ViewUniforms& view) {
    const std::span<Batch> batches = add_batches(slices.size(), true);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        sorted_ = sorted_ || simulation.plan().effect.emitters[slices[i].emitter].blend == Blend::alpha;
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
        batches[i].ribbons.fill({projected.data(), count}, height_);
    });
}

void Canvas::clear() {
    batches_used_ = 0;
    sorted_ = false;
    atlases_.clear();
    mipmaps_.purge();
}

void Canvas::blend_band(std::size_t index, const Band& band, BandOrder& order) const {
    const std::span batches = std::span(batches_).first(batches_used_);
    if (sorted_) {
        order.clear();
        for (const Batch& batch : batches) {
            batch.has_ribbons ? order.add(batch.ribbons.in_band(index), band) : order.add(batch.sprites.in_band(index));
        }
        order.blend(band, atlases_.data());
        return;
    }
    for (const Batch& batch : batches) {
        if (batch.has_ribbons) {
            blend_ribbons(band, batch.ribbons.in_band(index));
        } else {
            const std::span<const ScreenSprite> sprites = batch.sprites.in_band(index);
            blend_sprites(band, sprites.data(), std::span(stored_order_).first(sprites.size()), atlases_.data());
        }
    }
}

void Canvas::draw(const DrawnLight& drawn, bool clear_first) {
    for (std::size_t band = 0; band < band_count_; ++band) {
        std::size_t count = 0;
        for (const Batch& batch : std::span(batches_).first(batches_used_)) {
            count += batch.has_ribbons ? 0 : batch.sprites.in_band(band).size();
        }
        max_task_sprites_ = std::max(max_task_sprites_, count);
    }
    reserve_scratch();
    if (!sorted_ && stored_order_.size() < max_task_sprites_) {
        grow_to_fit(stored_order_, max_task_sprites_);
        std::iota(stored_order_.begin(), stored_order_.end(), 0U);
    }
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
        // Copy the band's rows into the scratch memory, blend there, and copy them back.
        scratch.pixels.resize(surface_offset + stride * (Band::rows + 1));
        for_each_row([&](const float* in_picture, float* in_band) {
            clear_first ? std::fill_n(in_band, 4 * width_, 0.0F) : std::copy_n(in_picture, 4 * width_, in_band);
        });
        const Band pixels{scratch.pixels.data(),        stride,        static_cast<int>(width_), static_cast<int>(top),
                          static_cast<int>(top + rows), surface_offset};
        blend_band(band, pixels, scratch.order);
        for_each_row([&](float* in_picture, const float* in_band) { std::copy_n(in_band, 4 * width_, in_picture); });
    });
}

}  // namespace mote
