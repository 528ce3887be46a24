// Bakes effects, reads the files back, and compares them with the live picture and with known geometry.
#include <fmt/format.h>
#include <mote/mote.h>

#include "support/bake.hpp"

namespace mote::test {
namespace {

using ::testing::ElementsAre;

const std::string smoke =
    "{ count = 40, lifetime = inf, shape = { type = 'sphere', radius = 0.5 }, size = 0.7, alpha = 0.4, color = '#789', "
    "blend = 'alpha' },";
const std::string flame =
    "{ count = 40, lifetime = inf, shape = { type = 'sphere', radius = 0.4 }, size = 0.6, color = [0.8, 0.25, 0.03] },";

class BakedColor : public Bake {
protected:
    // Composites a baked frame over a grey background, and returns its largest difference from the live picture with
    // the same background, in 8-bit levels. The first `lighter_channels` count only where the composite is darker.
    double max_composite_error(const std::string& emitters, bool premultiplied, double background,
                               std::size_t lighter_channels = 0) {
        const std::string toml = front_camera + "emitter = [" + emitters + "]";
        run(toml, {.frames = 1, .gutter = 0, .premultiplied = premultiplied, .supersample = 1, .own_camera = true});
        Effect effect = parse_effect(toml);
        effect.render.background = {background, background, background};
        System system(effect);
        Renderer renderer({.width = 64, .height = 64}, shared_context());
        renderer.draw(system);
        const Cell cell = cells()[0];
        double worst = 0;
        for (std::size_t i = 0; i < 4 * cell.texels.size(); i += i % 4 == 2 ? 2 : 1) {
            const glm::dvec4 texel = cell.texels[i / 4] / 255.0;
            const double light = linear_from_srgb(texel[static_cast<int>(i % 4)]) * (premultiplied ? 1 : texel.a) +
                                 background * (1 - texel.a);
            const double error = 255 * srgb_from_linear(std::min(light, 1.0)) - renderer.image().rgba[i];
            worst = std::max(worst, i % 4 < lighter_channels ? -error : std::abs(error));
        }
        return worst;
    }
};

TEST_F(BakedColor, CompositesToTheLivePicture) {
    for (const double background : {0, 1}) {
        EXPECT_LT(max_composite_error(smoke, false, background), 2) << background;
        EXPECT_LT(max_composite_error(smoke, true, background), 2) << background;
        EXPECT_LT(max_composite_error(flame, true, background), 2) << background;
    }
    EXPECT_LT(max_composite_error(flame, false, 0), 2);
    EXPECT_LT(max_composite_error(smoke + flame, false, 0), 2);
    EXPECT_LT(max_composite_error(smoke + flame, true, 0), 2);
    // Coloured glow over smoke hides more of the background in red and green than in blue. One alpha cannot say that,
    // so the texel is exact in blue, and errs towards light in the others.
    EXPECT_LT(max_composite_error(smoke + flame, true, 1, 2), 2);
    EXPECT_LT(max_composite_error(smoke + "{ count = 40, lifetime = inf, shape.type = 'sphere', size = 0.6 }", true, 1),
              2);
}

TEST_F(Bake, TranslucentWhiteHasNoDarkFringe) {
    run("emitter = [{ count = 1, lifetime = inf, size = 1, alpha = 0.5, blend = 'alpha', sprite.texture = 'mote:disc' "
        "}]",
        {.frames = 1});
    const Cell cell = cells()[0];
    EXPECT_NEAR(cell.at(32, 32).a, 127.5, 1);
    EXPECT_EQ(cell.at(0, 0).a, 0);
    for (const glm::dvec4& texel : cell.texels) {
        if (texel.a == 0 || texel.a > 30) {
            ASSERT_GE(std::min({texel.r, texel.g, texel.b}), 250) << texel.a;
        }
        ASSERT_GE(255 * srgb_from_linear(linear_from_srgb(texel.r / 255) * texel.a / 255 + 1 - texel.a / 255), 254);
    }
}

TEST_F(Bake, FramesTheEffectClearOfTheEdgesButFillsTheCell) {
    for (const char* projection : {"perspective", "orthographic"}) {
        run(fmt::format("camera.projection = '{}'\nemitter = [{{ burst = 300, position = [40, -7, 3], spread = 180, "
                        "speed = [0, 30], velocity = [20, 0, 0], size = 3, blend = 'alpha' }}]",
                        projection),
            {.frames = 16});
        glm::ivec2 low(64);
        glm::ivec2 high(0);
        for (const Cell& cell : cells()) {
            for (int i = 0; i < 64 * 64; ++i) {
                low = cell.at(i % 64, i / 64).a > 0 ? glm::min(low, {i % 64, i / 64}) : low;
                high = cell.at(i % 64, i / 64).a > 0 ? glm::max(high, {i % 64, i / 64}) : high;
            }
        }
        EXPECT_GE(std::min({low.x, low.y, 63 - high.x, 63 - high.y}), 3) << projection;
        EXPECT_GE(std::max(high.x - low.x, high.y - low.y), 50) << projection;
    }
}

TEST_F(Bake, WaterTilesAndLoopsWithConstantNormalStrength) {
    Effect water = scale_effect(load_preset("water"), 3000);
    water.fluid->resolution = 64;
    water.prewarm = 2;
    water.emitters[0].size = Range(0.4);
    water.emitters[0].intensity = Range(0.3);
    run(format_effect(water), {.frames = 24, .fps = 8, .loop = true, .tile = true, .normals = true});
    for (const char* name : {"a.png", "a_normal.png"}) {
        expect_seamless_loop(name);
        // Sum the difference between each column or row and the next, over all frames. The last entry crosses the seam.
        std::array<std::array<double, 64>, 2> steps{};
        for (const Cell& cell : cells(name)) {
            for (int i = 0; i < 64 * 64; ++i) {
                ASSERT_EQ(cell.at(i % 64, i / 64).a, 255);
                steps[0].at(static_cast<std::size_t>(i % 64)) +=
                    glm::distance(cell.at(i % 64, i / 64), cell.at((i + 1) % 64, i / 64));
                steps[1].at(static_cast<std::size_t>(i % 64)) +=
                    glm::distance(cell.at(i / 64, i % 64), cell.at(i / 64, (i + 1) % 64));
            }
        }
        for (const std::array<double, 64>& step : steps) {
            EXPECT_LE(step.back(), *std::max_element(step.begin(), step.end() - 1)) << name;
        }
    }

    run("fluid = { size = [2, 2, 0], resolution = 64, surface = { enabled = true, chop = 0.2, damping = 4, wave_speed "
        "= 2 }, "
        "sides = { left = 'periodic', right = 'periodic', bottom = 'periodic', top = 'periodic' } }",
        {.frames = 24, .fps = 8, .start = 2, .loop = true, .tile = true, .normals = true});
    std::vector<double> strengths;
    for (const Cell& cell : cells("a_normal.png")) {
        strengths.push_back(cell.mean([&](int x, int y) { return glm::length(glm::dvec2(cell.at(x, y)) - 127.5); }));
    }
    EXPECT_GT(std::ranges::min(strengths), 0.85 * std::ranges::max(strengths));
    EXPECT_GT(strengths[0], 5);
}

TEST_F(Bake, NormalsOfADomePointOutwards) {
    for (const char* dome : {"count = 1, size = 1.8",
                             "count = 40_000, size = 0.1, shape = { type = 'sphere', radius = 0.8, surface = true }"}) {
        const std::string toml =
            fmt::format("{}emitter = [{{ {}, lifetime = inf, blend = 'alpha' }}]", front_camera, dome);
        run(toml, {.frames = 1, .gutter = 0, .own_camera = true, .normals = true});
        const Cell up = cells("a_normal.png")[0];
        EXPECT_GT(up.at(32, 19).g, 150) << dome;
        EXPECT_LT(up.at(32, 44).g, 105);
        EXPECT_GT(up.at(44, 32).r, 150);
        EXPECT_LT(up.at(19, 32).r, 105);
        EXPECT_GT(up.at(32, 32).b, 250);
        EXPECT_EQ(up.at(0, 0), glm::dvec4(128, 128, 255, 255));
        run(toml, {.frames = 1, .gutter = 0, .own_camera = true, .normals = true, .flip_green = true});
        EXPECT_NEAR(cells("a_normal.png")[0].at(32, 19).g, 255 - up.at(32, 19).g, 1);
        run(toml, {.frames = 1, .gutter = 0, .own_camera = true, .normals = true, .normal_strength = 3});
        EXPECT_GT(cells("a_normal.png")[0].at(32, 19).g, up.at(32, 19).g + 20);
    }
    // Halfway to a sphere's outline, its normal leans by 30 degrees.
    run(front_camera +
            "emitter = [{ count = 40_000, size = 0.1, shape = { type = 'sphere', radius = 0.8, surface = true }, "
            "lifetime = inf, blend = 'alpha' }]",
        {.frames = 1, .gutter = 0, .own_camera = true, .normals = true});
    EXPECT_NEAR(cells("a_normal.png")[0].at(44, 32).r, 127.5 * 1.5, 10);
}

TEST_F(Bake, MotionBlurSpreadsTheSameLightAlongThePath) {
    run(front_camera +
            "emitter = [{ count = 1, lifetime = inf, velocity = [24, 0, 0], size = 0.4, blend = 'alpha', "
            "sprite.texture = 'mote:disc' }]",
        {.frames = 1, .gutter = 0, .motion_blur = 1, .own_camera = true});
    const Cell cell = cells()[0];
    EXPECT_NEAR(cell.at(43, 32).a, 127, 25);
    EXPECT_NEAR(cell.mean([&](int x, int y) { return cell.at(x, y).a / 255; }), 3.1416 * 0.194 * 0.194 / 4, 0.002);
}

TEST_F(Bake, TheGridHasNoEmptyCellUnlessItWouldBeFarFromSquare) {
    const LinearImage frame{8, 8, std::vector<float>(256, 1)};
    for (const auto& [frames, columns] :
         {std::pair(1, 1), {2, 2}, {24, 6}, {32, 8}, {48, 8}, {60, 10}, {64, 8}, {14, 7}, {22, 5}, {61, 8}}) {
        save_flipbook(std::vector(static_cast<std::size_t>(frames), frame), ToneMap::soft, {}, folder / "g.png");
        EXPECT_EQ(read_json("g.json").at("columns"), columns) << frames;
    }
}

TEST_F(Bake, AnAtlasPlaysBackAsASprite) {
    run(front_camera + drifting_fire,
        {.frames = 6, .gutter = 0, .fps = 10, .start = 1, .supersample = 1, .own_camera = true});
    System live(parse_effect(front_camera + drifting_fire));
    System player(parse_effect(front_camera +
                                   "emitter = [{ count = 1, lifetime = inf, size = 2, blend = 'alpha', sprite = { "
                                   "texture = 'a.png', columns = 3, rows = 2, fps = 10 } }]",
                               "player", folder.path));
    Renderer first({.width = 64, .height = 64, .transparent = true, .keep_light = true}, shared_context());
    Renderer second(first.options(), shared_context());
    for (const double time : {0.1, 0.4}) {
        first.draw_at(live, 1 + time);
        second.draw_at(player, time);
        EXPECT_LT(difference(second.light(), first.light()), 0.02);
    }
}

TEST_F(Bake, OutputIsRepeatableAndASequenceMatchesTheAtlas) {
    run(drifting_fire,
        {.frames = 3, .gutter = 0, .start = 1, .normals = true, .motion = true, .system = {.threads = 1}}, "one.png");
    run(drifting_fire, {.frames = 3, .gutter = 0, .start = 1, .normals = true, .motion = true}, "a.png");
    EXPECT_EQ(folder.read("a_motion.png"), folder.read("one_motion.png"));
    EXPECT_EQ(folder.read("a.png"), folder.read("one.png"));
    EXPECT_EQ(folder.read("a_normal.png"), folder.read("one_normal.png"));
    const Cell last = cells()[2];
    const Cell last_motion = cells("a_motion.png")[2];
    run(drifting_fire, {.frames = 3, .start = 1, .normals = true, .motion = true}, "f_##.png");
    options.frames = 1;
    EXPECT_EQ(cells("f_02_motion.png")[0].texels, last_motion.texels);
    EXPECT_EQ(cells("f_02.png")[0].texels, last.texels);
    const Json json = read_json("f.json");
    EXPECT_EQ(json.at("sequence"), true);
    EXPECT_EQ(json.at("files").at("normal"), "f_00_normal.png");
}

// Comparing dumps also checks the order of the keys, and tells 30 from 30.0.
TEST_F(Bake, TheJsonHasItsKeysInOrderAndWholeNumbersAsIntegers) {
    run(drifting_fire, {.frames = 2, .width = 16});
    const Json defaults = Json::parse(R"({
        "version": 1, "frames": 2, "fps": 30, "sequence": false, "columns": 2, "rows": 1,
        "cell_width": 16, "cell_height": 16, "gutter": 2, "alpha": "straight", "color_space": "srgb",
        "loop": "none", "tile": false, "normal_convention": null, "motion_scale": null,
        "files": {"color": "a.png"}})");
    EXPECT_EQ(read_json().dump(), defaults.dump());

    // The particle does not move, so the motion scale is at its minimum of 1.
    bake(parse_effect("emitter = [{ count = 1, lifetime = inf, speed = 0 }]"),
         {.frames = 3,
          .width = 24,
          .height = 16,
          .columns = 1,
          .gutter = 1,
          .fps = 29.97,
          .normals = true,
          .flip_green = true,
          .motion = true},
         folder / "b.exr", shared_context());
    const Json with_maps = Json::parse(R"({
        "version": 1, "frames": 3, "fps": 29.97, "sequence": false, "columns": 1, "rows": 3,
        "cell_width": 24, "cell_height": 16, "gutter": 1, "alpha": "premultiplied", "color_space": "linear",
        "loop": "none", "tile": false, "normal_convention": "green_down", "motion_scale": 1,
        "files": {"color": "b.exr", "normal": "b_normal.exr", "motion": "b_motion.exr"}})");
    EXPECT_EQ(read_json("b.json").dump(), with_maps.dump());
}

TEST_F(Bake, TheJsonKeepsFileNamesAsText) {
    // The escapes are UTF-8 for an accented e and a Chinese character.
    std::vector<std::string> stems{"12", "true", "[1, 2]", "caf\xc3\xa9 \xe7\x81\xab"};
#ifndef _WIN32  // Windows does not allow these characters in a name.
    stems.emplace_back("a \"b\" \\n\t\xc3\xa9");
#endif
    for (const std::string& stem : stems) {
        run(drifting_fire, {.frames = 1, .width = 16, .start = 1}, stem + ".png");
        EXPECT_EQ(read_json(stem + ".json").at("files").at("color"), stem + ".png");
        EXPECT_TRUE(fs::exists(folder / (stem + ".png"))) << stem;
    }
}

#ifdef __linux__  // Windows and macOS do not allow such a name.
TEST_F(Bake, AFileNameThatIsNotUtf8StillBakes) {
    run(drifting_fire, {.frames = 1, .width = 16, .start = 1}, "caf\xe9.png");
    EXPECT_THAT(folder.names(), ElementsAre("caf\xe9.json", "caf\xe9.png"));
    EXPECT_EQ(load_png(folder / "caf\xe9.png").width, 16);
    // The invalid byte is written as U+FFFD.
    EXPECT_EQ(read_json("caf\xe9.json").at("files").at("color"), "caf\xef\xbf\xbd.png");
}
#endif

TEST_F(Bake, RejectsBadInputBeforeSimulatingAndKeepsExistingFilesWhenCancelled) {
    const auto error_for = [&](BakeOptions wanted, const std::string& name = "a.png") {
        wanted.start = 1e8;
        return input_error([&] { run(drifting_fire, wanted, name); });
    };
    EXPECT_THAT(error_for({.frames = 1025, .width = 512}), HasSubstr("the atlas would be 16896 x 16384"));
    EXPECT_THAT(error_for({.frames = 0}), HasSubstr("frames must be from 1"));
    EXPECT_THAT(error_for({.width = 4}), HasSubstr("with a gutter of 2"));
    EXPECT_THAT(error_for({.fps = NAN}), HasSubstr("fps must be"));
    EXPECT_THAT(error_for({.tile = true}), HasSubstr("four sides are periodic"));
    EXPECT_THAT(error_for({}, "a.jpg"), HasSubstr(".png or .exr"));
    EXPECT_THAT(error_message([&] { run(drifting_fire, {.start = 1e8}, "none/a.png"); }), HasSubstr("none/a.png"));
    fs::create_directory(folder / "a_normal.png");
    EXPECT_THAT(error_message([&] { run(drifting_fire, {.start = 1e8, .normals = true}); }),
                HasSubstr("a_normal.png: it is not a regular file"));
    fs::remove(folder / "a_normal.png");

    save_png({1, 1, {1, 2, 3, 4}}, folder / "a_0000.png");
    const std::string earlier = folder.read("a_0000.png");
    for (const double when : {0.9, 1.0}) {
        const Progress stop = [&](double done) { done >= when ? throw Error("stopped") : void(); };
        EXPECT_EQ(error_message([&] {
                      bake(parse_effect(drifting_fire), {.frames = 20, .width = 16, .height = 16, .sequence = true},
                           folder / "a.png", {}, stop);
                  }),
                  "stopped");
        EXPECT_THAT(folder.names(), ElementsAre("a_0000.png"));
        EXPECT_EQ(folder.read("a_0000.png"), earlier);
    }
}

TEST_F(Bake, AClearBakeIsAnErrorThatNamesItsCause) {
    folder.write("a.png", "precious");
    for (const auto& [keys, cause] :
         {std::pair("rate = 10, start = 100", "starts at 100 s, and the bake ends at 0.1 s"),
          {"capacity = 10", "no particle is born"},
          {"burst = 10, start = 0.01, lifetime = 0.01", "no particle is alive at the time of any frame"},
          {"burst = 10, lifetime = 1 }]\nprewarm = 2\nforce = [{ type = 'drag'", "shorten its prewarm"},
          {"count = 10, renderer = 'none'", "is 'none'"},
          {"count = 10, alpha = 0", "transparent"},
          {"count = 10, size = 0", "a size of 0"},
          {"count = 10, color = '#000'", "adds black"},
          {"count = 10, position = [50, 0, 0]", "out of the camera's view"},
          {"count = 10, size = 1e-7", "too small or too faint"}}) {
        const std::string toml = fmt::format("emitter = [{{ {} }}]", keys);
        for (const char* name : {"a.png", "b_#.exr"}) {
            EXPECT_THAT(
                input_error([&] { run(toml, {.frames = 4, .width = 16, .own_camera = true, .normals = true}, name); }),
                HasSubstr(cause));
        }
    }
    const std::vector<LinearImage> clear(2, {8, 8, std::vector<float>(256)});
    EXPECT_THAT(input_error([&] { save_flipbook(clear, ToneMap::soft, {}, folder / "a.png"); }),
                HasSubstr("every frame is clear"));
    EXPECT_THAT(folder.names(), ElementsAre("a.png"));
    EXPECT_EQ(folder.read("a.png"), "precious");
    // Black smoke has no light, and it shows in only the last frame.
    run("emitter = [{ burst = 1, start = 0.09, color = '#000', blend = 'alpha' }]",
        {.frames = 4, .width = 16, .premultiplied = true});
    EXPECT_GT(cells()[3].at(8, 8).a, 100);
}

TEST_F(Bake, FramesAllOfAShapeThatIsLaidOutById) {
    const View view = run("camera.projection = 'orthographic'\nemitter = [{ burst = 20_000, lifetime = inf, size = 1, "
                          "birth.position = 'vec3(mod(id, 40), floor(id / 40), 0)' }]",
                          {.frames = 1})
                          .view;
    EXPECT_NEAR(view.target.y, 249.5, 0.01);
    EXPECT_GT(view.height, 500);
}

TEST_F(Bake, ReportsDroppedBirths) {
    EXPECT_THAT(run("emitter = [{ burst = 5, size = 1 }, { burst = 30, capacity = 20 }]", {.frames = 1}).dropped,
                ElementsAre(0, 10));
}

TEST_F(Bake, WorksFromC) {
    mote_effect* effect = mote_effect_parse(drifting_fire.c_str(), nullptr, nullptr);
    const mote_bake_options wanted{.frames = 4, .width = 64, .height = 64, .loop = 1};
    EXPECT_EQ(mote_bake(effect, &wanted, path_text(folder / "c.png").c_str(), nullptr), MOTE_OK) << mote_last_error();
    run(drifting_fire, {.frames = 4, .loop = true, .system = {BackendKind::cpu}});
    const std::vector<Cell> expected = cells();
    EXPECT_LT(mean_distance(cells("c.png")[3], expected[3]), 0.5);
    mote_effect_destroy(effect);
}

}  // namespace
}  // namespace mote::test
