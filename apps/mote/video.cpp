#include "video.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <sstream>

#include "terminal.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it

namespace mote::app {
namespace {

struct Format {
    std::string_view extension;
    std::string_view container;
    std::string_view opaque;
    std::string_view transparent;
};

// 4:2:0 is what players take, and it needs even sides. The matrix is named so that colours do not shift.
#define MOTE_YUV                                                                                               \
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 " \
    "-color_trc iec61966-2-1 "
constexpr std::string_view h264 = MOTE_YUV "-c:v libx264 -crf 17 -preset veryfast -pix_fmt yuv420p";
constexpr std::string_view gif =
    "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer";
constexpr std::array<Format, 5> formats{{
    {".mp4", "mp4", h264, ""},
    {".mkv", "matroska", h264, "-c:v ffv1"},
    {".mov", "mov", h264, "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le"},
    {".webm", "webm", MOTE_YUV "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 5 -pix_fmt yuv420p",
     MOTE_YUV "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 5 -pix_fmt yuva420p"},
    {".gif", "gif", gif, gif},
}};

}  // namespace

bool Video::writes(const std::string& extension) {
    return std::ranges::count(formats, extension, &Format::extension) != 0;
}

Video::Video(const std::filesystem::path& path, const RendererOptions& picture, double fps) : file_(path) {
    const Format& format = *std::ranges::find(formats, extension_of(path), &Format::extension);
    const std::string_view codec = picture.transparent ? format.transparent : format.opaque;
    if (codec.empty()) {
        throw InputError(
            fmt::format("{} cannot be transparent: use .mov, .mkv, .webm or numbered pictures", format.extension));
    }
    // GIF times frames in hundredths of a second, and viewers slow down any that are shorter than two.
    const std::string rate = format.container == "gif" && fps > 50 ? "-r 50" : "";
    std::istringstream line(
        fmt::format("ffmpeg -loglevel error -y -f rawvideo -pix_fmt rgba -s {}x{} -r {} -i pipe:0 {} {} -f {}",
                    picture.width, picture.height, fps, codec, rate, format.container));
    std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
    words.push_back("file:" + file_.draft().string());
    std::vector<char*> pointers;
    std::ranges::transform(words, std::back_inserter(pointers), [](std::string& word) { return word.data(); });
    pointers.push_back(nullptr);

    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) {
        throw Error("cannot make a pipe to ffmpeg: " + std::generic_category().message(errno));
    }
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    const int error = posix_spawnp(&process_, "ffmpeg", &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    ::close(ends[0]);
    if (error != 0) {
        ::close(ends[1]);
        throw Error(fmt::format("cannot start ffmpeg, which videos need ({}); numbered .png pictures need nothing",
                                std::generic_category().message(error)));
    }
    std::signal(SIGPIPE, SIG_IGN);
    pipe_ = fdopen(ends[1], "wb");
}

Video::~Video() {
    if (pipe_ != nullptr) {
        kill(process_, SIGKILL);
        close();
    }
}

bool Video::close() {
    std::fclose(std::exchange(pipe_, nullptr));
    int status = 0;
    return waitpid(process_, &status, 0) == process_ && status == 0;
}

void Video::add(const Image& frame) {
    if (std::fwrite(frame.rgba.data(), 1, frame.rgba.size(), pipe_) != frame.rgba.size()) {
        throw_if_interrupted();
        throw Error("ffmpeg stopped before the last frame");
    }
}

void Video::finish() {
    const bool succeeded = close();
    throw_if_interrupted();
    if (!succeeded) {
        throw Error("ffmpeg failed");
    }
    file_.commit();
}

}  // namespace mote::app
