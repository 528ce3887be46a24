// An expression as a graph of scalar operations. Every node comes after its operands, so the nodes can run in order.
#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "portable/bytecode.hpp"

namespace mote {

using records::Op;

struct Node {
    enum class Kind : std::uint8_t { constant, global, variable, operation };
    Kind kind = Kind::constant;
    Op op = Op::add;
    bool varying = false;                     ///< Whether the value differs from particle to particle.
    std::array<int, 3> operands{-1, -1, -1};  ///< Node indices; -1 for an unused operand.
    double value = 0;                         ///< A constant, the index of a global or variable, or a random channel.
    auto operator<=>(const Node&) const = default;
};

/// Builds nodes, folding constants and sharing common subexpressions. Each builder returns its node's index.
class Graph {
public:
    int constant(double value);
    int global(std::size_t index);
    int variable(int index);
    int random(int channel);
    int apply(Op op, int a, int b = -1, int c = -1);
    std::array<int, 3> curl(int x, int y, int z);

    [[nodiscard]] const Node& operator[](int index) const { return nodes_[static_cast<std::size_t>(index)]; }
    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
    /// Returns a flag for each node, which is set for the `results` and for every node that they depend on.
    [[nodiscard]] std::vector<bool> dependencies_of(std::span<const int> results) const;

private:
    /// Returns the index of an equal node, adding the node if there is none.
    int intern(const Node& node);

    std::vector<Node> nodes_;
    std::map<Node, int> node_indices_;
};

/// Computes values that are the same for every particle. It runs on the host in double precision, so that a large
/// `time` stays accurate.
class Formula {
public:
    Formula() = default;
    /// Copies the nodes that `results` depend on. None of them may be varying.
    Formula(const Graph& graph, std::span<const int> results);

    [[nodiscard]] std::size_t size() const { return results_.size(); }
    /// Returns size() finite values. Several threads may evaluate one formula at once. The values are in the calling
    /// thread's scratch memory, so they are valid only until that thread next evaluates any formula.
    [[nodiscard]] std::span<const double> evaluate(std::span<const double> globals) const;

private:
    std::vector<Node> nodes_;
    std::vector<int> results_;
};

}  // namespace mote
