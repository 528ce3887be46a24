#pragma once

#include <mote/context.hpp>
#include <mote/image.hpp>
#include <mote/system.hpp>
#include <optional>

namespace mote {

enum class PostChain { automatic, cpu, gl };

struct RendererOptions {
    int width = 1280;
    int height = 720;
    RendererKind renderer = RendererKind::automatic;  ///< overrides every emitter's own, but for `none`
    bool transparent = false;                         ///< leave out the background
    bool keep_light = false;                          ///< for Renderer::light()
    bool exact_order = true;  ///< on `gl`, wait for this frame's depths rather than sort by the last frame's
    int threads = 0;
    PostChain post = PostChain::automatic;  ///< automatic is GL on a GPU, else the CPU
};

/// Makes finished pictures: particles, trails, blur, bloom and tone mapping. It leaves GL's state as it was.
class Renderer {
public:
    /// Without a context it can splat, and draw a `cpu` system's sprites and ribbons as needs_gl() says.
    explicit Renderer(const RendererOptions& options, const std::optional<Context>& context = {});
    Renderer(Renderer&& other) noexcept;
    Renderer& operator=(Renderer&& other) noexcept;
    ~Renderer();

    /// Draws the system as it is now, from its effect's camera or another. Trails and ribbons carry on from the
    /// last draw, unless time has gone back.
    void draw(System& system, const std::optional<View>& view = {});
    /// Seeks, and draws. Trails and ribbons are first built up, a step at a time, as if it had drawn all along.
    void draw_at(System& system, double seconds, const Progress& progress = {});
    /// Several systems in one scene. It takes the camera and render settings of the first that has a terrain, or else
    /// of the first; each keeps its own exposure.
    void draw(std::span<System* const> systems, const std::optional<View>& view = {});
    void draw_at(std::span<System* const> systems, double seconds, const Progress& progress = {});
    /// Waits until the picture is finished.
    void wait();

    [[nodiscard]] const Image& image();
    /// The light before tone mapping, with the background under it unless transparent. It needs `keep_light`.
    [[nodiscard]] const LinearImage& light();
    /// Copies the picture to the context's default framebuffer, fitted into this size.
    void present(int width, int height);

    [[nodiscard]] const RendererOptions& options() const;

private:
    std::unique_ptr<class Compositor> compositor_;
};

/// That camera now.
View scene_view(std::span<System* const> systems);

/// How each emitter is drawn, with nothing left automatic.
std::vector<RendererKind> choose_renderers(const Effect& effect, RendererKind override_with = RendererKind::automatic);
/// For how many seconds its trails and ribbons remember earlier draws.
double picture_memory(const Effect& effect);
/// Whether drawing it takes an OpenGL context. On `cpu`, ribbons do not; nor do sprites that face the camera, or
/// are the plain dot along its velocity.
bool needs_gl(const Effect& effect, RendererKind override_with = RendererKind::automatic,
              BackendKind backend = BackendKind::automatic);

}  // namespace mote
