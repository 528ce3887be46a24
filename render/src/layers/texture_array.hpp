#pragma once

#include "gl/gl.hpp"
#include "plan/plan.hpp"

namespace mote {

/// An effect's sprite textures as the layers of one array, so that one draw can use them all.
class TextureArray {
public:
    /// Makes `sheets` those of the plan, sharing any that the context has, and binds the array.
    static void bind(GlContext& gl, const Plan& plan, std::shared_ptr<TextureArray>& sheets);
    /// A cell's size in its layer, the columns, and the layer.
    [[nodiscard]] std::array<float, 4> sheet_of(const EmitterPlan& emitter) const;

private:
    void upload();

    std::vector<std::shared_ptr<const Texture>> layers_;
    std::size_t width_ = 0;
    std::size_t height_ = 0;
    gl::Texture array_;
};

}  // namespace mote
