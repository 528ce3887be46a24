#include "io/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <glm/packing.hpp>
#include <glm/vec2.hpp>
#include <mote/error.hpp>
#include <utility>

namespace mote {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view zip_magic = "PK\x03\x04";

// Parses an NPY header, which is a Python dictionary literal.
class HeaderParser {
public:
    explicit HeaderParser(std::string_view text) : rest_(text) {}

    void read(NpyArray& array) {
        bool has_shape = false;
        sequence('{', '}', [&] {
            const std::string_view key = quoted();
            expect(':');
            if (key == "descr") {
                require(array.item_size == 0 && array.columns.empty());
                read_columns(array);
            } else if (key == "fortran_order") {
                array.fortran_order = accept("True");
                require(array.fortran_order || accept("False"));
            } else {
                require(key == "shape" && !std::exchange(has_shape, true));
                sequence('(', ')', [&] { array.shape.push_back(number()); });
            }
        });
        require(has_shape && !array.columns.empty() && array.item_size > 0);
    }

private:
    static void require(bool condition) {
        if (!condition) {
            throw InputError("its NPY header is damaged; write it again with numpy.save()");
        }
    }

    bool accept(std::string_view token) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
        const bool found = rest_.starts_with(token);
        rest_.remove_prefix(found ? token.size() : 0);
        return found;
    }

    // Skips white space, and looks at the next letter without taking it.
    bool starts_with(char letter) { return accept("") && rest_.starts_with(letter); }

    void expect(char token) { require(accept({&token, 1})); }

    // Parses a bracketed list of items separated by commas. A trailing comma is allowed.
    template <class ReadItem>
    void sequence(char open, char close, ReadItem read_item) {
        expect(open);
        while (!accept({&close, 1})) {
            read_item();
            if (!accept(",")) {
                expect(close);
                return;
            }
        }
    }

    std::string_view quoted() {
        const char quote = accept("\"") ? '"' : (expect('\''), '\'');
        const std::size_t end = rest_.find(quote);
        require(end != std::string_view::npos);
        const std::string_view text = rest_.substr(0, end);
        rest_.remove_prefix(end + 1);
        return text;
    }

    std::size_t number() {
        std::size_t value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        require(error == std::errc());
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        accept("L");  // Python 2 marks its long integers.
        return value;
    }

    // Parses the name of a type, such as '<f4' or '|S12'.
    NpyArray::Column simple_type() {
        const std::string_view type = quoted();
        require(type.size() >= 2);
        const char kind = type[1];
        if (kind == 'O') {
            throw InputError("it holds Python objects; convert them to numbers with astype(), or leave them out");
        }
        std::uint32_t length = 0;
        require(std::from_chars(type.data() + 2, type.data() + type.size(), length).ec == std::errc());
        const bool is_real = std::string_view("fiub").find(kind) != std::string_view::npos &&
                             std::has_single_bit(length) && length <= 8 && (kind != 'f' || length > 1);
        return {.kind = kind == 'b' ? 'u' : kind,
                .size = std::size_t{length} * (kind == 'U' ? 4 : 1),
                .big_endian = type[0] == '>',
                .other_type = is_real ? "" : fmt::format("the type '{}'", type)};
    }

    // Parses one column of a structured array: (name, type) or (name, type, shape). The name may be (title, name).
    NpyArray::Column named_column() {
        expect('(');
        std::string_view name;
        if (starts_with('(')) {
            sequence('(', ')', [&] { name = quoted(); });
        } else {
            name = quoted();
        }
        expect(',');
        NpyArray::Column column;
        if (starts_with('[')) {
            NpyArray nested;
            require(++depth_ < max_depth);
            read_columns(nested);
            --depth_;
            column = {.size = nested.item_size, .other_type = "columns of its own"};
        } else {
            column = simple_type();
        }
        if (accept(",")) {
            sequence('(', ')', [&] {
                const std::size_t extent = number();
                require(extent == 0 || column.size <= max_item_size / extent);
                column.size *= extent;
                column.other_type = extent == 1 ? column.other_type : "an array in each row";
            });
        }
        expect(')');
        column.name = name;
        return column;
    }

    // A plain array has one type, and a structured array a list of columns. A column with no name is padding, such as
    // NumPy leaves where columns have been selected from a wider array.
    void read_columns(NpyArray& array) {
        if (!starts_with('[')) {
            array.columns = {simple_type()};
            array.item_size = array.columns[0].size;
            return;
        }
        sequence('[', ']', [&] {
            NpyArray::Column column = named_column();
            column.offset = array.item_size;
            array.item_size += column.size;
            require(array.item_size <= max_item_size);
            if (!column.name.empty()) {
                array.columns.push_back(std::move(column));
            }
        });
    }

    static constexpr int max_depth = 32;
    static constexpr std::size_t max_item_size = std::size_t{1} << 31U;
    int depth_ = 0;
    std::string_view rest_;
};

// Returns one column of an item, zero-extended to 64 bits. `index` is in C order.
std::uint64_t bits_at(const NpyArray& array, std::size_t index, const NpyArray::Column& column) {
    if (!column.other_type.empty()) {
        throw InputError(fmt::format("{} has {}; convert it to floats with astype()",
                                     column.name.empty() ? "it" : fmt::format("column '{}'", column.name),
                                     column.other_type));
    }
    std::size_t stored = index;
    if (array.fortran_order) {
        stored = 0;
        for (auto extent = array.shape.rbegin(); extent != array.shape.rend(); ++extent) {
            stored = stored * *extent + index % *extent;
            index /= *extent;
        }
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, array.data.data() + stored * array.item_size + column.offset, column.size);
    if (column.big_endian) {
        std::ranges::reverse(std::as_writable_bytes(std::span(&bits, 1)).first(column.size));
    }
    return bits;
}

}  // namespace

double NpyArray::as_double(std::size_t index, const Column& column) const {
    const std::uint64_t bits = bits_at(*this, index, column);
    if (column.kind == 'f' && column.size == 2) {
        return glm::unpackHalf2x16(static_cast<std::uint32_t>(bits)).x;
    }
    if (column.kind == 'f') {
        return column.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
    }
    const std::size_t unused_bits = 64 - 8 * column.size;
    return column.kind == 'u' ? static_cast<double>(bits)
                              : static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
}

std::uint64_t NpyArray::as_unsigned(std::size_t index, const Column& column) const {
    const double value = as_double(index, column);
    if (!(value >= 0 && value == std::floor(value)) || (column.kind == 'f' && value >= 0x1p64)) {
        throw InputError(fmt::format("column '{}' holds {}, which is not a whole number", column.name, value));
    }
    return column.kind == 'f' ? static_cast<std::uint64_t>(value) : bits_at(*this, index, column);
}

bool is_from_numpy(std::string_view bytes) { return bytes.starts_with(magic) || bytes.starts_with(zip_magic); }

NpyArray parse_npy(std::string_view bytes) {
    if (bytes.starts_with(zip_magic)) {
        throw InputError(
            "it is an NPZ or ZIP archive; unzip it and name one .npy file, or write one array with numpy.save()");
    }
    if (bytes.size() < 12 || !bytes.starts_with(magic) || bytes[6] < 1 || bytes[6] > 3) {
        throw InputError("it is not an NPY file; write it with numpy.save()");
    }
    const std::size_t length_size = bytes[6] == 1 ? 2 : 4;
    std::uint32_t length = 0;
    std::memcpy(&length, bytes.data() + 8, length_size);
    bytes.remove_prefix(8 + length_size);
    NpyArray array;
    HeaderParser(bytes.substr(0, length)).read(array);
    array.data = bytes.substr(std::min<std::size_t>(length, bytes.size()));
    array.count = 1;
    const std::size_t available = array.data.size() / array.item_size;
    // The product saturates just above `available`, so that a huge shape cannot overflow.
    for (const std::size_t extent : array.shape) {
        array.count = extent != 0 && array.count > available / extent ? available + 1 : array.count * extent;
    }
    if (array.count > available) {
        throw InputError("it is shorter than its header says; it may be truncated, so save it again");
    }
    return array;
}

std::string npy_header(const std::vector<NpyArray::Column>& columns, std::span<const std::size_t> shape) {
    std::string text = "{'descr': [";
    for (const NpyArray::Column& column : columns) {
        text += fmt::format("('{}', '<{}{}'), ", column.name, column.kind, column.size);
    }
    text += fmt::format("], 'fortran_order': False, 'shape': ({},), }}", fmt::join(shape, ", "));
    // Pad so that the data starts at a multiple of 64 bytes. The 11 bytes are the 10-byte preamble and the newline.
    text.resize((text.size() + 11 + 63) / 64 * 64 - 11, ' ');
    text += '\n';
    return std::string(magic) +
           std::string{1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)} + text;
}

}  // namespace mote
