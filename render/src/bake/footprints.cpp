#include "bake/footprints.hpp"

#include <algorithm>

#include "bake/animation.hpp"
#include "device/host_streams.hpp"
#include "effect/queries.hpp"
#include "raster/view_uniforms.hpp"
#include "simulation/simulation.hpp"

namespace mote::baking {
namespace {

glm::vec3 to_vector(const scalar::Real3& v) { return {v.x, v.y, v.z}; }

// Whether the emitter's sprites look the same however they are turned about their centre.
bool has_round_sprite(const Emitter& emitter) {
    const Sprite& sprite = emitter.sprite;
    const bool round = sprite.texture == "mote:dot" || sprite.texture == "mote:disc" || sprite.texture == "mote:ring";
    return round && sprite.columns.value_or(1) * sprite.rows.value_or(1) == 1 &&
           (sprite.align == Align::camera || (sprite.align == Align::velocity && sprite.stretch == 0));
}

// Finds the footprints of one emitter of one system, by running the physics that draws them on the host.
class EmitterFootprints {
public:
    EmitterFootprints(Simulation& simulation, const FrameSnapshot& snapshot, const Job& job, RendererKind kind,
                      const FootprintView& picture)
        : simulation_(simulation),
          job_(job),
          emitter_(simulation.plan().effect.emitters[job.emitter]),
          kind_(kind),
          picture_(picture),
          view_(make_view_uniforms(picture.view, static_cast<std::size_t>(picture.width),
                                   static_cast<std::size_t>(picture.height), simulation.plan().effect.render,
                                   snapshot.since_step)),
          physics_({&snapshot.live.table[job.emitter_at], &snapshot.live.table[job.force_set_at],
                    snapshot.live.table.data(), simulation.plan().assets.data()},
                   {&streams_, 0}),
          turns_(kind == RendererKind::sprites && !has_round_sprite(emitter_)),
          sampled_share_(std::min(
              std::max(4.0 * picture.width * picture.height, min_sample) / static_cast<double>(slot_count(job.live)),
              1.0)) {
        if (emitter_.space == Space::local) {
            // Particles are measured from the eye, since floats would lose the step of an emitter that is far away.
            const Pose from_eye{-to_glm(picture.view.position)};
            carry_ = from_eye * emitter_travel(simulation.plan(), emitter_, simulation.time(), picture.frame_time) *
                     Pose{to_glm(picture.view.position)};
        }
    }

    void add_to(std::vector<Footprint>& footprints, std::uint32_t emitter_number) {
        for (const SlotRange& range : job_.live) {
            for (std::uint32_t done = 0; done < range.count; done += host_chunk_slots) {
                const SlotRange chunk{range.first + done, std::min(host_chunk_slots, range.count - done)};
                read_host_streams(simulation_.backend(), simulation_.layout(), job_.emitter, drawn_streams, chunk,
                                  streams_);
                for (std::uint32_t index = 0; index < chunk.count; ++index) {
                    physics_.storage.index = index;
                    if (std::optional<Footprint> footprint = find(physics_.load_particle(chunk.first + index))) {
                        footprint->emitter = emitter_number;
                        footprints.push_back(*footprint);
                    }
                }
            }
        }
    }

private:
    static constexpr double min_sample = 100'000;

    std::optional<Footprint> find(const HostPhysics::Particle& p) {
        // The sample is chosen by the particles' keys, so that it is the same in the next frame.
        if (!physics_.is_alive(p) || static_cast<double>(p.key & 0xffffU) >= sampled_share_ * 0x10000) {
            return std::nullopt;
        }
        HostPhysics::ShadedParticle shaded = physics_.shade_particle(view_, p);
        if (!physics_.splat_of(view_, shaded).visible) {
            return std::nullopt;
        }
        shaded.size *= kind_ == RendererKind::none ? narrow(emitter_.ribbon.width) : 1;
        const HostPhysics::SpriteQuad quad =
            turns_ ? physics_.world_quad(view_, p, shaded) : physics_.upright_quad(physics_.world_space(view_, shaded));
        const bool covers = emitter_.blend == Blend::alpha && kind_ != RendererKind::splat;
        const float alpha = shaded.alpha * quad.fade / narrow(sampled_share_);
        // A ring's tag is a serial number. A count emitter's is a generation of the slot, and a child's is only a hash.
        const std::uint32_t qualifier = physics_.has(records::IS_COUNT)   ? p.slot
                                        : physics_.has(records::IS_CHILD) ? p.birth
                                                                          : 0;
        Footprint footprint{
            .id = std::uint64_t{qualifier} << 32U | p.tag,
            .quad = {project(to_vector(quad.across) * (quad.width / 2), 0),
                     project(to_vector(quad.along) * (quad.height / 2), 0), project(to_vector(shaded.position), 1)},
            .depth = kind_ == RendererKind::splat ? -scalar::MAX_MAGNITUDE : scalar::depth_of(view_, shaded.position),
            .coverage = covers ? std::min(alpha, 1.0F) : 0,
            .textured = kind_ == RendererKind::sprites && !has_plain_dot_sprite(emitter_) &&
                        !emitter_.sprite.texture.starts_with("host:"),
            .frame = physics_.frame_of(p, shaded)};
        const float brightness = std::max({shaded.color.x, shaded.color.y, shaded.color.z});
        footprint.weight = covers ? footprint.coverage * std::max(brightness, 1.0F) : alpha * brightness;

        const dvec3 from_eye = to_vector(shaded.position - scalar::Real3(view_.eye));
        const dvec3 travel = carry_ * (from_eye + dvec3(to_vector(p.velocity)) * picture_.frame_time) - from_eye;
        if (const glm::vec3 next = footprint.quad[2] + project(travel, 0); next.z > 0) {
            footprint.drift = to_pixels(next) - to_pixels(footprint.quad[2]);
        }
        return footprint;
    }

    // Takes a point, if `w` is 1, or an offset, if it is 0, to homogeneous pixel coordinates.
    [[nodiscard]] glm::vec3 project(const glm::vec3& v, float w) const {
        const auto row = [&](const records::vec3& gradient, float shift) {
            return glm::dot(to_vector(scalar::Real3(gradient)), v) + shift * w;
        };
        const float depth = row(view_.row_w, view_.shift_w);
        const glm::vec2 clip(row(view_.row_x, view_.shift_x), -row(view_.row_y, view_.shift_y));
        return {(clip + depth) * (0.5F * glm::vec2(picture_.width, picture_.height)) - 0.5F * depth, depth};
    }

    Simulation& simulation_;
    const Job& job_;
    const Emitter& emitter_;
    RendererKind kind_;
    const FootprintView& picture_;
    records::ViewUniforms view_;
    HostStreams streams_;
    HostPhysics physics_;
    bool turns_;            // The particles' angles and stretching show in the picture.
    double sampled_share_;  // This share of the particles stands for all of them.
    Pose carry_;            // How a local emitter moves its particles by the next frame.
};

}  // namespace

std::vector<Footprint> find_footprints(std::span<System* const> systems, const FootprintView& picture) {
    const Effect& effect = systems[0]->effect();
    const std::vector<RendererKind> kinds = choose_renderers(effect, picture.renderer);
    std::vector<Footprint> footprints;
    for (std::size_t i = 0; i < systems.size(); ++i) {
        Simulation& simulation = systems[i]->simulation();
        const BackendBatch batch(simulation.backend());
        const FrameSnapshot snapshot = simulation.frame_snapshot();
        for (const Job& job : snapshot.live.jobs) {
            if (kinds[job.emitter] != RendererKind::none || effect.emitters[job.emitter].ribbon.duration > 0) {
                EmitterFootprints(simulation, snapshot, job, kinds[job.emitter], picture)
                    .add_to(footprints, static_cast<std::uint32_t>(i * kinds.size() + job.emitter));
            }
        }
    }
    std::ranges::stable_sort(footprints, {}, [](const Footprint& f) { return std::pair(f.emitter, f.id); });
    return footprints;
}

}  // namespace mote::baking
