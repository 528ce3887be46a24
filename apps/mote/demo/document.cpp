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

Document::Document(const std::string& name, Effect opened)
    : effect(std::move(opened)),
      name_(name),
      path_(text_path(refers_to_file(name) ? name : "")),
      saved_(effect),
      handled_stamp_(stamp()),
      polled_stamp_(handled_stamp_),
      saved_stamp_(handled_stamp_) {}

Document::FileStamp Document::stamp() const {
    std::error_code missing;
    return {fs::last_write_time(path_, missing), fs::file_size(path_, missing)};
}

std::string Document::suggested_path() const { return path_.empty() ? name_ + ".toml" : path_text(path_); }

std::string Document::overwrite_warning(const fs::path& path) const {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) {
        return "";
    }
    if (!fs::equivalent(path, path_, ignored) || stamp() != saved_stamp_) {
        return path_text(path) + " exists and is not the version being edited. Replace it?";
    }
    return has_comments(path) ? path_text(path) + " has comments, which saving removes. Save anyway?" : "";
}

void Document::save(const fs::path& path) {
    save_effect(effect, path);
    path_ = path;
    name_ = path_text(path);
    saved_ = effect;
    saved_stamp_ = handled_stamp_ = polled_stamp_ = stamp();
}

void Document::replace(Effect reloaded) {
    saved_ = effect = std::move(reloaded);
    saved_stamp_ = handled_stamp_;
}

// A text editor may truncate a file before writing it, so a change counts only once two polls in a row agree.
bool Document::poll_file_change() {
    const FileStamp now = stamp();
    return std::exchange(polled_stamp_, now) == now && std::exchange(handled_stamp_, now) != now;
}

}  // namespace mote::app
