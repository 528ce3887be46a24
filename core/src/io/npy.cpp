#include "io/npy.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <mote/error.hpp>
#include <utility>

namespace mote {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view magic = "\x93NUMPY";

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
                read_columns(array);
            } else if (key == "fortran_order") {
                array.fortran_order = accept("True");
                require(array.fortran_order || accept("False"));
            } else {
                require(key == "shape" && !std::exchange(has_shape, true));
                sequence('(', ')', [&] { array.shape.push_back(number()); });
            }
        });
        require(has_shape && !array.columns.empty());
    }

private:
    static void require(bool condition) {
        if (!condition) {
            throw InputError(
                "its NPY header is damaged, or describes nested columns; save a plain or flat structured array");
        }
    }

    bool accept(std::string_view token) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
        const bool found = rest_.starts_with(token);
        rest_.remove_prefix(found ? token.size() : 0);
        return found;
    }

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
        return value;
    }

    void add_column(NpyArray& array, std::string_view name) {
        const std::string_view type = quoted();
        const bool known =
            type.size() == 3 && (type[0] == '<' || type[0] == '|') &&
            ((type[1] == 'f' && (type[2] == '4' || type[2] == '8')) ||
             ((type[1] == 'i' || type[1] == 'u') && std::string_view("1248").find(type[2]) != std::string_view::npos));
        if (!known) {
            throw InputError(fmt::format(
                "its type '{}' is not float32, float64 or an integer, little-endian; convert it with astype()", type));
        }
        const auto size = static_cast<std::size_t>(type[2] - '0');
        array.columns.push_back({std::string(name), type[1], size, array.item_size});
        array.item_size += size;
    }

    void read_columns(NpyArray& array) {
        // accept("") only skips white space. A plain array has one type, and a structured array a list of (name, type).
        if (!accept("") || !rest_.starts_with('[')) {
            add_column(array, "");
            return;
        }
        sequence('[', ']', [&] {
            expect('(');
            const std::string_view name = quoted();
            expect(',');
            add_column(array, name);
            expect(')');
        });
    }

    std::string_view rest_;
};

// Returns one column of an item, zero-extended to 64 bits. `index` is in C order.
std::uint64_t bits_at(const NpyArray& array, std::size_t index, const NpyArray::Column& column) {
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
    return bits;
}

}  // namespace

double NpyArray::as_double(std::size_t index, const Column& column) const {
    const std::uint64_t bits = bits_at(*this, index, column);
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

NpyArray parse_npy(std::string_view bytes) {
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
