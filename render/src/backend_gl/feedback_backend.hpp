#pragma once

#include <set>

#include "backend_cpu/factories.hpp"
#include "gl/gl.hpp"

namespace mote {

/// The `gl` backend: each stream has two buffers, and transform feedback steps from one into the other.
class FeedbackBackend final : public Backend {
public:
    /// Any fluid is solved on the CPU, on at most `threads` threads.
    FeedbackBackend(std::shared_ptr<GlContext> gl, int threads) : gl_(std::move(gl)), threads_(threads) {}

    [[nodiscard]] BackendStatus status() const override;
    [[nodiscard]] Capabilities capabilities() const override { return {.gl_streams = true, .gl_context = gl_.get()}; }
    void allocate(const Layout& layout) override;
    void configure(std::span<const std::uint32_t> assets, int registers) override;
    std::unique_ptr<ScratchBuffer> make_scratch_buffer(std::size_t words) override {
        return make_host_scratch_buffer(words);
    }
    std::unique_ptr<FluidKernels> make_fluid_kernels() override { return make_cpu_fluid_kernels(threads_); }
    void run(const Pass& pass) override;
    void read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) override;
    void write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) override;
    void wait() override;
    void check_usable() const override { gl_->check_current(); }
    void begin_batch() noexcept override { gl_->begin_batch(); }
    void end_batch() noexcept override { gl_->end_batch(); }

    /// Returns the stream's current buffer, which is the one that was last written.
    [[nodiscard]] BufferPlace gl_stream(std::size_t emitter, int stream) const override;

private:
    struct EmitterState {
        EmitterLayout layout;
        std::vector<int> streams;                          // The streams that the emitter has, in ascending order.
        std::map<int, std::array<gl::Buffer, 2>> buffers;  // By stream.
        std::size_t current = 0;                           // The buffer of each pair that was last written.
        // For each kernel and set of features, a program for each group of four streams.
        std::map<std::pair<Kernel, std::uint32_t>, std::vector<const gl::Program*>> programs;
    };

    void run_job(std::span<const std::uint32_t> table, const Job& job, Kernel kernel);

    std::shared_ptr<GlContext> gl_;
    int threads_;
    std::vector<EmitterState> emitters_;
    std::set<std::shared_ptr<const gl::Program>> programs_;  // All that have been used since configure().
    std::span<const std::uint32_t> assets_;
    gl::Buffer asset_buffer_;
    gl::Buffer fluid_node_buffer_;
    gl::Buffer fluid_look_buffer_;
    gl::Table table_;
};

}  // namespace mote
