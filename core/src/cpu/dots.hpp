// Sprites, blended in order of depth on the CPU. Each piece of an emitter is
// projected and sorted into bands of rows; each band is then sorted by depth and drawn while it is in the cache.
#pragma once

#include "cpu/kernels.hpp"
#include "cpu/workers.hpp"
#include "picture/mipmaps.hpp"
#include "simulation/plan.hpp"

namespace mote {

/// A plain dot, round or stretched. A card, which has a texture, has its frame in `span`, -1 less the number of its
/// sheet in `inverse`, and in the slant how its texture runs across it for each pixel.
struct Dot {
    float x, y;                  // in pixels from the top left corner
    float reach;                 // up and down
    std::uint32_t key;           // ascending from far to near
    std::array<float, 4> paint;  // premultiplied
    float span;                  // to either side
    float inverse;               // of its shorter radius
    float slant_x, slant_y;      // an offset's square over that radius's, less its square along this, is 1 on the rim
};

struct CardSheet {
    const Mipmaps* mipmaps;
    int columns;
    int rows;
    int frames;
    bool colored;  // else only its alpha counts
    bool operator==(const CardSheet&) const = default;
};

/// Fills `dots`, which has room for the piece's slots and a vector more, and returns how many can be seen. `depths`
/// is a scene's depth buffer, in rows from the bottom, or null. `sheet` is negative for plain dots.
std::size_t project_dots(const Piece& piece, const records::LensRecord& lens, const float* depths, int sheet,
                         Dot* dots);

/// Whether its sprites are the plain dot, which needs no texture.
bool is_dot(const Emitter& emitter);
/// Whether they can be drawn here: that dot, or any texture of Mote's that faces the camera.
bool suits_cpu(const Emitter& emitter);

class DotCanvas {
public:
    static constexpr int band_rows = 16;

    DotCanvas(std::size_t width, std::size_t height, int threads);

    /// The pieces must hold still until this returns. `plain` leaves out their textures.
    void add(const Plan& plan, std::span<const Piece> pieces, bool plain, const records::LensRecord& lens,
             const float* depths);
    /// Draws all that were added over RGBA light in rows from the bottom, or over nothing if it is `blank`.
    void draw(float* rgba, bool blank);

private:
    struct Batch {
        std::vector<Dot> dots;  // by band; one that straddles bands is in each
        std::vector<std::uint32_t> starts;
        int sheet = -1;
    };
    struct Scratch {
        std::vector<Dot> dots;
        std::vector<std::uint64_t> order;
        std::vector<std::uint64_t> spare;
        std::vector<float> pixels;
    };

    int sheet_of(const Plan& plan, std::size_t emitter, bool colored);
    [[nodiscard]] std::size_t stride() const { return 4 * width_ + 48; }
    void reserve_scratch();
    void sort_band(std::size_t band, Scratch& scratch) const;

    std::size_t width_;
    std::size_t height_;
    std::size_t bands_;
    Workers workers_;
    std::vector<Scratch> scratch_;
    std::vector<Batch> batches_;
    std::size_t used_ = 0;
    std::size_t largest_ = 0;  // of the pieces and bands so far
    std::map<std::shared_ptr<const Texture>, Mipmaps> mipmaps_;
    std::vector<CardSheet> sheets_;
};

struct PixelBox {
    int left, right, top, end;
};

/// Rows of `stride` floats from the picture's row `top` down, with a spare row below and spare pixels to the right.
struct DotBand {
    float* pixels;
    std::size_t stride;
    int width;
    int top;
    int end;

    /// The pixels whose centres the dot may cover.
    [[nodiscard]] PixelBox box_of(const Dot& dot, float span) const {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative ones are clamped
        const auto edge = [](float at) { return static_cast<int>(at + 0.5F); };
        return {std::max(edge(dot.x - span), 0), std::min(edge(dot.x + span), width),
                std::max(edge(dot.y - dot.reach), top), std::min(edge(dot.y + dot.reach), end)};
    }
};

/// The low half of each word of `order` says which dot is next.
void blend_dots(const DotBand& band, const Dot* dots, std::span<const std::uint64_t> order, const CardSheet* sheets);

}  // namespace mote
