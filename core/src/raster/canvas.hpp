// Rasterises ribbons and sprites on the CPU. Each slice of an emitter is projected and binned into bands of rows. Each
// band is then drawn by one worker: first its ribbons, and over them its sprites from far to near.
#pragma once

#include "base/cache.hpp"
#include "base/workers.hpp"
#include "plan/plan.hpp"
#include "raster/drawn_light.hpp"
#include "raster/radix_sort.hpp"
#include "raster/ribbons.hpp"
#include "raster/sprites.hpp"

namespace mote {

/// Collects the ribbons and sprites of all the systems in a picture, and draws them.
class Canvas {
public:
    Canvas(std::size_t width, std::size_t height, int threads);

    /// Projects and bins the slices' particles as sprites. With `untextured`, all are drawn as plain dots. `depths` is
    /// as for project_sprites().
    void add_sprites(const Plan& plan, std::span<const Slice> slices, bool untextured,
                     const records::ViewUniforms& view, const float* depths);
    /// Records the slices' positions if they are due, then projects and bins their ribbons. `histories` is indexed by
    /// emitter, and must stay valid until draw() returns.
    void add_ribbons(const Simulation& simulation, std::span<const Slice> slices,
                     std::map<std::size_t, RibbonHistory>& histories, const records::ViewUniforms& view);
    /// Removes all the ribbons and sprites, and keeps the memory.
    void clear();
    /// Blends everything that was added over `drawn`. With `clear_first`, its previous contents are taken to be zero.
    void draw(const DrawnLight& drawn, bool clear_first);

private:
    /// The sprites of one slice.
    struct Batch {
        BandBins<ScreenSprite> sprites;
        int atlas_index = -1;  ///< An index into `atlases_`, or -1 for plain dots.
    };
    /// One worker's memory.
    struct Scratch {
        std::vector<ScreenSprite> sprites;
        std::vector<ScreenRibbon> ribbons;
        RadixSort sort;
        std::vector<float> pixels;
    };

    /// Returns the index of the emitter's atlas in `atlases_`, which it appends unless the last entry matches.
    int atlas_index_of(const Plan& plan, std::size_t emitter, bool colored);
    /// The floats in a row of a band, including its spare pixels.
    [[nodiscard]] std::size_t stride() const { return 4 * width_ + 48; }
    void reserve_scratch();
    std::span<const std::uint32_t> sort_band(std::size_t band, Scratch& scratch) const;

    std::size_t width_;
    std::size_t height_;
    std::size_t band_count_;
    Workers workers_;
    std::vector<Scratch> scratch_;
    std::vector<Batch> batches_;
    std::size_t batches_used_ = 0;
    std::vector<BandBins<ScreenRibbon>> ribbons_;
    std::size_t ribbons_used_ = 0;
    std::size_t max_task_sprites_ = 0;  // The most sprites that any slice or band has needed room for.
    DerivedCache<Texture, Mipmaps> mipmaps_;
    std::vector<SpriteAtlas> atlases_;
};

}  // namespace mote
