// Ribbons and sprites on the CPU. Each slice of an emitter is projected and sorted into bands of rows. Each band then
// gets its ribbons, and over them its sprites in order of depth.
#pragma once

#include "base/cache.hpp"
#include "base/workers.hpp"
#include "plan/plan.hpp"
#include "raster/radix_sort.hpp"
#include "raster/ribbons.hpp"
#include "raster/sprites.hpp"

namespace mote {

class Canvas {
public:
    Canvas(std::size_t width, std::size_t height, int threads);

    /// `untextured` leaves out their textures. `depths` is as for project_sprites().
    void add_sprites(const Plan& plan, std::span<const Slice> slices, bool untextured,
                     const records::ViewUniforms& view, const float* depths);
    /// `histories` are by emitter, and must last until they are drawn.
    void add_ribbons(const Simulation& simulation, std::span<const Slice> slices,
                     std::map<std::size_t, RibbonHistory>& histories, const records::ViewUniforms& view);
    /// Forgets what was added.
    void clear();
    /// Draws all that were added over RGBA light in rows from the bottom, or over nothing if it is `clear_first`.
    void draw(float* rgba, bool clear_first);

private:
    struct Batch {
        BandBins<ScreenSprite> sprites;
        int atlas_index = -1;
    };
    struct Scratch {
        std::vector<ScreenSprite> sprites;
        std::vector<ScreenRibbon> ribbons;
        RadixSort sort;
        std::vector<float> pixels;
    };

    int atlas_index_of(const Plan& plan, std::size_t emitter, bool colored);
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
    std::size_t max_task_sprites_ = 0;  // of the slices and bands so far
    DerivedCache<Texture, Mipmaps> mipmaps_;
    std::vector<SpriteAtlas> atlases_;
};

}  // namespace mote
