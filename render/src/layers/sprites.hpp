#pragma once

#include "layers/particle_bindings.hpp"
#include "raster/radix_sort.hpp"

namespace mote {

/// Textured quads. If any are blended by alpha, all are drawn together from far to near.
class Sprites {
public:
    explicit Sprites(bool exact_order) : exact_order_(exact_order) {}

    /// Whatever the backend can do before its streams go to GL.
    void prepare(Simulation& simulation, const JobList& list, const records::ViewUniforms& view);
    void draw(ParticleBindings& bindings, Simulation& simulation, const JobList& list);

private:
    void stage_cards(ParticleBindings& bindings, const Simulation& simulation, const JobList& list);
    void read_back_keys(ParticleBindings& bindings, const Simulation& simulation, const JobList& list);
    void collect_keys();

    bool exact_order_;
    bool sorted_ = false;
    bool has_keys_ = false;
    const gl::TextureArray* textures_ = nullptr;
    gl::Buffer cards_;
    gl::Buffer order_;
    GLuint device_order_ = 0;
    RadixSort sort_;
    std::vector<std::uint32_t> keys_;  // by slot number

    // Keys on their way back from GL.
    gl::Buffer key_buffer_;
    std::vector<SlotRange> pending_;
    std::unique_ptr<std::remove_pointer_t<GLsync>, void (*)(GLsync)> fence_{nullptr,
                                                                            [](GLsync fence) { glDeleteSync(fence); }};
};

}  // namespace mote
