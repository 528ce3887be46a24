// Rasterises ribbons and sprites on the CPU. Each slice of an emitter is projected and binned into bands of rows. Each
// band is then drawn by one worker, from far to near if anything in the picture is blended by alpha.
#pragma once

#include "base/cache.hpp"
#include "base/workers.hpp"
#include "plan/plan.hpp"
#include "raster/band_order.hpp"
#include "raster/drawn_light.hpp"

namespace mote {

/// Collects the ribbons and sprites of all the systems in a picture, and draws them.
class Canvas {
public:
    Canvas(std::size_t width, std::size_t height, int threads);

    /// Projects and bins the slices' particles as sprites. With `as_splats`, all are round dots that add light.
    /// `depths` is as for project_sprites().
    void add_sprites(const Plan& plan, std::span<const Slice> slices, bool as_splats, const records::ViewUniforms& view,
                     const float* depths);
    /// Records the slices' positions if they are due, then projects and bins their ribbons. `histories` is indexed by
    /// emitter, and must stay valid until draw() returns.
    void add_ribbons(const Simulation& simulation, std::span<const Slice> slices,
                     std::map<std::size_t, RibbonHistory>& histories, const records::ViewUniforms& view);
    /// Removes all the ribbons and sprites, and keeps the memory.
    void clear();
    /// Blends everything that was added over `drawn`. With `clear_first`, its previous contents are taken to be zero.
    void draw(const DrawnLight& drawn, bool clear_first);

private:
    /// One texture's mip chains, by the columns and rows that it is cut into.
    using MipmapsByGrid = std::map<std::pair<std::int64_t, std::int64_t>, Mipmaps>;
    /// The sprites or the ribbons of one slice.
    struct Batch {
        BandBins<ScreenSprite> sprites;
        BandBins<ScreenRibbon> ribbons;
        bool has_ribbons = false;
        int atlas_index = plain_dots;  ///< As for project_sprites(). It is an index into `atlases_`.
    };
    /// One worker's memory.
    struct Scratch {
        std::vector<ScreenSprite> sprites;
        std::vector<ScreenRibbon> ribbons;
        BandOrder order;
        std::vector<float> pixels;
    };

    /// Returns the index of the emitter's atlas in `atlases_`, which it appends unless the last entry matches.
    int atlas_index_of(const Plan& plan, std::size_t emitter, bool colored);
    /// The floats in a row of a band, including its spare pixels.
    [[nodiscard]] std::size_t stride() const { return 4 * width_ + 48; }
    void reserve_scratch();
    std::span<Batch> add_batches(std::size_t count, bool has_ribbons);
    void blend_band(std::size_t index, const Band& band, BandOrder& order) const;

    std::size_t width_;
    std::size_t height_;
    std::size_t band_count_;
    Workers workers_;
    std::vector<Scratch> scratch_;
    std::vector<Batch> batches_;
    std::size_t batches_used_ = 0;
    bool sorted_ = false;                      // Something is blended by alpha, so the order matters.
    std::vector<std::uint32_t> stored_order_;  // The numbers from 0, for blending sprites as they are stored.
    std::size_t max_task_sprites_ = 0;         // The most sprites that any slice or band has needed room for.
    DerivedCache<Texture, MipmapsByGrid> mipmaps_;
    std::vector<SpriteAtlas> atlases_;
};

}  // namespace mote
