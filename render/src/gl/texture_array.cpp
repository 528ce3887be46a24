#include "gl/texture_array.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mote::gl {
namespace {

// Layers are at least this large, so that small textures do not use up the driver's limit on layers.
constexpr int min_layer_side = 512;

// Returns the room that a texture takes, which is a whole number of the coarsest mip level's texels.
glm::ivec2 room_for(const CellGrid& grid) { return (((grid.extent() - 1) >> max_mip_level) + 1) << max_mip_level; }

}  // namespace

TextureArray::Key TextureArray::key_of(const Plan& plan, std::size_t emitter) {
    const EmitterPlan& planned = plan.emitters[emitter];
    return {plan.textures[planned.texture].get(), planned.columns, planned.rows};
}

void TextureArray::request(const Plan& plan, std::size_t emitter) {
    const Key key = key_of(plan, emitter);
    // A texture that is gone may have left its address to a new one.
    if (const auto found = entries_.find(key); found == entries_.end() || found->second.texture.expired()) {
        has_requests_ = true;
        const EmitterPlan& planned = plan.emitters[emitter];
        const std::shared_ptr<const mote::Texture>& texture = plan.textures[planned.texture];
        entries_.insert_or_assign(key, Entry{texture, {CellGrid(*texture, planned.columns, planned.rows)}});
    }
}

const TextureArray::Place& TextureArray::place_of(const Plan& plan, std::size_t emitter) const {
    return entries_.at(key_of(plan, emitter)).place;
}

// Gives a texture the next free place, and returns whether that is within the array.
bool TextureArray::pack(Place& place) {
    const glm::ivec2 room = room_for(place.grid);
    if (cursor_.x + room.x > size_.x) {
        cursor_ = {0, cursor_.y + std::exchange(row_height_, 0), cursor_.z};
    }
    if (cursor_.y + room.y > size_.y) {
        cursor_ = {0, 0, cursor_.z + 1};
        row_height_ = 0;
    }
    place.corner = cursor_;
    cursor_.x += room.x;
    row_height_ = std::max(row_height_, room.y);
    return room.x <= size_.x && room.y <= size_.y && cursor_.z < size_.z;
}

// Replaces the array with an empty one that has a place for every entry.
void TextureArray::repack() {
    std::vector<Place*> places;
    size_ = {min_layer_side, min_layer_side, 0};
    for (auto& [key, entry] : entries_) {
        entry.uploaded = false;
        places.push_back(&entry.place);
        size_ = {glm::max(glm::ivec2(size_), room_for(entry.place.grid)), 0};
    }
    std::ranges::sort(places, std::greater(), [](const Place* place) { return place->grid.extent().y; });
    cursor_ = glm::ivec3(0);
    row_height_ = 0;
    std::ranges::for_each(places, [&](Place* place) { pack(*place); });
    // Spare layers let more textures arrive without all being uploaded again.
    const int layers = (cursor_.z + 1) * 5 / 4;
    bind_texture(Unit::sprite_textures, GL_TEXTURE_2D_ARRAY, array_.emplace());
    for (int level = 0; level <= max_mip_level; ++level) {
        glTexImage3D(GL_TEXTURE_2D_ARRAY, level, GL_RGBA16, size_.x >> level, size_.y >> level, layers, 0, GL_RGBA,
                     GL_UNSIGNED_SHORT, nullptr);
    }
    glGetTexLevelParameteriv(GL_TEXTURE_2D_ARRAY, 0, GL_TEXTURE_DEPTH, &size_.z);
    if (size_.z != layers) {
        // The textures that are still wanted are requested again, so one that is too large does not stop the others.
        const std::string message =
            fmt::format("this GL driver cannot hold {} sprite textures of up to {} x {}; use fewer or smaller textures",
                        entries_.size(), size_.x, size_.y);
        *this = {};
        throw Error(message);
    }
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_LEVEL, max_mip_level);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
}

void TextureArray::upload(Entry& entry) {
    if (const std::shared_ptr<const mote::Texture> texture = entry.texture.lock()) {
        const auto& [grid, corner] = entry.place;
        mote::Texture level;
        for (int i = 0; i <= grid.max_level; ++i) {
            level = i == 0 ? pad_cells(*texture, grid) : halve(level);
            glTexSubImage3D(GL_TEXTURE_2D_ARRAY, i, corner.x >> i, corner.y >> i, corner.z,
                            static_cast<GLsizei>(level.width), static_cast<GLsizei>(level.height), 1, GL_RGBA,
                            GL_UNSIGNED_SHORT, level.texels.data());
        }
    }
    entry.uploaded = true;
}

void TextureArray::bind() {
    if (has_requests_ &&
        !std::ranges::all_of(entries_, [&](auto& item) { return item.second.uploaded || pack(item.second.place); })) {
        repack();
    }
    bind_texture(Unit::sprite_textures, GL_TEXTURE_2D_ARRAY, array_ ? GLuint{*array_} : 0);
    if (has_requests_) {
        for (auto& [key, entry] : entries_) {
            if (!entry.uploaded) {
                upload(entry);
            }
        }
        has_requests_ = false;
    }
}

void TextureArray::purge() {
    if (std::erase_if(entries_, [](const auto& item) { return item.second.texture.expired(); }) == 0) {
        return;
    }
    double used = 0;
    for (const auto& [key, entry] : entries_) {
        const glm::dvec2 room = room_for(entry.place.grid);
        used += room.x * room.y;
    }
    if (4 * used < static_cast<double>(size_.x) * size_.y * size_.z) {
        *this = {};
    }
}

}  // namespace mote::gl
