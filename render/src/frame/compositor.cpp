#include "frame/compositor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/memory.hpp"
#include "effect/queries.hpp"

namespace mote {
namespace {

const RendererOptions& checked(const RendererOptions& options, const std::optional<Context>& context) {
    constexpr int largest = 16384;
    if (options.width < 1 || options.height < 1 || options.width > largest || options.height > largest) {
        throw InputError(fmt::format("a picture is from 1 to {} pixels a side, not {} x {}", largest, options.width,
                                     options.height));
    }
    if (options.post == PostChain::gl && !context) {
        throw InputError("the GL post chain needs a context");
    }
    return options;
}

// GL's rows run from the bottom.
template <class Sample>
void read_surface(const gl::RenderTarget& surface, GLenum type, std::vector<Sample>& rgba, bool flip) {
    const auto row = 4 * static_cast<std::ptrdiff_t>(surface.width);
    resize_on_huge_pages(rgba, static_cast<std::size_t>(row * surface.height));
    surface.bind();
    glReadPixels(0, 0, surface.width, surface.height, GL_RGBA, type, rgba.data());
    for (std::ptrdiff_t y = 0; flip && y < surface.height / 2; ++y) {
        std::swap_ranges(rgba.begin() + y * row, rgba.begin() + (y + 1) * row, rgba.end() - (y + 1) * row);
    }
}

}  // namespace

System& primary_system(std::span<System* const> systems) {
    if (systems.empty() || std::ranges::count(systems, nullptr) != 0) {
        throw InputError("a picture needs at least one system, and none may be null");
    }
    const auto found = std::ranges::find_if(systems, has_terrain, &System::effect);
    return found != systems.end() ? **found : *systems[0];
}

double picture_memory(const Effect& effect) {
    // After this many time constants, a trail a thousand times brighter than white has faded to about white's tenth.
    double memory = 9 * effect.render.trails;
    for (const Emitter& emitter : effect.emitters) {
        memory = std::max(memory, emitter.ribbon.duration);
    }
    return memory;
}

Compositor::Compositor(const RendererOptions& wanted, const std::optional<Context>& context)
    : options(checked(wanted, context)),
      gl_(context ? context->gl() : nullptr),
      width_(static_cast<std::size_t>(options.width)),
      height_(static_cast<std::size_t>(options.height)),
      splats_(width_, height_) {
    image_.width = linear_.width = options.width;
    image_.height = linear_.height = options.height;
}

// Splats cannot go behind anything, nor can the CPU's ribbons. The CPU draws many times faster than software GL does.
Compositor::Roles Compositor::assign_roles(const Data& data) const {
    Roles roles;
    bool all_cpu = true;
    bool plain = true;
    bool ribbons = false;
    bool covering = false;
    bool any_splats = false;
    bool any_others = false;
    for (const std::unique_ptr<Member>& member : members_) {
        const Effect& effect = member->simulation->plan().effect;
        const DrawLists& cast = member->cast;
        roles.terrain = roles.terrain || has_terrain(effect);
        roles.surfaces = roles.surfaces || has_terrain(effect) || has_water(effect);
        all_cpu = all_cpu && member->capabilities.host_streams;
        plain = plain && cast.suits_canvas;
        ribbons = ribbons || cast.has_ribbons;
        for (const Job& job : cast.sprites) {
            covering = covering || effect.emitters[job.emitter].blend == Blend::alpha;
        }
        any_splats = any_splats || !cast.splats.empty();
        any_others = any_others || !cast.sprites.empty() || !cast.points.empty() || !cast.ribbons.empty();
    }
    roles.surfaces = roles.surfaces &&
                     (data.output_kind == records::OUTPUT_LIGHT || data.output_kind == records::OUTPUT_NORMALS) &&
                     options.renderer != RendererKind::splat;
    roles.terrain = roles.terrain && roles.surfaces;
    const bool alone = members_.size() == 1;
    const bool can_splat = all_cpu || (alone && members_[0]->capabilities.splats);
    roles.splats = can_splat && !roles.terrain && (alone || !covering);
    const bool drawn = any_others || (any_splats && !roles.splats);
    roles.canvas = drawn && all_cpu && plain && !(ribbons && roles.terrain) &&
                   (!gl_ || (gl_->info.software && options.post == PostChain::automatic));
    roles.particles_in_gl = drawn && !roles.canvas;
    return roles;
}

void Compositor::draw(std::span<System* const> systems, const View& view, const Data& data) {
    Simulation& primary = primary_system(systems).simulation();
    const RenderSettings& settings = primary.plan().effect.render;
    members_.resize(systems.size());
    for (std::size_t i = 0; i < systems.size(); ++i) {
        Member& member = *(members_[i] = members_[i] ? std::move(members_[i]) : std::make_unique<Member>());
        Simulation& simulation = *(member.simulation = &systems[i]->simulation());
        const FrameSnapshot snapshot = simulation.frame_snapshot();
        member.capabilities = simulation.backend().capabilities();
        member.uniforms =
            make_view_uniforms(view, width_, height_, simulation.plan().effect.render, snapshot.since_step);
        std::tie(member.uniforms.output_kind, member.uniforms.output_scale, member.uniforms.output_depth) =
            std::tie(data.output_kind, data.scale, data.depth);
        member.cast.sort_out(simulation, data.output_kind == records::OUTPUT_NORMALS ? JobList{} : snapshot.live,
                             options.renderer);
    }
    const Roles roles = assign_roles(data);
    const bool painted = roles.surfaces || roles.particles_in_gl;
    if (painted && !gl_) {
        throw InputError(
            "this picture needs a renderer with an OpenGL context: only splats, and on the cpu backend ribbons and "
            "sprites that face the camera, are drawn without one");
    }
    choose_post();

    const GLuint splat_buffer = roles.splats ? splat() : 0;
    std::optional<GlContext::StateGuard> guard;
    if (painted || on_gl_) {
        guard.emplace(*gl_);
        paint(roles, settings);
    }
    for (System* system : systems) {
        system->simulation().backend().release_to_gl();
    }
    if (painted && !on_gl_) {
        read_surface(*light_, GL_FLOAT, painted_, false);
    }
    if (roles.canvas) {
        draw_canvas(roles);
    }

    const PostSettings post_settings(data.output_kind == records::OUTPUT_LIGHT ? settings : RenderSettings{}, height_,
                                     options.transparent, seconds_since_last(primary, view));
    background_ = post_settings.tone_mapping.background;
    on_gl_ ? develop_on_gl(post_settings, splat_buffer) : develop_on_cpu(post_settings, painted || roles.canvas);
    image_read_ = light_read_ = false;
}

GLuint Compositor::splat() {
    GLuint buffer = 0;
    for (const std::unique_ptr<Member>& member : members_) {
        const JobList list = member->cast.list(member->cast.splats);
        if (list.jobs.empty()) {
            continue;
        }
        Backend& backend = member->simulation->backend();
        buffer = backend.splat(list, member->uniforms, splats_);
        if (buffer == 0 || !on_gl_) {
            backend.read_splats(splats_);
        }
    }
    return buffer;
}

void Compositor::paint(const Roles& roles, const RenderSettings& daylight) {
    if (roles.terrain && !depth_) {
        for (const gl::Texture& texture : depth_.emplace()) {
            gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, texture);
            gl::allocate_texture(texture, options.width, options.height, GL_DEPTH_COMPONENT32F);
        }
    }
    // Full floats: half floats stop counting when many dim particles add up.
    surface(light_, GL_RGBA32F).bind();
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, roles.terrain ? GLuint{(*depth_)[0]} : 0,
                           0);
    constexpr std::array<float, 4> dark{};
    glClearBufferfv(GL_COLOR, 0, dark.data());
    far_to_near_.clear();
    for (const std::unique_ptr<Member>& member : members_) {
        far_to_near_.push_back(member.get());
        if (!member->painter) {
            member->painter.emplace(gl_, options.exact_order);
        }
        if (roles.particles_in_gl) {
            member->painter->prepare(*member->simulation, member->cast, member->uniforms);
        }
        if (roles.surfaces) {
            member->painter->prepare_surface(*member->simulation);
        }
    }
    SceneView scene;
    const auto draw_surfaces = [&](Painter::Layer layer) {
        for (Member* member : far_to_near_) {
            member->painter->draw_surface(layer, *member->simulation, member->uniforms, scene, daylight);
        }
    };
    if (roles.terrain) {
        constexpr float farthest = 1;
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_LEQUAL);
        glDepthMask(GL_TRUE);
        glClearBufferfv(GL_DEPTH, 0, &farthest);
        draw_surfaces(Painter::Layer::terrain);
        gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, scene.depth_texture = (*depth_)[1]);
        glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, options.width, options.height);
    }
    if (roles.surfaces) {
        draw_surfaces(Painter::Layer::water);
    }
    // What lies on water is behind all that stands over it.
    const auto nearness = [](const Member* member) {
        const records::vec3& forward = member->uniforms.forward;
        return std::pair(!has_water(member->simulation->plan().effect),
                         -glm::dot(member->simulation->moment().pose.position, dvec3(forward.x, forward.y, forward.z)));
    };
    if (far_to_near_.size() > 1) {
        std::ranges::stable_sort(far_to_near_, {}, nearness);
    }
    for (Member* member : far_to_near_) {
        if (roles.particles_in_gl) {
            member->painter->draw(*member->simulation, member->cast, member->uniforms, !roles.splats, scene);
        }
    }
    if (roles.terrain && roles.canvas) {
        depths_.resize(width_ * height_);
        glReadPixels(0, 0, options.width, options.height, GL_DEPTH_COMPONENT, GL_FLOAT, depths_.data());
    }
    glDisable(GL_DEPTH_TEST);
}

void Compositor::draw_canvas(const Roles& roles) {
    Canvas& canvas = canvas_ ? *canvas_ : canvas_.emplace(width_, height_, options.threads);
    canvas.clear();
    const float* depths = roles.terrain ? depths_.data() : nullptr;
    for (const std::unique_ptr<Member>& member : members_) {
        const Plan& plan = member->simulation->plan();
        canvas.add_ribbons(*member->simulation,
                           member->simulation->backend().host_slices(member->cast.list(member->cast.ribbons)),
                           member->histories, member->uniforms);
        canvas.add_sprites(plan, member->simulation->backend().host_slices(member->cast.list(member->cast.sprites)),
                           false, member->uniforms, depths);
        if (!roles.splats) {
            canvas.add_sprites(plan, member->simulation->backend().host_slices(member->cast.list(member->cast.splats)),
                               true, member->uniforms, depths);
        }
    }
    resize_on_huge_pages(painted_, 4 * width_ * height_);
    canvas.draw(painted_.data(), !roles.surfaces);
}

void Compositor::wait() const {
    if (gl_) {
        glFinish();
    }
}

const Image& Compositor::image() {
    if (on_gl_ && !std::exchange(image_read_, true)) {
        const GlContext::StateGuard guard(*gl_);
        read_surface(*picture_, GL_UNSIGNED_BYTE, image_.rgba, true);
    }
    image_.rgba.resize(4 * width_ * height_);
    return image_;
}

const LinearImage& Compositor::light() {
    if (!options.keep_light) {
        throw InputError("light() needs a renderer made with keep_light");
    }
    linear_.rgba.resize(4 * width_ * height_);
    if (std::exchange(light_read_, true)) {
        return linear_;
    }
    if (on_gl_) {
        const GlContext::StateGuard guard(*gl_);
        read_surface(*linear_surface_, GL_FLOAT, linear_.rgba, true);
    }
    for (std::size_t i = 0; i < linear_.rgba.size() && !options.transparent; i += 4) {
        const float uncovered = 1 - std::exchange(linear_.rgba[i + 3], 1.0F);
        linear_.rgba[i] += background_.x * uncovered;
        linear_.rgba[i + 1] += background_.y * uncovered;
        linear_.rgba[i + 2] += background_.z * uncovered;
    }
    return linear_;
}

void Compositor::present(int width, int height) {
    if (!gl_) {
        throw InputError("present() needs a renderer with an OpenGL context");
    }
    const GlContext::StateGuard guard(*gl_);
    const gl::RenderTarget& picture = surface(picture_, GL_RGBA8);
    if (!on_gl_) {
        gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, picture.texture);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, picture.width, picture.height, GL_RGBA, GL_UNSIGNED_BYTE,
                        image().rgba.data());
        glBindTexture(GL_TEXTURE_2D, 0);
    }
    picture.bind();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    const double scale = std::min(1.0 * width / picture.width, 1.0 * height / picture.height);
    const auto left = static_cast<GLint>((width - picture.width * scale) / 2);
    const auto bottom = static_cast<GLint>((height - picture.height * scale) / 2);
    if (left != 0 || bottom != 0) {
        constexpr std::array<float, 4> black{0, 0, 0, 1};
        glClearBufferfv(GL_COLOR, 0, black.data());
    }
    glBlitFramebuffer(0, on_gl_ ? 0 : picture.height, picture.width, on_gl_ ? picture.height : 0, left, bottom,
                      width - left, height - bottom, GL_COLOR_BUFFER_BIT, scale == 1 ? GL_NEAREST : GL_LINEAR);
}

const gl::RenderTarget& Compositor::surface(std::optional<gl::RenderTarget>& slot, GLenum format) const {
    return slot ? *slot : slot.emplace(width_, height_, format);
}

// The chain stays where the light is, and out of software GL. It depends on the effects, not on what is alive,
// because each chain keeps its own trails.
void Compositor::choose_post() {
    std::uint64_t revision = 0;
    for (const std::unique_ptr<Member>& member : members_) {
        revision += member->simulation->revision();
    }
    if (std::exchange(revision_, revision) != revision) {
        const auto lights_in_gl = [&](const std::unique_ptr<Member>& member) {
            return !member->capabilities.host_streams || needs_gl(member->simulation->plan().effect, options.renderer);
        };
        const bool on_gl = options.post == PostChain::automatic
                               ? gl_ && !gl_->info.software && std::ranges::any_of(members_, lights_in_gl)
                               : options.post == PostChain::gl;
        edited_ = true;
        run_ = std::exchange(on_gl_, on_gl) == on_gl ? run_ : 0;
    }
}

// Trails start afresh when time goes back, and when a paused picture changes.
double Compositor::seconds_since_last(const Simulation& simulation, const View& view) {
    const double seconds = simulation.time() - std::exchange(time_, simulation.time());
    const bool same_run = std::exchange(run_, simulation.run()) == simulation.run();
    const bool moved = std::exchange(view_, view) != view;
    const bool changed = std::exchange(edited_, false) || moved;
    const bool trailed = std::exchange(trailed_, simulation.plan().effect.render.trails > 0);
    return same_run && trailed && (seconds > 0 || (seconds == 0 && !changed)) ? seconds : forever;
}

void Compositor::develop_on_gl(const PostSettings& post_settings, GLuint splat_buffer) {
    GlPost& post = gl_post_ ? *gl_post_ : gl_post_.emplace(gl_, width_, height_);
    splat_buffer != 0 ? post.add_splats(*light_, splat_buffer) : post.add_splats(*light_, splats_);
    post.run(post_settings, *light_, surface(picture_, GL_RGBA8),
             options.keep_light ? &surface(linear_surface_, GL_RGBA32F) : nullptr);
}

void Compositor::develop_on_cpu(const PostSettings& post_settings, bool painted) {
    image_.rgba.resize(4 * width_ * height_);
    resize_on_huge_pages(linear_.rgba, options.keep_light ? image_.rgba.size() : 0);
    (cpu_post_ ? *cpu_post_ : cpu_post_.emplace(width_, height_, options.threads))
        .run(post_settings, splats_, painted ? painted_.data() : nullptr, image_,
             options.keep_light ? &linear_ : nullptr);
}

}  // namespace mote
