// Wording that error messages share.
#pragma once

#include <mote/error.hpp>
#include <span>
#include <string>
#include <string_view>

namespace mote {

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
