// Helpers that build the parts that error messages share.
#pragma once

#include <mote/error.hpp>
#include <span>
#include <string>
#include <string_view>

namespace mote {

/// Returns "; did you mean 'x'?" for the candidate nearest to `word`, or an empty string if there are no candidates.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

/// Returns the key of an item in a list, such as "emitter[3]".
std::string item_key(std::string_view list, std::size_t index);
/// Returns the key of a field in a table, such as "emitter[3].rate", or just `key` if `table` is empty.
std::string join_key(const std::string& table, std::string_view key);

/// Combines lambdas into one visitor for std::visit().
template <class... Visitors>
struct Overloaded : Visitors... {
    using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace mote
