#pragma once

#include <mote/mote.hpp>

#include "child_process.hpp"

namespace mote::app {

/// Pipes frames to an installed ffmpeg. The file appears whole or not at all.
class VideoWriter {
public:
    static bool supports(const std::string& extension);

    /// Throws InputError if the format cannot hold such pictures, and Error if there is no ffmpeg.
    VideoWriter(const std::filesystem::path& path, const RendererOptions& picture, double fps);

    void add(const Image& frame);
    void finish();

private:
    OutputFile file_;
    std::optional<ChildProcess> ffmpeg_;
};

}  // namespace mote::app
