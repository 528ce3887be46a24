#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <span>
#include <vector>

namespace mote {

/// Owns values that were made from shared sources, such as a GL texture from an image, while those sources live.
template <class Source, class Value>
class DerivedCache {
public:
    using Sources = std::span<const std::shared_ptr<const Source>>;

    /// Returns the value that was made from exactly these sources. The first such call gets it from make(), and is the
    /// only one that allocates.
    template <class Make>
    Value& get(Sources sources, Make make) {
        const auto same = [](const auto& weak, const auto& shared) { return weak.lock() == shared; };
        for (Entry& entry : entries_) {
            if (std::ranges::equal(entry.sources, sources, same)) {
                return entry.value;
            }
        }
        entries_.push_back({{sources.begin(), sources.end()}, make()});
        return entries_.back().value;
    }

    /// Destroys the values that have lost any of their sources.
    void purge() {
        entries_.remove_if([](const Entry& entry) {
            return std::ranges::any_of(entry.sources, [](const auto& source) { return source.expired(); });
        });
    }

private:
    struct Entry {
        std::vector<std::weak_ptr<const Source>> sources;
        Value value;
    };

    std::list<Entry> entries_;
};

}  // namespace mote
