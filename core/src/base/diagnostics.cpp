#include "base/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <locale>
#include <numeric>
#include <vector>

namespace mote {
namespace {

// Returns the fewest letters to replace, add, remove or swap with a neighbour to make one word another, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    const auto same = [&](std::size_t i, std::size_t j) {
        return std::tolower(a[i - 1], std::locale::classic()) == std::tolower(b[j - 1], std::locale::classic());
    };
    // These are the distances from the first i - 2, i - 1 and i letters of `a` to each beginning of `b`.
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> old(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j - 1] + (same(i, j) ? 0 : 1), old[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
    word = word.substr(0, 100);
    const auto distance_to = [&](std::string_view candidate) { return edit_distance(word, candidate); };
    const auto nearest = std::ranges::min_element(candidates, {}, distance_to);
    if (nearest == candidates.end() || nearest->empty()) {
        return "";
    }
    // A prefix that all candidates have, such as "mote:", is no sign of likeness. Nor is any one letter like another.
    const std::size_t letters = std::max(word.size(), nearest->size()) - (nearest->find(':') + 1);
    const std::size_t allowed = std::min(std::max<std::size_t>(letters / 4, 1), letters - 1);
    return distance_to(*nearest) <= allowed ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

std::string item_key(std::string_view list, std::size_t index) { return fmt::format("{}[{}]", list, index); }

std::string join_key(const std::string& table, std::string_view key) {
    return table.empty() ? std::string(key) : fmt::format("{}.{}", table, key);
}

}  // namespace mote
