// Sprites of the plain dot, round or stretched, blended in order of depth on the CPU. Each piece of an emitter is
// projected and sorted into bands of rows; each band is then sorted by depth and drawn while it is in the cache.
#pragma once

#include "cpu/kernels.hpp"
#include "cpu/workers.hpp"

namespace mote {

struct Dot {
    float x, y;                  // in pixels from the top left corner
    float reach;                 // up and down
    std::uint32_t key;           // ascending from far to near
    std::array<float, 4> paint;  // premultiplied
    float span;                  // to either side
    float inverse;               // of its shorter radius
    float slant_x, slant_y;      // an offset's square over that radius's, less its square along this, is 1 on the rim
};

/// Fills `dots`, which has room for the piece's slots and a vector more, and returns how many can be seen. `depths`
/// is a scene's depth buffer, in rows from the bottom, or null.
std::size_t project_dots(const Piece& piece, const records::LensRecord& lens, const float* depths, Dot* dots);

class DotCanvas {
public:
    static constexpr int band_rows = 16;

    DotCanvas(std::size_t width, std::size_t height, int threads);

    /// The pieces must hold still until this returns.
    void add(std::span<const Piece> pieces, const records::LensRecord& lens, const float* depths);
    /// Draws all that were added over RGBA light in rows from the bottom, or over nothing if it is `blank`.
    void draw(float* rgba, bool blank);

private:
    struct Batch {
        std::vector<Dot> dots;  // by band; one that straddles bands is in each
        std::vector<std::uint32_t> starts;
    };
    struct Scratch {
        std::vector<Dot> dots;
        std::vector<std::uint64_t> order;
        std::vector<std::uint64_t> spare;
        std::vector<float> pixels;
    };

    void sort_band(std::size_t band, Scratch& scratch) const;

    std::size_t width_;
    std::size_t height_;
    std::size_t bands_;
    Workers workers_;
    std::vector<Scratch> scratch_;
    std::vector<Batch> batches_;
    std::size_t used_ = 0;
};

/// Rows of `stride` floats from the picture's row `top` down, with a spare row below and spare pixels to the right.
struct DotBand {
    float* pixels;
    std::size_t stride;
    int width;
    int top;
    int end;
};

/// The low half of each word of `order` says which dot is next.
void blend_dots(const DotBand& band, const Dot* dots, std::span<const std::uint64_t> order);

}  // namespace mote
