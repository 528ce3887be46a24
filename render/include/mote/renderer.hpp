// Finished pictures of particle systems. To draw particles into your own scene instead, see <mote/scene.hpp>.
#pragma once

#include <mote/context.hpp>
#include <mote/image.hpp>
#include <mote/system.hpp>
#include <optional>

namespace mote {

/// Where trails, blur, bloom and tone mapping run. `automatic` is `gl` if the context is on a GPU and the particles are
/// simulated or drawn there, and otherwise `cpu`.
enum class PostChain { automatic, cpu, gl };

/// A renderer's settings, which are fixed once it is made.
struct RendererOptions {
    int width = 1280;  ///< In pixels; 1 to 16384.
    int height = 720;  ///< In pixels; 1 to 16384.
    /// Unless it is `automatic`, this replaces the renderer of every emitter whose own is not `none`. `splat` also
    /// leaves out ribbons, water and terrain.
    RendererKind renderer = RendererKind::automatic;
    /// Leaves out the background, so that the picture's alpha shows what is covered.
    bool transparent = false;
    /// Keeps the linear light for Renderer::light(), at 16 bytes per pixel.
    bool keep_light = false;
    /// This has no effect, since the order is always exact and no GPU is waited for. It remains so that programs that
    /// set it still compile.
    bool exact_order = true;
    /// The most threads that rasterising and post-processing on the CPU use; 0 or more. 0 is every core.
    int threads = 0;
    /// PostChain::gl needs a context.
    PostChain post = PostChain::automatic;
};

/// Makes finished pictures: particles, trails, blur, bloom and tone mapping. It leaves GL's state as it was.
/// Use it from one thread at a time. If it has a context, that must be current in every call, destruction included. It
/// borrows systems only during a call, so they may be destroyed before it. Calls throw InputError for a bad argument,
/// and Error when a device or memory fails.
class Renderer {
public:
    /// The renderer keeps a reference to the context. Without one, it can draw only the effects for which needs_gl() is
    /// false. A system on the `gl` backend must be drawn with the Context that it was made with.
    explicit Renderer(const RendererOptions& options, const std::optional<Context>& context = {});
    Renderer(Renderer&& other) noexcept;
    Renderer& operator=(Renderer&& other) noexcept;
    ~Renderer();

    /// Draws the system as it is now, from `view`, or else from its effect's camera. Trails and ribbons carry on from
    /// the last draw, unless time has gone back. A GPU may still be working when this returns.
    void draw(System& system, const std::optional<View>& view = {});
    /// Seeks the system to `seconds`, which is 0 or more, and draws it. Trails and ribbons are first built up by
    /// drawing each step of the last picture_memory() seconds. `progress` is called on this thread, only during this
    /// call, and may throw to cancel it, which leaves the system at an earlier time.
    void draw_at(System& system, double seconds, const Progress& progress = {});
    /// Draws several systems in one picture. There must be at least one, and none may be null. The camera and render
    /// settings come from the first that has a terrain, or else from the first; each system keeps its own exposure.
    /// All their particles are in one depth order, and the list's order decides between those of equal depth.
    void draw(std::span<System* const> systems, const std::optional<View>& view = {});
    /// Seeks all the systems to `seconds` and draws them in one picture, as the two functions above describe.
    void draw_at(std::span<System* const> systems, double seconds, const Progress& progress = {});
    /// Waits until the picture is finished.
    void wait();

    /// Returns the last picture in 8-bit sRGB, waiting for it if necessary. The renderer owns the picture, which is
    /// valid until the next draw.
    [[nodiscard]] const Image& image();
    /// Returns the last picture's linear light before tone mapping, over the background unless `transparent` is set.
    /// The renderer owns it, and it is valid until the next draw. Throws InputError unless `keep_light` is set.
    [[nodiscard]] const LinearImage& light();
    /// Copies the picture to the context's default framebuffer, whose size in pixels is given. The picture keeps its
    /// aspect ratio, between black bars if necessary. The caller swaps the buffers. Throws InputError without a
    /// context.
    void present(int width, int height);

    [[nodiscard]] const RendererOptions& options() const;

private:
    std::unique_ptr<class Compositor> compositor_;
};

/// Returns the camera that Renderer::draw() would use for these systems now, if it were given no view. Throws
/// InputError if there are no systems, or one is null.
View scene_view(std::span<System* const> systems);

/// Returns the renderer of each emitter, in order, with `automatic` resolved. `override_with` is as
/// RendererOptions::renderer.
std::vector<RendererKind> choose_renderers(const Effect& effect, RendererKind override_with = RendererKind::automatic);
/// Returns how many seconds of earlier draws show in the effect's trails and ribbons; 0 if it has neither.
double picture_memory(const Effect& effect);
/// Returns whether a Renderer needs a context to draw the effect on this backend. Splats never need one. On `cpu`, nor
/// do ribbons, sprites that face the camera, or plain dots that are aligned with their velocity.
bool needs_gl(const Effect& effect, RendererKind override_with = RendererKind::automatic,
              BackendKind backend = BackendKind::automatic);

}  // namespace mote
