// Formats effects as TOML.
#include <fmt/ranges.h>

#include <mote/fields.hpp>

#include "base/diagnostics.hpp"
#include "effect/color.hpp"
#include "effect/named_files.hpp"
#include "effect/validate.hpp"
#include "io/file.hpp"

namespace mote {
namespace {

std::string to_toml(bool value) { return value ? "true" : "false"; }
std::string to_toml(std::int64_t value) { return fmt::format("{}", value); }
std::string to_toml(double value) { return fmt::format("{}", value); }
std::string to_toml(const Vec3& v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }

std::string to_toml(const std::string& value) {
    std::string text = "\"";
    for (const char letter : value) {
        const auto code = static_cast<unsigned char>(letter);
        if (letter == '"' || letter == '\\') {
            text += '\\';
        }
        text += code < 0x20 || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
    }
    return text + '"';
}

std::string to_toml(const Color& color) {
    const auto hex = format_hex_color(color);
    return hex ? to_toml(*hex) : to_toml(Vec3{color.r, color.g, color.b});
}

std::string to_toml(const Range& range) {
    return range.min == range.max ? to_toml(range.min) : fmt::format("[{}, {}]", range.min, range.max);
}

std::string to_toml(const Scalar& value) {
    return value.expression.empty() ? to_toml(value.value) : to_toml(value.expression);
}
std::string to_toml(const Vector& value) {
    return value.expression.empty() ? to_toml(value.value) : to_toml(value.expression);
}

template <class Value>
std::string to_toml(const Key<Value>& key) {
    return fmt::format("[{}, {}]", key.at, to_toml(key.value));
}

template <class Item>
std::string to_toml(const std::vector<Item>& items) {
    std::string text;
    for (const Item& item : items) {
        text += (text.empty() ? "" : ", ") + to_toml(item);
    }
    return '[' + text + ']';
}

template <class Value>
std::string to_toml(const Keyed<Value>& value) {
    return value.keys.size() == 1 && value.keys[0].at == 0 ? to_toml(value.keys[0].value) : to_toml(value.keys);
}

template <class Value>
std::string to_toml(const std::optional<Value>& value) {
    return value ? to_toml(*value) : "";
}

// Returns "key = value" for each field of `actual` that differs from `fresh`, a default-constructed object. Groups
// become inline tables. With `always_type`, the type is written even if it is the default.
std::vector<std::string> assignments(const Group& actual, const Group& fresh, bool always_type) {
    const std::vector<Field> fields = actual.fields();
    std::vector<std::string> lines;
    if (const Field type = fresh.fields().front(); type.key == "type") {
        if (always_type || format_value(type) != format_value(fields.front())) {
            lines.push_back("type = " + format_value(fields.front()));
        }
        // Give the default object the same type, so that the two lists of fields correspond.
        std::get<Choice>(type.target).set(std::get<Choice>(fields.front().target).get());
    }
    const std::vector<Field> defaults = fresh.fields();
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (const auto* group = std::get_if<Group>(&fields[i].target)) {
            if (const auto inner = assignments(*group, std::get<Group>(defaults[i].target), false); !inner.empty()) {
                lines.push_back(fmt::format("{} = {{ {} }}", fields[i].key, fmt::join(inner, ", ")));
            }
        } else if (const std::string text = format_value(fields[i]); text != format_value(defaults[i])) {
            lines.push_back(fmt::format("{} = {}", fields[i].key, text));
        }
    }
    return lines;
}

std::string section(std::string_view header, const std::vector<std::string>& lines) {
    return fmt::format("\n{}\n{}{}", header, fmt::join(lines, "\n"), lines.empty() ? "" : "\n");
}

// Formats an array of tables, with one `header` for each item.
template <class Item>
std::string sections(std::string_view header, std::vector<Item>& items) {
    std::string text;
    for (Item& item : items) {
        Item fresh;
        text +=
            section(header, assignments({[&] { return fields_of(item); }}, {[&] { return fields_of(fresh); }}, true));
    }
    return text;
}

}  // namespace

std::string format_value(const Field& field) {
    return std::visit(Overloaded{[](const auto* value) { return to_toml(*value); },
                                 [](const Choice& choice) {
                                     const int i = choice.get();
                                     return i < 0 || i >= std::ssize(choice.names)
                                                ? ""
                                                : to_toml(std::string(choice.names[static_cast<std::size_t>(i)]));
                                 },
                                 [](const Group& /*group*/) { return std::string(); }},
                      field.target);
}

std::string format_effect(const Effect& effect) {
    Effect copy = effect;
    validate(copy);
    Effect fresh;
    const std::vector<Field> fields = fields_of(copy);
    const std::vector<Field> defaults = fields_of(fresh);
    std::string text = fmt::format("version = {}\n", format_version);
    // TOML requires the top-level keys to precede every table, so the tables are collected and appended last.
    std::string tables;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (const auto* group = std::get_if<Group>(&fields[i].target)) {
            const auto lines = assignments(*group, std::get<Group>(defaults[i].target), false);
            tables += lines.empty() ? "" : section(fmt::format("[{}]", fields[i].key), lines);
        } else if (format_value(fields[i]) != format_value(defaults[i])) {
            text += fmt::format("{} = {}\n", fields[i].key, format_value(fields[i]));
        }
    }
    text += copy.parameters.empty() ? "" : "\n[parameters]\n";
    for (const auto& [name, value] : copy.parameters) {
        text += fmt::format("{} = {}\n", name, std::visit([](const auto& v) { return to_toml(v); }, value));
    }
    if (Fluid default_fluid; copy.fluid) {
        text += section("[fluid]", assignments({[&] { return fields_of(*copy.fluid); }},
                                               {[&] { return fields_of(default_fluid); }}, false)) +
                sections("[[fluid.source]]", copy.fluid->sources);
    }
    return text + sections("[[emitter]]", copy.emitters) + sections("[[force]]", copy.forces) +
           sections("[[collider]]", copy.colliders) + tables;
}

void save_effect(const Effect& effect, const std::filesystem::path& path) {
    Effect rebased = effect;
    for (std::string* name : file_names_in(rebased)) {
        if (text_path(*name).is_relative()) {
            *name = path_text(std::filesystem::proximate(resolve_file_name(*name, effect.origin.directory),
                                                         std::filesystem::absolute(path).parent_path()));
        }
    }
    const std::string text = format_effect(rebased);
    OutputFile file(path);
    file.write(text);
    file.commit();
}

}  // namespace mote
