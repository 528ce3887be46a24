#include "effect/misplaced_key.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <mote/fields.hpp>

#include "base/diagnostics.hpp"

namespace mote {
namespace {

// Adds a table to `places` if it has the key, and then searches the tables within it.
void search_table(std::string_view key, const std::string& path, const std::string& title, const Group& table,
                  std::vector<std::string>& places) {
    const auto has_key = [&] {
        const std::vector<Field> fields = table.fields();
        return std::ranges::find(fields, key, &Field::key) != fields.end();
    };
    if (const Field first = table.fields().front(); first.key == "type") {
        const auto& type = std::get<Choice>(first.target);
        std::vector<std::string_view> types;
        for (std::size_t i = 0; i < type.names.size(); ++i) {
            type.set(static_cast<int>(i));
            if (has_key()) {
                types.push_back(type.names[i]);
            }
        }
        if (!types.empty()) {
            places.push_back(types.size() == type.names.size() ? title
                                                               : fmt::format("{} ({})", title, fmt::join(types, ", ")));
        }
    } else if (has_key()) {
        places.push_back(title);
    }
    for (const Field& field : table.fields()) {
        if (const auto* group = std::get_if<Group>(&field.target)) {
            const std::string inner = join_key(path, field.key);
            search_table(key, inner, fmt::format("[{}]", inner), *group, places);
        }
    }
}

}  // namespace

std::string where_key_belongs(std::string_view key) {
    std::vector<std::string> places;
    const auto search = [&](auto& object, const std::string& path, const std::string& title) {
        search_table(key, path, title, Group{[&] { return fields_of(object); }}, places);
    };
    Effect effect;
    search(effect, "", "the top level, above the first table");
    search(effect.emitters.emplace_back(), "emitter", "[[emitter]]");
    search(effect.forces.emplace_back(), "force", "[[force]]");
    search(effect.colliders.emplace_back(), "collider", "[[collider]]");
    search(effect.fluid.emplace(), "fluid", "[fluid]");
    search(effect.fluid->sources.emplace_back(), "fluid.source", "[[fluid.source]]");
    return places.empty() ? "" : fmt::format("; it belongs in {}", fmt::join(places, " or "));
}

}  // namespace mote
