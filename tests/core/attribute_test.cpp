// Tests what is derived from the attribute table.
#include "device/attributes.hpp"

#include "backend_cpu/storage.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

TEST(Attributes, AnEmitterStoresOnlyTheStreamsOfItsFeatures) {
    const auto bytes = [](const std::string& keys) {
        return check_effect(parse_effect("[[emitter]]\nname = 'e'\ncount = 100\n" + keys))[0].bytes / 100;
    };
    EXPECT_EQ(bytes(""), 32);
    EXPECT_EQ(bytes("birth.size = 'random'"), 48);
    EXPECT_EQ(bytes("[[force]]\ntype = 'custom'\nacceleration = 'birth_position'"), 48);
    EXPECT_EQ(bytes("[[emitter]]\nparent = 'e'\nburst = 1"), 80);
    EXPECT_EQ(streams_of(IS_COUNT | RECORDS_HITS), 0b11U | 0b111U << STREAM_HIT);
}

TEST(Attributes, DrawingNeedsNeitherEventsNorFeaturesWhoseStreamsItLacks) {
    EXPECT_EQ(drawn_streams & event_streams, 0U);
    EXPECT_EQ(drawn_features() & (HAS_STYLE | HAS_ORIGIN | RECORDS_EVENTS), HAS_STYLE | HAS_ORIGIN);
    EXPECT_EQ(drawn_features(0b0111) & (HAS_STYLE | HAS_ORIGIN), HAS_STYLE);
}

TEST(Attributes, ALateStreamStartsAtItsInitialValues) {
    const StreamEntry style = initial_entry(STREAM_STYLE, {4, 5, 6});
    EXPECT_EQ(style.xyz, (std::array{1.0F, 1.0F, 1.0F}));
    EXPECT_EQ(std::bit_cast<float>(style.w), -1.0F);
    const StreamEntry origin = initial_entry(STREAM_ORIGIN, {4, 5, 6});
    EXPECT_EQ(origin.xyz, (std::array{4.0F, 5.0F, 6.0F}));
    EXPECT_EQ(origin.w, 0U);
}

TEST(Attributes, TheFastPathStoresExactlyTheWordsThatAreDeclared) {
    namespace simd = mote::HWY_NAMESPACE;
    constexpr std::size_t stride = simd::lanes;
    const simd::StreamValue value = simd::make_stream_value({1.0F, 2.0F, 3.0F}, std::bit_cast<uint>(4.0F));
    for (const auto& [words, expected] :
         {std::pair(0b0111U, std::array{1, 2, 3, 0}), {0b1000U, {0, 0, 0, 4}}, {0b1111U, {1, 2, 3, 4}}}) {
        std::vector<uint> arrays(4 * stride);
        simd::store_stream(arrays.data(), stride, words, value);
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            EXPECT_EQ(std::bit_cast<float>(arrays[i]), static_cast<float>(expected.at(i / stride))) << words;
        }
    }
    EXPECT_EQ(stepped_words(STREAM_STYLE, HAS_STYLE), 0U);
    EXPECT_EQ(stepped_words(STREAM_STYLE, HAS_STYLE | USES_FLUID_COLOR), 0b0111U);
}

TEST(Attributes, TheFastPathLeavesAloneTheLanesOutsideItsMask) {
    namespace simd = mote::HWY_NAMESPACE;
    std::vector<uint> words(std::size_t{4} * simd::lanes);
    StreamArrays arrays{.stride = simd::lanes};
    arrays.streams[STREAM_STYLE] = words.data();
    const Slice slice{.arrays = &arrays};
    simd::ConsecutiveSlots{&slice, 0}.write(STREAM_STYLE, simd::lane_numbers() == simd::Uint(1U),
                                            simd::make_stream_value(simd::one3(), 7U));
    for (std::size_t i = 0; i < words.size(); ++i) {
        EXPECT_EQ(std::bit_cast<float>(words[i]), i % simd::lanes == 1 && i / simd::lanes < 3 ? 1.0F : 0.0F) << i;
    }
}

}  // namespace
}  // namespace mote::test
