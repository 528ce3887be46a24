// Reads and writes NumPy's NPY format. Versions 1 to 3 are read, and version 1 is written.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

/// A view of a plain or structured array. It borrows the file's bytes, which must outlive it.
struct NpyArray {
    struct Column {
        std::string name;        ///< Empty in a plain array.
        char kind = 'f';         ///< 'f' for a float, 'i' for a signed integer, 'u' for an unsigned one.
        std::size_t size = 4;    ///< In bytes.
        std::size_t offset = 0;  ///< In bytes, from the start of an item.
        bool big_endian = false;
        std::string
            other_type;  ///< What the column holds if that is not one real number, in which case it cannot be read.
    };

    std::vector<Column> columns;
    std::vector<std::size_t> shape;
    std::size_t count = 0;      ///< The number of items, which is the product of `shape`.
    std::size_t item_size = 0;  ///< In bytes.
    bool fortran_order = false;
    std::string_view data;

    /// Returns one column of an item. `index` counts items in C order, whatever order they are stored in. Throws
    /// InputError if the column does not hold real numbers.
    [[nodiscard]] double as_double(std::size_t index, const Column& column) const;
    /// Returns one column of an item exactly. Throws InputError unless the value is a non-negative whole number.
    [[nodiscard]] std::uint64_t as_unsigned(std::size_t index, const Column& column) const;
};

/// Returns whether the bytes begin as an NPY file or an NPZ archive does.
bool is_from_numpy(std::string_view bytes);

/// Throws InputError if the bytes are not an NPY file, or are fewer than the header claims.
NpyArray parse_npy(std::string_view bytes);

/// Returns the bytes that precede the data of a structured array with these columns and this shape.
std::string npy_header(const std::vector<NpyArray::Column>& columns, std::span<const std::size_t> shape);

}  // namespace mote
