// Tests of the demo window, which run it under a private X server and send it real key and mouse events.
#include <fmt/format.h>

#include <csignal>

#include "apps/screen.hpp"

namespace mote::test {
namespace {

using ::testing::ContainsRegex;

// A stationary square of red particles, placed to the right of the panel.
const std::string dust = R"(# Dust.
parameters = { shift = 0.0 }
camera = { projection = 'orthographic', height = 2 }
force = [{ type = 'drag', rate = 3 }]
[[emitter]]
count = 3000
lifetime = 0.3
size = 0.04
color = '#ff0000'
position = 'vec3(0.6, shift, 0)'
shape = { type = 'box', size = [0.4, 0.4, 0] }
)";

class Window : public XServerTest {
protected:
    Window() { folder.write("e.toml", dust); }

    void open(const std::string& arguments = "e.toml") {
        demo.emplace(folder, fmt::format("{}'{}' {} --size 800x600", display, MOTE_PROGRAM, arguments));
        ASSERT_TRUE(eventually([&] { return !(window = xdotool("search --name ms/frame")).empty(); })) << demo->err();
        window.pop_back();
        xdotool(fmt::format("windowmove {0} 0 0 windowfocus --sync {0} mousemove 790 590", window));
    }

    bool wait_for_title(const std::string& part) {
        return eventually([&] { return xdotool("getwindowname " + window).find(part) != std::string::npos; });
    }

    void click(int x, int y) {
        xdotool(fmt::format("mousemove {} {} sleep 0.2 mousedown 1 sleep 0.2 mouseup 1 sleep 0.2", x, y));
    }

    // Ctrl-clicking a number turns it into a text box. The first parameter's is at this height.
    void type_number(const std::string& text, int y = 230) {
        xdotool("keydown ctrl");
        click(240, y);
        xdotool(fmt::format("keyup ctrl sleep 0.2 type --delay 80 '{}'", text));
    }

    void press_enter() { xdotool("sleep 0.2 keydown Return sleep 0.2 keyup Return sleep 0.2"); }

    bool wait_for_error(const std::string& part) {
        return eventually([&] { return demo->err().find(part) != std::string::npos; });
    }

    std::optional<Process> demo;
    std::string window;
};

TEST_F(Window, RunsEveryRendererAndReportsOnExit) {
    for (const std::string flags :
         {"--backend cpu", "--backend gl --renderer points", "--backend cpu --renderer sprites"}) {
        open("e.toml " + flags);
        EXPECT_TRUE(wait_for_patch_at(580, 300)) << flags;
        xdotool("key Escape");
        EXPECT_EQ(demo->wait(), 0);
        EXPECT_THAT(demo->out(), ContainsRegex(fmt::format("backend {}.* [0-9.]+ ms/frame", flags.substr(10, 2))));
    }
    Process counted(folder, display + "'" MOTE_PROGRAM "' e.toml --frames 7 --size 64x64 -o last.png");
    EXPECT_EQ(counted.wait(), 0);
    EXPECT_THAT(counted.out(), HasSubstr("7 frames"));
    EXPECT_EQ(load_png(folder / "last.png").width, 64);
}

TEST_F(Window, PausesStepsRestartsAndTakesScreenshots) {
    open();
    xdotool("key space r");
    EXPECT_TRUE(wait_for_title("paused at 0.000 s"));
    xdotool("key period period period");
    EXPECT_TRUE(wait_for_title("paused at 0.050 s"));
    xdotool("key p");
    ASSERT_TRUE(eventually([&] { return fs::exists(folder / "e.png"); }));
    EXPECT_EQ(load_png(folder / "e.png").height, 600);
}

TEST_F(Window, RecordsItsLastFramesAndSavesAFlipbook) {
    open();
    xdotool("key v");
    ASSERT_TRUE(wait_for_title("recording 64 frames"));
    xdotool("sleep 0.3 key b");
    ASSERT_TRUE(eventually([&] { return fs::exists(folder / "e-flipbook.json"); })) << demo->err();
    EXPECT_THAT(folder.read("e-flipbook.json"), HasSubstr(R"("frames": 64)"));
    const Image atlas = load_png(folder / "e-flipbook.png");
    EXPECT_EQ(atlas.rgba.at(3), 0);
    EXPECT_GT(atlas.rgba.at(std::size_t{4} * ((7 * 256 + 128) * 2048 + 7 * 256 + 205) + 3), 150);
}

TEST_F(Window, OrbitsZoomsAndResizes) {
    open();
    // Orbiting by 60 degrees halves the patch's distance from the centre of the window.
    xdotool("mousemove 500 500 sleep 0.3 mousedown 3 sleep 0.3 mousemove 709 500 sleep 0.3 mouseup 3");
    EXPECT_TRUE(wait_for_patch_at(490, 300));
    xdotool("key c click 5 click 5 click 5");
    EXPECT_TRUE(wait_for_patch_at(400 + 180 * 0.729, 300));
    xdotool(fmt::format("key c windowsize {} 1200 900", window));
    EXPECT_TRUE(wait_for_patch_at(870, 450));
}

TEST_F(Window, TheMouseAttractsParticles) {
    open();
    xdotool("mousemove 580 150 sleep 0.3 mousedown 1");
    EXPECT_TRUE(eventually([&] { return find_patch().y < 290; }));
    xdotool("mouseup 1");
    EXPECT_TRUE(wait_for_patch_at(580, 300));
}

TEST_F(Window, TheMouseStirsAFluid) {
    folder.write("f.toml",
                 "camera = { projection = 'orthographic', height = 2 }\nfluid = { size = [3, 2, 0], resolution = 48, "
                 "drag = 2 }\n"
                 "emitter = [{ count = 900, lifetime = inf, size = 0.05, color = '#f00', position = [0.6, 0, 0], shape "
                 "= { type = 'box', size = [0.2, 0.2, 0] } }]");
    open("f.toml");
    ASSERT_TRUE(wait_for_patch_at(580, 300));
    std::string drag = "mousemove 580 340 sleep 0.3 mousedown 1";
    for (int y = 330; y > 150; y -= 6) {
        drag += fmt::format(" sleep 0.03 mousemove 580 {}", y);
    }
    xdotool(drag + " mouseup 1");
    EXPECT_TRUE(eventually([&] { return find_patch().y < 280; }));
}

TEST_F(Window, ReloadsItsFileAndKeepsRunningWhenTheFileIsInvalid) {
    open();
    folder.write("e.toml", dust + "speed = 2\ndirection = [0, -1, 0]");
    EXPECT_TRUE(eventually([&] { return find_patch().y > 340; }));
    folder.write("e.toml", dust + "sped = 2");
    EXPECT_TRUE(wait_for_error("e.toml:12: emitter[0].sped"));
    EXPECT_TRUE(eventually([&] { return find_patch().y > 340; }));
    folder.write("e.toml", dust);
    EXPECT_TRUE(wait_for_patch_at(580, 300));
}

TEST_F(Window, PanelEditsApplyAtOnceAndQuitAndSaveAskFirst) {
    open();
    type_number("0.5");
    press_enter();
    ASSERT_TRUE(wait_for_title("e.toml*"));
    EXPECT_TRUE(wait_for_patch_at(580, 150));
    xdotool("key q sleep 0.3 key n sleep 0.3 key ctrl+s sleep 0.3 key n space");
    ASSERT_TRUE(wait_for_title("paused"));
    EXPECT_EQ(folder.read("e.toml"), dust);
    xdotool("key ctrl+s sleep 0.3 key y");
    ASSERT_TRUE(wait_for_title("e.toml - "));
    EXPECT_TRUE(load_effect(folder / "e.toml").parameters.at("shift") == Parameter(0.5));
    xdotool("key q");
    EXPECT_EQ(demo->wait(), 0);
}

TEST_F(Window, SavingKeepsTheFilesValuesInPlaceOfTheFlags) {
    folder.write("e.toml", "seed = 7\nparameters = { a = 0.4, b = 1 }\nemitter = [{ count = 9 }]");
    Effect expected = load_effect(folder / "e.toml");
    open("e.toml --seed 99 --set a=5 --set b=6 --filter nearest -n 50");
    xdotool("key ctrl+s");
    ASSERT_TRUE(eventually([&] { return folder.read("e.toml").starts_with("version"); }));
    EXPECT_TRUE(load_effect(folder / "e.toml") == expected);
    // An edit is saved, even to a key that a flag has set, and even while it is still being typed.
    type_number("+1/4");
    xdotool("key ctrl+s");
    expected.parameters["a"] = 0.25;
    EXPECT_TRUE(eventually([&] { return load_effect(folder / "e.toml") == expected; })) << folder.read("e.toml");
}

TEST_F(Window, TextThatIsNotANumberIsRefused) {
    open();
    type_number("3,5");
    press_enter();
    EXPECT_TRUE(wait_for_error("'3,5' is not a number"));
    type_number("1.5k", 92);
    press_enter();
    EXPECT_TRUE(wait_for_title("e.toml - 1,500 particles"));
}

TEST_F(Window, AnUnsavedRecordingIsAskedAbout) {
    open();
    xdotool("key v");
    ASSERT_TRUE(wait_for_title("recording 64 frames"));
    xdotool("key v v n q n space");
    ASSERT_TRUE(wait_for_title("paused"));
    xdotool("key b q");
    EXPECT_EQ(demo->wait(), 0);
    EXPECT_THAT(folder.read("e-flipbook.json"), HasSubstr(R"("frames": 64)"));
}

// This prewarm takes hours, so the test finishes only if the window answers during it.
TEST_F(Window, KeysReloadsAndSignalsAreAnsweredDuringAPrewarm) {
    const std::string slow = "prewarm = 3600\nstep_rate = 10_000\n" + dust;
    folder.write("e.toml", slow);
    open("e.toml --backend cpu");
    EXPECT_TRUE(wait_for_title("prewarming"));
    folder.write("e.toml", dust);
    EXPECT_TRUE(wait_for_patch_at(580, 300));
    folder.write("e.toml", slow);
    EXPECT_TRUE(wait_for_title("prewarming"));
    xdotool("mousemove 600 400 click 1 key space");
    EXPECT_TRUE(wait_for_title("prewarming - paused"));
    demo->signal(SIGTERM);
    ASSERT_TRUE(eventually([&] { return !demo->running(); }));
    EXPECT_EQ(demo->wait(), 128 + SIGTERM);
}

TEST_F(Window, ReloadsTheTexturesAndMeshesOfEveryEffect) {
    const auto write_mesh = [&](double y) {
        folder.write("m.obj", fmt::format("v 0.55 {0} 0\nv 0.65 {0} 0\nv 0.6 {1} 0\nf 1 2 3\n", y, y + 0.01));
    };
    const std::string camera = "camera = { projection = 'orthographic', height = 2 }\n";
    const std::string textured = camera +
                                 "emitter = [{ count = 1, size = 0.2, lifetime = inf, position = [0.6, -0.5, 0], "
                                 "sprite.texture = 't.png' }]";
    folder.write("e.toml", camera + "emitter = [{ capacity = 1 }]");
    folder.write("f.toml",
                 "emitter = [{ count = 300, lifetime = 0.2, size = 0.04, color = '#f00', shape = { type = 'mesh', file "
                 "= 'm.obj' } }]");
    write_mesh(0);
    open("e.toml f.toml");
    EXPECT_TRUE(wait_for_patch_at(580, 300));
    write_mesh(0.5);
    EXPECT_TRUE(wait_for_patch_at(580, 150));
    // The effect is saved before its texture exists, and is loaded once it does.
    folder.write("e.toml", textured);
    EXPECT_TRUE(wait_for_error("t.png"));
    save_png({1, 1, {0, 255, 0, 255}}, folder / "t.png");
    EXPECT_TRUE(wait_for_patch_at(580, 450, 1));
    save_png({1, 1, {0, 0, 255, 255}}, folder / "t.png");
    EXPECT_TRUE(wait_for_patch_at(580, 450, 0));
}

TEST_F(Window, TheTitleAndTheExitReportDroppedBirths) {
    folder.write("e.toml", "emitter = [{ rate = 1000, capacity = 10 }]");
    open();
    EXPECT_TRUE(wait_for_title("births dropped"));
    xdotool("key q");
    EXPECT_EQ(demo->wait(), 0);
    EXPECT_THAT(demo->err(), HasSubstr("e.toml: emitter 0 was full"));
}

TEST_F(Window, PanelSwitchesBackendCountAndPreset) {
    open("e.toml --backend cpu");
    click(240, 69);
    click(240, 127);
    EXPECT_TRUE(wait_for_title(" - gl - "));
    EXPECT_TRUE(wait_for_patch_at(580, 300));
    click(143, 92);
    EXPECT_TRUE(wait_for_title(" - 100 particles"));
    click(240, 46);
    click(240, 155);
    EXPECT_TRUE(wait_for_title("fountain - 65,536 particles - gl"));
}

TEST_F(Window, KeysRespondWhileTheSimulationIsOverloaded) {
    folder.write("e.toml",
                 "step_rate = 10_000\nforce = [{ type = 'curl', octaves = 8 }]\nemitter = [{ count = 1_000_000 }]");
    open("e.toml --backend cpu");
    xdotool("sleep 1 key space");
    EXPECT_TRUE(wait_for_title("paused at 0.0"));
}

}  // namespace
}  // namespace mote::test
