// Tests that run `mote` and `mote-bench` from a shell, as a user does, with no display.
#include <fmt/format.h>

#include <csignal>
#include <cstring>

#include "apps/command.hpp"

namespace mote::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;

TEST_F(Command, ListShowCheckInfoAndHelpPrintTheirReports) {
    ASSERT_EQ(mote("list"), 0);
    EXPECT_THAT(out, ContainsRegex("\nwells +Three gravity wells"));
    ASSERT_EQ(mote("show wells"), 0);
    EXPECT_TRUE(parse_effect(out) == load_preset("wells"));
    ASSERT_EQ(mote("check wells -n 1.5M"), 0);
    EXPECT_THAT(out, ContainsRegex("total +1,500,000 +1,500,000 +48.0 MB"));
    ASSERT_EQ(mote("info", no_driver), 0);
    EXPECT_THAT(out, AllOf(ContainsRegex("cuda +(un)?available: .+"), HasSubstr("gl    unavailable: EGL has no driver"),
                           HasSubstr("cpu   available")));
    ASSERT_EQ(mote("--help"), 0);
    EXPECT_THAT(out, AllOf(HasSubstr("mote render EFFECT"), HasSubstr("-n, --particles N")));
}

TEST_F(Command, BadUsageExitsWithTwoAndSaysWhy) {
    folder.write("bad.toml", "[[emitter]]\ncuont = 1");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"--frobnicate", "frobnicate"},
        {"rendr wells", "unknown command 'rendr'"},
        {"render -o a.png", "needs an effect"},
        {"render wells", "needs a file"},
        {"render wells -o a.jpg", ".png or .exr"},
        {"render wells -o a.mp4", "--duration"},
        {"dump wells -o a.txt", ".csv, .npy or .ply"},
        {"check wells -n 4G", "--particles needs"},
        {"check wells -n 0", "--particles needs"},
        {"check wells --size 100", "--size needs"},
        {"check wells --backend vulkan", "auto, cuda, gl, cpu"},
        {"dump wells --time -1 -o a.csv", "--time needs"},
        {"dump wells --time nan -o a.csv", "--time needs"},
        {"list --frames 3", "--frames does not go with 'list'"},
        {"check e.toml --set kk=1", "did you mean 'k'"},
        {"check e.toml --set k=1,2,3", "one number"},
        {"check e.toml --set k=3,5", "--set needs"},
        {"check e.toml --set 'k=3 5'", "--set needs"},
        {"check e.toml --set k=+-1", "--set needs"},
        {"check e.toml -n 1,5k", "--particles needs"},
        {"check e.toml --size 4Kx2K", "--size needs"},
        {"render e.toml --fps 30/0 -o a.png", "--fps needs"},
        {"check bad.toml", "bad.toml:2: emitter[0].cuont"},
        {"check missing.toml", "No such file"},
        {"check wels", "did you mean 'wells'"},
        {"check ./", "Is a directory"},
        {"render wells --duration 1 --transparent -o a.mp4", "cannot be transparent"}};
    for (const auto& [arguments, message] : cases) {
        EXPECT_EQ(mote(arguments), 2) << arguments;
        EXPECT_THAT(err, HasSubstr(message));
        EXPECT_EQ(out, "");
    }
    EXPECT_THAT(folder.names(), ElementsAre("bad.toml", "e.toml"));
}

// These commands ask for days of work, so the test finishes only if each fails before it starts simulating.
TEST_F(Command, FailuresExitWithOneBeforeSimulating) {
    EXPECT_EQ(mote("render wells --time 1e8 -o none/a.png"), 1);
    EXPECT_THAT(err, HasSubstr("cannot write none/a.png"));
    EXPECT_EQ(mote("dump wells --time 1e8 --backend gl -o a.csv", no_driver), 1);
    EXPECT_THAT(err, HasSubstr("the gl backend cannot run"));
    EXPECT_EQ(mote("dump wells --time 1e8 --backend cuda -o a.csv", "CUDA_VISIBLE_DEVICES= "), 1);
    EXPECT_THAT(err, HasSubstr("the cuda backend cannot run"));
    EXPECT_EQ(mote("render wells --duration 1e5 -o a.mp4", "PATH=/none "), 1);
    EXPECT_THAT(err, HasSubstr("cannot start ffmpeg"));
    EXPECT_EQ(shell("sh -c 'ulimit -v 4000000; exec " MOTE_PROGRAM " dump wells -n 1000M --backend cpu -o a.csv'"), 1);
    EXPECT_THAT(err, HasSubstr("needs 32.0 GB"));
    EXPECT_THAT(folder.names(), ElementsAre("e.toml"));
}

TEST_F(Command, DumpFollowsItsFlagsAndLoadsBack) {
    ASSERT_EQ(mote("dump e.toml --time 0.499 --seed 7 --set k=3 --set v=1,2,3 --threads 1 --backend cpu -o a.npy"), 0)
        << err;
    Effect expected = load_effect(effect);
    expected.seed = 7;
    expected.parameters = {{"k", 3.0}, {"v", Vec3{1, 2, 3}}};
    System system(expected);
    system.step(30);
    EXPECT_EQ(load_particles(folder / "a.npy").particles, system.read().particles);
    ASSERT_EQ(mote("dump e.toml --load a.npy -o b.npy"), 0) << err;
    EXPECT_EQ(folder.read("b.npy"), folder.read("a.npy"));
}

TEST_F(Command, OtherSpellingsOfAFlagMeanTheSame) {
    const std::vector<std::pair<std::string, std::string>> cases{{"--backend CPU", "--backend cpu"},
                                                                 {"--set k=+2", "--set k=2"},
                                                                 {"--set 'v = (1, +2, 1/4)'", "--set v=1,2,0.25"},
                                                                 {"--time 3/4", "--time 0.75"},
                                                                 {"-n 1,500", "-n 1.5k"},
                                                                 {"--seed 1_000", "--seed 1000"}};
    for (const auto& [spelling, plain] : cases) {
        ASSERT_EQ(mote("dump e.toml --backend cpu --time 0.5 -o a.csv " + plain), 0) << err;
        ASSERT_EQ(mote("dump e.toml --backend cpu --time 0.5 -o - " + spelling), 0) << err;
        EXPECT_EQ(out, folder.read("a.csv")) << spelling;
    }
    for (const std::string size : {"24X16", "24*16", "24 \xc3\x97 16"}) {
        ASSERT_EQ(mote(fmt::format("render e.toml --backend cpu --size '{}' -o 'fire #2.png'", size)), 0) << err;
        const Image image = load_png(folder / "fire #2.png");
        EXPECT_EQ(std::pair(image.width, image.height), std::pair(24, 16));
    }
    ASSERT_EQ(mote("bake e.toml --backend cpu --size 16x16 --frames 4 -o 'fire #2.png'"), 0) << err;
    EXPECT_THAT(folder.names(), ElementsAre("a.csv", "e.toml", "fire #2.json", "fire #2.png"));
    for (const std::string words : {"help", "help render"}) {
        ASSERT_EQ(mote(words), 0);
        EXPECT_THAT(out, HasSubstr("mote render EFFECT"));
    }
}

TEST_F(Command, ADumpToAClosedPipeEndsQuietlyAndOneToAFullDeviceFails) {
    const std::string dump = "'" MOTE_PROGRAM "' dump e.toml --backend cpu --time 1 -n 20k -o -";
    EXPECT_EQ(shell(fmt::format("sh -c \"{} | head -n 1\"", dump)), 0);
    EXPECT_EQ(out + err, "emitter,id,x,y,z,vx,vy,vz,age,lifetime\n");
    EXPECT_EQ(shell(dump + " >/dev/full"), 1);
    EXPECT_THAT(err, HasSubstr("cannot write to the standard output"));
}

TEST_F(Command, EveryCommandThatSimulatesReportsDroppedBirths) {
    folder.write("full.toml", "prewarm = 0.5\nemitter = [{ name = 'rain', rate = 1000, capacity = 100, size = 0.1 }]");
    for (const std::string command :
         {"dump full.toml -o a.csv", "render e.toml full.toml -o a.png", "run full.toml --frames 2",
          "bake full.toml --frames 2 -o b.png", "run full.toml --benchmark --frames 2"}) {
        ASSERT_EQ(mote(command + " --backend cpu --size 16x16"), 0) << err;
        EXPECT_THAT(err, ContainsRegex("full.toml: emitter 'rain' was full, and dropped [0-9,]+ births")) << command;
    }
    ASSERT_EQ(mote("render e.toml --backend cpu --size 16x16 -o a.png"), 0);
    EXPECT_EQ(err, "");
}

TEST_F(Command, TheCountScalesTheFirstEffectThatHasParticles) {
    folder.write("set.toml", "emitter = [{ capacity = 10 }]");
    ASSERT_EQ(mote("run set.toml e.toml -n 5k --benchmark --frames 1 --backend cpu --size 16x16"), 0) << err;
    EXPECT_THAT(out, HasSubstr("particles 5,000"));
    EXPECT_EQ(mote("render set.toml set.toml -n 5k -o a.png"), 2);
}

TEST_F(Command, DumpsAFluidsGrid) {
    folder.write("f.toml", "fluid = { size = [2, 1, 0], resolution = 8, source = [{ density = 1, radius = 0.5 }] }");
    ASSERT_EQ(mote("dump f.toml --grid --time 5 -o a.npy"), 0) << err;
    ASSERT_EQ(shell("/usr/bin/python3 -c \"import numpy; d = numpy.load('a.npy')['density']; print(d.shape, round(d[0, "
                    "2, 4], 3), d[0, 0, 0])\""),
              0)
        << err;
    EXPECT_EQ(out, "(1, 4, 8) 1.0 0.0\n");
    EXPECT_EQ(mote("dump e.toml --grid -o b.npy"), 2);
    EXPECT_THAT(err, HasSubstr("--grid needs an effect with a [fluid]"));
}

TEST_F(Command, PlacesSeveralEffectsInOneScene) {
    folder.write("a.toml", "camera.projection = 'orthographic'\nemitter = [{ count = 9, size = 0.3, color = '#f00' }]");
    folder.write("b.toml",
                 "parameters.y = 0\nemitter = [{ count = 9, size = 0.3, color = '#00f', position = 'vec3(0, y, 0)' }]");
    ASSERT_EQ(mote("render a.toml@-0.5,0,0 b.toml@0.5,0,0 --set y=0.5 --size 64x64 -o a.png"), 0) << err;
    const Image image = load_png(folder / "a.png");
    EXPECT_GT(image.rgba[4 * (32 * 64 + 16)], 200);
    EXPECT_GT(image.rgba[4 * (16 * 64 + 48) + 2], 200);
    EXPECT_EQ(mote("render a.toml b.toml --set z=1 -o a.png"), 2);
    EXPECT_EQ(mote("render a.toml@1,2 -o a.png"), 2);
    EXPECT_THAT(err, HasSubstr("EFFECT@x,y,z"));
}

TEST_F(Command, SplatsWithoutAGlDriverAndRendersAPictureWithoutADisplay) {
    ASSERT_EQ(mote("render e.toml --backend cpu --size 90x50 --time 1 -o a.png", no_driver), 0) << err;
    System system(load_effect(effect));
    Renderer renderer({.width = 90, .height = 50});
    renderer.draw_at(system, 1);
    EXPECT_EQ(load_png(folder / "a.png").rgba, renderer.image().rgba);
    folder.write("e.png", "precious");
    ASSERT_EQ(mote("e.toml --backend cpu --size 90x50 --frames 60"), 0) << err;
    EXPECT_THAT(err, HasSubstr("there is no display"));
    EXPECT_EQ(folder.read("e-2.png"), folder.read("a.png"));
    EXPECT_EQ(folder.read("e.png"), "precious");
}

TEST_F(Command, ASequenceHoldsTheSameFramesAsStills) {
    ASSERT_EQ(mote("render e.toml --size 64x36 --duration 0.3 --fps 10 -o 'f %03d.png'"), 0) << err;
    ASSERT_EQ(mote("render e.toml --size 64x36 --duration 0.1 --fps 10 --time 0.2 -o g.png"), 0) << err;
    EXPECT_THAT(folder.names(), ElementsAre("e.toml", "f 000.png", "f 001.png", "f 002.png", "g_0000.png"));
    EXPECT_TRUE(std::ranges::equal(load_png(folder / "f 002.png").rgba, load_png(folder / "g_0000.png").rgba,
                                   [](int a, int b) { return std::abs(a - b) <= 1; }));
}

TEST_F(Command, FfmpegReadsEveryVideoAndTheExr) {
    if (!is_installed("ffmpeg")) {
        GTEST_SKIP() << "there is no ffmpeg";
    }
    for (const std::string name : {"-a; b $(c).mp4", "a.gif", "a.webm", "a.mov", "a.mkv"}) {
        ASSERT_EQ(mote(fmt::format("render e.toml --size 65x37 --duration 0.5 --fps 20 --output='{}' {}", name,
                                   name.ends_with("mp4") ? "" : "--transparent")),
                  0)
            << err;
        ASSERT_EQ(shell(fmt::format(
                      "ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 './{}'", name)),
                  0)
            << err;
        EXPECT_EQ(out, "10\n") << name;
    }
    ASSERT_EQ(mote("render e.toml --backend cpu --size 32x32 --time 1 -o a.exr"), 0) << err;
    ASSERT_EQ(shell("ffmpeg -v error -i a.exr -f rawvideo -pix_fmt gbrapf32le -"), 0) << err;
    System system(load_effect(effect));
    Renderer renderer({.width = 32, .height = 32, .keep_light = true});
    renderer.draw_at(system, 1);
    std::array<float, 4096> planes{};
    ASSERT_EQ(out.size(), sizeof planes);
    std::memcpy(planes.data(), out.data(), sizeof planes);
    for (int i = 0; i < 1024; ++i) {
        const glm::dvec4 light = light_at(renderer.light(), i, 0);
        ASSERT_NEAR(planes.at(static_cast<std::size_t>(2048 + i)), light.r, light.r / 1000 + 1e-6);
    }
}

TEST_F(Command, BakesFilesThatOtherProgramsRead) {
    if (!is_installed("ffmpeg")) {
        GTEST_SKIP() << "there is no ffmpeg";
    }
    for (const std::string name : {"a \"b\".png", "c.exr"}) {
        ASSERT_EQ(
            mote(fmt::format(
                     "bake e.toml --frames 5 --size 24x16 --fps 12 --loop --normals --flip-green --motion -o '{}'",
                     name),
                 no_driver),
            0)
            << err;
        const std::string stem = name.substr(0, name.size() - 4);
        folder.write("read.py", R"(import json, subprocess, sys
about = json.load(open(sys.argv[1]))
print(*(about[key] for key in ('frames', 'columns', 'rows', 'fps', 'alpha', 'normal_convention')), about['motion_scale'] > 0)
for name in about['files'].values():
    pixels = subprocess.check_output(['ffmpeg', '-v', 'error', '-i', name, '-f', 'rawvideo', '-pix_fmt', 'rgba', '-'])
    print(len(pixels) // 4, len(set(pixels)) > 9)
)");
        ASSERT_EQ(shell(fmt::format("/usr/bin/python3 read.py '{}.json'", stem)), 0) << err;
        EXPECT_EQ(out, fmt::format("5 3 2 12 {} green_down True\n2304 True\n2304 True\n2304 True\n",
                                   stem == "c" ? "premultiplied" : "straight"));
    }
}

TEST_F(Command, ABakeThatIsStoppedLeavesTheOldFiles) {
    folder.write("a.png", "precious");
    EXPECT_EQ(shell("sh -c 'ulimit -f 4; exec " MOTE_PROGRAM " bake e.toml --frames 9 --start 1 -o a.png'"), 1);
    EXPECT_THAT(err, HasSubstr("cannot write a.png: File too large"));
    Process process(folder,
                    "'" MOTE_PROGRAM "' bake e.toml --frames 1000000 --size 32x32 --camera --sequence -o a.png");
    ASSERT_TRUE(eventually([&] { return fs::exists(folder / folder.names()[0] / "a_0003.png"); }));
    process.signal(SIGINT);
    EXPECT_EQ(process.wait(), 128 + SIGINT);
    EXPECT_THAT(folder.names(), ElementsAre("a.png", "e.toml"));
    EXPECT_EQ(folder.read("a.png"), "precious");
}

TEST_F(Command, InterruptionAndAFullDiskLeaveTheOldFile) {
    folder.write("a.csv", "precious");
    EXPECT_EQ(shell("sh -c 'ulimit -f 64; exec " MOTE_PROGRAM " dump wells -n 20k --backend cpu -o a.csv'"), 1);
    EXPECT_THAT(err, HasSubstr("cannot write a.csv"));
    EXPECT_EQ(folder.read("a.csv"), "precious");
    if (!is_installed("ffmpeg")) {
        GTEST_SKIP() << "there is no ffmpeg";
    }
    folder.write("a.mp4", "precious");
    Process process(folder, "'" MOTE_PROGRAM "' render e.toml --size 64x64 --duration 1e5 -o a.mp4");
    ASSERT_TRUE(
        eventually([&] { return folder.names().size() == 4 && fs::file_size(folder / folder.names()[0]) > 0; }));
    process.signal(SIGINT);
    EXPECT_EQ(process.wait(), 128 + SIGINT);
    EXPECT_THAT(folder.names(), ElementsAre("a.csv", "a.mp4", "e.toml"));
    EXPECT_EQ(folder.read("a.mp4"), "precious");
}

TEST_F(Command, LongWorkShowsProgressOnATerminal) {
    Process process(folder,
                    "script -qefc \"'" MOTE_PROGRAM "' dump e.toml --backend cpu --time 1e8 -o a.csv\" /dev/null");
    EXPECT_TRUE(eventually([&] { return process.out().find("s left") != std::string::npos; })) << process.err();
}

TEST_F(Command, BenchmarksNameWhatTheyRanOn) {
    ASSERT_EQ(mote("run wells --benchmark -n 2k --frames 5 --backend cpu --size 64x64"), 0) << err;
    EXPECT_THAT(out, AllOf(HasSubstr("particles 2,000"), ContainsRegex("backend   cpu: .+thread"),
                           HasSubstr("splat, bilinear filter, 64x64"), ContainsRegex("median +[0-9.]+ ms"),
                           ContainsRegex("p99 +[0-9.]+ ms")));
    ASSERT_EQ(shell("'" MOTE_BENCH "' --benchmark_list_tests"), 0);
    EXPECT_THAT(out, AllOf(HasSubstr("floor/gl/2097152\n"), HasSubstr("step/cuda/wells/1048576\n"),
                           HasSubstr("frame/cpu/splat/curl/4194304\n")));
    ASSERT_EQ(shell("env MOTE_REQUIRE= CUDA_VISIBLE_DEVICES= '" MOTE_BENCH
                    "' --benchmark_min_time=0.001 --benchmark_filter='step/(cpu|cuda)/ballistic/100000$'"),
              0);
    EXPECT_THAT(out, AllOf(HasSubstr("skipped: the cuda backend cannot run"), HasSubstr("x_floor=")));
}

TEST_F(Command, BenchmarksAndTestsFailWhenRequiredWorkCannotRun) {
    const std::string bench = "'" MOTE_BENCH "' --benchmark_min_time=0.001 --benchmark_filter=";
    EXPECT_EQ(shell("env MOTE_REQUIRE=cuda CUDA_VISIBLE_DEVICES= " + bench + "step/cuda"), 1);
    EXPECT_THAT(err, HasSubstr("MOTE_REQUIRE names cuda, but the cuda backend cannot run"));
    EXPECT_EQ(shell(bench + "no-such-benchmark"), 1);
    EXPECT_EQ(shell("env TMPDIR=/none " + bench + "bake/fountain"), 1);
    EXPECT_THAT(out, HasSubstr("FAILED: "));

    const std::string tests =
        "CUDA_VISIBLE_DEVICES= " + no_driver + "'" MOTE_BUILD_DIR "/bin/mote-tests' --gtest_filter=";
    for (const std::string backend : {"cuda", "gl"}) {
        const std::string filter = "'*Conformance.AgreesWithTheCpu/" + backend + "'";
        EXPECT_EQ(shell("env MOTE_REQUIRE= " + tests + filter), 0);
        EXPECT_THAT(out, HasSubstr("1 test, listed below"));
        EXPECT_EQ(shell("env MOTE_REQUIRE=" + backend + " " + tests + filter), 1);
        EXPECT_THAT(out, HasSubstr(backend + " is required, but"));
    }
}

// The limit is 570 seconds because the script's unlisted steps may take up to half a minute more.
TEST_F(Command, GpuCheckFiltersAllMatchAndItsTimeLimitsFitTenMinutes) {
    ASSERT_EQ(shell("'" MOTE_SOURCE_DIR "/scripts/gpu-check.sh' --list '" MOTE_BUILD_DIR "/bin'"), 0) << out << err;
    EXPECT_LE(std::stoi(out.substr(out.rfind('\n', out.size() - 2))), 570);
}

TEST_F(Command, OnAHardwareDriverAutoStepsAndBakesWithGl) {
    // Mesa reports the renderer name given here, so Mote takes llvmpipe for a hardware driver.
    const std::string as_hardware = "CUDA_VISIBLE_DEVICES= force_gl_renderer=GPU ";
    ASSERT_EQ(mote("info", as_hardware), 0) << err;
    EXPECT_THAT(out, HasSubstr("auto  takes gl"));
    ASSERT_EQ(mote("run e.toml --benchmark --frames 5 --size 64x64 --renderer sprites", as_hardware), 0) << err;
    EXPECT_THAT(out, HasSubstr("backend   gl"));
    ASSERT_EQ(mote("bake e.toml --frames 4 --size 32x32 --normals --motion -o b.png", as_hardware), 0) << err;
    EXPECT_THAT(folder.names(), ElementsAre("b.json", "b.png", "b_motion.png", "b_normal.png", "e.toml"));
}

}  // namespace
}  // namespace mote::test
