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
    std::string portable = name;
    if (std::error_code missing;
        name.find('\\') != std::string::npos && !std::filesystem::exists(directory / text_path(name), missing)) {
        std::ranges::replace(portable, '\\', '/');
    }
    return directory / text_path(portable);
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
