// Tests of reading and writing particle dumps, grids, meshes and pictures.
#include <charconv>

#include "io/grids.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

const Particles two_particles{
    {{(1ULL << 60U) + 1, 2, {0.1F, -1e-30F, 3}, {16777216, 1.0F / 3, 0}, 0.25F, INFINITY}, {7}},
    {{{1, 2, 3}, 4}, {{0.5F, 0, 0}, 0}}};

TEST(Dump, CsvHasTheShortestExactNumbers) {
    const TempFolder folder;
    save_particles({two_particles.particles}, folder / "p.CSV");
    EXPECT_EQ(folder.read("p.CSV"),
              "emitter,id,x,y,z,vx,vy,vz,age,lifetime\n2,1152921504606846977,0.1,-1e-30,3,16777216,0.33333334,0,0.25,"
              "inf\n0,7,0,0,0,0,0,0,0,0\n");
}

TEST(Dump, NpyReadsBackExactly) {
    const TempFolder folder;
    save_particles(two_particles, folder / "p.npy");
    const Particles back = load_particles(folder / "p.npy");
    EXPECT_EQ(back.particles, two_particles.particles);
    EXPECT_EQ(back.styles, two_particles.styles);
    EXPECT_EQ((folder.read("p.npy").size() - std::size_t{2} * 60) % 64, 0);
}

// Saved files must load in every later release, so never edit this test's bytes.
TEST(Dump, NpyFromNumpyLoadsWithAnyColumnsInAnyOrder) {
    const TempFolder folder;
    const Particles loaded =
        load_particles(folder.write("p.npy", npy_file("{'descr': [('z', '<f8'), ('x', '<f8'), ('y', '<f8'), ('id', "
                                                      "'<f8')], 'fortran_order': False, 'shape': (1,), }",
                                                      std::vector<double>{1, 2, 3, 9})));
    EXPECT_THAT(loaded.particles, ElementsAre(Particle{.id = 9, .position = {2, 3, 1}}));
    EXPECT_THAT(input_error([&] {
                    load_particles(folder.write(
                        "q.npy", npy_file("{'descr': [('vel_x', '<f4')], 'shape': (1,)}", std::vector<float>{1})));
                }),
                HasSubstr("q.npy: it needs the columns x, y and z, and has vel_x"));
}

TEST(Dump, PlyHasAHeaderAndFixedRows) {
    const TempFolder folder;
    save_particles({two_particles.particles, {}, {{{1, 0.2158605F, 0}, 1, 1, 2}, {}}}, folder / "p.ply");
    const std::string bytes = folder.read("p.ply");
    EXPECT_THAT(bytes, StartsWith("ply\nformat binary_little_endian 1.0\nelement vertex 2\nproperty float x\n"));
    const std::string rows = bytes.substr(bytes.find("end_header\n") + 11);
    ASSERT_EQ(rows.size(), 2 * 52);
    EXPECT_EQ(rows.substr(44, 4), std::string("\xff\x80\x00\xff", 4));
}

TEST(Output, IsAtomic) {
    const TempFolder folder;
    folder.write("p.csv", "precious");
    EXPECT_THROW(save_particles(two_particles, folder / "p.csv", [](double /*done*/) { throw Error("stop"); }), Error);
    EXPECT_THAT(folder.names(), ElementsAre("p.csv"));
    EXPECT_EQ(folder.read("p.csv"), "precious");
    EXPECT_THAT(error_message([&] { check_writable(folder / "no/p.csv"); }), HasSubstr("no/p.csv: No such file"));
    EXPECT_THAT(error_message([&] { check_writable(folder.path); }), HasSubstr("not a regular file"));
}

TEST(Output, GoesThroughASymbolicLink) {
    const TempFolder folder;
    folder.write("p.csv", "precious");
    std::error_code error;
    fs::create_symlink("p.csv", folder / "link.csv", error);
    if (error) {
        GTEST_SKIP() << "a link cannot be made: " << error.message();
    }
    save_particles({}, folder / "link.csv");
    EXPECT_THAT(folder.read("p.csv"), StartsWith("emitter"));
}

TEST(Output, PngReadsBackExactly) {
    const TempFolder folder;
    const Image image{3, 1, {1, 2, 3, 4, 255, 0, 128, 255, 9, 9, 9, 0}};
    save_png(image, folder / "i.png");
    EXPECT_EQ(load_png(folder / "i.png").rgba, image.rgba);
}

TEST(Grid, FgaAcceptsCommonVariantsAndRejectsBadFiles) {
    for (const char* text : {"2,1,1,\n0,0,0,\n2,1,0,\n1,2,3,\n4,5,6,\n",
                             "\xef\xbb\xbf"
                             "2.000000,1.0,1,\r\n0,0,0,\r\n2,1,0,\r\n+1,2e0,3,\r\n4, 5, 6"}) {
        EXPECT_THAT(parse_fga(text).samples, ElementsAre(1, 2, 3, 4, 5, 6));
    }
    const auto error_of = [](const char* text) { return input_error([&] { parse_fga(text); }); };
    EXPECT_THAT(error_of("1,1,1,\n0,0,0,\n1,1,1,\n1,nan,3"), HasSubstr("line 4: 'nan' is not a number"));
    EXPECT_THAT(error_of("256,256,256,0,0,0,1,1,1,1"), HasSubstr("ends before"));
    EXPECT_THAT(error_of("9999,9999,9999,0,0,0,1,1,1"), HasSubstr("at most"));
    EXPECT_THAT(error_of("1,1,1,0,0,0,1,1,1,1,2,3,4"), HasSubstr("more vectors"));
    EXPECT_THAT(error_of("2,1,1,1,0,0,0,1,1"), HasSubstr("maximum corner"));
}

TEST(Grid, NpyAcceptsFortranOrderAndRejectsEveryTruncation) {
    const std::string bytes = npy_file("{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3), }",
                                       std::vector<std::int16_t>{1, -4, 2, 5, 3, 6});
    EXPECT_THAT(parse_npy_heights(bytes).samples, ElementsAre(1, 2, 3, -4, 5, 6));
    for (std::size_t length = 0; length < bytes.size(); ++length) {
        EXPECT_THROW(parse_npy_heights(bytes.substr(0, length)), InputError) << length;
    }
    const auto error_of = [](const char* header) {
        return input_error([&] { parse_npy_vectors(npy_file(header, std::vector<float>(6, NAN))); });
    };
    EXPECT_THAT(error_of("{'descr': '<c8', 'shape': (1, 1, 3)}"), HasSubstr("'<c8'"));
    EXPECT_THAT(error_of("{'descr': '<f4', 'shape': (2, 3)}"), HasSubstr("its shape is (2, 3)"));
    EXPECT_THAT(error_of("{'descr': '<f4', 'shape': (1, 2, 3)}"), HasSubstr("it holds nan"));
    EXPECT_THAT(error_of("{'descr': '<f4', 'shape': (4294967296, 4294967296, 3)}"), HasSubstr("shorter than"));
}

TEST(Mesh, BrokenFilesAreRejected) {
    const TempFolder folder;
    for (const char* text : {"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2 3 9\n",
                             "v 0 0 0\nf 1 1 1\n", "v 0 0 0\nf -5 0 1\n", "solid cube"}) {
        folder.write("m.obj", text);
        EXPECT_THAT(input_error([&] {
                        check_effect(parse_effect(
                            "emitter = [{ count = 1, shape = { type = 'mesh', file = 'm.obj' } }]", "e", folder.path));
                    }),
                    HasSubstr("shape.file: m.obj: "))
            << text;
    }
}

}  // namespace
}  // namespace mote::test
