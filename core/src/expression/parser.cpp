// The expression parser, which uses recursive descent with precedence climbing. It checks types as it builds the graph.
#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/diagnostics.hpp"
#include "base/limits.hpp"
#include "expression/expression.hpp"
#include "expression/functions.hpp"
#include "expression/precision.hpp"

namespace mote {
namespace {

// A named value, whose components are `size` consecutive globals or per-particle variables from the index `first`.
struct Symbol {
    std::string_view text;
    std::size_t first;
    std::size_t size;
};

constexpr std::array<Symbol, 4> global_names{{{"time", globals::time, 1},
                                              {"pointer", globals::pointer, 3},
                                              {"pointer_velocity", globals::pointer_velocity, 3},
                                              {"pointer_down", globals::pointer_down, 1}}};
// These indices must match MOTE_VARIABLES in portable/bytecode.hpp.
constexpr std::array<Symbol, 7> variable_names{{{"position", 0, 3},
                                                {"velocity", 3, 3},
                                                {"birth_position", 6, 3},
                                                {"age", 9, 1},
                                                {"lifetime", 10, 1},
                                                {"id", 11, 1},
                                                {"time", records::time_variable, 1}}};
// random(n) uses the channels below this number, and a bare `random` uses the rest.
constexpr int numbered_channels = 1000;

struct Operator {
    std::string_view text;
    int precedence;
};
// An operator is matched by prefix, so "<=" and ">=" must precede "<" and ">".
constexpr std::array<Operator, 12> operators{{{"||", 1},
                                              {"&&", 2},
                                              {"==", 3},
                                              {"!=", 3},
                                              {"<=", 4},
                                              {">=", 4},
                                              {"<", 4},
                                              {">", 4},
                                              {"+", 5},
                                              {"-", 5},
                                              {"*", 6},
                                              {"/", 6}}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_identifier_char(char c) { return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::vector<std::string_view> built_in_names() {
    std::vector<std::string_view> names{"pi", "true", "false", "random"};
    std::ranges::transform(global_names, std::back_inserter(names), &Symbol::text);
    std::ranges::transform(variable_names, std::back_inserter(names), &Symbol::text);
    return names;
}

class Parser {
public:
    Parser(std::string_view text, const ExpressionContext& context) : text_(text), context_(context) {}

    ParsedExpression parse() {
        const Value value = conditional();
        if (skip_space() < text_.size()) {
            fail(cursor_, text_[cursor_] == '%'   ? "use mod(a, b) for a remainder"
                          : text_[cursor_] == '^' ? "use pow(a, b) for a power"
                                                  : "expected an operator");
        }
        if (value.size() != context_.size) {
            fail(0, fmt::format("expected a {}, but this is a {}", context_.size == 1 ? "float" : "vec3",
                                value.type_name()));
        }
        return {std::move(graph_), value.components};
    }

private:
    // Throws an InputError that quotes the text around the offset `at`, with a caret under that character.
    [[noreturn]] void fail(std::size_t at, const std::string& message) const {
        constexpr std::size_t context = 60;
        const std::size_t line_start = text_.substr(0, at).rfind('\n') + 1;
        const std::size_t column = at - line_start;
        const std::size_t shown = std::min(column, context);
        const std::string_view line = text_.substr(at - shown, 2 * context);
        const bool foreign = at < text_.size() && static_cast<unsigned char>(text_[at]) > 127;
        throw InputError(fmt::format("column {}: {}{}\n    {}\n    {:>{}}", column + 1, message,
                                     foreign ? "; retype this character, which is not ASCII" : "",
                                     line.substr(0, line.find('\n')), '^', shown + 1));
    }

    std::size_t skip_space() { return cursor_ = std::min(text_.find_first_not_of(" \t\r\n", cursor_), text_.size()); }

    bool accept(std::string_view token) {
        const bool found = text_.substr(skip_space()).starts_with(token);
        cursor_ += found ? token.size() : 0;
        return found;
    }

    void expect(std::string_view token) {
        if (!accept(token)) {
            fail(cursor_, fmt::format("expected '{}'", token));
        }
    }

    std::string_view identifier() {
        const std::size_t start = skip_space();
        while (cursor_ < text_.size() && is_identifier_char(text_[cursor_])) {
            ++cursor_;
        }
        return text_.substr(start, cursor_ - start);
    }

    Value call(std::size_t at, std::string_view name, const std::vector<Value>& arguments) {
        try {
            return call_function(graph_, name, arguments);
        } catch (const TypeError& error) {
            fail(at, error.what());
        }
    }

    // Applies a grammar rule one level deeper. The depth is limited so that no input can overflow the stack.
    Value nested(Value (Parser::*rule)()) {
        if (++depth_ > limits::expression_depth) {
            fail(cursor_, fmt::format("nested more than {} deep; simplify the expression", limits::expression_depth));
        }
        Value value = (this->*rule)();
        --depth_;
        return value;
    }

    Value conditional() {
        Value condition = binary(1);
        const std::size_t at = skip_space();
        if (!accept("?")) {
            return condition;
        }
        const Value if_true = nested(&Parser::conditional);
        expect(":");
        return call(at, "?", {condition, if_true, nested(&Parser::conditional)});
    }

    Value binary(int min_precedence) {
        Value left = unary();
        for (;;) {
            const std::size_t at = skip_space();
            const auto found = std::ranges::find_if(
                operators, [&](const Operator& op) { return text_.substr(at).starts_with(op.text); });
            if (found == operators.end() || found->precedence < min_precedence) {
                return left;
            }
            cursor_ += found->text.size();
            left = call(at, found->text, {left, binary(found->precedence + 1)});
        }
    }

    Value unary() {
        const std::size_t at = skip_space();
        if (accept("+")) {
            return nested(&Parser::unary);
        }
        if (accept("-") || accept("!")) {
            return call(at, text_[at] == '-' ? "negate" : "!", {nested(&Parser::unary)});
        }
        Value value = primary();
        while (accept(".")) {
            value = swizzle(value);
        }
        return value;
    }

    Value swizzle(const Value& value) {
        const std::size_t at = skip_space();
        const std::string_view letters = identifier();
        Value picked;
        for (const char letter : letters) {
            const std::size_t index =
                std::min(std::string_view("xyz").find(letter), std::string_view("rgb").find(letter));
            if (index < value.size()) {
                picked.components.push_back(value.components[index]);
            }
        }
        if (letters.empty() || letters.size() > 3 || picked.size() != letters.size()) {
            fail(at, fmt::format("a {} has no '.{}'", value.type_name(), letters));
        }
        return picked;
    }

    Value primary() {
        const std::size_t at = skip_space();
        if (accept("(")) {
            Value value = nested(&Parser::conditional);
            expect(")");
            return value;
        }
        if (at < text_.size() && (is_digit(text_[at]) || text_[at] == '.')) {
            return number();
        }
        const std::string_view name = identifier();
        if (name.empty()) {
            fail(at, "expected a number, a name or '('");
        }
        const bool called = accept("(");
        std::vector<Value> arguments;
        while (called && !accept(")")) {
            if (!arguments.empty() && !accept(",")) {
                fail(cursor_, "expected ',' or ')'");
            }
            arguments.push_back(nested(&Parser::conditional));
        }
        if (name == "random") {
            return random(at, arguments);
        }
        if (!called) {
            return resolve_name(at, name);
        }
        if (const auto names = function_names(); std::ranges::find(names, name) == names.end()) {
            fail(at, fmt::format("unknown function '{}'{}", name, suggestion(name, names)));
        }
        return call(at, name, arguments);
    }

    Value number() {
        double value = 0;
        const auto [end, error] = fast_float::from_chars(text_.data() + cursor_, text_.data() + text_.size(), value);
        if (error != std::errc() || value > 1e12) {
            fail(cursor_, "expected a number no larger than 1e12");
        }
        cursor_ = static_cast<std::size_t>(end - text_.data());
        cursor_ += text_.substr(cursor_).starts_with('f') ? 1U : 0U;
        return {{graph_.constant(value)}};
    }

    void require_particle_scope(std::size_t at, std::string_view name) const {
        if (context_.scope == Scope::host) {
            fail(at,
                 fmt::format("'{}' belongs to a particle, so only custom forces and birth expressions have it", name));
        }
    }

    // Parses `random`, which takes a new channel at each mention, or random(n), which takes channel n.
    Value random(std::size_t at, const std::vector<Value>& arguments) {
        require_particle_scope(at, "random");
        if (arguments.empty()) {
            constexpr int automatic_channels = 65536 - numbered_channels;
            return {{graph_.random(numbered_channels +
                                   (context_.random_salt * 61 + random_count_++) % automatic_channels)}};
        }
        const Node number = graph_[arguments[0].components[0]];
        if (arguments.size() != 1 || arguments[0].size() != 1 || number.kind != Node::Kind::constant ||
            number.value < 0 || number.value >= numbered_channels || number.value != std::floor(number.value)) {
            fail(at, "random(n) takes one whole number from 0 to 999; for a range, use mix(low, high, random)");
        }
        return {{graph_.random(static_cast<int>(number.value))}};
    }

    Value load_components(const Symbol& name, bool per_particle) {
        Value value{{}, name.text == "pointer_down"};
        for (std::size_t i = name.first; i < name.first + name.size; ++i) {
            value.components.push_back(per_particle ? graph_.variable(static_cast<int>(i)) : graph_.global(i));
        }
        return value;
    }

    // Looks a name up among the constants, the globals, the per-particle variables and the parameters, in that order.
    Value resolve_name(std::size_t at, std::string_view name) {
        if (name == "pi" || name == "true" || name == "false") {
            return {{graph_.constant(name == "pi" ? std::numbers::pi : name == "true" ? 1 : 0)}, name != "pi"};
        }
        // In a birth expression, `time` is each particle's own time of birth, so it is a variable and not a global.
        const auto global = std::ranges::find(global_names, name, &Symbol::text);
        if (global != global_names.end() && (name != "time" || context_.scope != Scope::birth)) {
            return load_components(*global, false);
        }
        if (const auto variable = std::ranges::find(variable_names, name, &Symbol::text);
            variable != variable_names.end()) {
            require_particle_scope(at, name);
            return load_components(*variable, true);
        }
        std::vector<std::string_view> names = built_in_names();
        std::size_t first = globals::parameters;
        for (const auto& [key, value] : context_.parameters) {
            const std::size_t size = std::holds_alternative<Vec3>(value) ? 3 : 1;
            if (key == name) {
                return load_components({key, first, size}, false);
            }
            first += size;
            names.push_back(key);
        }
        fail(at, fmt::format("unknown name '{}'{}", name, suggestion(name, names)));
    }

    std::string_view text_;
    const ExpressionContext& context_;
    Graph graph_;
    std::size_t cursor_ = 0;
    int depth_ = 0;
    int random_count_ = 0;
};

}  // namespace

ParsedExpression parse_expression(std::string_view text, const ExpressionContext& context) {
    if (text.size() > limits::expression_length) {
        throw InputError(fmt::format("an expression can be at most {} characters", limits::expression_length));
    }
    return keep_precision(Parser(text, context).parse());
}

bool is_valid_parameter_name(std::string_view name) {
    return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_identifier_char) &&
           std::ranges::count(built_in_names(), name) == 0;
}

}  // namespace mote
