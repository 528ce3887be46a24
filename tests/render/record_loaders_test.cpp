#include "gl/record_loaders.hpp"

#include <gmock/gmock.h>

#include "portable/records.hpp"

namespace mote::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(RecordLoaders, FieldsAreLoadedFromTheirOffsets) {
    const std::string glsl = gl::record_loaders(
        "CONSTANT int A = 1;\nstruct Inner {  // note\n    vec3 v;\n    uint n;\n};\n\n"
        "struct Outer {\n    float x;\n    // note\n    Inner inner;  // note\n    int last;\n};\n",
        {{"Inner", 4}, {"Outer", 6}});
    EXPECT_THAT(glsl, HasSubstr("Inner(load_vec3(block, at + 0), load_uint(block, at + 3))"));
    EXPECT_THAT(glsl,
                HasSubstr("Outer(load_float(block, at + 0), load_Inner(block, at + 1), load_int(block, at + 5))"));
}

TEST(RecordLoaders, ALineThatIsNotOneKnownFieldIsRefused) {
    for (const std::string line : {"vec4 v;", "bool b;", "float a, b;", "float a,b;", "float a[2];",
                                   "float a; float b;", "Later l;", "Bad self;", "float a = 1.0f;", "#if 0"}) {
        EXPECT_THAT(
            [&] {
                gl::record_loaders("struct Bad {\n" + line + "\n};\n", {{"Bad", 1}});
            },
            ThrowsMessage<std::logic_error>(HasSubstr("cannot read '" + line + "'")));
    }
    EXPECT_THAT(
        [] {
            gl::record_loaders("struct One { float a; };\n", {{"One", 1}});
        },
        ThrowsMessage<std::logic_error>(HasSubstr("cannot read")));
}

TEST(RecordLoaders, SizesMustAgreeWithTheCompiler) {
    const std::string text = "struct One {\n    float a;\n};\n";
    EXPECT_THAT(
        [&] {
            gl::record_loaders(text, {{"One", 2}});
        },
        ThrowsMessage<std::logic_error>(HasSubstr("One has 1 words")));
    EXPECT_THAT([&] { gl::record_loaders(text, {}); }, ThrowsMessage<std::logic_error>(HasSubstr("One has 1 words")));
    const gl::RecordSizes more{{"One", 1}, {"Two", 2}};
    EXPECT_THAT([&] { gl::record_loaders(text, more); }, ThrowsMessage<std::logic_error>(HasSubstr("struct Two")));
    EXPECT_EQ(gl::record_sizes().at("EmitterRecord") * sizeof(std::uint32_t), sizeof(records::EmitterRecord));
}

}  // namespace
}  // namespace mote::test
