#pragma once

#include <map>
#include <optional>

#include "gl/objects.hpp"
#include "plan/plan.hpp"
#include "raster/mipmaps.hpp"

namespace mote::gl {

/// The sprite textures of all a context's systems, packed into the layers of one array texture, so that one draw can
/// use them all. A texture stays for as long as anything else holds it.
class TextureArray {
public:
    /// Where an emitter's texture lies.
    struct Place {
        CellGrid grid;
        glm::ivec3 corner{0};  ///< Its top left texel, and its layer.
    };

    /// Makes the next bind() upload the emitter's texture, unless it is there already.
    void request(const Plan& plan, std::size_t emitter);
    /// Uploads the requested textures, which may move all the others, and binds the array. Throws Error if the driver
    /// cannot hold them.
    void bind();
    /// Returns where the last bind() left a requested texture.
    [[nodiscard]] const Place& place_of(const Plan& plan, std::size_t emitter) const;
    /// Forgets the textures that are gone, and frees the array if little of it is still in use.
    void purge();

private:
    struct Entry {
        std::weak_ptr<const mote::Texture> texture;
        Place place;
        bool uploaded = false;
    };
    /// A texture, and the columns and rows that it is cut into.
    using Key = std::tuple<const mote::Texture*, std::int64_t, std::int64_t>;

    static Key key_of(const Plan& plan, std::size_t emitter);
    bool pack(Place& place);
    void repack();
    static void upload(Entry& entry);

    std::map<Key, Entry> entries_;
    bool has_requests_ = false;
    std::optional<Texture> array_;
    glm::ivec3 size_{0};    // The array's width, height and layers.
    glm::ivec3 cursor_{0};  // Textures are packed in rows, and this is the next free place.
    int row_height_ = 0;
};

}  // namespace mote::gl
