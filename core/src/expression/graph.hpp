// An expression as scalar operations in the order that they can run.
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
    bool varying = false;  // differs from particle to particle
    std::array<int, 3> operands{-1, -1, -1};
    double value = 0;  // a constant, the index of a global or variable, or a random channel
    auto operator<=>(const Node&) const = default;
};

/// Builds nodes, folding constants and sharing what is repeated. Nodes are named by their index.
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
    /// Marks the nodes that these depend on, themselves included.
    [[nodiscard]] std::vector<bool> dependencies_of(std::span<const int> results) const;

private:
    int intern(const Node& node);

    std::vector<Node> nodes_;
    std::map<Node, int> node_indices_;
};

/// Values that are the same for every particle. They are worked out on the host in double precision, so that a
/// large `time` keeps its digits.
class Formula {
public:
    Formula() = default;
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
