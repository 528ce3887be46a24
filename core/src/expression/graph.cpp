#include "expression/graph.hpp"

#include <algorithm>

#include "portable/scalar.hpp"

namespace mote {
namespace {

double finite_or_zero(double x) { return std::abs(x) < 1e30 ? x : 0; }

// Evaluates one operation on the host. Arithmetic is done in double precision. Transcendental functions and noise use
// the physics' float versions, after the argument of a sine or cosine has been reduced in double precision.
double compute(Op op, double a, double b, double c) {
    const auto x = static_cast<float>(a);
    const auto y = static_cast<float>(b);
    const auto z = static_cast<float>(c);
    switch (op) {
        case Op::add: return a + b;
        case Op::subtract: return a - b;
        case Op::multiply: return a * b;
        case Op::multiply_add: return a * b + c;
        case Op::divide: return b != 0 ? a / b : 0;
        case Op::minimum: return std::min(a, b);
        case Op::maximum: return std::max(a, b);
        case Op::less: return a < b ? 1 : 0;
        case Op::equal: return a == b ? 1 : 0;
        case Op::choose: return a > 0 ? b : c;
        case Op::absolute: return std::abs(a);
        case Op::round_down: return std::floor(a);
        case Op::root: return std::sqrt(std::max(a, 0.0));
        case Op::sine: return scalar::op_sine(static_cast<float>(a - std::round(a)), 0, 0);
        case Op::cosine: return scalar::op_cosine(static_cast<float>(a - std::round(a)), 0, 0);
        case Op::power: return scalar::op_power(x, y, z);
        case Op::logarithm: return scalar::op_logarithm(x, y, z);
        case Op::angle: return scalar::op_angle(x, y, z);
        case Op::noise: return scalar::op_noise(x, y, z);
        case Op::curl_x: return scalar::op_curl(x, y, z).x;
        case Op::curl_y: return scalar::op_curl(x, y, z).y;
        case Op::curl_z: return scalar::op_curl(x, y, z).z;
        case Op::random:
        case Op::uniform: break;
    }
    return 0;
}

}  // namespace

int Graph::intern(const Node& node) {
    const auto [entry, added] = node_indices_.emplace(node, static_cast<int>(nodes_.size()));
    if (added) {
        nodes_.push_back(node);
    }
    return entry->second;
}

int Graph::constant(double value) { return intern({.value = finite_or_zero(value)}); }
int Graph::global(std::size_t index) {
    return intern({.kind = Node::Kind::global, .value = static_cast<double>(index)});
}
int Graph::variable(int index) {
    return intern({.kind = Node::Kind::variable, .varying = true, .value = static_cast<double>(index)});
}
int Graph::random(int channel) {
    return intern(
        {.kind = Node::Kind::operation, .op = Op::random, .varying = true, .value = static_cast<double>(channel)});
}

int Graph::apply(Op op, int a, int b, int c) {
    Node node{.kind = Node::Kind::operation, .op = op, .operands = {a, b, c}};
    const auto is_product = [&](int i) {
        return (*this)[i].varying && (*this)[i].kind == Node::Kind::operation && (*this)[i].op == Op::multiply;
    };
    // Merge an addition with a per-particle product to save an instruction. Unlike an FMA, it still rounds twice.
    if (op == Op::add && (is_product(a) || is_product(b))) {
        const Node& product = (*this)[is_product(b) ? b : a];
        node.op = Op::multiply_add;
        node.operands = {product.operands[0], product.operands[1], is_product(b) ? a : b};
    }
    bool foldable = true;
    std::array<double, 3> values{};
    for (std::size_t i = 0; i < 3; ++i) {
        if (node.operands.at(i) >= 0) {
            const Node& operand = (*this)[node.operands.at(i)];
            node.varying = node.varying || operand.varying;
            foldable = foldable && operand.kind == Node::Kind::constant;
            values.at(i) = operand.value;
        }
    }
    return foldable ? constant(compute(op, values[0], values[1], values[2])) : intern(node);
}

std::array<int, 3> Graph::curl(int x, int y, int z) {
    return {apply(Op::curl_x, x, y, z), apply(Op::curl_y, x, y, z), apply(Op::curl_z, x, y, z)};
}

std::vector<bool> Graph::dependencies_of(std::span<const int> results) const {
    std::vector<bool> needed(nodes_.size());
    for (const int result : results) {
        needed[static_cast<std::size_t>(result)] = true;
    }
    for (std::size_t i = nodes_.size(); i-- > 0;) {
        for (const int operand : nodes_[i].operands) {
            if (needed[i] && operand >= 0) {
                needed[static_cast<std::size_t>(operand)] = true;
            }
        }
        // A curl's three components are consecutive nodes, and the first computes them all, so the later ones need it.
        if (needed[i] && (nodes_[i].op == Op::curl_y || nodes_[i].op == Op::curl_z)) {
            needed[i - 1] = true;
        }
    }
    return needed;
}

Formula::Formula(const Graph& graph, std::span<const int> results) {
    const std::vector<bool> needed = graph.dependencies_of(results);
    std::vector<int> new_index(needed.size());
    for (std::size_t i = 0; i < needed.size(); ++i) {
        if (needed[i]) {
            new_index[i] = static_cast<int>(nodes_.size());
            for (int& operand : nodes_.emplace_back(graph.nodes()[i]).operands) {
                // An unused operand (-1) becomes node 0, so that evaluate() can read all three without a branch. Node 0
                // is a constant or a global and is written first, so no value left by another formula is ever read.
                operand = operand < 0 ? 0 : new_index[static_cast<std::size_t>(operand)];
            }
        }
    }
    for (const int result : results) {
        results_.push_back(new_index[static_cast<std::size_t>(result)]);
    }
}

std::span<const double> Formula::evaluate(std::span<const double> globals) const {
    // The scratch holds each node's value and then the results. It only grows, so a thread stops allocating once it
    // has evaluated its largest formula.
    thread_local std::vector<double> scratch;
    const std::size_t count = nodes_.size() + results_.size();
    if (scratch.size() < count) {
        scratch.resize(count);
    }
    const std::span<double> values(scratch.data(), count);
    const auto at = [&](int index) { return values[static_cast<std::size_t>(index)]; };
    std::size_t next = 0;
    for (const Node& node : nodes_) {
        const auto [a, b, c] = node.operands;
        values[next++] = node.kind == Node::Kind::constant ? node.value
                         : node.kind == Node::Kind::global ? globals[static_cast<std::size_t>(node.value)]
                                                           : finite_or_zero(compute(node.op, at(a), at(b), at(c)));
    }
    for (const int result : results_) {
        values[next++] = at(result);
    }
    return values.subspan(nodes_.size());
}

}  // namespace mote
