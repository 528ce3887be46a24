// The table of per-particle attributes. Memory layout, migration, snapshots, the SIMD fast path and shader inputs are
// all derived from it.
#pragma once

#include <array>
#include <bit>
#include <string_view>

#include "portable/records.hpp"

namespace mote {

/// One particle's four words in one stream.
struct StreamEntry {
    std::array<float, 3> xyz;
    std::uint32_t w;
};

/// A value that particles store, and the place where they store it.
struct Attribute {
    /// Its words within the stream. An event fills three whole streams.
    enum class Words { xyz, w, event };
    /// Drawn attributes are inputs of the drawing shaders, and System::read() fetches them.
    enum class Drawn { no, yes };

    std::string_view name;
    int stream;
    Words words;
    /// Emitters with this feature store the attribute. Zero means all emitters.
    std::uint32_t feature;
    Drawn drawn;
    /// With any of these features, an ordinary step writes the attribute. Otherwise only births and events do, and the
    /// SIMD fast path does not store it.
    std::uint32_t stepped_by = 0;
    /// The value of each word for particles that were loaded, or were alive before their emitter gained the attribute.
    float initial = 0;
    /// Those particles take their current position as the value, instead of `initial`.
    bool starts_as_position = false;

    /// Returns a bit for each word of this stream that the attribute occupies.
    [[nodiscard]] constexpr unsigned words_in(int which) const {
        if (words == Words::event) {
            return which >= stream && which < stream + 3 ? 0b1111U : 0U;
        }
        return which != stream ? 0U : words == Words::xyz ? 0b0111U : 0b1000U;
    }
};

inline constexpr auto attributes = [] {
    using namespace records;  // NOLINT(google-build-using-namespace)
    using enum Attribute::Words;
    using enum Attribute::Drawn;
    return std::to_array<Attribute>({
        // name, stream, words, feature, drawn, stepped by, initial, starts as position
        {"position", STREAM_POSITION, xyz, 0, yes, ALL_FEATURES},
        {"birth tick", STREAM_POSITION, w, 0, yes},
        {"velocity", STREAM_VELOCITY, xyz, 0, yes, ALL_FEATURES},
        // Twice the generation or serial number, plus 1 while the particle is alive.
        {"tag", STREAM_VELOCITY, w, 0, yes},
        {"tint", STREAM_STYLE, xyz, HAS_STYLE, yes, USES_FLUID_COLOR, 1},
        // A positive size is absolute, and a negative one is minus a multiplier of the emitter's.
        {"size", STREAM_STYLE, w, HAS_STYLE, yes, 0, -1},
        {"birth position", STREAM_ORIGIN, xyz, HAS_ORIGIN, yes, 0, 0, true},
        // In ticks. Zero means the lifetime that the emitter draws at random.
        {"lifetime", STREAM_ORIGIN, w, HAS_ORIGIN, yes},
        // A tracer's velocity relative to the fluid. It may still include a share of the flow, which a step removes.
        {"own velocity", STREAM_OWN_VELOCITY, xyz, HAS_OWN_VELOCITY, no, HAS_OWN_VELOCITY},
        {"share of the flow", STREAM_OWN_VELOCITY, w, HAS_OWN_VELOCITY, no, HAS_OWN_VELOCITY},
        {"death event", STREAM_DEATH, event, RECORDS_DEATHS, no},
        {"hit event", STREAM_HIT, event, RECORDS_HITS, no},
        {"path event", STREAM_PATH, event, RECORDS_PATH, no},
        // In x, 1 + the parent slot's count of impacts when this slot last looked, or 0 if it has not.
        {"impacts seen", STREAM_DROPS, xyz, COUNTS_DROPS, no},
        // It belongs to the slot, and outlasts the slot's particles.
        {"dropped births", STREAM_DROPS, w, COUNTS_DROPS, no},
        // A quaternion, as orientation_at_birth() gives it. Zero means the emitter's present rotation.
        {"orientation's axis", STREAM_ORIENTATION, xyz, HAS_ORIENTATION, yes},
        {"orientation's scalar part", STREAM_ORIENTATION, w, HAS_ORIENTATION, yes},
    });
}();

/// A set of streams, with a bit for each.
using StreamSet = std::uint32_t;

constexpr bool contains(StreamSet streams, int stream) { return (streams >> stream) % 2 != 0; }

/// Returns the streams that hold any attribute for which `chosen` is true.
template <class Chosen>
constexpr StreamSet streams_where(Chosen chosen) {
    StreamSet streams = 0;
    for (const Attribute& attribute : attributes) {
        for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
            streams |= chosen(attribute) && attribute.words_in(stream) != 0 ? 1U << stream : 0U;
        }
    }
    return streams;
}

/// Returns the streams that an emitter with these features stores.
constexpr StreamSet streams_of(std::uint32_t features) {
    return streams_where([&](const Attribute& a) { return a.feature == 0 || (a.feature & features) != 0; });
}

inline constexpr StreamSet drawn_streams =
    streams_where([](const Attribute& a) { return a.drawn == Attribute::Drawn::yes; });

/// Events last for only one pass, so loading particles leaves their streams empty.
inline constexpr StreamSet event_streams =
    streams_where([](const Attribute& a) { return a.words == Attribute::Words::event; });

/// Returns the features that drawing depends on, for a shader that has only these streams as inputs.
constexpr std::uint32_t drawn_features(StreamSet inputs = drawn_streams) {
    std::uint32_t features = records::IS_COUNT | records::IS_RING | records::IS_LOCAL;
    for (const Attribute& attribute : attributes) {
        features |= contains(inputs & drawn_streams, attribute.stream) ? attribute.feature : 0;
    }
    return features;
}

/// Returns a bit for each word of the stream that an ordinary step writes, in an emitter with these features.
constexpr unsigned stepped_words(int stream, std::uint32_t features = records::ALL_FEATURES) {
    unsigned words = 0;
    for (const Attribute& attribute : attributes) {
        words |= (attribute.stepped_by & features) != 0 ? attribute.words_in(stream) : 0;
    }
    return words;
}

/// The same for any emitter, as a table, so that a kernel can look it up at no cost.
inline constexpr auto stepped_words_by_stream = [] {
    std::array<unsigned, records::STREAM_COUNT> words{};
    for (std::size_t stream = 0; stream < words.size(); ++stream) {
        words[stream] = stepped_words(static_cast<int>(stream));
    }
    return words;
}();

/// Returns a stream's entry for a particle at this position that was not born with the stream.
constexpr StreamEntry initial_entry(int stream, const std::array<float, 3>& position) {
    StreamEntry entry{};
    for (const Attribute& a : attributes) {
        if (a.stream == stream && a.words == Attribute::Words::xyz) {
            entry.xyz = a.starts_as_position ? position : std::array{a.initial, a.initial, a.initial};
        } else if (a.stream == stream && a.words == Attribute::Words::w) {
            entry.w = std::bit_cast<std::uint32_t>(a.initial);
        }
    }
    return entry;
}

constexpr bool attributes_overlap() {
    for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
        unsigned taken = 0;
        for (const Attribute& attribute : attributes) {
            if ((taken & attribute.words_in(stream)) != 0) {
                return true;
            }
            taken |= attribute.words_in(stream);
        }
    }
    return false;
}

static_assert(!attributes_overlap(), "two attributes share a word");
static_assert(streams_of(records::ALL_FEATURES) == (1U << records::STREAM_COUNT) - 1,
              "every stream needs a row, and its feature must be within ALL_FEATURES");
static_assert(records::STREAM_COUNT <= 16, "each stream is a vertex attribute, and OpenGL 3.3 promises only 16");

}  // namespace mote
