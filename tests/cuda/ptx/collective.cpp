// Decodes the instructions that threads execute together: barriers, shuffles, votes and matches.
#include "ptx/statement.hpp"
#include "ptx/warp.hpp"

namespace ptx {
namespace {

using Word = std::uint32_t;

// Decodes `bar.sync`, and `bar.red`, which also reduces a predicate over the block.
Action decode_block_barrier(Statement& statement, Instruction& instruction) {
    instruction.flow = Flow::block_barrier;
    statement.take("aligned");
    if (statement.take("sync") && statement.operands.size() == 1) {
        return [](Warp& /*warp*/, Mask /*active*/) {};
    }
    if (!statement.take("red") || statement.operands.size() != 3) {
        return nullptr;
    }
    statement.take_type();
    instruction.vote = statement[2];
    return [to = statement[0], kind = statement.take_any({"popc", "and", "or"})](Warp& warp, Mask active) {
        const Block& block = warp.block;
        const bool holds = kind == "and" ? block.votes == block.voters : block.votes != 0;
        warp.registers.fill(to, kind == "popc" ? block.votes : holds ? 1 : 0, active);
    };
}

// A shuffle does not order memory accesses, and it reads junk from a lane that is not active.
Action decode_shuffle(Statement& statement) {
    const std::string_view mode = statement.take_any({"up", "down", "bfly", "idx"});
    if (mode.empty() || !statement.take("b32")) {
        return nullptr;
    }
    return [kind = mode[0], to = statement.operands[0].parts, from = statement[1], source_operand = statement[2],
            clamp_operand = statement[3]](Warp& warp, Mask active) {
        const Lanes<Word> values = warp.registers.get<Word>(from);
        const Lanes<int> amounts = warp.registers.get<int>(source_operand);
        const Lanes<int> bounds = warp.registers.get<int>(clamp_operand);
        Lanes<Word> results{};
        Lanes<Word> in_range{};
        for_each_lane(active, [&](unsigned index) {
            const int lane = static_cast<int>(index);
            const int amount = amounts[index] & 31;
            const int segment = bounds[index] >> 8 & 31;
            const int edge = (lane & segment) | (bounds[index] & 31 & ~segment);
            const int source = kind == 'u'   ? lane - amount
                               : kind == 'd' ? lane + amount
                               : kind == 'b' ? lane ^ amount
                                             : (lane & segment) | (amount & ~segment);
            in_range[index] = kind == 'u' ? source >= edge : source <= edge;
            const auto read = static_cast<unsigned>(in_range[index] != 0 ? source : lane);
            results[index] = (active >> read) % 2 != 0 ? values[read] : 0xcdcdcdcdU;
        });
        warp.registers.set(to[0], results, active);
        if (to.size() > 1) {
            warp.registers.set(to[1], in_range, active);
        }
    };
}

// Sets `to` in each active lane to result(lane, mask), where the mask holds that lane's active members.
template <class Result>
void set_from_members(Warp& warp, Mask active, Register to, Register members, Result result) {
    Lanes<Word> values = warp.registers.get<Mask>(members);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        values[lane] = result(lane, values[lane] & active);
    }
    warp.registers.set(to, values, active);
}

Action decode_vote(Statement& statement) {
    statement.take_type();
    const std::string_view mode = statement.take_any({"ballot", "any", "all"});
    return [ballot = mode == "ballot", any = mode == "any", to = statement[0], from = statement[1],
            members = statement[2]](Warp& warp, Mask active) {
        const Mask true_lanes = warp.registers.test(from);
        set_from_members(warp, active, to, members, [&](unsigned /*lane*/, Mask voters) {
            return ballot ? true_lanes & voters
                          : static_cast<Word>(any ? (true_lanes & voters) != 0 : (true_lanes & voters) == voters);
        });
    };
}

Action decode_match(Statement& statement) {
    if (!statement.take("any") || !statement.take("b32")) {
        return nullptr;
    }
    return [to = statement[0], from = statement[1], members = statement[2]](Warp& warp, Mask active) {
        const Lanes<Word> values = warp.registers.get<Word>(from);
        set_from_members(warp, active, to, members, [&](unsigned lane, Mask others) {
            Mask same = 0;
            for_each_lane(others, [&](unsigned other) { same |= Mask{values[other] == values[lane]} << other; });
            return same;
        });
    };
}

void pass_warp_barrier(Warp& warp, Mask active) {
    const std::uint32_t now = ++warp.block.grid.memory.clock;
    for_each_lane(active, [&](unsigned lane) { warp.barrier_time[lane] = now; });
}

Action decode_warp_collective(Statement& statement) {
    const std::string& name = statement.name;
    return name == "shfl"                            ? decode_shuffle(statement)
           : name == "vote"                          ? decode_vote(statement)
           : name == "match"                         ? decode_match(statement)
           : name == "bar" && statement.take("warp") ? pass_warp_barrier
                                                     : Action();
}

}  // namespace

Action decode_collective(Statement& statement, Instruction& instruction) {
    const std::string& name = statement.name;
    if (name == "trap") {
        return [](Warp& /*warp*/, Mask /*active*/) { throw Fault("a trap"); };
    }
    if ((name == "bar" || name == "barrier") && std::ranges::count(statement.modifiers, "warp") == 0) {
        return decode_block_barrier(statement, instruction);
    }
    if (!statement.take("sync") || statement.operands.empty()) {
        return nullptr;
    }
    instruction.flow = Flow::warp_collective;
    instruction.members = statement[statement.operands.size() - 1];
    return decode_warp_collective(statement);
}

}  // namespace ptx
