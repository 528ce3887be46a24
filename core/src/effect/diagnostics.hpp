// Wording that errors about effects share.
#pragma once

#include <mote/effect.hpp>
#include <span>

namespace mote {

/// Throws InputError about a key, given as a path like "emitter[0].shape.size", with its file and line if known.
[[noreturn]] void fail_at(const Effect& effect, const std::string& key, const std::string& message);

/// "; did you mean 'x'?" for the candidate nearest to `word`; empty if there are none.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

/// "emitter[3]"
std::string item_key(std::string_view list, std::size_t index);
/// "emitter[3].rate"; just the key when there is no table.
std::string join_key(const std::string& table, std::string_view key);

template <class... Visitors>
struct Overloaded : Visitors... {
    using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace mote
