#pragma once

#include <sys/types.h>

#include <mote/mote.hpp>

namespace mote::app {

/// Pipes frames to an installed ffmpeg, started without a shell. The file appears whole or not at all.
class Video {
public:
    static bool writes(const std::string& extension);

    /// Throws InputError if the format cannot hold such pictures, and Error if there is no ffmpeg.
    Video(const std::filesystem::path& path, const RendererOptions& picture, double fps);
    Video(const Video&) = delete;
    Video& operator=(const Video&) = delete;
    ~Video();

    void add(const Image& frame);
    void finish();

private:
    /// Ends the input, and returns whether ffmpeg then succeeded.
    bool close();

    OutputFile file_;
    std::FILE* pipe_ = nullptr;
    pid_t process_ = 0;
};

}  // namespace mote::app
