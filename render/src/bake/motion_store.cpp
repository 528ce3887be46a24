#include "bake/motion_store.hpp"

#include <algorithm>
#include <cerrno>
#include <glm/glm.hpp>

namespace mote::baking {

// An error names the motion map, since the user knows nothing of this file.
void MotionStore::use_file(std::ios::openmode mode, const std::function<void(std::fstream&)>& work) const {
    files_.write(files_.name("motion", 0), [&](const std::filesystem::path& draft) {
        std::fstream stream(draft.parent_path() / "motion.raw", mode | std::ios::binary);
        work(stream);
        stream.close();
        if (!stream) {
            throw Error(std::generic_category().message(errno));
        }
    });
}

void MotionStore::add(const Frame& frame) {
    // This much light is the first level of 8-bit sRGB.
    constexpr float least_visible = 3e-4F;
    width_ = frame.motion.width;
    height_ = frame.motion.height;
    const Raster motion = normalize_and_fill(frame.motion);
    const std::vector<glm::vec2> vectors(motion.pixels.begin(), motion.pixels.end());
    for (std::size_t i = 0; i < vectors.size(); ++i) {
        if (glm::any(glm::greaterThan(frame.light.pixels[i], glm::vec4(least_visible)))) {
            longest_ = std::max({longest_, std::abs(vectors[i].x), std::abs(vectors[i].y)});
        }
    }
    use_file(std::ios::app, [&](std::fstream& stream) {
        stream.write(reinterpret_cast<const char*>(vectors.data()), std::ssize(std::as_bytes(std::span(vectors))));
    });
}

Raster MotionStore::read(int frame) const {
    Raster motion(width_, height_);
    std::vector<glm::vec2> vectors(motion.pixels.size());
    const std::streamsize bytes = std::ssize(std::as_bytes(std::span(vectors)));
    use_file(std::ios::in, [&](std::fstream& stream) {
        stream.seekg(frame * bytes).read(reinterpret_cast<char*>(vectors.data()), bytes);
    });
    std::ranges::transform(vectors, motion.pixels.begin(), [](const glm::vec2& v) { return glm::vec4(v, 0, 0); });
    return motion;
}

// Rounding errors must not raise a whole number of pixels to the next.
double MotionStore::scale() const {
    return std::clamp(std::ceil(double{longest_} - 1e-3), 1.0, 1.0 * std::max(width_, height_));
}

}  // namespace mote::baking
