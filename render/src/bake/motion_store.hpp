// Holds a bake's motion until its last frame, since the scale of the motion map depends on all the frames.
#pragma once

#include <fstream>

#include "bake/flipbook_files.hpp"
#include "bake/frame.hpp"

namespace mote::baking {

/// The frames are kept in a file, because a sequence may be far larger than the memory.
class MotionStore {
public:
    /// The file lies among the drafts of `files`, which must outlive the store.
    explicit MotionStore(const FlipbookFiles& files) : files_(files) {}

    /// Appends a frame's motion. All frames must be of one size. Throws Error if the file cannot be written.
    void add(const Frame& frame);
    /// Returns the motion of one frame, in pixels, in x and y.
    [[nodiscard]] Raster read(int frame) const;
    /// Returns the least whole number of pixels that holds the motion of all that can be seen. It is at least 1, and at
    /// most the frames' longer side.
    [[nodiscard]] double scale() const;

private:
    void use_file(std::ios::openmode mode, const std::function<void(std::fstream&)>& work) const;

    const FlipbookFiles& files_;
    int width_ = 1;
    int height_ = 1;
    float longest_ = 0;
};

}  // namespace mote::baking
