#include "layers/depth_order.hpp"

namespace mote {

void DepthOrder::prepare(const LayerInput& input) {
    Backend& backend = input.simulation.backend();
    const Capabilities::DepthOrder offered = backend.capabilities().depth_order;
    backend_order_ = offered == Capabilities::DepthOrder::sorted ? backend.sort_by_depth(input.list, input.view) : 0;
    if (backend_order_ == 0 && keys_.size() != input.simulation.layout().slots) {
        keys_.assign(input.simulation.layout().slots, 0);
        fence_.reset();
    }
    has_keys_ = offered == Capabilities::DepthOrder::keys;
    if (has_keys_) {
        backend.depth_keys(input.list, input.view, keys_);
    }
}

GLuint DepthOrder::finish(const GlDraw& draw) {
    if (backend_order_ != 0) {
        return backend_order_;
    }
    if (!has_keys_) {
        read_back_keys(draw);
    }
    const std::span<const std::uint32_t> order = sort_.sort<3>(draw.list.live_slots(), [&](const auto& add) {
        for (const Job& job : draw.list.jobs) {
            for (const SlotRange& range : job.live) {
                const std::uint32_t first = job.base + range.first;
                for (std::uint32_t number = first; number < first + range.count; ++number) {
                    add(keys_[number], number);
                }
            }
        }
    });
    order_.replace(order.data(), order.size_bytes());
    return order_;
}

// Reads the pending keys from GL, waiting for them if they are not finished.
void DepthOrder::collect_keys() {
    for (const SlotRange& range : pending_) {
        key_buffer_.read(range.first * sizeof(std::uint32_t), &keys_[range.first], range.count * sizeof(std::uint32_t));
    }
    fence_.reset();
}

// Computes the keys with a shader. The first draw waits for them, and so does every draw that needs an exact order.
// Other draws sort by the latest keys that GL has finished, and do not wait.
void DepthOrder::read_back_keys(const GlDraw& draw) {
    static const gl::ProgramSource source{.vertex = gl::include({"depth_keys.vert"}), .captured = {"mote_key"}};
    const bool must_wait = !fence_;
    if (fence_ && glClientWaitSync(fence_.get(), GL_SYNC_FLUSH_COMMANDS_BIT, 0) == GL_TIMEOUT_EXPIRED) {
        return;
    }
    if (fence_) {
        collect_keys();
    }
    key_buffer_.reserve(keys_.size() * sizeof(std::uint32_t), GL_STREAM_READ);
    pending_.clear();
    for (const Job& job : draw.list.jobs) {
        draw.particles.for_each_range(job, draw.use(source, job.features), 0, [&](const SlotRange& range) {
            gl::capture_into(key_buffer_, job.base + range.first, range.count, sizeof(std::uint32_t));
            pending_.push_back({job.base + range.first, range.count});
        });
    }
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
    if (must_wait) {
        collect_keys();
    }
    if (!draw.exact_order) {
        fence_.reset(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    }
}

}  // namespace mote
