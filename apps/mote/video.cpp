#include "video.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "signals.hpp"

namespace mote::app {
namespace {

// The ffmpeg container and codec options for one file extension. `transparent` is empty if the format has no alpha.
struct VideoFormat {
    std::string_view extension;
    std::string_view container;
    std::string_view opaque;
    std::string_view transparent;
};

constexpr std::string_view h264 = "-c:v libx264 -crf 17 -preset veryfast -pix_fmt yuv420p";
constexpr std::string_view gif =
    "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer";
constexpr std::array<VideoFormat, 5> formats{{
    {".mp4", "mp4", h264, ""},
    {".mkv", "matroska", h264, "-c:v ffv1"},
    {".mov", "mov", h264, "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le"},
    {".webm", "webm", "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 5 -pix_fmt yuv420p",
     "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 5 -pix_fmt yuva420p"},
    {".gif", "gif", gif, gif},
}};

// Returns the options that convert RGB frames for a YUV codec, or nothing for any other. The colour matrix is stated
// both on the frames and on the stream, because encoders differ in which they read, and players guess without it.
std::string yuv_conversion(std::string_view codec, const RendererOptions& picture) {
    if (codec.find("-pix_fmt yuv") == std::string_view::npos) {
        return "";
    }
    // 4:2:0 chroma needs an even width and height. The added pixels are clear, or repeat the edge of an opaque picture.
    const int right = picture.width % 2;
    const int bottom = picture.height % 2;
    std::string padding;
    if (codec.ends_with("420p") && right + bottom != 0) {
        padding = fmt::format("pad=iw+{}:ih+{}:color=black@0,", right, bottom);
        padding += picture.transparent ? "" : fmt::format("format=gbrp,fillborders=right={}:bottom={},", right, bottom);
    }
    return fmt::format(
        "-vf {0}scale=out_color_matrix=bt709:out_range=tv,setparams=colorspace=bt709:color_primaries=bt709:"
        "color_trc={1} -colorspace bt709 -color_primaries bt709 -color_trc {1}",
        padding, "iec61966-2-1");
}

}  // namespace

bool VideoWriter::supports(const std::string& extension) {
    return std::ranges::count(formats, extension, &VideoFormat::extension) != 0;
}

VideoWriter::VideoWriter(const std::filesystem::path& path, const RendererOptions& picture, double fps) : file_(path) {
    const VideoFormat& format = *std::ranges::find(formats, extension_of(path), &VideoFormat::extension);
    const std::string_view codec = picture.transparent ? format.transparent : format.opaque;
    if (codec.empty()) {
        throw InputError(
            fmt::format("{} cannot be transparent: use .mov, .mkv, .webm or numbered pictures", format.extension));
    }
    // GIF stores frame delays in hundredths of a second, and viewers lengthen any delay below two, so cap at 50 fps.
    const std::string rate = format.container == "gif" && fps > 50 ? "-r 50" : "";
    // Without -xerror, ffmpeg exits with 0 when it cannot write the end of the file, which for a short video is all of
    // it.
    std::istringstream line(fmt::format(
        "ffmpeg -loglevel error -xerror -y -f rawvideo -pix_fmt rgba -s {}x{} -r {} -i pipe:0 {} {} {} -f {}",
        picture.width, picture.height, fps, yuv_conversion(codec, picture), codec, rate, format.container));
    std::vector<std::string> command{std::istream_iterator<std::string>(line), {}};
    command.push_back("file:" + path_text(file_.draft()));
    try {
        ffmpeg_.emplace(std::move(command));
    } catch (const std::system_error& error) {
        throw Error(
            fmt::format("cannot start ffmpeg, which videos need ({}); install it, or write numbered .png pictures",
                        error.code().message()));
    }
}

void VideoWriter::add(const Image& frame) {
    if (!ffmpeg_->write(frame.rgba)) {
        throw Error("ffmpeg stopped before the last frame; see its messages above");
    }
}

void VideoWriter::finish() {
    const bool succeeded = ffmpeg_->finish();
    end_if_interrupted();
    if (!succeeded) {
        throw Error("ffmpeg could not finish the video; see its messages above");
    }
    file_.commit();
}

}  // namespace mote::app
