// Parses the text of a PTX file into kernels.
#include <cxxabi.h>
#include <fmt/format.h>

#include <memory>
#include <regex>
#include <set>
#include <span>
#include <utility>

#include "ptx/statement.hpp"

namespace ptx {
namespace {

constexpr std::string_view whitespace = " \t\r\n";

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
    return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

// Splits text into trimmed, non-empty parts, ignoring separators inside braces.
std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        if (i == text.size() || (depth == 0 && separators.find(text[i]) != std::string_view::npos)) {
            if (const std::string_view part = trimmed(text.substr(start, i - start)); !part.empty()) {
                parts.push_back(part);
            }
            start = i + 1;
        } else {
            depth += text[i] == '{' ? 1 : text[i] == '}' ? -1 : 0;
        }
    }
    return parts;
}

std::size_t parse_number(std::string_view text) { return std::stoull(std::string(text), nullptr, 0); }
std::size_t align_up(std::size_t offset, std::size_t alignment) { return (offset + alignment - 1) & ~(alignment - 1); }

// Demangles a kernel's symbol, and removes its return type, namespaces and parameters.
std::string short_name(const std::string& symbol) {
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
    static const std::regex qualifiers(R"(^void |\(anonymous namespace\)::|\w+::)");
    static const std::regex parameters(R"(\([^()]*\)$)");
    return demangled ? std::regex_replace(std::regex_replace(demangled.get(), qualifiers, ""), parameters, "") : symbol;
}

// The name, size and alignment in a declaration such as `.param .align 8 .b8 name[56]` or `.shared .u32 name`.
struct Variable {
    explicit Variable(std::string_view declaration) {
        const std::vector<std::string_view> words = split(declaration, whitespace);
        const std::size_t bracket = words.back().find('[');
        name = words.back().substr(0, bracket);
        unsized = words.back().ends_with("[]");
        for (std::size_t i = 1; i + 1 < words.size(); ++i) {
            if (words[i].size() > 2 && words[i][0] == '.' && std::isdigit(words[i][2]) != 0) {
                alignment = bytes = parse_number(words[i].substr(2)) / 8;
            }
        }
        // An alignment after `.ptr` is that of the memory pointed to, not of the variable.
        if (const auto found = std::ranges::find(words, ".align"); found < std::ranges::find(words, ".ptr")) {
            alignment = parse_number(found[1]);
        }
        bytes *= bracket == std::string_view::npos ? 1 : unsized ? 0 : parse_number(words.back().substr(bracket + 1));
    }

    std::string name;
    std::size_t alignment = 1;
    std::size_t bytes = 0;
    bool unsized = false;  // Whether it is declared as `name[]`, as dynamic shared memory is.
};

const std::map<std::string_view, SpecialRegister> special_names{{"%tid.x", SpecialRegister::thread},
                                                                {"%tid.y", SpecialRegister::zero},
                                                                {"%tid.z", SpecialRegister::zero},
                                                                {"%ntid.x", SpecialRegister::threads},
                                                                {"%ntid.y", SpecialRegister::one},
                                                                {"%ntid.z", SpecialRegister::one},
                                                                {"%ctaid.x", SpecialRegister::block},
                                                                {"%ctaid.y", SpecialRegister::zero},
                                                                {"%ctaid.z", SpecialRegister::zero},
                                                                {"%nctaid.x", SpecialRegister::blocks},
                                                                {"%nctaid.y", SpecialRegister::one},
                                                                {"%nctaid.z", SpecialRegister::one},
                                                                {"%laneid", SpecialRegister::lane},
                                                                {"%lanemask_lt", SpecialRegister::lanemask_lt},
                                                                {"%lanemask_le", SpecialRegister::lanemask_le},
                                                                {"%envreg1", SpecialRegister::barrier_high},
                                                                {"%envreg2", SpecialRegister::barrier_low}};

// Parses one kernel, starting at its name in the text of a PTX file.
class Parser {
public:
    Parser(std::string_view file, std::size_t at) : file_(file), rest_(file.substr(at)), scopes_(1) {}

    Kernel parse() {
        parse_header();
        while (scopes_.size() > 1) {
            parse_statement();
        }
        kernel_.instructions.push_back({.flow = Flow::exit});
        // Fill in what is known only after the whole body: branch targets, the inputs that atomics write, and the
        // address of dynamic shared memory.
        for (const auto& [index, label] : branches_) {
            kernel_.instructions[index].target = labels_.at(label);
        }
        for (const auto& [index, row] : reads_) {
            if (atomic_results_.contains(row)) {
                kernel_.instructions[index].atomic_input_rows.push_back(row);
            }
        }
        kernel_.shared_bytes = align_up(kernel_.shared_bytes, 16);
        for (const Register& dynamic : dynamic_shared_) {
            kernel_.constants.emplace_back(dynamic, kernel_.shared_bytes);
        }
        return std::move(kernel_);
    }

private:
    struct Scope {
        std::map<std::string, Register, std::less<>> names;
        // The prefix of each declaration such as %r<20>, and whether its registers are wide.
        std::map<std::string, bool, std::less<>> register_ranges;
    };

    // Consumes the text up to and including `end`, and returns the trimmed text before it.
    std::string_view read_until(char end) {
        const std::size_t length = rest_.find(end);
        if (length == std::string_view::npos) {
            throw Fault(fmt::format("the PTX of {} ends before a '{}'", kernel_.name, end));
        }
        return trimmed(std::exchange(rest_, rest_.substr(length + 1)).substr(0, length));
    }

    Register allocate(bool wide) { return {std::exchange(kernel_.rows, kernel_.rows + (wide ? 2 : 1)), wide}; }
    Register constant(std::uint64_t value) { return kernel_.constants.emplace_back(allocate(true), value).first; }

    void parse_header() {
        kernel_.name = short_name(std::string(read_until('(')));
        for (const std::string_view declaration : split(read_until(')'), ",")) {
            const Variable parameter(declaration);
            const std::size_t offset = align_up(kernel_.parameter_bytes, parameter.alignment);
            kernel_.parameters.push_back({offset, parameter.bytes});
            kernel_.parameter_bytes = offset + parameter.bytes;
            scopes_[0].names[parameter.name] = constant(offset);
        }
        const std::vector<std::string_view> directives = split(read_until('{'), " \t\r\n,");
        if (const auto found = std::ranges::find(directives, ".maxntid"); found != directives.end()) {
            kernel_.max_threads = static_cast<unsigned>(parse_number(found[1]));
        }
        scopes_.emplace_back();
    }

    void parse_statement() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(whitespace), rest_.size()));
        if (rest_.starts_with("//")) {
            read_until('\n');
        } else if (rest_.starts_with('{')) {
            read_until('{');
            scopes_.emplace_back();
        } else if (rest_.starts_with('}')) {
            read_until('}');
            scopes_.pop_back();
        } else if (const std::size_t end = rest_.find_first_of(" \t\r\n;"); rest_.substr(0, end).ends_with(':')) {
            labels_[std::string(read_until(':'))] = static_cast<std::uint32_t>(kernel_.instructions.size());
        } else if (const std::string_view text = read_until(';'); text.starts_with(".reg")) {
            declare_registers(text);
        } else if (text.starts_with(".shared")) {
            declare_shared(Variable(text));
        } else if (!text.starts_with(".pragma") && !text.empty()) {
            parse_instruction(text);
        }
    }

    void declare_registers(std::string_view text) {
        const std::vector<std::string_view> words = split(text, " \t,");
        const bool wide = words.at(1).ends_with("64");
        for (const std::string_view name : std::span(words).subspan(2)) {
            if (const std::size_t bracket = name.find('<'); bracket != std::string_view::npos) {
                scopes_.back().register_ranges[std::string(name.substr(0, bracket))] = wide;
            } else {
                scopes_.back().names[std::string(name)] = allocate(wide);
            }
        }
    }

    Register declare_shared(const Variable& variable) {
        if (variable.unsized) {
            return scopes_[0].names[variable.name] = dynamic_shared_.emplace_back(allocate(true));
        }
        const std::size_t offset = align_up(kernel_.shared_bytes, variable.alignment);
        kernel_.shared_bytes = offset + variable.bytes;
        return scopes_[0].names[variable.name] = constant(offset);
    }

    // Looks a name up from the innermost scope outwards. A register in a range gets its rows when it is first used.
    std::optional<Register> find_declared(std::string_view name) {
        const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
        for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
            if (const auto found = scope->names.find(name); found != scope->names.end()) {
                return found->second;
            }
            if (const auto found = scope->register_ranges.find(prefix); found != scope->register_ranges.end()) {
                return scope->names[std::string(name)] = allocate(found->second);
            }
        }
        return std::nullopt;
    }

    // Returns the register for an operand: a declared name, the sink `_`, a literal, a special register or a shared
    // variable.
    Register resolve(std::string_view name) {
        if (const std::optional<Register> declared = find_declared(name)) {
            return *declared;
        }
        const auto remember = [&](Register found) { return scopes_[0].names[std::string(name)] = found; };
        if (name == "_") {
            return remember(allocate(true));
        }
        if (name.starts_with("0f")) {
            return remember(constant(parse_number("0x" + std::string(name.substr(2)))));
        }
        if (!name.starts_with("0d") && name.find_first_of("-0123456789") == 0) {
            return remember(constant(parse_number(name)));
        }
        if (const auto special = special_names.find(name); special != special_names.end()) {
            return remember(kernel_.special_registers.emplace_back(allocate(true), special->second).first);
        }
        // Shared memory that several kernels use is declared at file scope, before those kernels.
        const std::size_t first = file_.find(name);
        const std::size_t line = file_.rfind('\n', first) + 1;
        if (const std::string_view declaration = file_.substr(line, file_.find(';', first) - line);
            declaration.starts_with(".shared") || declaration.starts_with(".extern .shared")) {
            return declare_shared(Variable(declaration));
        }
        throw Fault(fmt::format("{} has the unknown operand '{}'; add support for it to tests/cuda/ptx/parser.cpp",
                                kernel_.name, name));
    }

    Operand parse_operand(std::string_view text) {
        if (text.starts_with('[')) {
            const std::vector<std::string_view> terms = split(text.substr(1, text.size() - 2), "+");
            return {{resolve(terms.at(0))}, terms.size() > 1 ? static_cast<std::int64_t>(parse_number(terms[1])) : 0};
        }
        Operand operand;
        for (const std::string_view part :
             split(text.starts_with('{') ? text.substr(1, text.size() - 2) : text, ",|")) {
            operand.parts.push_back(resolve(part));
        }
        return operand;
    }

    void parse_instruction(std::string_view text) {
        Instruction instruction{.text = std::string(text)};
        const auto next_word = [&] {
            const std::size_t length = std::min(text.find_first_of(whitespace), text.size());
            return std::exchange(text, trimmed(text.substr(length))).substr(0, length);
        };
        if (text.starts_with('@')) {
            instruction.guard_negated = text.starts_with("@!");
            instruction.guard = resolve(next_word().substr(instruction.guard_negated ? 2 : 1));
        }
        const std::vector<std::string_view> words = split(next_word(), ".");
        Statement statement{std::string(words.at(0)), {words.begin() + 1, words.end()}, {}};
        const std::size_t index = kernel_.instructions.size();
        if (statement.name == "bra") {
            statement.take("uni");
            instruction.flow = Flow::branch;
            branches_.emplace_back(index, text);
        } else if (statement.name == "ret" || statement.name == "exit") {
            instruction.flow = Flow::exit;
        } else if (!instruction.text.starts_with('.')) {
            for (const std::string_view operand : split(text, ",")) {
                statement.operands.push_back(parse_operand(operand));
            }
            note_atomic_results(statement, index);
            decode(statement, instruction);
        }
        if (!statement.modifiers.empty() ||
            (!instruction.action && instruction.flow != Flow::branch && instruction.flow != Flow::exit)) {
            throw Fault(
                fmt::format("{} has the unknown instruction '{}'; add it to arithmetic.cpp, access.cpp or "
                            "collective.cpp in tests/cuda/ptx",
                            kernel_.name, instruction.text));
        }
        kernel_.instructions.push_back(std::move(instruction));
    }

    // Tries each decoder in turn. A decoder removes modifiers even when it fails, so each gets the original statement.
    static void decode(Statement& statement, Instruction& instruction) {
        const Statement original = statement;
        if (!(instruction.action = decode_arithmetic(statement)) &&
            !(instruction.action = decode_memory(statement = original))) {
            instruction.action = decode_collective(statement = original, instruction);
        }
    }

    // Records the rows that atomics write and the rows that each instruction reads. A thread waits for an atomic
    // operation only when it uses the result.
    void note_atomic_results(const Statement& statement, std::size_t index) {
        if (statement.name == "atom") {
            atomic_results_.insert(statement[0].row);
        }
        for (std::size_t i = 1; i < statement.operands.size(); ++i) {
            reads_.emplace_back(index, statement[i].row);
        }
    }

    std::string_view file_;
    std::string_view rest_;
    Kernel kernel_;
    std::vector<Scope> scopes_;
    std::map<std::string, std::uint32_t> labels_;
    std::vector<std::pair<std::size_t, std::string>> branches_;
    std::vector<Register> dynamic_shared_;
    std::set<std::uint32_t> atomic_results_;
    std::vector<std::pair<std::size_t, std::uint32_t>> reads_;  // Pairs of an instruction's index and an input's row.
};

}  // namespace

void Library::add(std::string text) {
    constexpr std::string_view keyword = ".entry ";
    for (std::size_t at = text.find(keyword); at != std::string::npos; at = text.find(keyword, at)) {
        at += keyword.size();
        entries_.emplace(text.substr(at, text.find('(', at) - at), Entry{files_.size(), at, std::nullopt});
    }
    files_.push_back(std::move(text));
}

const Kernel& Library::kernel(const std::string& symbol) {
    const auto found = entries_.find(symbol);
    if (found == entries_.end()) {
        throw Fault(fmt::format("there is no PTX for {}; check that its file is listed in MOTE_PTX_FILES", symbol));
    }
    Entry& entry = found->second;
    return entry.kernel ? *entry.kernel : entry.kernel.emplace(Parser(files_[entry.file], entry.offset).parse());
}

}  // namespace ptx
