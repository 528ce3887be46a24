// The handle types and error handling that core_api.cpp and render/src/c_api.cpp share.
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

/// Converts the current exception to a status, and stores its message for mote_last_error(). Call it in a catch block.
mote_status record_failure() noexcept;

/// Runs `work` and returns MOTE_OK, or the status for the exception that `work` throws.
template <class Work>
mote_status catch_errors(const Work& work) noexcept {
    try {
        work();
        return MOTE_OK;
    } catch (...) {
        return record_failure();
    }
}

/// Returns a new handle that holds the result of `make`, or null if `make` throws.
template <class Handle, class Make>
Handle* create_handle(const Make& make) noexcept {
    Handle* handle = nullptr;
    catch_errors([&] { handle = new Handle{make()}; });
    return handle;
}

/// Returns the pointer, or throws an InputError that names the argument if the pointer is null.
template <class Pointee>
Pointee* non_null(Pointee* pointer, const char* name) {
    if (pointer == nullptr) {
        throw InputError(std::string(name) + " is NULL; pass a valid pointer");
    }
    return pointer;
}

inline System& system_of(mote_system* handle) { return non_null(handle, "system")->system; }
std::vector<System*> systems_of(mote_system* const* handles, std::size_t count);

/// Fills `out` for the first `count` emitters. The live ranges are copied here, and `convert` copies everything else.
template <class From, class To, class Convert>
void fill_per_emitter(const std::vector<From>& all, To* out, std::size_t count, Convert convert) {
    if (count > all.size()) {
        throw InputError("the effect has only " + std::to_string(all.size()) +
                         " emitters; pass a count no larger than that");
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
