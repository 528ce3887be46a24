// The registers of one warp. An instruction works on all 32 lanes at once, which is what makes the interpreter fast.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace ptx {

inline constexpr unsigned warp_size = 32;

/// A set of a warp's lanes, with one bit for each lane.
using Mask = std::uint32_t;

/// One value for each lane of a warp.
template <class Value>
using Lanes = std::array<Value, warp_size>;

template <class Visit>
void for_each_lane(Mask lanes, Visit visit) {
    for (; lanes != 0; lanes &= lanes - 1) {
        visit(static_cast<unsigned>(std::countr_zero(lanes)));
    }
}

/// The location of a register in a RegisterFile. Literals, the addresses of symbols and special registers are stored as
/// registers too. A predicate uses only its register's lowest bit.
struct Register {
    std::uint32_t row = 0;
    bool wide = false;  // A wide register has 64 bits, and its upper half is in the next row.
};

/// Stores registers as rows, each of which holds one 32-bit word for every lane.
class RegisterFile {
public:
    explicit RegisterFile(std::size_t rows) : rows_(rows) {}

    template <class Value>
    [[nodiscard]] Lanes<Value> get(Register from) const {
        Lanes<Value> values;
        const Row* const row = &rows_[from.row];
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            if constexpr (std::is_same_v<Value, float>) {
                values[lane] = std::bit_cast<float>(row->words[lane]);
            } else if constexpr (sizeof(Value) == 8) {
                values[lane] = static_cast<Value>(row->words[lane] | std::uint64_t{row[1].words[lane]} << 32U);
            } else {
                values[lane] = static_cast<Value>(row->words[lane]);
            }
        }
        return values;
    }

    /// Writes the lanes in `where`. A value narrower than the register is sign- or zero-extended according to its type.
    template <class Value>
    void set(Register to, const Lanes<Value>& values, Mask where) {
        if constexpr (std::is_same_v<Value, float>) {
            merge(to.row, where, [&](unsigned lane) { return std::bit_cast<std::uint32_t>(values[lane]); });
        } else {
            merge(to.row, where, [&](unsigned lane) { return static_cast<std::uint32_t>(values[lane]); });
            if (to.wide) {
                merge(to.row + 1, where, [&](unsigned lane) {
                    return static_cast<std::uint32_t>(static_cast<std::uint64_t>(values[lane]) >> 32U);
                });
            }
        }
    }

    void fill(Register to, std::uint64_t value, Mask where = ~Mask{0}) {
        Lanes<std::uint64_t> values;
        values.fill(value);
        set(to, values, where);
    }

    /// Returns the lanes in which a predicate is true.
    [[nodiscard]] Mask test(Register predicate) const {
        Mask mask = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            mask |= (rows_[predicate.row].words[lane] & 1U) << lane;
        }
        return mask;
    }

private:
    struct alignas(64) Row {
        Lanes<std::uint32_t> words;
    };

    /// Writes word(lane) to the lanes in `where`. The loop has no branch, so that the compiler can vectorise it.
    template <class Word>
    void merge(std::uint32_t row, Mask where, Word word) {
        Lanes<std::uint32_t>& words = rows_[row].words;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const std::uint32_t chosen = 0U - (where >> lane & 1U);
            words[lane] = (word(lane) & chosen) | (words[lane] & ~chosen);
        }
    }

    std::vector<Row> rows_;
};

}  // namespace ptx
