// Reads OBJ files with tinyobjloader. It knows neither trailing comments nor continued lines, and takes any word for a
// number, so it is given one whole statement at a time, and what it reads is checked against that statement's words.
#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <algorithm>
#include <cmath>
#include <istream>
#include <mote/error.hpp>

#include "base/limits.hpp"
#include "io/mesh.hpp"
#include "io/text.hpp"

namespace mote {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

// Removes the first word from `text`, and returns it. A comma at its end is left out, as in "v 1.5, 2, 0".
std::string_view take_word(std::string_view& text) {
    const auto begin = std::ranges::find_if_not(text, is_blank);
    const auto end = std::find_if(begin, text.end(), is_blank);
    const std::string_view word(begin, end);
    text = {end, text.end()};
    return word.substr(0, word.size() - (word.size() > 1 && word.ends_with(',') ? 1 : 0));
}

// A stream of a file's statements, each on one line and without its comment.
class Statements : public std::streambuf {
public:
    explicit Statements(std::string_view text) : rest_(text) {}

    // Returns what follows the keyword in the statement that was last read.
    [[nodiscard]] std::string_view arguments() const {
        std::string_view words(statement_.data(), statement_.size() - 1);
        take_word(words);
        return words;
    }

    // Returns the line on which that statement starts.
    [[nodiscard]] std::uint32_t line() const { return line_; }

protected:
    int_type underflow() override {
        if (rest_.empty()) {
            return traits_type::eof();
        }
        line_ = lines_taken_ + 1;
        statement_ = take_line();
        // Only vertices and faces are continued, because a name such as a Windows folder's may end in a backslash.
        std::string_view words = statement_;
        const std::string_view keyword = take_word(words);
        const bool continues = keyword.starts_with('v') || keyword.starts_with('f');
        while (continues && statement_.ends_with('\\')) {
            statement_.back() = ' ';
            statement_ += take_line();
        }
        statement_ += '\n';
        setg(statement_.data(), statement_.data(), statement_.data() + statement_.size());
        return traits_type::to_int_type(statement_.front());
    }

private:
    // Returns the next line, without its comment and its trailing blanks.
    std::string_view take_line() {
        std::string_view line(rest_.begin(),
                              std::ranges::find_if(rest_, [](char c) { return c == '\r' || c == '\n'; }));
        rest_.remove_prefix(line.size());
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
        ++lines_taken_;
        line = line.substr(0, std::min(line.find('#'), line.find('\0')));
        return line.substr(0, line.find_last_not_of(" \t\x1a") + 1);
    }

    std::string_view rest_;
    std::string statement_;
    std::uint32_t line_ = 0;
    std::uint32_t lines_taken_ = 0;
};

class ObjReader {
public:
    explicit ObjReader(std::string_view text) : statements_(text) {}

    Mesh read() {
        tinyobj::callback_t callbacks;
        callbacks.vertex_cb = [](void* self, float x, float y, float z, float /*w*/) {
            static_cast<ObjReader*>(self)->add_vertex({x, y, z});
        };
        callbacks.index_cb = [](void* self, tinyobj::index_t* corners, int count) {
            static_cast<ObjReader*>(self)->add_face({corners, static_cast<std::size_t>(count)});
        };
        std::istream stream(&statements_);
        stream.exceptions(std::ios::badbit);
        tinyobj::LoadObjWithCallback(stream, callbacks, this);
        // The faces are cut up last, because one may come before its vertices.
        mesh_.triangles.reserve(triangle_count_);
        std::span<const std::uint32_t> rest = corners_;
        for (const Face& face : faces_) {
            for (const std::uint32_t vertex : rest.first(face.size)) {
                check_vertex(vertex, face.line);
            }
            add_polygon(mesh_, rest.first(face.size));
            rest = rest.subspan(face.size);
        }
        return std::move(mesh_);
    }

private:
    struct Face {
        std::uint32_t size;
        std::uint32_t line;
    };

    [[noreturn]] static void fail(std::uint32_t line, const std::string& message) {
        throw InputError(fmt::format("line {}: {}", line, message));
    }

    // Scanners write "nan" for the points that they missed, so such a vertex is an error only if a face uses it.
    void add_vertex(std::array<float, 3> position) {
        std::string_view words = statements_.arguments();
        for (float& coordinate : position) {
            const std::string_view word = take_word(words);
            const std::optional<double> value = word.empty() ? 0 : parse_number(word);
            if (!value) {
                fail(statements_.line(),
                     fmt::format("'{}' is not a number{}", word.substr(0, 40),
                                 word.find(',') != std::string_view::npos
                                     ? "; write a point for the decimals, and spaces between numbers"
                                     : ""));
            }
            coordinate = std::abs(*value) <= 1e9 ? coordinate : NAN;
        }
        mesh_.positions.push_back(position);
    }

    void add_face(std::span<const tinyobj::index_t> corners) {
        if (corners.size() < 3) {
            return;
        }
        std::string_view words = statements_.arguments();
        for (const tinyobj::index_t& corner : corners) {
            const std::string_view word = take_word(words);
            // Indices count from 1, or back from the latest vertex if they are negative.
            const std::int64_t index = corner.vertex_index;
            const std::int64_t vertex = index > 0 ? index - 1 : std::ssize(mesh_.positions) + index;
            if (index == 0 || vertex < 0 || parse_number(word.substr(0, word.find('/'))) != corner.vertex_index) {
                fail(statements_.line(),
                     fmt::format("'{}' is not the index of a vertex; indices are whole numbers that count from 1",
                                 word.substr(0, 40)));
            }
            corners_.push_back(static_cast<std::uint32_t>(vertex));
        }
        faces_.push_back({static_cast<std::uint32_t>(corners.size()), statements_.line()});
        triangle_count_ += corners.size() - 2;
        if (triangle_count_ > limits::asset_samples) {
            throw InputError(fmt::format("the limit is {} triangles; simplify the mesh", limits::asset_samples));
        }
    }

    void check_vertex(std::uint32_t vertex, std::uint32_t line) const {
        if (vertex >= mesh_.positions.size()) {
            fail(line, fmt::format("the face names vertex {}, and there are only {}; check its indices", vertex + 1,
                                   mesh_.positions.size()));
        }
        if (std::ranges::any_of(mesh_.positions[vertex], [](float x) { return std::isnan(x); })) {
            fail(line, fmt::format("the face names vertex {}, whose values are not all from -1e9 to 1e9", vertex + 1));
        }
    }

    Statements statements_;
    Mesh mesh_;
    std::vector<Face> faces_;
    std::vector<std::uint32_t> corners_;  // The vertices of all the faces, in turn.
    std::size_t triangle_count_ = 0;
};

}  // namespace

Mesh parse_obj(std::string_view bytes) { return ObjReader(utf8_text(bytes)).read(); }

}  // namespace mote
