// What the two halves of the C API share.
#pragma once

#include <mote/mote.h>

#include <mote/system.hpp>

// NOLINTBEGIN(readability-identifier-naming)
struct mote_effect {
    mote::Effect effect;
};

struct mote_system {
    mote::System system;
};
// NOLINTEND(readability-identifier-naming)

namespace mote::c {

/// Turns the exception in flight into a status and this thread's message.
mote_status record_failure() noexcept;

template <class Work>
mote_status catch_errors(const Work& work) noexcept {
    try {
        work();
        return MOTE_OK;
    } catch (...) {
        return record_failure();
    }
}

/// The new handle that `make` fills, or null.
template <class Handle, class Make>
Handle* create_handle(const Make& make) noexcept {
    Handle* handle = nullptr;
    catch_errors([&] { handle = new Handle{make()}; });
    return handle;
}

/// Throws InputError, naming the argument, if it is null.
template <class Pointee>
Pointee* non_null(Pointee* pointer, const char* name) {
    if (pointer == nullptr) {
        throw InputError(std::string(name) + " is NULL");
    }
    return pointer;
}

inline System& system_of(mote_system* handle) { return non_null(handle, "system")->system; }
std::vector<System*> systems_of(mote_system* const* handles, std::size_t count);

/// Converts the first `count` emitters' descriptions, with their ranges.
template <class From, class To, class Convert>
void fill_per_emitter(const std::vector<From>& all, To* out, std::size_t count, Convert convert) {
    if (count > all.size()) {
        throw InputError("the effect has only " + std::to_string(all.size()) + " emitters");
    }
    for (std::size_t i = 0; i < count; ++i) {
        To& to = non_null(out, "the array")[i];
        convert(all[i], to);
        for (std::size_t k = 0; k < 2; ++k) {
            to.ranges[k] = {all[i].ranges.at(k).first, all[i].ranges.at(k).count};
        }
    }
}

}  // namespace mote::c
