#include "cpu/dots.hpp"

#include <algorithm>
#include <numeric>

namespace mote {
namespace {

// Leaves room to grow, so that a steady frame allocates nothing.
template <class Item>
void make_room(std::vector<Item>& items, std::size_t count) {
    if (items.size() < count) {
        items.resize(count + count / 2);
    }
}

}  // namespace

bool is_dot(const Emitter& emitter) {
    const Sprite& sprite = emitter.sprite;
    return sprite.align != Align::fixed &&
           sprite == Sprite{.align = sprite.align, .stretch = sprite.stretch, .softness = sprite.softness};
}

bool suits_cpu(const Emitter& emitter) {
    return is_dot(emitter) || (emitter.sprite.align == Align::camera && !emitter.sprite.texture.starts_with("host:"));
}

DotCanvas::DotCanvas(std::size_t width, std::size_t height, int threads)
    : width_(width),
      height_(height),
      bands_((height + band_rows - 1) / band_rows),
      workers_(threads),
      scratch_(workers_.size()) {}

int DotCanvas::sheet_of(const Plan& plan, std::size_t emitter, bool colored) {
    const EmitterPlan& planned = plan.emitters[emitter];
    const CardSheet sheet{
        &mipmaps_.try_emplace(planned.texture, *planned.texture).first->second, static_cast<int>(planned.columns),
        static_cast<int>(planned.rows),
        static_cast<int>(plan.effect.emitters[emitter].sprite.frames.value_or(planned.columns * planned.rows)),
        colored};
    if (sheets_.empty() || sheets_.back() != sheet) {
        sheets_.push_back(sheet);
    }
    return static_cast<int>(sheets_.size()) - 1;
}

// Any worker may get the largest task, so all have room for it. Beyond a bound, only those that do get it grow.
void DotCanvas::reserve_scratch() {
    const std::size_t count = std::min(std::bit_ceil(2 * largest_), std::size_t{1} << 18U);
    for (Scratch& scratch : scratch_) {
        scratch.dots.reserve(count);
        scratch.order.reserve(count);
        scratch.spare.reserve(count);
        scratch.pixels.reserve(stride() * (band_rows + 1));
    }
}

void DotCanvas::add(const Plan& plan, std::span<const Piece> pieces, bool plain, const records::LensRecord& lens,
                    const float* depths) {
    batches_.resize(std::max(batches_.size(), used_ + pieces.size()));
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        largest_ = std::max<std::size_t>(largest_, pieces[i].slots.count + 64);
        const std::size_t emitter = pieces[i].emitter;
        batches_[used_ + i].sheet = plain || is_dot(plan.effect.emitters[emitter])
                                        ? -1
                                        : sheet_of(plan, emitter, lens.paints == records::PAINTS_LIGHT);
    }
    reserve_scratch();
    const auto last_row = static_cast<float>(height_ - 1);
    const auto band_of = [&](float y) {
        return static_cast<std::size_t>(static_cast<int>(std::clamp(y, 0.0F, last_row)) / band_rows);
    };
    workers_.run(pieces.size(), pieces.size(), [&](std::size_t i, std::size_t worker) {
        std::vector<Dot>& projected = scratch_[worker].dots;
        make_room(projected, pieces[i].slots.count + 64);
        const std::span<const Dot> seen(
            projected.data(), project_dots(pieces[i], lens, depths, batches_[used_ + i].sheet, projected.data()));
        Batch& batch = batches_[used_ + i];
        const auto for_each_band = [&](auto visit) {
            for (const Dot& dot : seen) {
                const std::size_t last = band_of(dot.y + dot.reach - 0.5F);
                for (std::size_t band = band_of(dot.y - dot.reach + 0.5F); band <= last; ++band) {
                    visit(dot, band);
                }
            }
        };
        batch.starts.assign(bands_ + 2, 0);
        for_each_band([&](const Dot& /*dot*/, std::size_t band) { ++batch.starts[band + 2]; });
        std::partial_sum(batch.starts.begin(), batch.starts.end(), batch.starts.begin());
        make_room(batch.dots, batch.starts.back());
        for_each_band([&](const Dot& dot, std::size_t band) { batch.dots[batch.starts[band + 1]++] = dot; });
    });
    used_ += pieces.size();
}

// A stable radix sort, on the 22 bits in which the band's depths differ most.
void DotCanvas::sort_band(std::size_t band, Scratch& scratch) const {
    std::size_t count = 0;
    for (const Batch& batch : std::span(batches_).first(used_)) {
        const std::size_t more = batch.starts[band + 1] - batch.starts[band];
        make_room(scratch.dots, count + more);
        std::copy_n(batch.dots.data() + batch.starts[band], more,
                    scratch.dots.data() + std::exchange(count, count + more));
    }
    make_room(scratch.spare, count);
    scratch.order.reserve(scratch.spare.size());
    scratch.order.resize(count);
    std::uint32_t least = ~0U;
    std::uint32_t most = 0;
    for (const Dot& dot : std::span(scratch.dots).first(count)) {
        least = std::min(least, dot.key);
        most = std::max(most, dot.key);
    }
    constexpr unsigned digit_bits = 11;
    constexpr std::size_t buckets = std::size_t{1} << digit_bits;
    const auto dropped =
        static_cast<unsigned>(std::max(static_cast<int>(std::bit_width(most - least)) - 2 * int{digit_bits}, 0));
    std::array<std::array<std::uint32_t, buckets>, 2> starts{};
    for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t key = (scratch.dots[i].key - least) >> dropped;
        scratch.order[i] = std::uint64_t{key} << 32U | i;
        ++starts[0][key % buckets];
        ++starts[1][key / buckets];
    }
    for (auto& counts : starts) {
        std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
    }
    for (const std::uint64_t pair : scratch.order) {
        scratch.spare[starts[0][(pair >> 32U) % buckets]++] = pair;
    }
    for (const std::uint64_t pair : std::span(scratch.spare).first(count)) {
        scratch.order[starts[1][pair >> (32 + digit_bits)]++] = pair;
    }
}

void DotCanvas::draw(float* rgba, bool blank) {
    for (std::size_t band = 0; band < bands_; ++band) {
        std::size_t count = 0;
        for (const Batch& batch : std::span(batches_).first(used_)) {
            count += batch.starts[band + 1] - batch.starts[band];
        }
        largest_ = std::max(largest_, count);
    }
    reserve_scratch();
    workers_.run(bands_, bands_ / 4, [&](std::size_t band, std::size_t worker) {
        Scratch& scratch = scratch_[worker];
        const std::size_t top = band * band_rows;
        const std::size_t rows = std::min<std::size_t>(band_rows, height_ - top);
        const std::size_t stride = this->stride();
        const auto row_of = [&](std::size_t y) { return rgba + 4 * width_ * (height_ - 1 - top - y); };
        sort_band(band, scratch);
        scratch.pixels.resize(stride * (band_rows + 1));
        for (std::size_t y = 0; y < rows; ++y) {
            float* const row = &scratch.pixels[y * stride];
            blank ? std::fill_n(row, 4 * width_, 0.0F) : std::copy_n(row_of(y), 4 * width_, row);
        }
        blend_dots({scratch.pixels.data(), stride, static_cast<int>(width_), static_cast<int>(top),
                    static_cast<int>(top + rows)},
                   scratch.dots.data(), scratch.order, sheets_.data());
        for (std::size_t y = 0; y < rows; ++y) {
            std::copy_n(&scratch.pixels[y * stride], 4 * width_, row_of(y));
        }
    });
    used_ = 0;
    sheets_.clear();
    std::erase_if(mipmaps_, [](const auto& entry) { return entry.first.use_count() == 1; });
}

}  // namespace mote
