// Vector fields and height fields. The readers throw InputError, and leave naming the file to the caller.
#pragma once

#include <mote/forces.hpp>
#include <string_view>

namespace mote {

struct Grid {
    std::size_t columns = 0;
    std::size_t rows = 0;
    std::size_t layers = 1;
    Vec3 low{-0.5, -0.5, -0.5};  // a vector field's box
    Vec3 high{0.5, 0.5, 0.5};
    std::vector<float> samples;  // x fastest; three each in a vector field
    int depth_axis = 2;          // the file's third, along which a flat field has no end
};

Grid parse_fga(std::string_view text);
/// An array of shape (nz, ny, nx, 3), or (ny, nx, 2 or 3) for a flat field.
Grid parse_npy_vectors(std::string_view bytes);
/// Rewrites a vector field that is in other axes, so that its up is +Y and it is not mirrored.
Grid in_mote_axes(Grid field, Axes axes);
Grid parse_npy_heights(std::string_view bytes);
Grid parse_png_heights(std::string_view bytes);

/// Throws InputError for a sample that is not finite or is out of range.
float checked_sample(double value);

}  // namespace mote
