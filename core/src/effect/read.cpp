// Parses effects from TOML. This file checks keys and types, and validate.cpp checks values.
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <mote/fields.hpp>

#include "base/limits.hpp"
#include "effect/color.hpp"
#include "effect/fail_at.hpp"
#include "effect/misplaced_key.hpp"
#include "effect/validate.hpp"
#include "io/file.hpp"
#include "io/text.hpp"

namespace mote {
namespace {

// Fills an Effect from a TOML document by following the field descriptions, and records each key's line.
class Reader {
public:
    explicit Reader(Effect& effect) : effect_(effect) { effect.origin.lines = lines_; }

    void read_effect(const toml::table& root) {
        if (const toml::node* version = root.get("version")) {
            set_current_key("version", *version);
            std::int64_t number = 0;
            read(*version, number);
            if (number != format_version) {
                fail(fmt::format("this release reads version {} only; use a release of Mote that reads this file",
                                 format_version));
            }
        }
        read_table(root, "", [&] { return fields_of(effect_); },
                   {"version", "parameters", "emitter", "force", "collider", "fluid"});
        read_parameters(root.get("parameters"));
        read_list(root, "emitter", limits::emitters, effect_.emitters);
        read_list(root, "force", limits::forces, effect_.forces);
        read_list(root, "collider", limits::colliders, effect_.colliders);
        read_fluid(root.get("fluid"));
    }

private:
    // Records a key's line, and makes it the key that fail() reports.
    void set_current_key(std::string key, const toml::node& node) {
        key_ = std::move(key);
        (*lines_)[key_] = static_cast<int>(node.source().begin.line);
    }

    [[noreturn]] void fail(const std::string& message) const { fail_at(effect_, key_, message); }

    [[noreturn]] void fail_expected(std::string_view what, const toml::node& node) const {
        static constexpr std::array kinds{"nothing",       "a table",   "an array", "a string", "an integer",
                                          "a real number", "a boolean", "a date",   "a time",   "a date"};
        const toml::array* array = node.as_array();
        fail(fmt::format("expected {}, but found {}{}", what, kinds.at(static_cast<std::size_t>(node.type())),
                         array != nullptr ? fmt::format(" of {}", array->size()) : ""));
    }

    // Returns the node as an array of `size` items, or of any length if `size` is 0. `what` names the expected form.
    const toml::array& array(const toml::node& node, std::string_view what, std::size_t size = 0) const {
        const toml::array* array = node.as_array();
        if (array == nullptr || (size != 0 && array->size() != size)) {
            fail_expected(what, node);
        }
        return *array;
    }

    // Reads a table into the fields that `list` returns. `keys` names further valid keys, which the caller reads.
    void read_table(const toml::table& table, const std::string& path, const std::function<std::vector<Field>()>& list,
                    std::vector<std::string_view> keys = {}) {
        std::vector<Field> fields = list();
        // Read the type first, because it decides which other fields exist.
        if (const toml::node* type = table.get("type"); type != nullptr && fields.front().key == "type") {
            set_current_key(join_key(path, "type"), *type);
            read(*type, std::get<Choice>(fields.front().target));
            fields = list();
        }
        const auto extra_keys = keys;
        std::ranges::transform(fields, std::back_inserter(keys), &Field::key);
        for (const auto& [name, node] : table) {
            const std::string_view key = name.str();
            const toml::node& value = node;
            set_current_key(join_key(path, key), value);
            const auto field = std::ranges::find(fields, key, &Field::key);
            if (field == fields.end() && std::ranges::find(extra_keys, key) == extra_keys.end()) {
                fail(fmt::format("unknown key{}{}", where_key_belongs(key), suggestion(key, keys)));
            }
            if (field != fields.end() && key != "type") {
                std::visit(Overloaded{[&](auto* target) { this->read(value, *target); },
                                      [&](const auto& target) { this->read(value, target); }},
                           std::as_const(field->target));
            }
        }
    }

    // Reads an array of tables, such as [[emitter]]. `name` is its full path, and `root` the table that holds it.
    template <class Item>
    void read_list(const toml::table& root, std::string_view name, std::size_t limit, std::vector<Item>& items) {
        const toml::node* node = root.get(name.substr(name.rfind('.') + 1));
        if (node == nullptr) {
            return;
        }
        set_current_key(std::string(name), *node);
        const std::string tables = fmt::format("tables written [[{}]]", name);
        const toml::array& list = array(*node, tables);
        if (list.size() > limit) {
            fail(fmt::format("there are {}, and the limit is {}", list.size(), limit));
        }
        items.resize(list.size());
        for (std::size_t i = 0; i < list.size(); ++i) {
            const std::string path = item_key(name, i);
            set_current_key(path, list[i]);
            const toml::table* table = list[i].as_table();
            if (table == nullptr) {
                fail_expected(tables, list[i]);
            }
            if constexpr (std::is_same_v<Item, Force> || std::is_same_v<Item, Collider>) {
                if (!table->contains("type")) {
                    fail(fmt::format("needs a type: {}",
                                     fmt::join(std::get<Choice>(fields_of(items[i])[0].target).names, ", ")));
                }
            }
            read_table(*table, path, [&] { return fields_of(items[i]); });
        }
    }

    void read_fluid(const toml::node* node) {
        if (node == nullptr) {
            return;
        }
        set_current_key("fluid", *node);
        if (!node->is_table()) {
            fail_expected("a table written [fluid]", *node);
        }
        Fluid& fluid = effect_.fluid.emplace();
        read_table(*node->as_table(), "fluid", [&] { return fields_of(fluid); }, {"source"});
        read_list(*node->as_table(), "fluid.source", limits::fluid_sources, fluid.sources);
    }

    void read_parameters(const toml::node* node) {
        if (node == nullptr) {
            return;
        }
        set_current_key("parameters", *node);
        if (!node->is_table()) {
            fail_expected("a table", *node);
        }
        for (const auto& [name, value] : *node->as_table()) {
            set_current_key(join_key("parameters", name.str()), value);
            Parameter& parameter = effect_.parameters[std::string(name.str())];
            if (value.is_array()) {
                read(value, parameter.emplace<Vec3>());
            } else {
                read(value, parameter.emplace<double>());
            }
        }
    }

    void read(const toml::node& node, bool& value) const {
        value = node.is_boolean() ? node.as_boolean()->get() : (fail_expected("true or false", node), false);
    }

    void read(const toml::node& node, double& value) const {
        if (!node.is_number()) {
            fail_expected("a number", node);
        }
        value = node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.as_floating_point()->get();
    }

    // A float with a whole value is accepted too, so that a million can be written 1e6.
    void read(const toml::node& node, std::int64_t& value) const {
        const double real = node.is_floating_point() ? node.as_floating_point()->get() : 0;
        if (!node.is_number() || real != std::floor(real) || std::abs(real) > 1e18) {
            fail_expected("a whole number", node);
        }
        value = node.is_integer() ? node.as_integer()->get() : static_cast<std::int64_t>(real);
    }

    void read(const toml::node& node, std::string& value) const {
        if (!node.is_string()) {
            fail_expected("a string", node);
        }
        value = node.as_string()->get();
    }

    void read(const toml::node& node, Vec3& value) const {
        const toml::array& parts = array(node, "[x, y, z]", 3);
        read(parts[0], value.x);
        read(parts[1], value.y);
        read(parts[2], value.z);
    }

    void read(const toml::node& node, Color& value) const {
        if (node.is_string()) {
            const std::string& text = node.as_string()->get();
            const auto color = parse_hex_color(text);
            if (!color) {
                fail(fmt::format(R"(expected a colour like "#ff8040", but found "{}")", text));
            }
            value = *color;
            return;
        }
        Vec3 linear;
        read(array(node, R"(a colour like "#ff8040" or [r, g, b])", 3), linear);
        value = {linear.x, linear.y, linear.z};
    }

    void read(const toml::node& node, Range& value) const {
        const toml::array* ends = node.is_number() ? nullptr : &array(node, "a number or [min, max]", 2);
        read(ends != nullptr ? (*ends)[0] : node, value.min);
        read(ends != nullptr ? (*ends)[1] : node, value.max);
    }

    // Reads a Scalar or a Vector, for which a string is an expression.
    template <class Animated>
    requires requires(Animated animated) { animated.expression; }
    void read(const toml::node& node, Animated& value) const {
        value = {};
        if (!node.is_string()) {
            read(node, value.value);
            return;
        }
        read(node, value.expression);
        if (value.expression.empty()) {
            fail("the expression is empty; write one, or give a constant");
        }
    }

    // Reads a curve or a gradient: either an array of [position, value] keys, or a single constant value.
    template <class Value>
    void read(const toml::node& node, Keyed<Value>& value) const {
        const toml::array* keys = node.as_array();
        const bool keyed = keys != nullptr && !keys->empty() && keys->front().is_array();
        value.keys.assign(keyed ? keys->size() : 1, {});
        for (std::size_t i = 0; keyed && i < keys->size(); ++i) {
            const toml::array& key = array((*keys)[i], "a key written [position, value]", 2);
            read(key[0], value.keys[i].at);
            read(key[1], value.keys[i].value);
        }
        if (!keyed) {
            read(node, value.keys[0].value);
        }
    }

    template <class Item>
    void read(const toml::node& node, std::vector<Item>& value) const {
        for (const toml::node& item : array(node, "an array")) {
            read(item, value.emplace_back());
        }
    }

    template <class Value>
    void read(const toml::node& node, std::optional<Value>& value) const {
        read(node, value.emplace(Value()));
    }

    void read(const toml::node& node, const Choice& choice) const {
        std::string name;
        read(node, name);
        const auto found = std::ranges::find(choice.names, name);
        if (found == choice.names.end()) {
            fail(fmt::format("'{}' is not one of {}{}", name, fmt::join(choice.names, ", "),
                             suggestion(name, choice.names)));
        }
        choice.set(static_cast<int>(found - choice.names.begin()));
    }

    void read(const toml::node& node, const Group& group) {
        if (!node.is_table()) {
            fail_expected("a table", node);
        }
        read_table(*node.as_table(), std::string(key_), group.fields);
    }

    Effect& effect_;
    std::shared_ptr<std::map<std::string, int>> lines_ = std::make_shared<std::map<std::string, int>>();
    std::string key_;
};

// Rejects very deep dotted keys before parsing. toml++ limits the nesting of values but not of dotted keys, and it
// frees their tables recursively, which could overflow the stack.
void check_key_depth(std::string_view text, const std::string& name) {
    constexpr int max_depth = 1000;
    int line = 1;
    int dots = 0;
    for (const char letter : text) {
        line += letter == '\n' ? 1 : 0;
        dots = letter == '\n' || letter == ',' || letter == '(' ? 0 : dots + (letter == '.' ? 1 : 0);
        if (dots > max_depth) {
            throw InputError(fmt::format("{}:{}: a key is nested more than {} deep", name, line, max_depth));
        }
    }
}

// Returns advice for the syntax errors whose cause the parser's description does not make plain.
std::string_view syntax_advice(std::string_view description) {
    constexpr std::string_view backslash =
        "; a backslash starts an escape in double quotes, so write a path with forward slashes or in single quotes";
    constexpr std::array<std::pair<std::string_view, std::string_view>, 9> advice{{
        {"escape sequence", backslash},
        {"unicode scalar", backslash},
        {"utf-8", "; save the file as UTF-8"},
        {R"(after '\r')", "; save the file with Unix or Windows line ends"},
        {"saw '`'", "; remove the lines of backticks that surround code in Markdown"},
        {R"(saw '\u)", "; retype that character, which may be a no-break space from pasted text"},
        {"determine value type", R"(; put text in "straight quotes", and write a number like -1.5)"},
        {"value, saw '#'", R"(; put a colour in quotes, like "#ff8040")"},
        {"whitespace, saw ','",
         "; write a point for decimals, a list in [brackets], and no comma at the end of a line"},
    }};
    const auto found = std::ranges::find_if(
        advice, [&](const auto& entry) { return description.find(entry.first) != std::string_view::npos; });
    return found != advice.end() ? found->second : "";
}

}  // namespace

Effect parse_effect(std::string_view text, const std::string& name, const std::filesystem::path& directory) {
    if (text.size() > limits::effect_bytes) {
        throw InputError(fmt::format("{}: an effect can be at most {} MiB", name, limits::effect_bytes >> 20U));
    }
    text = naming_file(name, [&] { return utf8_text(text); });
    check_key_depth(text, name);
    Effect effect;
    effect.origin.name = name;
    effect.origin.directory = directory;
    try {
        Reader(effect).read_effect(toml::parse(text));
    } catch (const toml::parse_error& error) {
        const toml::source_position& at = error.source().begin;
        throw InputError(fmt::format("{}:{}:{}: {}{}", name, at.line, at.column, error.description(),
                                     syntax_advice(error.description())));
    }
    validate(effect);
    return effect;
}

Effect load_effect(const std::filesystem::path& path) {
    return parse_effect(read_file(path, limits::effect_bytes), path_text(path),
                        std::filesystem::absolute(path).parent_path());
}

}  // namespace mote
