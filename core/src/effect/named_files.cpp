#include "effect/named_files.hpp"

#include <algorithm>
#include <mote/fields.hpp>

#include "io/file.hpp"

namespace mote {
namespace {

void find_file_names(const std::vector<Field>& fields, std::vector<std::string*>& names) {
    for (const Field& field : fields) {
        if (const auto* group = std::get_if<Group>(&field.target)) {
            find_file_names(group->fields(), names);
        } else if (field.key == "file" || field.key == "texture") {
            std::string* name = std::get<std::string*>(field.target);
            if (!name->empty() && !is_built_in(*name) && !(field.key == "texture" && name->starts_with("host:"))) {
                names.push_back(name);
            }
        }
    }
}

}  // namespace

std::vector<std::string*> file_names_in(Effect& effect) {
    std::vector<std::string*> names;
    const auto search = [&](auto& items) {
        for (auto& item : items) {
            find_file_names(fields_of(item), names);
        }
    };
    search(effect.emitters);
    search(effect.forces);
    search(effect.colliders);
    return names;
}

std::filesystem::path resolve_file_name(const std::string& name, const std::filesystem::path& directory) {
    // In double quotes, TOML has already turned the "\t" of "tex\t.png" into a tab, and so on.
    constexpr std::string_view escaped = "\b\f\n\r\t";
    constexpr std::string_view letters = "bfnrt";
    std::string portable;
    for (const char letter : name) {
        if (const std::size_t escape = escaped.find(letter); escape != std::string_view::npos) {
            portable += {'/', letters[escape]};
        } else {
            portable += letter == '\\' ? '/' : letter;
        }
    }
    std::error_code missing;
    const bool literal = portable == name || std::filesystem::exists(directory / text_path(name), missing);
    return directory / text_path(literal ? name : portable);
}

std::vector<std::filesystem::path> effect_files(const Effect& effect) {
    std::vector<std::filesystem::path> paths;
    if (effect.origin.read_file) {
        return paths;
    }
    Effect copy = effect;
    for (const std::string* name : file_names_in(copy)) {
        paths.push_back(resolve_file_name(*name, effect.origin.directory));
    }
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    return paths;
}

}  // namespace mote
