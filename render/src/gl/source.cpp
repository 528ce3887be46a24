#include "gl/source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <locale>
#include <set>
#include <sstream>
#include <stdexcept>

#include "base/embedded.hpp"
#include "gl/record_loaders.hpp"
#include "portable/bytecode.hpp"

namespace mote {
std::span<const EmbeddedFile> shader_files();
}

namespace mote::gl {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

std::string_view file_text(std::string_view name) {
    const auto found = std::ranges::find(shader_files(), name, &EmbeddedFile::name);
    if (found == shader_files().end()) {
        throw std::logic_error(fmt::format("there is no {} in render/shaders or core/physics", name));
    }
    return found->bytes;
}

// Translates one bytecode instruction to a GLSL statement.
std::string instruction_text(const Instruction& i) {
    const int result = i.result;
    switch (i.op) {
#define MOTE_PRINT(name) \
    case Op::name: return fmt::format("r{} = op_" #name "(r{}, r{}, r{});", result, i.a, i.b, i.c);
        MOTE_OPERATIONS(MOTE_PRINT)
#undef MOTE_PRINT
        case Op::random: return fmt::format("r{} = random_unit(v.key, CHANNEL_EXPRESSION + {}u);", result, i.a);
        case Op::curl_x: return fmt::format("flow = op_curl(r{}, r{}, r{}); r{} = flow.x;", i.a, i.b, i.c, result);
        case Op::curl_y: return fmt::format("r{} = flow.y;", result);
        case Op::curl_z: return fmt::format("r{} = flow.z;", result);
        case Op::uniform: break;
    }
    return fmt::format("r{} = load_float(block, program.uniforms_at + {});", result, i.a);
}

// Translates an expression's bytecode to the body of a GLSL function. The user's own text never reaches the shader.
std::string program_text(std::span<const uint> assets, std::size_t at) {
    const auto& header = record_at<ProgramHeader>(assets.data() + at);
    std::string text = "vec3 flow;";
    for (int i = 0; i < header.register_count; ++i) {
        text += fmt::format(" float r{} = 0.0;", i);
    }
#define MOTE_LOAD(index, member) text += (header.variables >> (index)) % 2 != 0 ? " r" #index " = v." #member ";" : "";
    MOTE_VARIABLES(MOTE_LOAD)
#undef MOTE_LOAD
    for (std::size_t i = 0; i < header.instruction_count; ++i) {
        text += "\n    " + instruction_text(record_at<Instruction>(assets.data() + at + word_count<ProgramHeader> +
                                                                   i * word_count<Instruction>));
    }
    return text + fmt::format("\n    return sanitize(vec3(r{}, r{}, r{}));", int{header.results[0]},
                              int{header.results[1]}, int{header.results[2]});
}

// Generates evaluate(), which selects an expression by its block and the offset of its code.
std::string evaluate_text(std::span<const uint> assets, const std::set<std::pair<int, int>>& programs) {
    std::string text = "vec3 evaluate(int block, ProgramRecord program, Variables v) {\n";
    for (const auto& [block, at] : programs) {
        text += fmt::format("    if (block == {} && program.code_at == {}) {{ {} }}\n", block, at,
                            program_text(assets, static_cast<std::size_t>(at)));
    }
    return text + "    return vec3(0.0);\n}\n";
}

// Generates the constants <name>_COUNT and <name>_TYPES.
std::string type_list(std::string_view name, std::vector<int> types) {
    const std::size_t count = types.size();
    types.push_back(0);  // A GLSL array cannot be empty.
    return fmt::format("const int {0}_COUNT = {1};\nconst int {0}_TYPES[{2}] = int[]({3});\n", name, count,
                       types.size(), fmt::join(types, ", "));
}

// Generates a vertex attribute for each stream, and load_state(), which copies them into `state`.
std::string input_text(StreamSet streams) {
    std::string declarations;
    std::string loads;
    for (int stream = 0; stream < STREAM_COUNT; ++stream) {
        if (contains(streams, stream)) {
            declarations += fmt::format("layout(location = {0}) in uvec4 in{0};\n", stream);
            loads += fmt::format(" state[{0}] = in{0};", stream);
        }
    }
    return declarations + "void load_state() {" + loads + " }\n";
}

// Returns the macro that selects a kernel in step.vert.
std::string_view kernel_macro(Kernel kernel) {
    switch (kernel) {
        case Kernel::step: return "KERNEL_STEP";
        case Kernel::move_state: return "KERNEL_MOVE_STATE";
    }
    throw std::logic_error("the gl backend has no shader for this kernel");
}

bool is_identifier_char(char c) { return std::isalnum(c, std::locale::classic()) || c == '_'; }

// Returns the global name that a line declares, or an empty string. A global declaration is a #define or an unindented
// line, whose name is the last word before any bracket, `=` or `;`.
std::string_view declared_name(std::string_view line) {
    constexpr std::string_view define = "#define ";
    if (line.starts_with(define)) {
        line.remove_prefix(define.size());
        return line.substr(0, line.find_first_of(" ("));
    }
    if (line.empty() || !is_identifier_char(line[0])) {
        return "";
    }
    line.remove_prefix(line.starts_with("layout") ? line.find(')') : 0);
    line = line.substr(0, line.find_first_of("(;=[{"));
    line = line.substr(0, line.find_last_not_of(' ') + 1);
    return line.substr(line.rfind(' ') + 1);
}

// Puts `mote_` before every occurrence of every global name except main. A member or local of the same name gets it
// too.
std::string prefix_names(std::string_view text) {
    std::set<std::string_view> names;
    for (std::size_t at = 0; at < text.size(); at = text.find('\n', at) + 1) {
        names.insert(declared_name(text.substr(at, text.find('\n', at) - at)));
    }
    // The last two are the ends of a geometry shader's layout declarations.
    for (const std::string_view keyword : {"main", "in", "out"}) {
        names.erase(keyword);
    }
    std::string prefixed;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
        end = static_cast<std::size_t>(
            std::find_if(text.begin() + at, text.end(),
                         [&](char c) { return is_identifier_char(c) != is_identifier_char(text[at]); }) -
            text.begin());
        const std::string_view word = text.substr(at, end - at);
        // The RECORD macro pastes "load_" before a record's prefixed name, so load_X must become load_mote_X.
        const bool loader = word.starts_with("load_") && std::isupper(text[at + 5], std::locale::classic());
        prefixed += loader ? "load_mote_" : names.contains(word) ? "mote_" : "";
        prefixed += word.substr(loader ? 5 : 0);
    }
    return prefixed;
}

}  // namespace

std::string include(std::initializer_list<std::string_view> files) {
    std::string text;
    for (const std::string_view file : files) {
        text += fmt::format("#include \"{}\"\n", file);
    }
    return text;
}

std::string expand(const std::string& text) {
    static const std::string loaders = record_loaders(file_text("records.glsl"), record_sizes());
    std::istringstream lines(
        include({"prelude.glsl", "records.glsl", "loaders", "math.glsl", "random.glsl", "view.glsl", "post.glsl"}) +
        text);
    constexpr std::string_view directive = "#include \"";
    std::string full = "#version 330 core\n";
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(directive)) {
            const std::string name = line.substr(directive.size(), line.size() - directive.size() - 1);
            full += name == "loaders" ? loaders : file_text(name);
        } else {
            full += line + '\n';
        }
    }
    return prefix_names(full);
}

ProgramSource step_source(std::span<const std::uint32_t> table, const Job& job, const EmitterLayout& layout,
                          std::span<const uint> assets, std::span<const int> outputs, Kernel kernel) {
    // Collect the expressions, force types and collider types that the shader is specialised for.
    const auto& emitter = record_at<EmitterRecord>(table.data() + job.emitter_at);
    const auto& force_set = record_at<ForceSet>(table.data() + job.force_set_at);
    std::set<std::pair<int, int>> programs;
    for (const int block : {EMITTER_BLOCK, FORCE_SET_BLOCK}) {
        for_each_program(table, job, block, [&](std::size_t /*offset*/, const ProgramRecord& program) {
            programs.emplace(block, program.code_at);
        });
    }
    std::vector<int> forces;
    for (int i = 0; i < force_set.force_count; ++i) {
        const std::size_t at = job.force_set_at + static_cast<std::size_t>(FORCES_AT + i * FORCE_WORDS);
        forces.push_back(record_at<ForceRecord>(table.data() + at).type);
    }
    std::vector<int> colliders;
    for (int i = 0; i < force_set.collider_count; ++i) {
        colliders.push_back(
            record_at<ColliderRecord>(table.data() + job.force_set_at +
                                      static_cast<std::size_t>(force_set.colliders_at + i * COLLIDER_WORDS))
                .type);
    }

    // Assemble the constants, the generated functions, the outputs and the physics.
    ProgramSource source;
    std::string stores;
    source.vertex =
        fmt::format("#define {}\nconst uint FEATURES = {}u;\nconst int SHAPE_TYPE = {};\nconst int WELL_COUNT = {};\n",
                    kernel_macro(kernel), job.features, emitter.shape.type, force_set.well_count) +
        type_list("FORCE", forces) + type_list("COLLIDER", colliders) +
        include({"noise.glsl", "operations.glsl", "bindings.glsl"}) + evaluate_text(assets, programs) +
        input_text(layout.streams);
    for (const int stream : outputs) {
        source.captured.push_back(fmt::format("mote_out{}", stream));
        source.vertex += fmt::format("flat out uvec4 out{};\n", stream);
        stores += fmt::format(" out{0} = state[{0}];", stream);
    }
    source.vertex +=
        "void store_state() {" + stores + " }\n" +
        include({"particle.glsl", "look.glsl", "shapes.glsl", "fluid.glsl", "attributes.glsl", "births.glsl",
                 "forces.glsl", "sweeps.glsl", "contacts.glsl", "colliders.glsl", "step.glsl", "step.vert"});
    return source;
}

std::string particle_vertex_source(uint features) {
    return fmt::format("const uint FEATURES = {}u;\n", features & drawn_features()) +
           include({"noise.glsl", "operations.glsl", "bindings.glsl"}) +
           input_text(streams_of(features) & drawn_streams) +
           include({"particle.glsl", "look.glsl", "draw.glsl", "geometry.glsl", "framebuffer.glsl",
                    "particle_vertex.glsl"});
}

std::string host_vertex_source() {
    constexpr StreamSet inputs = (1U << host_stream_count) - 1;
    const std::string text = expand(fmt::format("#define FEATURES (emitter.features & {}u)\n", drawn_features(inputs)) +
                                    include({"noise.glsl", "operations.glsl", "bindings.glsl"}) + input_text(inputs) +
                                    include({"particle.glsl", "look.glsl", "draw.glsl", "host_vertex.glsl"}));
    return "#define MOTE_ONE_BLOCK" + text.substr(text.find('\n'));
}

}  // namespace mote::gl
