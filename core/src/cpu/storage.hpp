// How a vector of particles reaches its streams. Highway includes this once per instruction set.
#if defined(MOTE_STORAGE_TOGGLE) == defined(HWY_TARGET_TOGGLE)
#ifdef MOTE_STORAGE_TOGGLE
#undef MOTE_STORAGE_TOGGLE
#else
#define MOTE_STORAGE_TOGGLE
#endif

#include "cpu/kernels.hpp"
#include "portable/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

/// Slots `first` and on.
struct Consecutive {
    const Piece* piece;
    Real* expression_registers;
    uint first;

    [[nodiscard]] HWY_INLINE Quad read(int stream) const {
        const uint* x = piece->arrays->words(stream, 0) + first;
        const std::size_t stride = piece->arrays->stride;
        return make_quad(
            Real3(from_bits(load_words(x)), from_bits(load_words(x + stride)), from_bits(load_words(x + 2 * stride))),
            load_words(x + 3 * stride));
    }

    [[nodiscard]] HWY_INLINE Quad read_parent(int stream, const Uint& slots) const {
        const Arrays& parent = *piece->parent;
        return make_quad(Real3(from_bits(gather_words(parent.words(stream, 0), slots)),
                               from_bits(gather_words(parent.words(stream, 1), slots)),
                               from_bits(gather_words(parent.words(stream, 2), slots))),
                         gather_words(parent.words(stream, 3), slots));
    }

    [[nodiscard]] HWY_INLINE Real* registers() const { return expression_registers; }
};

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
