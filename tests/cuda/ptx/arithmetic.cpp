// Decodes the instructions that use only a lane's own registers: arithmetic, comparisons, conversions and moves.
#include <cmath>
#include <limits>

#include "ptx/statement.hpp"
#include "ptx/warp.hpp"

namespace ptx {
namespace {

using Word = std::uint32_t;

/// Returns an action that sets the first operand to a function of the others, which are read as the types `Inputs`.
/// Returns an empty action if the operands do not match.
template <class... Inputs, class Function>
Action lanewise(const Statement& statement, Function function) {
    if (statement.operands.size() != 1 + sizeof...(Inputs) || statement.operands[0].parts.size() != 1) {
        return nullptr;
    }
    return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/)->Action {
        return [function, to = statement[0], from = std::array{statement[I + 1]...}](Warp& warp, Mask active) {
            const std::tuple inputs{warp.registers.get<Inputs>(from[I])...};
            Lanes<std::invoke_result_t<Function, Inputs...>> results;
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                results[lane] = function(std::get<I>(inputs)[lane]...);
            }
            warp.registers.set(to, results, active);
        };
    }
    (std::index_sequence_for<Inputs...>{});
}

// ---- Floats

// Implements the .ftz modifier, which flushes subnormal inputs and results to zero. Without it, values are unchanged.
struct FlushToZero {
    explicit FlushToZero(Statement& statement)
        : threshold(statement.take("ftz") ? std::numeric_limits<float>::min() : 0) {}
    float operator()(float x) const { return std::abs(x) < threshold ? std::copysign(0.0F, x) : x; }
    float threshold;
};

// A GPU's approximate instructions are not correctly rounded, so this moves a result by -1, 0 or 1 in its last place.
// As on a GPU, the same input always gives the same result, and an input that is a power of two is not perturbed.
float perturbed(float result, float input) {
    const Word bits = std::bit_cast<Word>(result);
    const Word mantissa = std::bit_cast<Word>(input) & 0x7fffffU;
    const Word exponent = bits >> 23U & 0xffU;
    const bool exact = mantissa == 0 || exponent == 0 || exponent >= 254;
    return std::bit_cast<float>(exact ? bits : bits + (mantissa * 2654435761U >> 16U) % 3 - 1);
}

// Implements PTX's `min`, which prefers a number to NaN and treats -0 as less than 0.
float float_min(float a, float b) {
    return a != a || b < a ? b : a == b ? std::bit_cast<float>(std::bit_cast<Word>(a) | std::bit_cast<Word>(b)) : a;
}

// Multiplies by an approximate reciprocal. As on a GPU, a divisor whose reciprocal would be subnormal is scaled first.
float approximate_quotient(float a, float b) {
    const float scale = std::abs(b) > 0x1p126F ? 0.25F : 1.0F;
    return a * scale * perturbed(1 / (b * scale), b);
}

Action decode_float(Statement& s) {
    const FlushToZero flush(s);
    const bool saturates = s.take("sat");
    const bool approx = !s.take_any({"approx", "full"}).empty();
    s.take("rn");
    const auto finish = [=](float x) { return flush(saturates ? (x > 0 ? std::min(x, 1.0F) : 0) : x); };
    const auto unary = [&](auto f) { return lanewise<float>(s, [=](float a) { return finish(f(flush(a))); }); };
    const auto binary = [&](auto f) {
        return lanewise<float, float>(s, [=](float a, float b) { return finish(f(flush(a), flush(b))); });
    };
    const auto rounded = [&](auto f) { return unary([=](float a) { return approx ? perturbed(f(a), a) : f(a); }); };
    const std::string& name = s.name;
    if (name == "fma") {
        return lanewise<float, float, float>(
            s, [=](float a, float b, float c) { return finish(std::fma(flush(a), flush(b), flush(c))); });
    }
    return name == "add"             ? binary(std::plus())
           : name == "sub"           ? binary(std::minus())
           : name == "mul"           ? binary(std::multiplies())
           : name == "div" && approx ? binary([](float a, float b) { return approximate_quotient(a, b); })
           : name == "div"           ? binary(std::divides())
           : name == "min"           ? binary([](float a, float b) { return float_min(a, b); })
           : name == "max"           ? binary([](float a, float b) { return -float_min(-a, -b); })
           : name == "copysign"      ? binary([](float a, float b) { return std::copysign(b, a); })
           : name == "abs"           ? unary([](float a) { return std::abs(a); })
           : name == "neg"           ? unary(std::negate())
           : name == "rcp"           ? rounded([](float a) { return 1 / a; })
           : name == "sqrt"          ? rounded([](float a) { return std::sqrt(a); })
           : name == "rsqrt"         ? rounded([](float a) { return static_cast<float>(1 / std::sqrt(double{a})); })
                                     : nullptr;
}

// ---- Integers. This file is compiled so that signed arithmetic wraps.

template <class T>
constexpr Word width = 8 * sizeof(T);

template <class T>
T shift_left(T a, Word count) {
    return count < width<T> ? static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) << count) : T{0};
}

template <class T>
T shift_right(T a, Word count) {
    return count < width<T> || std::is_signed_v<T> ? static_cast<T>(a >> std::min(count, width<T> - 1)) : T{0};
}

template <class T>
T low_bits(Word count) {
    return static_cast<T>(shift_left(T{1}, count) - 1);
}

// Divides without trapping on zero or overflow. A GPU never traps, and inactive lanes are computed too and hold junk.
template <class T>
T quotient(T a, T b) {
    return static_cast<T>(b == 0 ? ~T{0} : std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 - a : a / b);
}

// Decodes integer `mul` and `mad`, which keep the low half, the high half or the whole of the product.
template <class T>
Action decode_product(Statement& s) {
    const std::string_view part = s.take_any({"lo", "hi", "wide"});
    const bool adds = s.name == "mad";
    if (part == "lo") {
        return adds ? lanewise<T, T, T>(s, [](T a, T b, T c) { return static_cast<T>(a * b + c); })
                    : lanewise<T, T>(s, [](T a, T b) { return static_cast<T>(a * b); });
    }
    if constexpr (sizeof(T) <= 4) {
        using Signed = std::conditional_t<sizeof(T) == 2, std::int32_t, std::int64_t>;
        using Wide = std::conditional_t<std::is_signed_v<T>, Signed, std::make_unsigned_t<Signed>>;
        if (part == "wide") {
            return adds ? lanewise<T, T, Wide>(s, [](T a, T b, Wide c) { return Wide{a} * b + c; })
                        : lanewise<T, T>(s, [](T a, T b) { return Wide{a} * b; });
        }
        if (part == "hi" && !adds) {
            return lanewise<T, T>(s, [](T a, T b) { return static_cast<T>(Wide{a} * b >> width<T>); });
        }
    }
    return nullptr;
}

// Implements `prmt`. Each of the four low hexadecimal digits of `selector` picks a byte: 0 to 3 from a, and 4 to 7 from
// b. If the digit's top bit is set, the byte is replaced by copies of its sign bit.
Word permuted(Word a, Word b, Word selector) {
    Word result = 0;
    for (Word i = 0; i < 4; ++i) {
        const Word digit = selector >> 4 * i;
        const Word byte = (digit % 8 < 4 ? a : b) >> 8 * (digit % 4) & 0xffU;
        result |= ((digit & 8U) == 0 ? byte : byte / 128 * 0xffU) << 8 * i;
    }
    return result;
}

// Decodes the bit instructions that are implemented only for 32-bit words.
Action decode_word_bits(Statement& s) {
    if (s.name == "shf") {
        const bool left = s.take_any({"l", "r"}) == "l";
        const bool wraps = s.take_any({"wrap", "clamp"}) == "wrap";
        return lanewise<Word, Word, Word>(s, [=](Word low, Word high, Word amount) {
            const std::uint64_t both = std::uint64_t{high} << 32U | low;
            const Word count = wraps ? amount % 32 : std::min(amount, 32U);
            return static_cast<Word>(left ? both << count >> 32U : both >> count);
        });
    }
    if (s.name == "bmsk" && s.take("clamp")) {
        return lanewise<Word, Word>(s, [](Word at, Word count) { return shift_left(low_bits<Word>(count), at); });
    }
    if (s.name == "brev") {
        return lanewise<Word>(s, [](Word a) {
            Word reversed = 0;
            for (Word bit = 0; bit < 32; ++bit) {
                reversed |= (a >> bit & 1U) << (31 - bit);
            }
            return reversed;
        });
    }
    return s.name == "prmt" ? lanewise<Word, Word, Word>(s, permuted) : nullptr;
}

// Decodes shifts, bit fields and bit counts.
template <class T>
Action decode_bits(Statement& s) {
    using Unsigned = std::make_unsigned_t<T>;
    if (s.name == "bfe") {
        return lanewise<T, Word, Word>(s, [](T a, Word at, Word count) {
            const Word spare = width<T> - std::min(count & 0xffU, width<T>);
            return spare == width<T> ? T{0} : shift_right(shift_left(shift_right(a, at & 0xffU), spare), spare);
        });
    }
    if (s.name == "bfi") {
        return lanewise<T, T, Word, Word>(s, [](T field, T base, Word at, Word count) {
            const T mask = shift_left(low_bits<T>(count & 0xffU), at & 0xffU);
            return static_cast<T>((base & ~mask) | (shift_left(field, at & 0xffU) & mask));
        });
    }
    if (s.name == "bfind" && !std::is_signed_v<T>) {
        return lanewise<Unsigned>(s, [from_top = s.take("shiftamt")](Unsigned a) {
            const auto zeros = static_cast<Word>(std::countl_zero(a));
            return a == 0 ? ~0U : from_top ? zeros : width<T> - 1 - zeros;
        });
    }
    return s.name == "shl"    ? lanewise<T, Word>(s, [](T a, Word count) { return shift_left(a, count); })
           : s.name == "shr"  ? lanewise<T, Word>(s, [](T a, Word count) { return shift_right(a, count); })
           : s.name == "popc" ? lanewise<Unsigned>(s, [](Unsigned a) { return std::popcount(a); })
           : s.name == "clz"  ? lanewise<Unsigned>(s, [](Unsigned a) { return std::countl_zero(a); })
           : sizeof(T) == 4   ? decode_word_bits(s)
                              : nullptr;
}

template <class T>
Action decode_integer(Statement& s) {
    const auto unary = [&](auto f) { return lanewise<T>(s, [=](T a) { return static_cast<T>(f(a)); }); };
    const auto binary = [&](auto f) { return lanewise<T, T>(s, [=](T a, T b) { return static_cast<T>(f(a, b)); }); };
    const std::string& name = s.name;
    return name == "add"                    ? binary(std::plus())
           : name == "sub"                  ? binary(std::minus())
           : name == "mul" || name == "mad" ? decode_product<T>(s)
           : name == "div"                  ? binary([](T a, T b) { return quotient(a, b); })
           : name == "rem"                  ? binary([](T a, T b) { return a - quotient(a, b) * b; })
           : name == "min"                  ? binary([](T a, T b) { return std::min(a, b); })
           : name == "max"                  ? binary([](T a, T b) { return std::max(a, b); })
           : name == "and"                  ? binary(std::bit_and())
           : name == "or"                   ? binary(std::bit_or())
           : name == "xor"                  ? binary(std::bit_xor())
           : name == "not"                  ? unary(std::bit_not())
           : name == "neg"                  ? unary(std::negate())
           : name == "abs"                  ? unary([](T a) { return a > 0 ? a : 0 - a; })
                                            : decode_bits<T>(s);
}

// ---- Comparisons, conversions and moves

// Decodes `setp`. Each comparison operator is represented by the set of outcomes for which it is true.
Action decode_comparison(Statement& s, const std::string& type) {
    constexpr Word less = 1;
    constexpr Word equal = 2;
    constexpr Word greater = 4;
    constexpr Word unordered = 8;
    static const std::map<std::string, Word, std::less<>> sets{{"lt", less},
                                                               {"le", less | equal},
                                                               {"eq", equal},
                                                               {"ne", less | greater},
                                                               {"ge", greater | equal},
                                                               {"gt", greater},
                                                               {"lo", less},
                                                               {"ls", less | equal},
                                                               {"hi", greater},
                                                               {"hs", greater | equal},
                                                               {"num", less | equal | greater},
                                                               {"nan", unordered}};
    const FlushToZero flush(s);
    const std::string name = s.take_type();
    const bool or_unordered = name.size() == 3 && name.ends_with('u');
    const auto found = sets.find(or_unordered ? name.substr(0, 2) : name);
    if (found == sets.end()) {
        return nullptr;
    }
    const auto holds = [set = found->second | (or_unordered ? unordered : 0)](auto a, auto b) {
        return static_cast<Word>((set & (a < b ? less : a == b ? equal : a > b ? greater : unordered)) != 0);
    };
    if (type == "f32") {
        return lanewise<float, float>(s, [=](float a, float b) { return holds(flush(a), flush(b)); });
    }
    return with_integer(type, [&]<class T>(T /*tag*/) { return lanewise<T, T>(s, holds); });
}

// Decodes `cvt`, whose last two modifiers are the destination and source types.
Action decode_conversion(Statement& s, const std::string& from) {
    const std::string to = s.take_type();
    const FlushToZero flush(s);
    if (from != "f32") {
        const auto convert = [&]<class From>(From /*tag*/) -> Action {
            if (to == "f32" && s.take("rn")) {
                return lanewise<From>(s, [](From a) { return static_cast<float>(a); });
            }
            return with_integer(
                to, [&]<class To>(To /*tag*/) { return lanewise<From>(s, [](From a) { return static_cast<To>(a); }); });
        };
        return from == "s8"   ? convert(std::int8_t{})
               : from == "u8" ? convert(std::uint8_t{})
                              : with_integer(from, convert);
    }
    const std::string_view mode = s.take_any({"rni", "rzi", "rmi", "rpi"});
    const auto rounded = [flush, rounding = mode.empty() ? ' ' : mode[1]](float value) {
        const float a = flush(value);
        return rounding == 'n'   ? std::nearbyint(a)
               : rounding == 'z' ? std::trunc(a)
               : rounding == 'm' ? std::floor(a)
               : rounding == 'p' ? std::ceil(a)
                                 : a;
    };
    if (to == "f32") {
        return s.take("sat") ? lanewise<float>(s, [=](float a) { return a > 0 ? std::min(rounded(a), 1.0F) : 0; })
                             : lanewise<float>(s, rounded);
    }
    // A conversion from float to integer saturates, and turns NaN into 0.
    return with_integer(to, [&]<class To>(To /*tag*/) {
        return lanewise<float>(s, [=](float value) {
            using Limits = std::numeric_limits<To>;
            const float a = rounded(value);
            return a != a                                   ? To{0}
                   : a >= static_cast<float>(Limits::max()) ? Limits::max()
                   : a <= static_cast<float>(Limits::min()) ? Limits::min()
                                                            : static_cast<To>(a);
        });
    });
}

// Decodes `mov`, which can also pack two halves into one register or unpack a register into two.
template <class T>
Action decode_move(Statement& s) {
    using Whole = std::make_unsigned_t<T>;
    constexpr Word half = width<T> / 2;
    const std::vector<Register> to = s.operands.at(0).parts;
    const std::vector<Register> from = s.operands.at(1).parts;
    if (to.size() == 1 && from.size() == 2) {
        return lanewise<Word, Word>({"", {}, {{to}, {{from[0]}}, {{from[1]}}}}, [](Word low, Word high) {
            return static_cast<Whole>((low & low_bits<Word>(half)) | std::uint64_t{high} << half);
        });
    }
    if (to.size() == 2) {
        return [low = lanewise<Whole>({"", {}, {{{to[0]}}, {from}}}, [](Whole a) { return a; }),
                high = lanewise<Whole>({"", {}, {{{to[1]}}, {from}}}, [](Whole a) { return a >> half; })](Warp& warp,
                                                                                                          Mask active) {
            low(warp, active);
            high(warp, active);
        };
    }
    return from.size() == 1 ? lanewise<T>(s, [](T a) { return a; }) : nullptr;
}

}  // namespace

Action decode_arithmetic(Statement& s) {
    const std::string type = s.take_type();
    const std::string bits = type == "f32" || type == "pred" ? "b32" : type;
    if (s.name == "mov") {
        return with_integer(bits, [&]<class T>(T /*tag*/) { return decode_move<T>(s); });
    }
    if (s.name == "selp") {
        return with_integer(bits, [&]<class T>(T /*tag*/) {
            return lanewise<T, T, Word>(s, [](T a, T b, Word chosen) { return chosen % 2 != 0 ? a : b; });
        });
    }
    if (s.name == "setp") {
        return decode_comparison(s, type);
    }
    if (s.name == "cvt") {
        return decode_conversion(s, type);
    }
    return type == "f32" ? decode_float(s)
                         : with_integer(bits, [&]<class T>(T /*tag*/) { return decode_integer<T>(s); });
}

}  // namespace ptx
