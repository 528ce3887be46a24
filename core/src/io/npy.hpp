// NumPy's NPY format, versions 1 to 3.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

/// A view of an array of little-endian numbers or of records of them. It borrows the file's bytes.
struct NpyArray {
    struct Column {
        std::string name;  // empty for a plain array
        char kind = 'f';   // f, i or u
        std::size_t size = 4;
        std::size_t offset = 0;
    };

    std::vector<Column> columns;
    std::vector<std::size_t> shape;
    std::size_t count = 0;
    std::size_t item_size = 0;
    bool fortran_order = false;
    std::string_view data;

    /// `index` counts items in C order, however they are stored.
    [[nodiscard]] double real(std::size_t index, const Column& column) const;
    /// Throws InputError unless the value is a whole number that is not negative.
    [[nodiscard]] std::uint64_t as_unsigned(std::size_t index, const Column& column) const;
};

/// Throws InputError for anything else, or for a file that is shorter than it claims.
NpyArray parse_npy(std::string_view bytes);

/// What precedes an array of records of these columns.
std::string npy_header(const std::vector<NpyArray::Column>& columns, std::span<const std::size_t> shape);

}  // namespace mote
