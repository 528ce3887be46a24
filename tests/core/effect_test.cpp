// Tests of parsing, validating and writing effect files, and of the reference pages that list their keys.
#include <fmt/format.h>

#include <clocale>

#include "io/file.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::AllOf;

std::string error_of(const std::string& toml) {
    return input_error([&] { check_effect(parse_effect(toml, "e.toml")); });
}
std::string repeated(const std::string& text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) {
        all += text;
    }
    return all;
}

const std::string emitter = "[[emitter]]\ncount = 1\n";

TEST(EffectFile, ErrorsNameTheFileLineKeyAndCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {emitter + "blend = 'ALPHA'", "did you mean 'alpha'?"},
        {emitter + "lifetme = 1", "e.toml:3: emitter[0].lifetme: unknown key; did you mean 'lifetime'?"},
        {"[[emiter]]\ncount = 1", "e.toml:1: emiter: unknown key; did you mean 'emitter'?"},
        {emitter + "shape = { type = 'sphere', size = 1 }", "e.toml:3: emitter[0].shape.size: unknown key"},
        {emitter + "[[force]]\ntype = 'gravty'", "e.toml:4: force[0].type: 'gravty' is not one of gravity, "},
        {emitter + "[[force]]\nrate = 1", "e.toml:3: force[0]: needs a type"},
        {emitter + "spread = 'wide'", "e.toml:3: emitter[0].spread: expected a number, but found a string"},
        {emitter + "position = [1, 2]", "expected [x, y, z], but found an array of 2"},
        {emitter + "spread = nan", "e.toml:3: emitter[0].spread: nan is out of range"},
        {emitter + "\nspread = 181", "e.toml:4: emitter[0].spread: 181 is out of range: it must be from 0 to 180"},
        {emitter + "lifetime = 0", "from 0.001 to 10000, or inf"},
        {emitter + "lifetime = [3, 1]", "runs backwards"},
        {emitter + "lifetime = [1, inf]", "inf cannot be one end"},
        {emitter + "color = 'red'", "expected a colour like"},
        {emitter + "alpha = [[1, 0], [0, 1]]", "out of order"},
        {emitter + "direction = [0, 0, 0]", "must not be zero"},
        {emitter + "rate = 5", "e.toml:3: emitter[0].rate: does not go with count"},
        {emitter + "position = 'vec3(tme, 0, 0)'",
         "e.toml:3: emitter[0].position: column 6: unknown name 'tme'; did you mean 'time'?"},
        {emitter + "shape = { type = 'mesh', file = 'gone.obj' }",
         "e.toml:3: emitter[0].shape.file: cannot read gone.obj: No such file"},
        {emitter + "sprite.texture = 'mote:smok'", "did you mean 'mote:smoke'?"},
        {emitter + "name = 'ab'\n[[force]]\ntype = 'drag'\nemitters = ['ac']",
         "no emitter is named 'ac'; did you mean 'ab'?"},
        {emitter + "name = 'a'\n" + emitter + "name = 'a'", "another emitter is named 'a'"},
        {"[[emitter]]\ncount = 1.5", "expected a whole number"},
        {"[[emitter]]\ncount = -1", "out of range"},
        {"[emitter]\ncount = 1", "tables written [[emitter]]"},
        {"[[emitter]]", "needs a count, rate, burst"},
        {"[[emitter]]\nrate = 1\nlifetime = inf", "need a capacity"},
        {"[[emitter]]\nburst = 1\nrepeats = 2", "needs an interval"},
        {"[[emitter]]\nname = 'a'\nparent = 'a'\nburst = 1", "loop"},
        {"version = 2\n" + emitter, "reads version 1 only"},
        {"parameters.time = 1\n" + emitter, "not one that expressions have"},
        {"seed = \n", "e.toml:1:8:"},
        {"", "at least one [[emitter]]"},
    };
    for (const auto& [toml, message] : cases) {
        EXPECT_THAT(error_of(toml), HasSubstr(message));
    }
}

TEST(EffectFile, LimitsAreCheckedBeforeAnythingIsAllocated) {
    EXPECT_THAT(error_of("[[emitter]]\nrate = 1e9\nlifetime = 100"), HasSubstr("the limit is 1000000000"));
    EXPECT_THAT(error_of("emitter = [{ name = 'a', count = 1e6 }, { parent = 'a', burst = 1e6 }]"),
                HasSubstr("the limit is 1000000000"));
    EXPECT_THAT(error_of(repeated(emitter, 10'001)), HasSubstr("the limit is 10000"));
    EXPECT_THAT(error_of(emitter + repeated("[[force]]\ntype = 'curl'\noctaves = 8\n", 9)),
                HasSubstr("72 forces and octaves"));
    EXPECT_THAT(error_of(emitter + repeated("[[collider]]\ntype = 'view'\n", 13)), HasSubstr("52 collider surfaces"));
    EXPECT_THAT(error_of("a = " + repeated("[", 100'000)), HasSubstr("nested"));
    EXPECT_THAT(error_of(repeated("a.", 100'000) + "a = 1"), HasSubstr("nested"));
    EXPECT_THAT(error_of(std::string(17U << 20U, ' ')), HasSubstr("at most 16 MiB"));
    const TempFolder folder;
    EXPECT_THAT(input_error([&] { load_effect(folder.write("e.toml", std::string(17U << 20U, ' '))); }),
                HasSubstr("limit of 16 MiB"));
#ifndef _WIN32
    EXPECT_THAT(input_error([] { load_effect("/dev/zero"); }), HasSubstr("limit of 16 MiB"));
#endif
}

TEST(EffectFile, LoadsWindowsLineEndingsAndNonAsciiPaths) {
    const TempFolder folder;
    folder.write("mes é/my mesh.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const Effect effect = load_effect(folder.write(
        "mes é/a b.toml",
        "\xef\xbb\xbf[[emitter]]\r\ncount = 1e3\r\nspeed = 2\r\nshape = { type = 'mesh', file = 'my mesh.obj' }\r\n"));
    EXPECT_EQ(effect.emitters.at(0).speed, Range(2));
    EXPECT_EQ(check_effect(effect).at(0).bytes, 32'000);
    save_effect(effect, folder / "moved.toml");
    EXPECT_THAT(folder.read("moved.toml"), HasSubstr("mes é/my mesh.obj"));
    EXPECT_EQ(System(load_effect(folder / "moved.toml")).read().particles, System(effect).read().particles);
}

// Saved files must load in every later release, so never edit this test's TOML.
TEST(EffectFile, VersionOneFilesStillLoad) {
    const Effect effect = parse_effect(R"(version = 1
        seed = 1
        step_rate = 60
        prewarm = 0.0
        [[emitter]]
        name = "sparks"
        count = 1_000_000
        lifetime = [2.0, 4.0]
        position = [0, 0, 0]
        shape = { type = "box", size = [3, 2, 1] }
        velocity = [0, 0, 0]
        direction = [0, 1, 0]
        spread = 0.0
        speed = 0.0
        color = [[0.0, "#ffd080"], [1.0, "#e03010"]]
        alpha = [[0.0, 1.0], [1.0, 0.0]]
        intensity = 1.0
        size = 0.01
        blend = "add"
        [[force]]
        type = "curl"
        strength = 3.0
        frequency = 1.5
        octaves = 1
        drift = 0.1
        [[collider]]
        type = "plane"
        position = [0, 0, 0]
        normal = [0, 1, 0]
        restitution = 0.45
        friction = 0.2
        [camera]
        position = [0, 0, 4]
        target = [0, 0, 0]
        fov = 40.0
        [render]
        exposure = 1.0)");
    Effect expected;
    expected.emitters = {{.name = "sparks",
                          .count = 1'000'000,
                          .lifetime = {2, 4},
                          .shape = {BoxShape{{3, 2, 1}}},
                          .color = effect.emitters.at(0).color,
                          .alpha = {{0, 1}, {1, 0}}}};
    expected.forces = {{.type = Curl{3, 1.5, 1, 0.1}}};
    expected.colliders = {{.restitution = 0.45, .friction = 0.2}};
    EXPECT_EQ(format_effect(effect), format_effect(expected));
    EXPECT_NEAR(effect.emitters[0].color.keys.at(0).value.b, 0.2158605, 1e-7);
}

TEST(EffectFile, SpecialCharactersInStringsRoundTrip) {
    const Effect effect{.emitters = {{.name = "a\"\n[[force]]\\ \x01 é #", .count = 1}}};
    EXPECT_TRUE(parse_effect(format_effect(effect)) == effect);
}

TEST(EffectFile, PresetsAreValidAndHaveTheirPopulations) {
    const std::map<std::string_view, std::int64_t> documented{
        {"wells", 1'000'000}, {"water", 1'048'576}, {"smoke", 500'000},   {"terrain", 0},         {"flow", 229'376},
        {"fountain", 65'536}, {"orbit", 2'097'152}, {"swarm", 3'000'000}, {"dissolve", 2'000'000}};
    ASSERT_EQ(presets().size(), 15);
    for (const Preset& preset : presets()) {
        const Effect effect = load_preset(preset.name);
        EXPECT_TRUE(parse_effect(format_effect(effect)) == effect) << preset.name;
        std::int64_t particles = 0;
        for (const EmitterNeeds& needs : check_effect(effect)) {
            particles += needs.particles;
        }
        EXPECT_EQ(particles, documented.contains(preset.name) ? documented.at(preset.name)
                                                              : std::max<std::int64_t>(particles, 100))
            << preset.name;
    }
    EXPECT_THAT(input_error([] { load_preset("well"); }), HasSubstr("did you mean 'wells'"));
}

TEST(EffectFile, ScalingGivesTheRequestedPopulation) {
    System thirds(scale_effect(parse_effect("emitter = [{ count = 1 }, { count = 1 }, { count = 1 }]"), 1000));
    EXPECT_EQ(thirds.read().particles.size(), 1000);
    System mixed(scale_effect(
        parse_effect(
            "emitter = [{ name = 'a', rate = '5 + 5', lifetime = [1, 3] }, { parent = 'a', burst = 4, lifetime = 1 }]"),
        30'000));
    mixed.seek(6);
    EXPECT_NEAR(static_cast<double>(mixed.read().particles.size()), 30'000, 600);
}

TEST_F(GlTest, ADecimalCommaLocaleChangesNothing) {
    const TempFolder folder;
#ifdef __linux__
    if (std::system(
            fmt::format("localedef -i de_DE -f ISO-8859-1 '{}' 2>/dev/null", (folder / "comma").string()).c_str()) !=
        0) {
        GTEST_SKIP() << "localedef cannot make a German locale";
    }
    setenv("LOCPATH", folder.path.c_str(), 1);
#else
    GTEST_SKIP() << "only Linux has localedef";
#endif
    folder.write("f.fga", "1,1,1,-9.5,-9.5,-9.5,9.5,9.5,9.5,0.25,0.5,0.75");
    folder.write("m.obj", "v 0.5 0 0\nv 1.5 0 0\nv 0 1.5 0\nf 1 2 3\n");
    const fs::path path = folder.write(
        "e.toml",
        "force = [{ type = 'custom', acceleration = '0.2 * position' }, { type = 'field', file = 'f.fga' }]\n"
        "emitter = [{ count = 2000, speed = 0.2, shape = { type = 'mesh', file = 'm.obj' } }]");
    const auto outputs = [&] {
        System system = create_system(load_effect(path), {BackendKind::gl}, shared_context());
        system.seek(0.5);
        save_particles(system.read(), folder / "p.csv");
        return format_effect(system.effect()) + folder.read("p.csv");
    };
    const std::locale before = std::locale::global(std::locale("comma"));
    EXPECT_STREQ(std::localeconv()->decimal_point, ",");
    const std::string with_commas = outputs();
    std::locale::global(before);
    EXPECT_THAT(with_commas, AllOf(HasSubstr("speed = 0.2"), ::testing::Eq(outputs())));
}

// Returns the Markdown table that the docs must contain for these fields, omitting those in `except`.
std::string table_of(const std::vector<Field>& fields, const std::vector<Field>& except = {}) {
    std::string table = "| Key | Unit | Default | Range | Meaning |\n|---|---|---|---|---|\n";
    const std::size_t empty = table.size();
    for (const Field& field : fields) {
        if (field.key == "type" || std::holds_alternative<Group>(field.target) ||
            std::ranges::any_of(
                except, [&](const Field& other) { return other.key == field.key && other.meaning == field.meaning; })) {
            continue;
        }
        std::string range;
        if (const auto* choice = std::get_if<Choice>(&field.target)) {
            for (const std::string_view name : choice->names) {
                range += fmt::format("{}`{}`", range.empty() ? "" : ", ", name);
            }
        } else if (field.bounds.min != Bounds{}.min) {
            range = field.bounds.max == Bounds{}.max ? fmt::format("≥ {}", field.bounds.min)
                                                     : fmt::format("{} to {}", field.bounds.min, field.bounds.max);
            range += field.bounds.endless ? ", `inf`" : "";
        }
        const bool animated = std::holds_alternative<Scalar*>(field.target) ||
                              std::holds_alternative<Vector*>(field.target) ||
                              std::holds_alternative<std::optional<Scalar>*>(field.target);
        const std::string value = format_value(field);
        table += fmt::format("| `{}`{} | {} | {} | {} | {} |\n", field.key, animated ? " ƒ" : "", field.unit,
                             value.empty() || value == "\"\"" || value == "[]" ? "none" : "`" + value + "`", range,
                             field.meaning);
    }
    return table.size() == empty ? "" : table;
}

TEST(Reference, DocsMatchTheFieldDescriptions) {
    const std::string page = read_file(MOTE_SOURCE_DIR "/docs/effects.md", 1U << 20U) +
                             read_file(MOTE_SOURCE_DIR "/docs/fluids.md", 1U << 20U);
    const auto expect_section = [&](const std::string& title, const std::string& table) {
        const std::size_t start = page.find("# " + title + "\n");
        const bool found = start != std::string::npos &&
                           page.substr(start, page.find("\n#", start) - start + 1).find(table) != std::string::npos;
        EXPECT_TRUE(found) << "the docs need, under the heading " << title << ":\n" << table;
    };
    const auto expect_with_groups = [&](const std::string& title, const std::vector<Field>& fields) {
        expect_section(title, table_of(fields));
        for (const Field& field : fields) {
            if (const auto* group = std::get_if<Group>(&field.target)) {
                expect_section(fmt::format("`{}`", field.key), table_of(group->fields()));
            }
        }
    };
    const auto expect_types = [&](const std::string& kind, auto item, const std::vector<Field>& common) {
        const Choice type = std::get<Choice>(fields_of(item).front().target);
        for (int i = 0; i < std::ssize(type.names); ++i) {
            type.set(i);
            expect_section(fmt::format("{} `{}`", kind, type.names[static_cast<std::size_t>(i)]),
                           table_of(fields_of(item), common));
        }
    };
    Effect effect;
    Emitter default_emitter;
    Shape shape;
    Force force{.type = Well{}};
    Collider collider{.type = SphereCollider{}};
    std::vector<Field> force_keys = fields_of(force);
    std::vector<Field> collider_keys = fields_of(collider);
    force_keys.erase(force_keys.begin(), force_keys.begin() + 3);
    collider_keys.erase(collider_keys.begin(), collider_keys.begin() + 3);
    expect_with_groups("The top level", fields_of(effect));
    expect_with_groups("Emitters", fields_of(default_emitter));
    Fluid fluid;
    FluidSource fluid_source;
    expect_with_groups("`[fluid]`", fields_of(fluid));
    expect_section("`[[fluid.source]]`", table_of(fields_of(fluid_source)));
    expect_section("Forces", table_of(force_keys));
    expect_section("Colliders", table_of(collider_keys));
    expect_types("Shape", shape, fields_of(shape));
    expect_types("Force", force, force_keys);
    expect_types("Collider", collider, collider_keys);
}

}  // namespace
}  // namespace mote::test
