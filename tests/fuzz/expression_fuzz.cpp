// Fuzzes expressions. Any text must either be rejected, or compile to a program that stays within its registers and
// gives finite values.
#include <cstdlib>

#include "expression/expression.hpp"
#include "portable/scalar.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* text, std::size_t size) {
    using namespace mote;  // NOLINT(google-build-using-namespace)
    static const std::map<std::string, Parameter> parameters{{"k", 1.0}, {"v", Vec3{}}};
    for (const std::size_t result_size : {1U, 3U}) {
        try {
            const Program program =
                compile_program(parse_expression({text, size}, {parameters, result_size, Scope::force}));
            std::vector<std::uint32_t> uniforms;
            for (const double value : program.uniforms.evaluate(std::vector<double>(12, 1e9))) {
                uniforms.push_back(scalar::bits_of(static_cast<float>(value)));
            }
            std::vector<float> registers(static_cast<std::size_t>(program.registers));
            const scalar::Real3 value = scalar::interpret(program.code.data(), uniforms.data(),
                                                          {{1e11F, -2, 0}, {}, {}, 0.5F, 1, 7, 3, 9}, registers.data());
            if (!std::isfinite(value.x + value.y + value.z)) {
                std::abort();
            }
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
        }
    }
    return 0;
}
