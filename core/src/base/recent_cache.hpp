#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace mote {

/// Shares each value for as long as anyone holds it, and itself holds the values that were used most recently, up to a
/// budget of bytes. It is safe to use from any thread. Callers make values between find() and insert(), when no lock is
/// held, so that work may use the cache, call the host or run in parallel.
template <class Key, class Value>
class RecentCache {
public:
    explicit RecentCache(std::size_t budget) : budget_(budget) {}

    struct Found {
        std::shared_ptr<const Value> value;  ///< Null if the cache has no such value.
        bool in_use = false;                 ///< Whether anything but the cache was holding it.
    };

    Found find(const Key& key) {
        const std::scoped_lock lock(mutex_);
        const auto entry = std::ranges::find(entries_, key, &Entry::key);
        if (entry == entries_.end()) {
            return {};
        }
        Found found{.in_use = entry->value.use_count() > (entry->kept ? 1 : 0)};
        found.value = entry->value.lock();
        entry->kept = found.value;
        entries_.splice(entries_.begin(), entries_, entry);
        trim();
        return found;
    }

    /// Adds a value that takes `bytes` of memory, in place of any other with this key.
    void insert(const Key& key, const std::shared_ptr<const Value>& value, std::size_t bytes) {
        const std::scoped_lock lock(mutex_);
        entries_.remove_if([&](const Entry& entry) { return entry.key == key; });
        entries_.push_front({key, value, value, std::max(bytes, budget_ / max_kept)});
        trim();
    }

    /// Frees the values that only the cache holds.
    void release() {
        const std::scoped_lock lock(mutex_);
        for (Entry& entry : entries_) {
            entry.kept = nullptr;
        }
        trim();
    }

private:
    struct Entry {
        Key key;
        std::weak_ptr<const Value> value;
        std::shared_ptr<const Value> kept;
        std::size_t bytes;
    };

    void trim() {
        std::size_t left = budget_;
        for (Entry& entry : entries_) {
            if (entry.kept && entry.bytes <= left) {
                left -= entry.bytes;
            } else {
                entry.kept = nullptr;
            }
        }
        entries_.remove_if([](const Entry& entry) { return entry.value.expired(); });
    }

    static constexpr std::size_t max_kept = 1024;  // It keeps the searches short when the values are tiny.
    std::size_t budget_;
    std::mutex mutex_;
    std::list<Entry> entries_;  // The most recently used comes first.
};

}  // namespace mote
