#include "bake/flipbook_files.hpp"

#include <fmt/format.h>

#include "bake/flipbook_json.hpp"

namespace mote::baking {

namespace fs = std::filesystem;

std::vector<fs::path> input_files(const Effect& effect) {
    std::vector<fs::path> files = effect_files(effect);
    files.push_back(effect.origin.directory / text_path(effect.origin.name).filename());
    return files;
}

FlipbookFiles::FlipbookFiles(const BakeOptions& options, fs::path path, std::vector<fs::path> inputs)
    : path_(std::move(path)),
      inputs_(std::move(inputs)),
      sequence_(options.sequence),
      files_per_map_(options.sequence ? options.frames : 1) {
    for (const auto& [kind, wanted] :
         {std::pair("color", true), {"normal", options.normals}, {"motion", options.motion}}) {
        if (wanted) {
            kinds_.emplace_back(kind);
        }
    }
    check();
    drafts_.emplace(path_.parent_path());
}

fs::path FlipbookFiles::pattern(std::string_view kind) const {
    return kind == "color"
               ? path_
               : path_.parent_path() /
                     text_path(fmt::format("{}_{}{}", path_text(path_.stem()), kind, path_text(path_.extension())));
}

fs::path FlipbookFiles::name(std::string_view kind, int frame) const {
    return (sequence_ ? numbered_path(pattern(kind), frame) : pattern(kind)).filename();
}

fs::path FlipbookFiles::json_name() const { return unnumbered_path(path_).filename().replace_extension(".json"); }

// The EXR files of early bakes have no mark. They are known by being listed in the JSON, which was written after them.
bool FlipbookFiles::is_unmarked_map(std::string_view kind, const fs::path& file) const {
    const fs::path json = path_.parent_path() / json_name();
    const std::optional<ListedFiles> listed = extension_of(file) == ".exr" ? read_flipbook_json(json) : std::nullopt;
    if (!listed || (sequence_ && number_in_path(pattern(kind), file) >= listed->frames)) {
        return false;
    }
    const auto entry = listed->names.find(kind);
    std::error_code error;
    return entry != listed->names.end() && entry->second == path_text(name(kind, 0)) &&
           fs::last_write_time(file, error) <= fs::last_write_time(json, error);
}

// Anything but a regular file is let through to check_writable(), whose error says what is wrong with it.
void FlipbookFiles::check() const {
    for (const std::string_view kind : kinds_) {
        const MayReplace is_ours = [&](const fs::path& file) {
            return !fs::is_regular_file(file) || is_mote_picture(file) || is_unmarked_map(kind, file);
        };
        if (sequence_) {
            check_numbered_outputs(pattern(kind), files_per_map_, inputs_, is_ours);
        } else {
            check_output(pattern(kind), inputs_, kind == "color" ? MayReplace() : is_ours);
        }
    }
    check_output(path_.parent_path() / json_name(), inputs_,
                 [](const fs::path& file) { return !fs::is_regular_file(file) || read_flipbook_json(file); });
}

void FlipbookFiles::write(const fs::path& name, const std::function<void(const fs::path&)>& work) const {
    const fs::path draft = drafts_->draft(name);
    try {
        work(draft);
    } catch (const Error& error) {
        const std::string prefix = fmt::format("cannot write {}: ", path_text(draft));
        std::string_view reason = error.what();
        reason.remove_prefix(reason.starts_with(prefix) ? prefix.size() : 0);
        throw Error(fmt::format("cannot write {}: {}", path_text(path_.parent_path() / name), reason));
    }
}

// The files are checked again, because another may have appeared during a long bake.
std::vector<fs::path> FlipbookFiles::commit() const {
    check();
    std::vector<fs::path> names;
    std::vector<fs::path> listed;
    for (const std::string_view kind : kinds_) {
        listed.push_back(path_.parent_path() / name(kind, 0));
        for (int frame = 0; frame < files_per_map_; ++frame) {
            names.push_back(name(kind, frame));
        }
    }
    names.push_back(json_name());
    listed.push_back(path_.parent_path() / json_name());
    drafts_->commit(names);
    return listed;
}

}  // namespace mote::baking
