#include "layers/sprites.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mote {
namespace {

// In a compatibility profile, a draw needs attribute 0.
constexpr GLuint number_attribute = 0;
constexpr std::size_t card_texels = 5;
constexpr std::size_t card_bytes = card_texels * 4 * sizeof(float);

// The fragment shader leaves out what no sprite in the draw needs.
const gl::ProgramSource& sprite_shading(bool flipbooks, bool soft, bool hosted) {
    static const std::array<gl::ProgramSource, 8> variants = [] {
        std::array<gl::ProgramSource, 8> all;
        for (std::size_t i = 0; i < all.size(); ++i) {
            all.at(i).vertex =
                gl::particle_vertex_source(0) + gl::include({"card.glsl", "card_corner.glsl", "sorted_sprites.vert"});
            all.at(i).fragment =
                std::string(i % 2 != 0 ? "#define FLIPBOOKS\n" : "") + (i / 2 % 2 != 0 ? "#define SOFT\n" : "") +
                (i / 4 != 0 ? "#define HOST_TEXTURES\n" : "") + gl::include({"scene_depth.glsl", "sprites.frag"});
        }
        return all;
    }();
    return variants.at((flipbooks ? 1U : 0U) + (soft ? 2U : 0U) + (hosted ? 4U : 0U));
}

void capture_into(GLuint buffer, std::size_t first, const SlotRange& range, std::size_t bytes_each) {
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer,
                      static_cast<GLintptr>((first + range.first) * bytes_each),
                      static_cast<GLsizeiptr>(range.count * bytes_each));
    gl::capture(0, static_cast<GLsizei>(range.count));
}

}  // namespace

void Sprites::prepare(Simulation& simulation, const JobList& list, const records::ViewUniforms& view) {
    sorted_ = std::ranges::any_of(list.jobs, [&](const Job& job) {
        return simulation.plan().effect.emitters[job.emitter].blend == Blend::alpha;
    });
    device_order_ = 0;
    has_keys_ = false;
    if (!sorted_) {
        return;
    }
    Backend& backend = simulation.backend();
    const Capabilities::DepthOrder offered = backend.capabilities().depth_order;
    if (offered == Capabilities::DepthOrder::sorted) {
        device_order_ = backend.sort_by_depth(list, view);
    }
    if (device_order_ == 0 && keys_.size() != simulation.layout().slots) {
        keys_.assign(simulation.layout().slots, 0);
        fence_.reset();
    }
    if (offered == Capabilities::DepthOrder::keys) {
        backend.depth_keys(list, view, keys_);
        has_keys_ = true;
    }
}

void Sprites::stage_cards(ParticleBindings& bindings, const Simulation& simulation, const JobList& list) {
    static const gl::ProgramSource staging{
        .captured = {"mote_card_centre", "mote_card_across", "mote_card_along", "mote_card_paint", "mote_card_cells"},
        .interleaved = true};
    cards_.reserve(simulation.layout().slots * card_bytes, GL_DYNAMIC_COPY);
    for (const Job& job : list.jobs) {
        const gl::Program& program = bindings.use(job, {"card.glsl", "make_card.glsl", "stage_cards.vert"}, staging);
        glUniform4fv(program.uniform("sheet"), 1, textures_->atlas_of(simulation.plan(), job.emitter).data());
        bindings.for_each_range(job, program, 0,
                                [&](const SlotRange& range) { capture_into(cards_, job.base, range, card_bytes); });
    }
}

void Sprites::collect_keys() {
    for (const SlotRange& range : pending_) {
        key_buffer_.read(range.first * sizeof(std::uint32_t), &keys_[range.first], range.count * sizeof(std::uint32_t));
    }
    fence_.reset();
}

// Unless the order must be exact, it comes from the last keys that GL has finished, and nothing waits.
void Sprites::read_back_keys(ParticleBindings& bindings, const Simulation& simulation, const JobList& list) {
    static const gl::ProgramSource depths{.captured = {"mote_key"}};
    const bool first = !fence_;
    if (fence_ && glClientWaitSync(fence_.get(), GL_SYNC_FLUSH_COMMANDS_BIT, 0) == GL_TIMEOUT_EXPIRED) {
        return;
    }
    if (fence_) {
        collect_keys();
    }
    key_buffer_.reserve(simulation.layout().slots * sizeof(std::uint32_t), GL_STREAM_READ);
    pending_.clear();
    for (const Job& job : list.jobs) {
        bindings.for_each_range(job, bindings.use(job, {"depths.vert"}, depths), 0, [&](const SlotRange& range) {
            capture_into(key_buffer_, job.base, range, sizeof(std::uint32_t));
            pending_.push_back({job.base + range.first, range.count});
        });
    }
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
    if (first) {
        collect_keys();
    }
    if (!exact_order_) {
        fence_.reset(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    }
}

void Sprites::draw(ParticleBindings& bindings, Simulation& simulation, const JobList& list) {
    const Plan& plan = simulation.plan();
    const GLuint scene_depth = bindings.scene.depth_texture;
    textures_ = &bindings.gl->texture_arrays.get(plan.textures, [&] { return gl::TextureArray(plan.textures); });
    textures_->bind();
    bool hosted = false;
    for (const Job& job : list.jobs) {
        if (const int host = plan.emitters[job.emitter].host_texture; host >= 0) {
            const GLuint texture = bindings.scene.textures.at(static_cast<std::size_t>(host));
            if (texture == 0) {
                throw InputError(fmt::format("a sprite uses the texture host:{}, which the host has not given", host));
            }
            gl::bind_texture(static_cast<gl::Unit>(static_cast<int>(gl::Unit::host0) + host), GL_TEXTURE_2D, texture);
            hosted = true;
        }
    }
    gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, scene_depth);
    const bool flipbooks = std::ranges::any_of(list.jobs, [&](const Job& job) {
        return plan.emitters[job.emitter].columns * plan.emitters[job.emitter].rows > 1;
    });
    const gl::ProgramSource& shading = sprite_shading(flipbooks, scene_depth != 0, hosted);
    if (!sorted_) {
        for (const Job& job : list.jobs) {
            const gl::Program& program =
                bindings.use(job, {"card.glsl", "make_card.glsl", "card_corner.glsl", "sprites.vert"}, shading);
            glUniform4fv(program.uniform("sheet"), 1, textures_->atlas_of(plan, job.emitter).data());
            bindings.for_each_range(job, program, 1, [](const SlotRange& range) {
                glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(range.count));
            });
        }
        return;
    }
    {
        const GlContext::RasterizerDiscard discard(*bindings.gl);
        if (device_order_ == 0 && !has_keys_) {
            read_back_keys(bindings, simulation, list);
        }
        stage_cards(bindings, simulation, list);
    }
    const std::size_t count = list.live_slots();
    if (device_order_ == 0) {
        const std::span<const std::uint32_t> order = sort_.sort<3>(count, [&](const auto& add) {
            for (const Job& job : list.jobs) {
                for (const SlotRange& range : job.live) {
                    const std::uint32_t first = job.base + range.first;
                    for (std::uint32_t number = first; number < first + range.count; ++number) {
                        add(keys_[number], number);
                    }
                }
            }
        });
        order_.replace(order.data(), order.size_bytes());
    }
    bindings.use(shading);
    bindings.gl->bind_buffer_texture(gl::Unit::cards, GL_RGBA32F, cards_, simulation.layout().slots * card_texels,
                                     "the sorted sprites");
    for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
        gl::bind_stream(stream, {}, 0, 0);
    }
    glBindBuffer(GL_ARRAY_BUFFER, device_order_ != 0 ? device_order_ : GLuint{order_});
    glVertexAttribIPointer(number_attribute, 1, GL_UNSIGNED_INT, 0, nullptr);
    glVertexAttribDivisor(number_attribute, 1);
    glEnableVertexAttribArray(number_attribute);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(count));
    glDisableVertexAttribArray(number_attribute);
    bindings.gl->unbind_buffer_texture(gl::Unit::cards);
}

}  // namespace mote
