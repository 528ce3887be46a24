// Checks that a bake replaces only the file that it is given and those that Mote wrote, and never an input.
#include <fmt/format.h>

#include "bake/flipbook_files.hpp"
#include "support/bake.hpp"

namespace mote::test {
namespace {

using ::testing::ElementsAre;

class BakeFiles : public Bake {
protected:
    // Bakes two small frames of a dot with these keys, and with all three maps.
    void bake_dot(const std::string& name, const std::string& keys = "spin = 0", const Progress& progress = {}) const {
        bake(load_effect(folder.write("e.toml", fmt::format("emitter = [{{ count = 9, size = 1, {} }}]", keys))),
             {.frames = 2, .width = 16, .height = 16, .normals = true, .motion = true}, folder / name, {}, progress);
    }

    // Expects the work to fail with this message, and to leave every file as it was.
    void expect_refusal(const std::string& message, const std::function<void()>& work) const {
        const auto contents = [&] {
            std::map<std::string, std::string> files{{"e.toml", ""}};
            for (const std::string& name : folder.names()) {
                files.emplace(name, folder.read(name));
            }
            return files;
        };
        const auto before = contents();
        EXPECT_THAT(input_error(work), HasSubstr(message));
        EXPECT_EQ(contents(), before) << message;
    }

    const std::vector<LinearImage> white{2, {4, 4, std::vector<float>(64, 1)}};
};

TEST_F(BakeFiles, NeverReplacesAnInput) {
    for (const auto& [input, output] : {std::pair("a.png", "a.png"),
                                        {"b.png", "./b.png"},
                                        {"c_normal.png", "c.png"},
                                        {"d_motion.png", "d.png"},
                                        {"f_01.png", "f_##.png"}}) {
        save_png({4, 4, std::vector<std::uint8_t>(64, 255)}, folder / input);
        for (const char* key : {"sprite.texture = '{}'", "shape = {{ type = 'image', file = '{}' }}"}) {
            expect_refusal("would replace the input",
                           [&, in = input, out = output] { bake_dot(out, fmt::format(fmt::runtime(key), in)); });
        }
    }
    fs::create_hard_link(folder / "a.png", folder / "link.png");
    expect_refusal("would replace the input", [&] { bake_dot("link.png", "sprite.texture = 'a.png'"); });
    const Effect misnamed = load_effect(folder.write("effect.png", "emitter = [{ count = 1 }]"));
    expect_refusal("would replace the input", [&] { bake(misnamed, {}, folder / "effect.png"); });
}

TEST_F(BakeFiles, NeverReplacesASideFileThatMoteDidNotWrite) {
    for (const auto& [side, output] : {std::pair("a.json", "a.png"),
                                       {"a_normal.png", "a.png"},
                                       {"a_motion.exr", "a.exr"},
                                       {"a.json", "a_##.png"},
                                       {"a_01.png", "a_##.png"},
                                       {"a_01_motion.png", "a_##.png"}}) {
        folder.write(side, "precious");
        expect_refusal(fmt::format("{}: it exists, and Mote did not write it", side),
                       [&, out = output] { bake_dot(out); });
        fs::remove(folder / side);
    }
    bake_dot("a.png");
    Json annotated = read_json();
    annotated["pivot"] = {0.5, 1};
    for (const std::string& json : {annotated.dump(), std::string(R"({"version": 1, "frames": 2})"), std::string("[]"),
                                    std::string(), std::string(100'000, '[')}) {
        folder.write("a.json", json);
        expect_refusal("Mote did not write it", [&] { bake_dot("a.png"); });
        expect_refusal("Mote did not write it", [&] { save_flipbook(white, ToneMap::soft, {}, folder / "a.png"); });
    }
}

TEST_F(BakeFiles, KeepsASideFileThatAppearsDuringTheBake) {
    const Progress intrude = [&](double /*done*/) { folder.write("a.json", "precious"); };
    EXPECT_THAT(input_error([&] { bake_dot("a.png", "spin = 0", intrude); }), HasSubstr("Mote did not write it"));
    EXPECT_THAT(folder.names(), ElementsAre("a.json", "e.toml"));
    EXPECT_EQ(folder.read("a.json"), "precious");
}

TEST_F(BakeFiles, ReplacesTheNamedFileAndAnEarlierBake) {
    folder.write("a.png", "named by the user");
    folder.write("s_02.png", "beyond the last frame");
    for (const char* name : {"a.png", "a.exr", "s_##.png", "t_%d.exr"}) {
        bake_dot(name);
        EXPECT_NO_THROW(bake_dot(name, "color = '#f00'")) << name;
    }
    EXPECT_EQ(load_png(folder / "a.png").width, 32);
    EXPECT_EQ(folder.read("s_02.png"), "beyond the last frame");
}

TEST_F(BakeFiles, ReplacesAnUnmarkedExrOnlyIfTheJsonVouchesForIt) {
    bake_dot("a.exr");
    const fs::path map = folder.write("a_normal.exr", "no mark");
    const fs::file_time_type baked = fs::last_write_time(folder / "a.json");
    fs::last_write_time(map, baked + std::chrono::minutes(1));
    expect_refusal("Mote did not write it", [&] { bake_dot("a.exr"); });
    fs::last_write_time(map, baked - std::chrono::minutes(1));
    bake_dot("a.exr");
    EXPECT_TRUE(is_mote_picture(map));
}

TEST_F(BakeFiles, AnErrorNamesTheDestinationAndKeepsItsWholeReason) {
    const baking::FlipbookFiles files({}, folder / "a.png", {});
    for (const std::string reason : {"no colon", "one: colon", ""}) {
        const std::string expected = fmt::format("cannot write {}: {}", path_text(folder / "a.png"), reason);
        EXPECT_EQ(error_message([&] { files.write("a.png", [&](const fs::path& /*draft*/) { throw Error(reason); }); }),
                  expected);
        EXPECT_EQ(error_message([&] {
                      files.write("a.png", [&](const fs::path& draft) {
                          throw Error(fmt::format("cannot write {}: {}", path_text(draft), reason));
                      });
                  }),
                  expected);
    }
}

}  // namespace
}  // namespace mote::test
