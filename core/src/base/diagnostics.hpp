// Helpers that build the parts that error messages share.
#pragma once

#include <mote/error.hpp>
#include <span>
#include <string>
#include <string_view>

namespace mote {

/// Returns "; did you mean 'x'?" for the candidate nearest to `word`, or an empty string if none is within a slip
/// of it: one wrong, missing, extra or swapped letter, or one for every four letters of a long word.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

/// Returns what `parse` returns, and puts a file's name before the message of any InputError that it throws.
template <class Parse>
auto naming_file(const std::string& name, Parse parse) {
    try {
        return parse();
    } catch (const InputError& error) {
        throw InputError(name + ": " + error.what());
    }
}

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
