#pragma once

#include <mote/mote.hpp>

#include "child_process.hpp"

namespace mote::app {

/// Encodes a video by piping frames to an installed ffmpeg. The file appears only when finish() succeeds.
class VideoWriter {
public:
    /// Returns whether an extension, such as ".mp4", is that of a supported video format.
    static bool supports(const std::string& extension);

    /// Starts ffmpeg. The path must have a supported extension. Throws InputError if the pictures are transparent and
    /// the format cannot be, and Error if ffmpeg cannot be started.
    VideoWriter(const std::filesystem::path& path, const RendererOptions& picture, double fps);

    void add(const Image& frame);
    void finish();

private:
    OutputFile file_;
    std::optional<ChildProcess> ffmpeg_;
};

}  // namespace mote::app
