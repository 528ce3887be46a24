// Tests that writing a file destroys nothing that it should not.
#include "io/file.hpp"
#include "io/png.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::ElementsAre;

const Image dot{1, 1, {1, 2, 3, 4}};

void write_text(const fs::path& path, std::string_view text) {
    OutputFile file(path);
    file.write(text);
    file.commit();
}

class SafeOutput : public ::testing::Test {
protected:
    TempFolder folder;
};

class LinkedOutput : public SafeOutput {
protected:
    void SetUp() override {
        std::error_code error;
        fs::create_directory(folder / "sub");
        fs::create_directory_symlink("sub", folder / "alias", error);
        if (error || !fs::is_symlink(folder / "alias")) {
            GTEST_SKIP() << "a link cannot be made";
        }
    }
};

TEST_F(SafeOutput, AReadOnlyFileIsRefusedEvenIfItBecomesSoLate) {
    const fs::path path = folder.write("a.txt", "precious");
    {
        OutputFile file(path);
        fs::permissions(path, fs::perms::owner_read);
        EXPECT_THAT(error_message([&] { file.commit(); }), HasSubstr("a.txt: it is read-only"));
    }
    EXPECT_THAT(error_message([&] { save_png(dot, path); }), HasSubstr("read-only"));
    EXPECT_THAT(folder.names(), ElementsAre("a.txt"));
    EXPECT_EQ(folder.read("a.txt"), "precious");
    fs::permissions(path, fs::perms::owner_all);
}

TEST_F(LinkedOutput, AChainOfDanglingLinksIsFollowed) {
    fs::create_symlink("alias/second", folder / "first");
    fs::create_symlink("../sub/end", folder / "sub/second");
    write_text(folder / "first", "new");
    EXPECT_TRUE(fs::is_symlink(folder / "first") && fs::is_symlink(folder / "sub/second"));
    EXPECT_EQ(folder.read("sub/end"), "new");
    fs::create_symlink("loop", folder / "loop");
    EXPECT_THAT(error_message([&] { write_text(folder / "loop", ""); }), HasSubstr("form a loop"));
    fs::create_symlink("none/a", folder / "lost");
    EXPECT_THAT(error_message([&] { write_text(folder / "lost", ""); }), HasSubstr("lost: No such file"));
}

TEST_F(LinkedOutput, AnInputIsRefusedUnderEveryName) {
    const std::array inputs{folder / "missing", folder.write("sub/in_0012.png", "precious")};
    fs::create_symlink("sub/in_0012.png", folder / "soft_0003.png");
    fs::create_hard_link(inputs[1], folder / "hard.png");
    for (const char* name : {"sub/../sub/./in_0012.png", "alias/in_0012.png", "soft_0003.png", "hard.png"}) {
        EXPECT_THAT(input_error([&] { check_output(folder / name, inputs); }), HasSubstr("replace the input")) << name;
    }
    for (const char* pattern : {"alias/in.png", "sub/in_%04d.png", "sub/in_00##.png", "sub/in_%03d2.png", "soft.png"}) {
        EXPECT_THAT(input_error([&] { check_numbered_outputs(folder / pattern, 13, inputs); }),
                    HasSubstr("replace the input"))
            << pattern;
    }
    EXPECT_NO_THROW(check_numbered_outputs(folder / "sub/in.png", 12, inputs));
}

TEST_F(SafeOutput, OnlyMotesOwnPicturesAreReplacedUnasked) {
    save_png(dot, folder / "f_0001.png");
    EXPECT_NO_THROW(check_numbered_outputs(folder / "f.png", 1'000'000'000, {}, is_mote_picture));
    save_exr({1, 1, {0, 0, 0, 1}}, folder / "f.exr");
    EXPECT_TRUE(is_mote_picture(folder / "f.exr"));
    // An editor adds chunks of its own, here after the header.
    std::string edited = folder.read("f_0001.png");
    edited.insert(33, std::string("\0\0\0\4gAMA\0\0\xb1\x8f\x0b\xfc\x61\x05", 16));
    for (const std::string& bytes : {edited, edited.substr(0, 20), std::string("precious"), std::string()}) {
        folder.write("f_123456.png", bytes);
        EXPECT_THAT(input_error([&] { check_numbered_outputs(folder / "f.png", 1'000'000'000, {}, is_mote_picture); }),
                    HasSubstr("f_123456.png: it exists, and Mote did not write it"));
    }
}

TEST_F(SafeOutput, APictureFromAnEarlierVersionIsKnownByItsEncoding) {
    for (const bool srgb : {true, false}) {
        const std::string bytes = encode_png({2, 1, {1, 2, 3, 4, 5, 6, 7, 8}, srgb}, "");
        EXPECT_TRUE(is_mote_picture(folder.write("a.png", bytes)));
        EXPECT_FALSE(is_mote_picture(folder.write("a.png", bytes + "a note")));
    }
}

TEST_F(LinkedOutput, TheFilesOfAFolderAppearTogetherOrNotAtAll) {
    const std::array<fs::path, 2> names{"a", "b"};
    fs::create_symlink("sub/a", folder / "a");
    fs::permissions(folder.write("b", "precious"), fs::perms::owner_read);
    {
        const OutputFolder output(folder.path);
        write_text(output.draft("a"), "new a");
        write_text(output.draft("b"), "new b");
        EXPECT_THAT(error_message([&] { output.commit(names); }), HasSubstr("read-only"));
        EXPECT_TRUE(fs::is_empty(folder / "sub"));
        fs::permissions(folder / "b", fs::perms::owner_all);
        output.commit(names);
    }
    EXPECT_THAT(folder.names(), ElementsAre("a", "alias", "b", "sub"));
    EXPECT_EQ(folder.read("sub/a") + folder.read("b"), "new anew b");
}

TEST(NumberedPath, APlaceholderIsToldFromText) {
    const std::vector<std::pair<std::string, std::string>> cases{{"f.png", "f_0007.png"},
                                                                 {"f###.png", "f007.png"},
                                                                 {"f#.png", "f7.png"},
                                                                 {"f#_normal.png", "f7_normal.png"},
                                                                 {"f%d.png", "f7.png"},
                                                                 {"f%03dx.png", "f007x.png"},
                                                                 {"100% %02d.png", "100% 07.png"},
                                                                 {"fire #2.png", "fire #2_0007.png"},
                                                                 {"fire #2 ##.png", "fire #2 07.png"},
                                                                 {"C# fire.png", "C# fire_0007.png"},
                                                                 {"#ff8800.png", "#ff8800_0007.png"},
                                                                 {"50%dark.png", "50%dark_0007.png"},
                                                                 {"my%20dog.png", "my%20dog_0007.png"},
                                                                 {"100%.png", "100%_0007.png"}};
    for (const auto& [pattern, numbered] : cases) {
        EXPECT_EQ(path_text(numbered_path(pattern, 7)), numbered);
        EXPECT_EQ(has_number_placeholder(pattern), !numbered.ends_with("_0007.png")) << pattern;
        EXPECT_EQ(number_in_path(pattern, numbered), 7) << pattern;
    }
}

}  // namespace
}  // namespace mote::test
