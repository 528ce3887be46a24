// The prelude that binds the physics to SIMD vectors. Highway includes it once per instruction set.
#if defined(MOTE_SIMD_TOGGLE) == defined(HWY_TARGET_TOGGLE)
#ifdef MOTE_SIMD_TOGGLE
#undef MOTE_SIMD_TOGGLE
#else
#define MOTE_SIMD_TOGGLE
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "portable/bytecode.hpp"

#define FN HWY_INLINE

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

using namespace records;  // NOLINT(google-build-using-namespace): the physics names them bare, as GLSL must
namespace hn = hwy::HWY_NAMESPACE;

using RealTag = hn::ScalableTag<float>;
using UintTag = hn::RebindToUnsigned<RealTag>;
using IntTag = hn::RebindToSigned<RealTag>;

// Every value is a pair of vectors. A particle's arithmetic is one long dependency chain, and running two chains hides
// its latency.
inline constexpr uint half_lanes = hn::MaxLanes(RealTag());
inline constexpr uint lanes = 2 * half_lanes;

struct Mask {
    hn::Mask<RealTag> low, high;
};

struct Real {
    hn::Vec<RealTag> low, high;
    Real() = default;
    FN Real(float x) : low(hn::Set(RealTag(), x)), high(low) {}
    FN Real(hn::Vec<RealTag> first, hn::Vec<RealTag> second) : low(first), high(second) {}
};

struct Uint {
    hn::Vec<UintTag> low, high;
    Uint() = default;
    FN Uint(uint x) : low(hn::Set(UintTag(), x)), high(low) {}
    FN Uint(hn::Vec<UintTag> first, hn::Vec<UintTag> second) : low(first), high(second) {}
};

struct Real3 {
    Real x, y, z;
    Real3() = default;
    FN Real3(const Real& first, const Real& second, const Real& third) : x(first), y(second), z(third) {}
    FN explicit Real3(const vec3& v) : x(v.x), y(v.y), z(v.z) {}
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MOTE_UNARY(Result, name, Type, function) \
    FN Result name(const Type& a) { return {function(a.low), function(a.high)}; }
#define MOTE_BINARY(Result, name, Type, function) \
    FN Result name(const Type& a, const Type& b) { return {function(a.low, b.low), function(a.high, b.high)}; }
// NOLINTEND(bugprone-macro-parentheses)
#define MOTE_UINT_LESS(a, b) hn::RebindMask(RealTag(), hn::Lt(a, b))
#define MOTE_UINT_EQUAL(a, b) hn::RebindMask(RealTag(), hn::Eq(a, b))
#define MOTE_TO_REAL(a) hn::ConvertTo(RealTag(), hn::BitCast(IntTag(), a))
#define MOTE_TO_UINT(a) hn::BitCast(UintTag(), hn::ConvertTo(IntTag(), a))
#define MOTE_AS_UINT(a) hn::BitCast(UintTag(), a)
#define MOTE_AS_REAL(a) hn::BitCast(RealTag(), a)

MOTE_BINARY(Mask, operator&&, Mask, hn::And)
MOTE_BINARY(Mask, operator||, Mask, hn::Or)
MOTE_UNARY(Mask, operator!, Mask, hn::Not)
MOTE_BINARY(Real, operator+, Real, hn::Add)
MOTE_BINARY(Real, operator-, Real, hn::Sub)
MOTE_BINARY(Real, operator*, Real, hn::Mul)
MOTE_BINARY(Real, operator/, Real, hn::Div)
MOTE_BINARY(Mask, operator<, Real, hn::Lt)
MOTE_BINARY(Mask, operator<=, Real, hn::Le)
MOTE_BINARY(Mask, operator>, Real, hn::Gt)
MOTE_BINARY(Mask, operator>=, Real, hn::Ge)
MOTE_BINARY(Real, min, Real, hn::Min)
MOTE_BINARY(Real, max, Real, hn::Max)
MOTE_UNARY(Real, operator-, Real, hn::Neg)
MOTE_UNARY(Real, abs, Real, hn::Abs)
MOTE_UNARY(Real, floor, Real, hn::Floor)
MOTE_UNARY(Real, sqrt, Real, hn::Sqrt)
MOTE_BINARY(Uint, operator+, Uint, hn::Add)
MOTE_BINARY(Uint, operator-, Uint, hn::Sub)
MOTE_BINARY(Uint, operator*, Uint, hn::Mul)
MOTE_BINARY(Uint, operator&, Uint, hn::And)
MOTE_BINARY(Uint, operator|, Uint, hn::Or)
MOTE_BINARY(Uint, operator^, Uint, hn::Xor)
MOTE_BINARY(Mask, operator<, Uint, MOTE_UINT_LESS)
MOTE_BINARY(Mask, operator==, Uint, MOTE_UINT_EQUAL)
MOTE_UNARY(Real, to_real, Uint, MOTE_TO_REAL)
MOTE_UNARY(Uint, to_uint, Real, MOTE_TO_UINT)
MOTE_UNARY(Uint, bits_of, Real, MOTE_AS_UINT)
MOTE_UNARY(Real, from_bits, Uint, MOTE_AS_REAL)

FN Mask operator>(const Uint& a, const Uint& b) { return b < a; }
FN Mask operator!=(const Uint& a, const Uint& b) { return !(a == b); }
FN Uint operator<<(const Uint& a, uint bits) {
    return {hn::ShiftLeftSame(a.low, static_cast<int>(bits)), hn::ShiftLeftSame(a.high, static_cast<int>(bits))};
}
FN Uint operator>>(const Uint& a, uint bits) {
    return {hn::ShiftRightSame(a.low, static_cast<int>(bits)), hn::ShiftRightSame(a.high, static_cast<int>(bits))};
}
FN Real select(const Mask& where, const Real& a, const Real& b) {
    return {hn::IfThenElse(where.low, a.low, b.low), hn::IfThenElse(where.high, a.high, b.high)};
}
FN Uint select(const Mask& where, const Uint& a, const Uint& b) {
    return {hn::IfThenElse(hn::RebindMask(UintTag(), where.low), a.low, b.low),
            hn::IfThenElse(hn::RebindMask(UintTag(), where.high), a.high, b.high)};
}
FN bool any_lane(const Mask& mask) { return !hn::AllFalse(RealTag(), hn::Or(mask.low, mask.high)); }
FN Real reciprocal_sqrt(const Real& x) { return 1.0F / sqrt(x); }

/// Returns the mask as one bit for each lane, with lane 0 lowest.
FN uint lane_bits(const Mask& mask) {
    std::uint8_t low[8] = {};
    std::uint8_t high[8] = {};
    hn::StoreMaskBits(RealTag(), mask.low, low);
    hn::StoreMaskBits(RealTag(), mask.high, high);
    return (low[0] | (uint{low[1]} << 8U)) | ((high[0] | (uint{high[1]} << 8U)) << half_lanes);
}

FN Uint load_words(const uint* words) {
    return {hn::LoadU(UintTag(), words), hn::LoadU(UintTag(), words + half_lanes)};
}
FN void store_words(uint* words, const Uint& x) {
    hn::StoreU(x.low, UintTag(), words);
    hn::StoreU(x.high, UintTag(), words + half_lanes);
}
FN Real load_reals(const float* reals) {
    return {hn::LoadU(RealTag(), reals), hn::LoadU(RealTag(), reals + half_lanes)};
}
FN void store_reals(float* reals, const Real& x) {
    hn::StoreU(x.low, RealTag(), reals);
    hn::StoreU(x.high, RealTag(), reals + half_lanes);
}
/// Stores four values interleaved, so that each lane fills four consecutive floats.
FN void store_quads(float* reals, const Real& a, const Real& b, const Real& c, const Real& d) {
    hn::StoreInterleaved4(a.low, b.low, c.low, d.low, RealTag(), reals);
    hn::StoreInterleaved4(a.high, b.high, c.high, d.high, RealTag(), reals + std::size_t{2} * lanes);
}
FN Uint gather_words(const uint* words, const Uint& at) {
    return {hn::GatherIndex(UintTag(), words, hn::BitCast(IntTag(), at.low)),
            hn::GatherIndex(UintTag(), words, hn::BitCast(IntTag(), at.high))};
}
/// Four consecutive words for each lane.
struct WordRun {
    Uint first, second, third, fourth;
};

#if HWY_TARGET != HWY_SCALAR
// Loads each 128-bit block of a vector with the four words at `at[0]`, `at[4]`, `at[8]` and so on.
template <class Tag>
FN hn::Vec<Tag> load_runs(Tag tag, const uint* words, const uint* at) {
    if constexpr (hn::MaxLanes(Tag()) == 4) {
        return hn::LoadU(tag, words + *at);
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, load_runs(half, words, at + hn::MaxLanes(half)), load_runs(half, words, at));
    }
}
#endif

// Gathers four consecutive words for each lane of one vector. One load for each lane and a transposition take a fifth
// of the time of four gather instructions.
FN void gather_half(const uint* words, const uint* at, hn::Vec<UintTag>& first, hn::Vec<UintTag>& second,
                    hn::Vec<UintTag>& third, hn::Vec<UintTag>& fourth) {
    const UintTag tag;
#if HWY_TARGET == HWY_SCALAR
    hn::LoadInterleaved4(tag, words + *at, first, second, third, fourth);
#else
    const auto a = load_runs(tag, words, at);
    const auto b = load_runs(tag, words, at + 1);
    const auto c = load_runs(tag, words, at + 2);
    const auto d = load_runs(tag, words, at + 3);
    first = hn::InterleaveLower(tag, hn::InterleaveLower(tag, a, c), hn::InterleaveLower(tag, b, d));
    second = hn::InterleaveUpper(tag, hn::InterleaveLower(tag, a, c), hn::InterleaveLower(tag, b, d));
    third = hn::InterleaveLower(tag, hn::InterleaveUpper(tag, a, c), hn::InterleaveUpper(tag, b, d));
    fourth = hn::InterleaveUpper(tag, hn::InterleaveUpper(tag, a, c), hn::InterleaveUpper(tag, b, d));
#endif
}

/// Stores a value, and makes the compiler read its words back from memory. Those loads are faster than the lane
/// extractions that the compiler would otherwise use.
FN void spill_words(uint (&words)[lanes], const Uint& x) {
    store_words(words, x);
#ifdef __GNUC__
    asm("" : "+m"(words));
#endif
}

/// Returns, for each lane, the four words that start at `words[at]`.
FN WordRun gather_run(const uint* words, const Uint& at) {
    HWY_ALIGN uint offsets[lanes];
    spill_words(offsets, at);
    WordRun run;
    gather_half(words, offsets, run.first.low, run.second.low, run.third.low, run.fourth.low);
    gather_half(words, offsets + half_lanes, run.first.high, run.second.high, run.third.high, run.fourth.high);
    return run;
}
/// Returns, for each lane, the four words that start at `words[4 * at]`.
FN WordRun gather_quad(const uint* words, const Uint& at) { return gather_run(words, at << 2U); }

FN Uint lane_numbers() { return {hn::Iota(UintTag(), 0), hn::Iota(UintTag(), half_lanes)}; }

#include "portable/common.inc"
// This file needs the definitions in common.inc, so it must come second.
#include "portable/emitter_physics.inc"

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#undef FN
#endif
