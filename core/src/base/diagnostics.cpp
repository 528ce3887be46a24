#include "base/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <locale>
#include <numeric>
#include <utility>
#include <vector>

namespace mote {
namespace {

// Returns the Levenshtein distance between two words, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    const auto lower = [](char letter) { return std::tolower(letter, std::locale::classic()); };
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
    const auto nearest = std::ranges::min_element(
        candidates, {}, [&](std::string_view candidate) { return edit_distance(word.substr(0, 100), candidate); });
    return nearest == candidates.end() ? "" : fmt::format("; did you mean '{}'?", *nearest);
}

std::string item_key(std::string_view list, std::size_t index) { return fmt::format("{}[{}]", list, index); }

std::string join_key(const std::string& table, std::string_view key) {
    return table.empty() ? std::string(key) : fmt::format("{}.{}", table, key);
}

}  // namespace mote
