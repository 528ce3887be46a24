#include "bake/motion.hpp"

#include <algorithm>
#include <glm/glm.hpp>

#include "assets/textures.hpp"
#include "portable/scalar.hpp"

namespace mote::baking {
namespace {

// A shader reads the motion where a particle is going as well as where it is, so its way there is drawn too, with this
// weight. The weight is low enough to leave alone the particles that are in those pixels now.
constexpr float path_weight = 1.0F / 64;
// The weight of a trail or a ribbon beside that of its particle.
constexpr float wake_weight = 0.25F;
// The share of the weight that is spread over the picture to fill its clear pixels.
constexpr float fill_share = 1e-4F;

glm::mat3 shifted(glm::mat3 quad, const glm::vec2& pixels) {
    for (int i = 0; i < 3; ++i) {
        quad[i] += glm::vec3(pixels * quad[i].z, 0);
    }
    return quad;
}

bool has_periodic_side(const Effect& effect) {
    return effect.fluid && std::ranges::count(effect.fluid->sides, Side::periodic) != 0;
}

// Returns the seconds in which the mark that an emitter's particles leave behind fades to 1/e.
double wake_time(const Effect& effect, const Emitter& emitter) {
    return std::max(effect.render.trails, emitter.ribbon.duration / 2);
}

// Returns the smaller of a quad's width and height, in pixels.
float thickness_of(const glm::mat3& quad) {
    return 2 *
           std::min(glm::length(glm::vec2(quad[0]) - to_pixels(quad[2]) * quad[0].z),
                    glm::length(glm::vec2(quad[1]) - to_pixels(quad[2]) * quad[1].z)) /
           quad[2].z;
}

// Returns the first pixel (xy) and the last (zw) of a box around a quad, within the box from `low` to `high`.
glm::ivec4 bounds_of(const glm::mat3& quad, const glm::vec2& low, const glm::vec2& high) {
    glm::vec2 first = high + 1.0F;
    glm::vec2 last = low - 1.0F;
    for (const glm::vec3& corner : {quad[0] + quad[1], quad[0] - quad[1], quad[1] - quad[0], -quad[0] - quad[1]}) {
        const glm::vec3 point = quad[2] + corner;
        // A quad that reaches behind the eye may cover any pixel.
        first = point.z > 0 ? glm::min(first, to_pixels(point)) : low;
        last = point.z > 0 ? glm::max(last, to_pixels(point)) : high;
    }
    return {glm::ceil(glm::max(first, low)), glm::floor(glm::min(last, high))};
}

// The opacity and brightness of one particle's sprite.
class SpriteMask {
public:
    // A null `texture` gives the soft dot.
    SpriteMask(const Texture* texture, const EmitterPlan& emitter, float frame) : texture_(texture) {
        if (texture != nullptr) {
            const auto cell = static_cast<std::int64_t>(std::max(frame, 0.0F));
            cell_ = glm::vec2(cell % emitter.columns, cell / emitter.columns % emitter.rows);
            cell_size_ = glm::vec2(texture->width, texture->height) / glm::vec2(emitter.columns, emitter.rows);
        }
    }

    // Returns the opacity in x and the premultiplied brightness in y, at a point from -1 to 1.
    [[nodiscard]] glm::vec2 at(const glm::vec2& point) const {
        if (texture_ == nullptr) {
            return glm::vec2(scalar::dot_profile(glm::dot(point, point)));
        }
        const glm::vec2 place = (cell_ + glm::vec2(0.5F, -0.5F) * point + 0.5F) * cell_size_;
        const auto [r, g, b, a] =
            texture_->texels[std::min(static_cast<std::size_t>(place.y), texture_->height - 1) * texture_->width +
                             std::min(static_cast<std::size_t>(place.x), texture_->width - 1)];
        return glm::vec2(a, std::max({r, g, b})) / 65535.0F;
    }

private:
    const Texture* texture_;
    glm::vec2 cell_{0};
    glm::vec2 cell_size_{0};
};

}  // namespace

MotionTracker::MotionTracker(const Plan& plan, const FootprintView& picture, int margin, int threads)
    : plan_(plan), picture_(picture), margin_(margin), workers_(threads), wake_(picture.width, picture.height) {}

const Emitter& MotionTracker::emitter_of(const Footprint& footprint) const {
    return plan_.effect.emitters[footprint.emitter % plan_.emitters.size()];
}

// Pairs the last frame's footprints with the next one's. A particle that is in only one of them drifts with its
// velocity. `newborn` receives those that are only in the next, moved back to where they would have been.
std::vector<MotionTracker::Move> MotionTracker::match(const std::vector<Footprint>& next,
                                                      std::vector<Footprint>& newborn) const {
    const bool wraps = has_periodic_side(plan_.effect);
    std::vector<Move> moves;
    std::vector<bool> matched(next.size());
    std::size_t k = 0;
    for (const Footprint& from : footprints_) {
        while (k < next.size() && std::pair(next[k].emitter, next[k].id) < std::pair(from.emitter, from.id)) {
            ++k;
        }
        glm::mat3& to = moves.emplace_back(Move{&from, shifted(from.quad, from.drift)}).to;
        if (k == next.size() || next[k].emitter != from.emitter || next[k].id != from.id) {
            continue;
        }
        // A particle that has come in again at a periodic fluid's other side has not travelled across the picture.
        if (wraps && glm::distance(to_pixels(next[k].quad[2]), to_pixels(to[2])) > 2 * glm::length(from.drift) + 2) {
            continue;
        }
        to = next[k].quad;
        // A stretched sprite points the other way after a bounce, but it does not swing round.
        if (emitter_of(from).sprite.align == Align::velocity && glm::dot(to[1], from.quad[1]) < 0) {
            to = {-to[0], -to[1], to[2]};
        }
        matched[k++] = true;
    }
    for (k = 0; k < next.size(); ++k) {
        if (!matched[k]) {
            newborn.push_back(next[k]);
            newborn.back().quad = shifted(next[k].quad, -next[k].drift);
        }
    }
    return moves;
}

// Draws a particle's motion, as it lies a `share` of the way to the next frame, into the rows from x to y.
void MotionTracker::draw(const Move& move, float share, float strength, bool hides, const glm::ivec2& rows,
                         Raster& sum) const {
    const Footprint& from = *move.from;
    const glm::mat3 quad = from.quad * (1 - share) + move.to * share;
    const glm::ivec4 box = bounds_of(quad, {0, rows.x}, {sum.width - 1, rows.y});
    if (box.x > box.z || box.y > box.w || !(from.weight > 0)) {
        return;
    }
    // The pixels of a small sprite would miss the detail of its texture, so a dot stands in for it.
    constexpr float min_textured_pixels = 8;
    const EmitterPlan& planned = plan_.emitters[from.emitter % plan_.emitters.size()];
    const bool textured = from.textured && thickness_of(quad) >= min_textured_pixels;
    const SpriteMask mask(textured ? plan_.textures[planned.texture].get() : nullptr, planned, from.frame);
    const glm::mat3 to_sprite = glm::inverse(quad);
    for (int y = box.y; y <= box.w; ++y) {
        for (int x = box.x; x <= box.z; ++x) {
            const glm::vec3 found = to_sprite * glm::vec3(x, y, 1);
            const glm::vec3 point = found / found.z;
            if (!(found.z > 0 && std::abs(point.x) < 1 && std::abs(point.y) < 1)) {
                continue;
            }
            const glm::vec3 start = from.quad * point;
            const glm::vec3 end = move.to * point;
            if (start.z > 0 && end.z > 0) {
                const glm::vec2 texel = mask.at(point);
                glm::vec4& pixel = sum.at(x, y);
                pixel = pixel * (hides ? 1 - from.coverage * texel.x : 1) +
                        glm::vec4(to_pixels(end) - to_pixels(start), 0, 1) *
                            (strength * from.weight * (from.coverage > 0 ? texel.x : texel.y));
            }
        }
    }
}

// Draws a particle at enough places on its way to the next frame that they touch.
void MotionTracker::draw_path(const Move& move, float strength, const glm::ivec2& rows, Raster& sum) const {
    constexpr float max_places = 32;
    const float travel = glm::distance(to_pixels(move.from->quad[2]), to_pixels(move.to[2]));
    const float wanted = std::ceil(2 * travel / thickness_of(move.from->quad));
    const int places = wanted > 1 ? static_cast<int>(std::min(wanted, max_places)) : 1;
    for (int i = 1; i <= places; ++i) {
        draw(move, static_cast<float>(i) / static_cast<float>(places), strength, false, rows, sum);
    }
}

Raster MotionTracker::track(std::span<System* const> systems) {
    const Effect& effect = plan_.effect;
    std::vector<Footprint> next = find_footprints(systems, picture_);
    std::vector<Footprint> newborn;
    std::vector<Move> moves = match(next, newborn);
    if (std::ranges::any_of(footprints_, [](const Footprint& f) { return f.coverage > 0; })) {
        std::ranges::stable_sort(moves, std::greater(), [](const Move& move) { return move.from->depth; });
    }
    const std::size_t present = moves.size();
    for (const Footprint& footprint : newborn) {
        moves.push_back({&footprint, shifted(footprint.quad, footprint.drift)});
    }

    // Each point of a trail or a ribbon moves as its particle did when it was there, so the wake keeps that motion.
    double longest_wake = 0;
    for (const Emitter& emitter : effect.emitters) {
        longest_wake = std::max(longest_wake, wake_time(effect, emitter));
    }
    const float kept = longest_wake > 0 ? narrow(std::exp(-picture_.frame_time / longest_wake)) : 0;
    Raster sum = wake_;
    std::ranges::for_each(wake_.pixels, [&](glm::vec4& pixel) { pixel *= kept; });

    // Every pixel takes the particles in the same order, so the result does not depend on the number of bands.
    const auto bands = static_cast<int>(workers_.size());
    workers_.run(workers_.size(), workers_.size(), [&](std::size_t task, std::size_t /*worker*/) {
        const auto band = static_cast<int>(task);
        const glm::ivec2 rows(sum.height * band / bands, sum.height * (band + 1) / bands - 1);
        for (std::size_t i = 0; i < present; ++i) {
            draw(moves[i], 0, 1, true, rows, sum);
        }
        for (const Move& move : moves) {
            draw_path(move, path_weight, rows, sum);
            if (wake_time(effect, emitter_of(*move.from)) > 0) {
                draw_path(move, wake_weight * kept, rows, wake_);
            }
        }
    });
    footprints_ = std::move(next);

    // A glow travels with the light that it comes from.
    return spread(folded(sum, margin_), std::max(narrow(effect.render.bloom), fill_share), margin_ > 0);
}

}  // namespace mote::baking
