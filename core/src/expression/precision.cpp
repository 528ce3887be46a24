#include "expression/precision.hpp"

#include <algorithm>
#include <glm/glm.hpp>

#include "portable/scalar.hpp"

namespace mote {
namespace {

constexpr int none = -1;

// The noise's hash is linear in the lattice coordinates, so it repeats. These are its three shortest periods, in cells.
constexpr std::array<std::array<int, 3>, 3> noise_periods{
    {{1056, 1266, -494}, {143, -1496, -971}, {-1039, 243, -1146}}};
static_assert(std::ranges::all_of(noise_periods, [](const std::array<int, 3>& cells) {
    const auto [x, y, z] = cells;
    return static_cast<std::uint32_t>(x) * scalar::LATTICE_X + static_cast<std::uint32_t>(y) * scalar::LATTICE_Y +
               static_cast<std::uint32_t>(z) * scalar::LATTICE_Z ==
           0;
}));

// A value as the sum of two nodes, either of which may be `none`.
struct Sum {
    int shared = none;  // The term that is the same for all particles.
    int own = none;     // The term that differs between them.
};

class Rewriter {
public:
    explicit Rewriter(const ParsedExpression& expression) {
        for (const Node& node : expression.graph.nodes()) {
            sums_.push_back(rewrite(node));
        }
        for (const int result : expression.results) {
            rewritten.results.push_back(total(sums_[static_cast<std::size_t>(result)]));
        }
    }

    ParsedExpression rewritten;

private:
    int apply(Op op, int a, int b = none, int c = none) { return rewritten.graph.apply(op, a, b, c); }
    int number(double value) { return rewritten.graph.constant(value); }
    int nearest_whole(int x) { return apply(Op::round_down, apply(Op::add, x, number(0.5))); }
    int total(const Sum& x) { return combine(Op::add, x.own, x.shared); }
    [[nodiscard]] Sum as_sum(int node) const {
        return rewritten.graph[node].varying ? Sum{none, node} : Sum{node, none};
    }

    // Adds or subtracts two nodes, either of which may be `none`.
    int combine(Op op, int a, int b) {
        if (a == none && b != none) {
            return op == Op::add ? b : apply(Op::multiply, b, number(-1));
        }
        return b == none ? a : apply(op, a, b);
    }

    // Returns whether the shared term can grow while the effect runs.
    [[nodiscard]] bool may_be_large(const Sum& x) const {
        return x.shared != none && rewritten.graph[x.shared].kind != Node::Kind::constant;
    }
    static bool has_both_terms(const Sum& x) { return x.shared != none && x.own != none; }

    Sum plain(Op op, const Sum& a, const Sum& b = {}, const Sum& c = {}) {
        const std::array operands{total(a), total(b), total(c)};
        return as_sum(apply(op, operands[0], operands[1], operands[2]));
    }

    Sum add(Op op, const Sum& a, const Sum& b) {
        if (!may_be_large(a) && !may_be_large(b)) {
            return plain(op, a, b);
        }
        return {combine(op, a.shared, b.shared), combine(op, a.own, b.own)};
    }

    Sum multiply(const Sum& a, const Sum& b) {
        const auto& [x, factor] = has_both_terms(a) ? std::pair(a, b) : std::pair(b, a);
        if (!has_both_terms(x) || factor.own != none) {
            return plain(Op::multiply, a, b);
        }
        return {apply(Op::multiply, x.shared, factor.shared), apply(Op::multiply, x.own, factor.shared)};
    }

    // The whole multiples of the divisor are taken out first, so that dividing whole numbers stays exact.
    Sum divide(const Sum& x, int divisor) {
        const int quotient = nearest_whole(apply(Op::divide, x.shared, divisor));
        const int remainder = apply(Op::subtract, x.shared, apply(Op::multiply, quotient, divisor));
        return {quotient, apply(Op::divide, total({remainder, x.own}), divisor)};
    }

    // Returns the noise or curl at a point, which is first moved towards the origin by whole periods.
    Sum noise(Op op, std::array<Sum, 3> point) {
        if (std::ranges::any_of(point, [&](const Sum& x) { return may_be_large(x); })) {
            glm::dmat3 periods;
            for (int i = 0; i < 3; ++i) {
                const auto [x, y, z] = noise_periods.at(static_cast<std::size_t>(i));
                periods[i] = glm::dvec3(x, y, z) - (x + y + z) / 6.0;
            }
            const glm::dmat3 inverse = glm::inverse(periods);
            const std::array<Sum, 3> before = point;
            for (int i = 0; i < 3; ++i) {
                int count = none;
                for (int axis = 0; axis < 3; ++axis) {
                    if (const int x = before.at(static_cast<std::size_t>(axis)).shared; x != none) {
                        count = combine(Op::add, count, apply(Op::multiply, x, number(inverse[axis][i])));
                    }
                }
                count = nearest_whole(count);
                for (int axis = 0; axis < 3; ++axis) {
                    int& x = point.at(static_cast<std::size_t>(axis)).shared;
                    x = combine(Op::subtract, x, apply(Op::multiply, count, number(periods[i][axis])));
                }
            }
        }
        const auto [x, y, z] = std::array{total(point[0]), total(point[1]), total(point[2])};
        if (op == Op::noise) {
            return as_sum(apply(op, x, y, z));
        }
        return as_sum(rewritten.graph.curl(x, y, z).at(op == Op::curl_x ? 0 : op == Op::curl_y ? 1 : 2));
    }

    Sum rewrite(const Node& node) {
        Graph& graph = rewritten.graph;
        const auto index = static_cast<int>(node.kind == Node::Kind::constant ? 0 : node.value);
        switch (node.kind) {
            case Node::Kind::constant: return {number(node.value), none};
            case Node::Kind::global: return {graph.global(static_cast<std::size_t>(index)), none};
            case Node::Kind::variable:
                return {index == records::time_variable ? graph.global(globals::time) : none, graph.variable(index)};
            case Node::Kind::operation: break;
        }
        if (node.op == Op::random) {
            return {none, graph.random(index)};
        }
        std::array<Sum, 3> operands;
        std::ranges::transform(node.operands, operands.begin(),
                               [&](int i) { return i == none ? Sum{} : sums_[static_cast<std::size_t>(i)]; });
        return operate(node.op, operands);
    }

    Sum operate(Op op, const std::array<Sum, 3>& operands) {
        const auto& [a, b, c] = operands;
        if (op == Op::add || op == Op::subtract) {
            return add(op, a, b);
        }
        if (op == Op::multiply) {
            return multiply(a, b);
        }
        if (op == Op::multiply_add && (has_both_terms(a) || has_both_terms(b) || may_be_large(c))) {
            return add(Op::add, multiply(a, b), c);
        }
        if (op == Op::noise || op == Op::curl_x || op == Op::curl_y || op == Op::curl_z) {
            return noise(op, operands);
        }
        if ((op == Op::less || op == Op::equal) && (has_both_terms(a) || has_both_terms(b))) {
            const Sum left{combine(Op::subtract, a.shared, b.shared), a.own};
            return plain(op, left, b.own == none ? Sum{number(0), none} : Sum{none, b.own});
        }
        if (op == Op::divide && has_both_terms(a) && b.own == none) {
            return divide(a, b.shared);
        }
        if ((op == Op::round_down || op == Op::sine || op == Op::cosine) && has_both_terms(a)) {
            // Sines take turns, so a whole number makes no difference to them.
            const int whole = nearest_whole(a.shared);
            const Sum rest = plain(op, {apply(Op::subtract, a.shared, whole), a.own});
            return {op == Op::round_down ? whole : none, rest.own};
        }
        return plain(op, a, b, c);
    }

    std::vector<Sum> sums_;  // One for each node of the original graph.
};

}  // namespace

ParsedExpression keep_precision(const ParsedExpression& expression) { return Rewriter(expression).rewritten; }

}  // namespace mote
