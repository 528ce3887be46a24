#include "demo/document.hpp"

#include "setup.hpp"

namespace mote::app {
namespace {

namespace fs = std::filesystem;

// Returns whether a TOML file has a '#' outside quotes. A '#' inside quotes, as in a colour, is not a comment.
bool has_comments(const fs::path& path) {
    std::ifstream file(path);
    char quote = 0;
    for (char character = 0; file.get(character);) {
        if (quote == 0 && character == '#') {
            return true;
        }
        if (quote == '"' && character == '\\') {
            file.ignore();
        } else if (character == quote || (quote == 0 && (character == '"' || character == '\''))) {
            quote = quote == 0 ? character : '\0';
        }
    }
    return false;
}

}  // namespace

Document::Document(const std::string& name, Effect stored, Effect shown)
    : effect(std::move(shown)),
      name_(name),
      path_(text_path(refers_to_file(name) ? name : "")),
      stored_(std::move(stored)),
      saved_(effect) {
    adopt_file();
}

void Document::adopt_file() {
    saved_stamp_ = stamp_of(path_);
    watch_ = {};
    watch_.watch({&path_, 1});
}

std::string Document::suggested_path() const { return path_.empty() ? name_ + ".toml" : path_text(path_); }

std::string Document::overwrite_warning(const fs::path& path) const {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) {
        return "";
    }
    if (!fs::equivalent(path, path_, ignored) || stamp_of(path_) != saved_stamp_) {
        return path_text(path) + " exists and is not the version being edited. Replace it?";
    }
    return has_comments(path) ? path_text(path) + " has comments, which saving removes. Save anyway?" : "";
}

void Document::save(const fs::path& path) {
    Effect written = effect;
    const auto keep_stored = [](auto& value, const auto& shown, const auto& stored) {
        value = value == shown ? stored : value;
    };
    keep_stored(written.seed, saved_.seed, stored_.seed);
    keep_stored(written.render.filter, saved_.render.filter, stored_.render.filter);
    for (const auto& [name, stored] : stored_.parameters) {
        keep_stored(written.parameters.at(name), saved_.parameters.at(name), stored);
    }
    save_effect(written, path);
    path_ = path;
    name_ = path_text(path);
    stored_ = std::move(written);
    saved_ = effect;
    adopt_file();
}

// The watch is kept, so that a change made while the file was being reloaded is still reported.
void Document::replace(Effect stored, Effect shown, const FileStamp& version) {
    stored_ = std::move(stored);
    saved_ = effect = std::move(shown);
    saved_stamp_ = version;
}

}  // namespace mote::app
