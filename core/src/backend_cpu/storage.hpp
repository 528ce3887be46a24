// Loads and stores the streams of a vector of particles. Highway includes this file once per instruction set.
#if defined(MOTE_STORAGE_TOGGLE) == defined(HWY_TARGET_TOGGLE)
#ifdef MOTE_STORAGE_TOGGLE
#undef MOTE_STORAGE_TOGGLE
#else
#define MOTE_STORAGE_TOGGLE
#endif

#include "backend_cpu/kernels.hpp"
#include "portable/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

/// Prefetches positions and velocities 256 slots ahead, because a hardware prefetcher cannot keep up with eight arrays
/// while the arithmetic is heavy. Past the end of the arrays, it fetches from where the next emitter would start if
/// that had the same size.
HWY_INLINE void prefetch(const StreamArrays& arrays, std::size_t slot) {
    const std::size_t ahead = slot + 256;
    const uint* line = arrays.words(STREAM_POSITION, 0) + (ahead < arrays.stride ? ahead : ahead + 7 * arrays.stride);
    for (std::size_t array = 0; array < 8; ++array, line += arrays.stride) {
        for (std::size_t word = 0; word < lanes; word += 16) {
            hwy::Prefetch(line + word);
        }
    }
}

/// Stores the words whose bits are set in `words`; the x, y and z words are stored together. The stream's four arrays
/// start at `x` and are `stride` apart.
HWY_INLINE void store_stream(uint* x, std::size_t stride, unsigned words, const StreamValue& value) {
    if ((words & 0b0111U) != 0) {
        store_words(x, bits_of(value.xyz.x));
        store_words(x + stride, bits_of(value.xyz.y));
        store_words(x + 2 * stride, bits_of(value.xyz.z));
    }
    if ((words & 0b1000U) != 0) {
        store_words(x + 3 * stride, value.w);
    }
}

/// The storage through which Physics reaches one vector of adjacent slots, starting at `first`.
struct ConsecutiveSlots {
    const Slice* slice;
    uint first;
    const Real3* custom_values = nullptr;  ///< The precomputed value of each custom force, in order.

    [[nodiscard]] HWY_INLINE StreamValue read(int stream) const {
        const uint* x = slice->arrays->words(stream, 0) + first;
        const std::size_t stride = slice->arrays->stride;
        return make_stream_value(
            Real3(from_bits(load_words(x)), from_bits(load_words(x + stride)), from_bits(load_words(x + 2 * stride))),
            load_words(x + 3 * stride));
    }

    /// Stores the words that the attribute table says a step writes, for the lanes in `where`.
    HWY_INLINE void write(int stream, const Mask& where, const StreamValue& value) const {
        const StreamValue old = read(stream);
        store_stream(slice->arrays->words(stream, 0) + first, slice->arrays->stride,
                     stepped_words_by_stream[static_cast<std::size_t>(stream)],
                     make_stream_value(select(where, value.xyz, old.xyz), select(where, value.w, old.w)));
    }

    [[nodiscard]] HWY_INLINE StreamValue read_parent(int stream, const Uint& slots) const {
        const StreamArrays& parent = *slice->parent;
        return make_stream_value(Real3(from_bits(gather_words(parent.words(stream, 0), slots)),
                                       from_bits(gather_words(parent.words(stream, 1), slots)),
                                       from_bits(gather_words(parent.words(stream, 2), slots))),
                                 gather_words(parent.words(stream, 3), slots));
    }

    /// Returns the next custom force's precomputed value, instead of interpreting its program.
    HWY_INLINE Real3 evaluate(const uint* /*code*/, const uint* /*uniforms*/, const Variables& /*variables*/) {
        return *custom_values++;
    }
};

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
