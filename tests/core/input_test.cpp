// Tests that files are read as other programs write them, and that a refusal names the cause and the cure.
#include <fmt/format.h>

#include "io/dump.hpp"
#include "io/file.hpp"
#include "io/grids.hpp"
#include "io/picture.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::FloatNear;
using ::testing::Not;

const std::string emitter = "[[emitter]]\ncount = 1\n";

std::string error_of(const std::string& toml, const fs::path& folder = {}) {
    return input_error([&] { check_effect(parse_effect(toml, "e.toml", folder)); });
}

// The picture is 32 by 16 pixels. Its top half is red and then green, and its bottom half blue and then white.
std::string quarters_jpeg() { return read_file(fs::path(MOTE_SOURCE_DIR) / "tests/data/quarters.jpg", 1U << 20U); }

// Returns a letter for the colour at each corner, in reading order.
std::string corners_of(const Image16& image) {
    std::string letters;
    for (const std::size_t pixel :
         {std::size_t{0}, image.width - 1, image.width * (image.height - 1), image.width * image.height - 1}) {
        const auto bit = [&](std::size_t channel) {
            return std::size_t{image.rgba[4 * pixel + channel]} >> 15U << channel;
        };
        letters += bit(3) == 0 ? '-' : "krgybmcw"[bit(0) + bit(1) + bit(2)];
    }
    return letters;
}

// Returns a TGA file of 2 by 2 pixels of 32 bits.
std::string tga_file(char type, char descriptor, const std::string& pixels) {
    return std::string{0, 0, type, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 32, descriptor} + pixels;
}

const std::string red_green_blue_clear = "\0\0\xff\xff\0\xff\0\xff\xff\0\0\xff\xff\xff\xff\0"s;

TEST(PictureFile, AJpegIsReadAndTurnedUpright) {
    const std::string jpeg = quarters_jpeg();
    EXPECT_EQ(corners_of(decode_picture(jpeg)), "rgbw");
    char orientation = 1;
    for (const char* expected : {"rgbw", "grwb", "wbgr", "bwrg", "rbgw", "brwg", "wgbr", "gwrb"}) {
        const std::string exif =
            "\xff\xd8\xff\xe1\0\x22"s + "Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"s + orientation;
        const Image16 image = decode_picture(exif + std::string(7, '\0') + jpeg.substr(2));
        EXPECT_EQ(corners_of(image), expected);
        EXPECT_EQ(image.width, orientation++ > 4 ? 16 : 32);
    }
}

TEST(PictureFile, ATgaIsReadFromAnyCornerAndCompressed) {
    EXPECT_EQ(corners_of(decode_picture(tga_file(2, 0x28, red_green_blue_clear))), "rgb-");
    EXPECT_EQ(corners_of(decode_picture(tga_file(2, 0x08, red_green_blue_clear))), "b-rg");
    EXPECT_EQ(corners_of(decode_picture(tga_file(2, 0x38, red_green_blue_clear))), "gr-b");
    // This run of four pixels has a fourth byte that the header says is not alpha.
    EXPECT_EQ(corners_of(decode_picture(tga_file(10, 0, "\x83\0\xff\0\0"s))), "gggg");
}

TEST(PictureFile, EveryTruncationIsRejected) {
    for (const std::string& bytes :
         {quarters_jpeg(), tga_file(2, 8, red_green_blue_clear), tga_file(10, 8, "\x03"s + red_green_blue_clear)}) {
        for (std::size_t length = 0; length < bytes.size(); ++length) {
            EXPECT_THROW(decode_picture(bytes.substr(0, length)), InputError) << length;
        }
    }
}

TEST(PictureFile, ErrorsNameTheFile) {
    const TempFolder folder;
    EXPECT_THAT(input_error([&] { load_png(folder.write("a.png", "GIF89a")); }),
                HasSubstr("a.png: it is not a PNG, JPEG or TGA picture; convert it"));
    EXPECT_THAT(input_error([&] { load_png(folder.write("b.png", "\x89PNG\r\n")); }),
                HasSubstr("b.png: it is not a readable PNG"));
}

TEST(PictureFile, ItsBrightnessIsTheHeight) {
    const TempFolder folder;
    save_png({2, 2, {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 51, 51, 51, 255}}, folder / "h.png");
    EXPECT_THAT(parse_picture_heights(folder.read("h.png")).samples,
                ElementsAre(FloatNear(0.2126F, 1e-6F), FloatNear(0.7152F, 1e-6F), FloatNear(0.0722F, 1e-6F), 0.2F));
}

TEST(NamedFile, AWindowsPathWorksIfItIsRelativeAndIsExplainedIfNot) {
    const TempFolder folder;
    folder.write("tex/t.jpg", quarters_jpeg());
    for (const char* name : {R"('tex\t.jpg')", R"("tex\\t.jpg")", R"("tex\t.jpg")", R"('.\tex\t.jpg')"}) {
        EXPECT_NO_THROW(check_effect(parse_effect(emitter + "sprite.texture = " + name, "e", folder.path))) << name;
    }
    for (const char* name : {R"("C:\Users\me\t.png")", R"("tex\spark.png")"}) {
        EXPECT_THAT(error_of(emitter + "sprite.texture = " + name), EndsWith("forward slashes or in single quotes"));
    }
#ifndef _WIN32
    EXPECT_THAT(error_of(emitter + R"(sprite.texture = 'C:\Users\me\t.png')"), HasSubstr("on a Windows drive"));
#endif
}

TEST(NamedFile, AnNpzArchiveIsExplainedWhereverItIsGiven) {
    const TempFolder folder;
    const fs::path archive = folder.write("a.npz", "PK\x03\x04 and so on");
    const auto explained = HasSubstr("a.npz: it is an NPZ or ZIP archive; unzip it");
    EXPECT_THAT(input_error([&] { load_particles(archive); }), explained);
    EXPECT_THAT(error_of(emitter + "[[force]]\ntype = 'field'\nfile = 'a.npz'", folder.path), explained);
    EXPECT_THAT(error_of(emitter + "[[collider]]\ntype = 'height_field'\nfile = 'a.npz'", folder.path), explained);
}

TEST(EffectText, OtherEncodingsAreExplained) {
    for (const std::string& text : {"\xff\xfe#\0"s, "\xfe\xff\0#"s, "#\0\n\0"s, "\0#\0\n"s}) {
        EXPECT_THAT(error_of(text), HasSubstr("e.toml: it is UTF-16"));
        EXPECT_THAT(input_error([&] { parse_fga(text); }), EndsWith("save it as UTF-8"));
    }
    EXPECT_THAT(error_of(emitter + "# caf\xe9 au lait\n"), EndsWith("save the file as UTF-8"));
}

TEST(EffectText, SlipsOfPastingAndTypingAreExplained) {
    EXPECT_THAT(error_of("seed = 1\rprewarm = 1\r"), EndsWith("Unix or Windows line ends"));
    EXPECT_THAT(error_of("```toml\n" + emitter + "```\n"), HasSubstr("remove the lines of backticks"));
    EXPECT_THAT(error_of(emitter + "size =\xc2\xa0 1"), HasSubstr("no-break space"));
    EXPECT_THAT(error_of(emitter + "name = “sparks”"), HasSubstr("straight quotes"));
    EXPECT_THAT(error_of(emitter + "position = 'vec3(−1)'"), HasSubstr("retype this character"));
    EXPECT_THAT(error_of(emitter + "size = 0,5"), HasSubstr("write a point for decimals"));
}

TEST(EffectText, AGuessIsMadeOnlyIfItIsClose) {
    for (const char* line : {"temperature = 1", "renderer = 'mesh'", "mass = 1", "height = 1", "density = 1",
                             "sprite.texture = 'mote:fog'", "position = 'vec3(wind)'", "position = 'vec3(tint(1))'",
                             "name = 'a'\n[[emitter]]\nburst = 1\nparent = 'b'"}) {
        EXPECT_THAT(error_of(emitter + line), testing::AllOf(HasSubstr("e.toml:"), Not(HasSubstr("did you mean"))));
    }
    EXPECT_THAT(input_error([] { load_preset("snow"); }), HasSubstr("; the presets are attractor, "));
    EXPECT_THAT(error_of(emitter + "szie = 1"), EndsWith("unknown key; did you mean 'size'?"));
    EXPECT_THAT(error_of(emitter + "colour = 1"), EndsWith("unknown key; did you mean 'color'?"));
    EXPECT_THAT(error_of(emitter + "InheritVelocity = 1"), EndsWith("did you mean 'inherit_velocity'?"));
}

TEST(EffectText, AMisplacedKeyIsToldWhereItBelongs) {
    EXPECT_THAT(error_of(emitter + "temperature = 1"), EndsWith("unknown key; it belongs in [[fluid.source]]"));
    EXPECT_THAT(error_of(emitter + "texture = 'a.png'"), EndsWith("it belongs in [emitter.sprite]"));
    EXPECT_THAT(error_of(emitter + "softening = 1"), EndsWith("it belongs in [[force]] (well)"));
    EXPECT_THAT(error_of(emitter + "prewarm = 1"), HasSubstr("it belongs in the top level"));
}

TEST(EffectInCode, ANegativeEnumeratorIsRejected) {
    const Effect valid = parse_effect(emitter + "[[force]]\ntype = 'gravity'");
    Effect effect = valid;
    effect.emitters[0].blend = static_cast<Blend>(-1);
    EXPECT_THAT(input_error([&] { check_effect(effect); }), HasSubstr("blend: not a valid choice"));
    effect = valid;
    effect.forces[0].space = static_cast<Space>(-1);
    EXPECT_THAT(input_error([&] { check_effect(effect); }), HasSubstr("space: not a valid choice"));
}

template <class Value>
std::vector<Particle> particles_in(const std::string& header, const std::vector<Value>& values) {
    return parse_particles(npy_file(fmt::format("{{'descr': {}}}", header), values)).particles;
}

TEST(NumpyParticles, APlainArrayHoldsPositionsAndThenVelocities) {
    const std::vector<double> values{1, 2, 3, 4, 5, 6};
    EXPECT_THAT(particles_in("'<f8', 'shape': (2, 3)", values),
                ElementsAre(Particle{.position = {1, 2, 3}}, Particle{.position = {4, 5, 6}}));
    EXPECT_THAT(particles_in("'<f8', 'fortran_order': True, 'shape': (2L, 3L)", values),
                ElementsAre(Particle{.position = {1, 3, 5}}, Particle{.position = {2, 4, 6}}));
    EXPECT_THAT(particles_in("'<f8', 'shape': (1, 2)", values), ElementsAre(Particle{.position = {1, 2, 0}}));
    EXPECT_THAT(particles_in("'<f8', 'shape': (1, 6)", values),
                ElementsAre(Particle{.position = {1, 2, 3}, .velocity = {4, 5, 6}}));
    EXPECT_THAT(input_error([&] { particles_in("'<f8', 'shape': (1, 5)", values); }),
                HasSubstr("its shape is (1, 5); give (N, 2) or (N, 3)"));
}

TEST(NumpyParticles, PaddingAndOtherColumnsAreSkippedWhateverTheyHold) {
    const std::vector<float> values{0, 1, 2, 3, 0, 0, 0, 4, 5, 6, 0, 0};
    const auto with = [&](const char* first, const char* last) {
        return particles_in(
            fmt::format("[{},('x','<f4'),(('Up','y'),'<f4'),('z','<f4'),{}], 'shape': (2,)", first, last), values);
    };
    const auto expected = ElementsAre(Particle{.position = {1, 2, 3}}, Particle{.position = {4, 5, 6}});
    EXPECT_THAT(with("('', '|V4')", "('', '|V8')"), expected);
    EXPECT_THAT(with("('mass', '<f4')", "('name', '<U2')"), expected);
    EXPECT_THAT(with("('ok', '|b1', (2, 2))", "('t', '<M8[ns]')"), expected);
    EXPECT_THAT(with("('s', '|S4')", "('n', [('a', '<i4'), ('b', '<f4')])"), expected);
    EXPECT_THAT(input_error([&] { with("('s', '|S4')", "('vx', '<c8')"); }),
                HasSubstr("column 'vx' has the type '<c8'"));
    EXPECT_THAT(input_error([&] { with("('s', '|S4')", "('o', '|O')"); }), HasSubstr("Python objects"));
}

TEST(NumpyParticles, HalfFloatsAndEitherByteOrderAreRead) {
    using Bytes = std::vector<std::uint8_t>;
    const auto expected = ElementsAre(Particle{.position = {1.5, -2, 0x1p-24F}});
    EXPECT_THAT(particles_in("'<f2', 'shape': (1, 3)", Bytes{0, 0x3e, 0, 0xc0, 1, 0}), expected);
    EXPECT_THAT(particles_in("'>f2', 'shape': (1, 3)", Bytes{0x3e, 0, 0xc0, 0, 0, 1}), expected);
    EXPECT_THAT(particles_in("[('x', '>f8'), ('y', '>i2'), ('z', '>f4')], 'shape': (1,)",
                             Bytes{0x3f, 0xf8, 0, 0, 0, 0, 0, 0, 0xff, 0xfe, 0x33, 0x80, 0, 0}),
                expected);
}

}  // namespace
}  // namespace mote::test
