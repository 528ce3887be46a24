#include "expression/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>

namespace mote {
namespace {

constexpr double pi = std::numbers::pi;

// A scalar node together with its graph, so that the lowerings below can be written as ordinary arithmetic.
struct Term {
    Graph* graph;
    int node;

    [[nodiscard]] Term number(double value) const { return {graph, graph->constant(value)}; }
    [[nodiscard]] Term apply(Op op) const { return {graph, graph->apply(op, node)}; }
    [[nodiscard]] Term apply(Op op, Term b) const { return {graph, graph->apply(op, node, b.node)}; }
    [[nodiscard]] Term apply(Op op, Term b, Term c) const { return {graph, graph->apply(op, node, b.node, c.node)}; }
};

using Terms = std::vector<Term>;

Term operator+(Term a, Term b) { return a.apply(Op::add, b); }
Term operator-(Term a, Term b) { return a.apply(Op::subtract, b); }
Term operator*(Term a, Term b) { return a.apply(Op::multiply, b); }
Term operator/(Term a, Term b) { return a.apply(Op::divide, b); }
Term operator*(Term a, double b) { return a * a.number(b); }
Term operator-(double a, Term b) { return b.number(a) - b; }
Term less(Term a, Term b) { return a.apply(Op::less, b); }
Term round_down(Term a) { return a.apply(Op::round_down); }
Term clamp(Term x, Term low, Term high) { return x.apply(Op::maximum, low).apply(Op::minimum, high); }
// Op::sine and Op::cosine take their argument in turns, not radians.
Term sine(Term a) { return (a * (0.5 / pi)).apply(Op::sine); }
Term cosine(Term a) { return (a * (0.5 / pi)).apply(Op::cosine); }
Term sqrt_one_minus_square(Term a) { return (1 - a * a).apply(Op::root); }

// Lowers pow(). A small constant whole exponent becomes a product, which also works for a negative base. Any other
// becomes 2^(exponent log2(base)), or 0 if the base is not positive.
Term power(Term base, Term exponent) {
    const Node node = (*exponent.graph)[exponent.node];
    if (node.kind == Node::Kind::constant && node.value == std::floor(node.value) && std::abs(node.value) <= 16) {
        Term product = node.value == 0 ? base.number(1) : base;
        for (int i = 1; i < std::abs(node.value); ++i) {
            product = product * base;
        }
        return node.value < 0 ? base.number(1) / product : product;
    }
    return base.apply(Op::choose, (base.apply(Op::logarithm) * exponent).apply(Op::power), base.number(0));
}

Term dot(const Terms& a, const Terms& b) {
    Term sum = a[0] * b[0];
    for (std::size_t i = 1; i < a.size(); ++i) {
        sum = sum + a[i] * b[i];
    }
    return sum;
}

Term length(const Terms& a) { return dot(a, a).apply(Op::root); }

// A function that is applied to each component separately. A float argument is broadcast to every component.
struct Componentwise {
    std::string_view name;
    std::size_t arity;
    Term (*lower)(const Terms&);
};

// clang-format off
constexpr std::array<Componentwise, 41> componentwise{{
    {"+", 2, [](const Terms& x) { return x[0] + x[1]; }},
    {"-", 2, [](const Terms& x) { return x[0] - x[1]; }},
    {"*", 2, [](const Terms& x) { return x[0] * x[1]; }},
    {"/", 2, [](const Terms& x) { return x[0] / x[1]; }},
    {"negate", 1, [](const Terms& x) { return x[0] * -1; }},
    {"<", 2, [](const Terms& x) { return less(x[0], x[1]); }},
    {">", 2, [](const Terms& x) { return less(x[1], x[0]); }},
    {"<=", 2, [](const Terms& x) { return 1 - less(x[1], x[0]); }},
    {">=", 2, [](const Terms& x) { return 1 - less(x[0], x[1]); }},
    {"==", 2, [](const Terms& x) { return x[0].apply(Op::equal, x[1]); }},
    {"!=", 2, [](const Terms& x) { return 1 - x[0].apply(Op::equal, x[1]); }},
    {"&&", 2, [](const Terms& x) { return x[0] * x[1]; }},
    {"||", 2, [](const Terms& x) { return x[0].apply(Op::maximum, x[1]); }},
    {"!", 1, [](const Terms& x) { return 1 - x[0]; }},
    {"?", 3, [](const Terms& x) { return x[0].apply(Op::choose, x[1], x[2]); }},
    {"abs", 1, [](const Terms& x) { return x[0].apply(Op::absolute); }},
    {"sign", 1, [](const Terms& x) { return less(x[0].number(0), x[0]) - less(x[0], x[0].number(0)); }},
    {"floor", 1, [](const Terms& x) { return round_down(x[0]); }},
    {"ceil", 1, [](const Terms& x) { return 0 - round_down(x[0] * -1); }},
    {"round", 1, [](const Terms& x) { return round_down(x[0] + x[0].number(0.5)); }},
    {"fract", 1, [](const Terms& x) { return x[0] - round_down(x[0]); }},
    {"mod", 2, [](const Terms& x) { return x[0] - x[1] * round_down(x[0] / x[1]); }},
    {"min", 2, [](const Terms& x) { return x[0].apply(Op::minimum, x[1]); }},
    {"max", 2, [](const Terms& x) { return x[0].apply(Op::maximum, x[1]); }},
    {"clamp", 3, [](const Terms& x) { return clamp(x[0], x[1], x[2]); }},
    {"mix", 3, [](const Terms& x) { return x[0] + (x[1] - x[0]) * x[2]; }},
    {"step", 2, [](const Terms& x) { return 1 - less(x[1], x[0]); }},
    {"smoothstep", 3, [](const Terms& x) {
        const Term t = clamp((x[2] - x[0]) / (x[1] - x[0]), x[0].number(0), x[0].number(1));
        return t * t * (3 - t * 2);
    }},
    {"sqrt", 1, [](const Terms& x) { return x[0].apply(Op::root); }},
    {"pow", 2, [](const Terms& x) { return power(x[0], x[1]); }},
    {"exp", 1, [](const Terms& x) { return (x[0] * std::numbers::log2e).apply(Op::power); }},
    {"log", 1, [](const Terms& x) { return x[0].apply(Op::logarithm) * std::numbers::ln2; }},
    {"sin", 1, [](const Terms& x) { return sine(x[0]); }},
    {"cos", 1, [](const Terms& x) { return cosine(x[0]); }},
    {"tan", 1, [](const Terms& x) { return sine(x[0]) / cosine(x[0]); }},
    {"asin", 1, [](const Terms& x) { return x[0].apply(Op::angle, sqrt_one_minus_square(x[0])); }},
    {"acos", 1, [](const Terms& x) { return sqrt_one_minus_square(x[0]).apply(Op::angle, x[0]); }},
    {"atan", 1, [](const Terms& x) { return x[0].apply(Op::angle, x[0].number(1)); }},
    {"atan", 2, [](const Terms& x) { return x[0].apply(Op::angle, x[1]); }},
    {"radians", 1, [](const Terms& x) { return x[0] * (pi / 180); }},
    {"degrees", 1, [](const Terms& x) { return x[0] * (180 / pi); }},
}};

// A function of whole vectors, which must have the same size.
struct Geometric {
    std::string_view name;
    std::size_t arity;
    bool needs_vec3;
    Terms (*lower)(const Terms&, const Terms&);
};

constexpr std::array<Geometric, 7> geometric{{
    {"dot", 2, false, [](const Terms& a, const Terms& b) { return Terms{dot(a, b)}; }},
    {"length", 1, false, [](const Terms& a, const Terms& /*unused*/) { return Terms{length(a)}; }},
    {"distance", 2, false, [](const Terms& a, const Terms& b) {
        Terms difference;
        std::ranges::transform(a, b, std::back_inserter(difference), [](Term p, Term q) { return p - q; });
        return Terms{length(difference)};
    }},
    {"normalize", 1, false, [](const Terms& a, const Terms& /*unused*/) {
        Terms unit;
        std::ranges::transform(a, std::back_inserter(unit), [&](Term p) { return p * (p.number(1) / length(a)); });
        return unit;
    }},
    {"cross", 2, true, [](const Terms& a, const Terms& b) {
        return Terms{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    }},
    {"noise", 1, false, [](const Terms& a, const Terms& /*unused*/) {
        Terms point = a;
        // Missing coordinates are set off the lattice's axes, along which the noise is weak.
        point.resize(3, a[0].number(0.37));
        return Terms{point[0].apply(Op::noise, point[1], point[2])};
    }},
    {"curl", 1, true, [](const Terms& a, const Terms& /*unused*/) {
        const auto [x, y, z] = a[0].graph->curl(a[0].node, a[1].node, a[2].node);
        return Terms{{a[0].graph, x}, {a[0].graph, y}, {a[0].graph, z}};
    }},
}};
// clang-format on

constexpr std::array<std::string_view, 3> constructors{"float", "vec2", "vec3"};

[[noreturn]] void throw_type_error(std::string_view name, const std::vector<Value>& arguments,
                                   std::string_view hint = "") {
    std::string types;
    for (const Value& argument : arguments) {
        types += (types.empty() ? "" : ", ") + argument.type_name();
    }
    throw TypeError(fmt::format("'{}' cannot take ({}){}{}", name, types, hint.empty() ? "" : ": ", hint));
}

// Lowers float(), vec2() or vec3(): the arguments' components are concatenated, or a single one is broadcast.
Value construct(std::string_view name, std::size_t size, const std::vector<Value>& arguments) {
    Value value;
    for (const Value& argument : arguments) {
        value.components.insert(value.components.end(), argument.components.begin(), argument.components.end());
    }
    if (value.size() != size && value.size() != 1) {
        throw_type_error(name, arguments);
    }
    value.components.resize(size, value.components[0]);
    return value;
}

Value call(Graph& graph, const Componentwise& function, const std::vector<Value>& arguments) {
    const std::string_view name = function.name;
    const std::size_t size = std::ranges::max(arguments, {}, &Value::size).size();
    const bool logical = name == "&&" || name == "||" || name == "!";
    const bool comparison = name[0] == '<' || name[0] == '>' || name.ends_with('=');
    if ((logical && !std::ranges::all_of(arguments, &Value::is_bool)) || (name == "?" && !arguments[0].is_bool)) {
        throw_type_error(name, arguments, "a condition must be a bool, such as x > 0");
    }
    if ((comparison && size != 1) ||
        std::ranges::any_of(arguments, [&](const Value& v) { return v.size() != 1 && v.size() != size; })) {
        throw_type_error(name, arguments);
    }
    Value result{{}, logical || comparison || (name == "?" && arguments[1].is_bool && arguments[2].is_bool)};
    for (std::size_t i = 0; i < size; ++i) {
        Terms terms;
        for (const Value& argument : arguments) {
            terms.push_back({&graph, argument.components[i % argument.size()]});
        }
        result.components.push_back(function.lower(terms).node);
    }
    return result;
}

Value call(Graph& graph, const Geometric& function, const std::vector<Value>& arguments) {
    if (arguments.front().size() != arguments.back().size() || (function.needs_vec3 && arguments.front().size() != 3)) {
        throw_type_error(function.name, arguments);
    }
    const auto terms_of = [&](const Value& value) {
        Terms terms;
        std::ranges::transform(value.components, std::back_inserter(terms), [&](int node) {
            return Term{&graph, node};
        });
        return terms;
    };
    Value result;
    std::ranges::transform(function.lower(terms_of(arguments.front()), terms_of(arguments.back())),
                           std::back_inserter(result.components), &Term::node);
    return result;
}

}  // namespace

std::string Value::type_name() const { return is_bool ? "bool" : std::string(constructors.at(size() - 1)); }

Value call_function(Graph& graph, std::string_view name, const std::vector<Value>& arguments) {
    const auto matches = [&](const auto& function) {
        return function.name == name && function.arity == arguments.size();
    };
    if (const auto found = std::ranges::find(constructors, name); found != constructors.end()) {
        return construct(name, static_cast<std::size_t>(found - constructors.begin()) + 1, arguments);
    }
    if (const auto found = std::ranges::find_if(componentwise, matches); found != componentwise.end()) {
        return call(graph, *found, arguments);
    }
    if (const auto found = std::ranges::find_if(geometric, matches); found != geometric.end()) {
        return call(graph, *found, arguments);
    }
    throw_type_error(name, arguments, "that is the wrong number of arguments");
}

std::vector<std::string_view> function_names() {
    std::vector<std::string_view> names(constructors.begin(), constructors.end());
    for (const Componentwise& function : componentwise) {
        if (std::isalpha(function.name[0]) != 0 && function.name != "negate") {
            names.push_back(function.name);
        }
    }
    std::ranges::transform(geometric, std::back_inserter(names), &Geometric::name);
    return names;
}

}  // namespace mote
