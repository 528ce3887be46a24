// Parsers for vector fields and height fields. They throw an InputError, to which the caller adds the file's name.
#pragma once

#include <mote/forces.hpp>
#include <string_view>

namespace mote {

/// The samples of a vector field or a height field.
struct Grid {
    std::size_t columns = 0;
    std::size_t rows = 0;
    std::size_t layers = 1;
    Vec3 low{-0.5, -0.5, -0.5};  ///< The minimum corner of a vector field's box.
    Vec3 high{0.5, 0.5, 0.5};    ///< The maximum corner.
    std::vector<float> samples;  ///< One float per height or three per vector, with x varying fastest.
    int depth_axis = 2;          ///< The axis that was the file's third. A flat field is infinite along it.
};

/// Parses FGA text: the grid's size, the minimum and maximum corners, and then the vectors.
Grid parse_fga(std::string_view text);
/// Parses an array of shape (nz, ny, nx, 3), or (ny, nx, 2 or 3) for a flat field.
Grid parse_npy_vectors(std::string_view bytes);
/// Converts a vector field from `axes` to Mote's right-handed axes with Y up.
Grid in_mote_axes(Grid field, Axes axes);
/// Parses an array of shape (rows, columns).
Grid parse_npy_heights(std::string_view bytes);
/// Takes the heights from a picture's brightness, from 0 to 1. That is the Rec. 709 luma of its stored values.
Grid parse_picture_heights(std::string_view bytes);

/// Converts a sample to float. Throws InputError unless it is from -1e9 to 1e9.
float checked_sample(double value);

}  // namespace mote
