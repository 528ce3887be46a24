#include <cuda_gl_interop.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "launch.hpp"
#include "memory.hpp"
#include "portable/scalar.hpp"
#include "table.hpp"
#include "uploader.hpp"

namespace mote {
namespace cuda {
namespace {

using Sharing = Heap::Sharing;
using Purpose = TablePacker::Purpose;

// Makes current the device that runs the GL context, if any does, and says why not otherwise.
std::string choose_device(bool with_gl) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        throw Error(fmt::format("there is no NVIDIA driver, or it is too old for CUDA {}", CUDART_VERSION / 1000));
    }
    check(status, "to find a GPU");
    std::string reason;
    unsigned found = 0;
    int device = 0;
    if (with_gl && cudaGLGetDevices(&found, &device, 1, cudaGLDeviceListAll) == cudaSuccess && found != 0) {
        check(cudaSetDevice(device), "to select the GPU");
    } else if (with_gl) {
        cudaGetLastError();
        reason = "OpenGL is not running on a CUDA GPU";
    }
    check(probe_kernels(), "to load Mote's kernels for this GPU");
    return reason;
}

class Fluid final : public FluidDevice {
public:
    Fluid(Heap& heap, Uploader& uploader, cudaStream_t stream, std::size_t words)
        : uploader_(uploader),
          stream_(stream),
          memory_(heap.allocate(words * sizeof(float), Sharing::device_only)),
          peaks_(heap.allocate(sizeof(records::Peaks), Sharing::device_only)) {}

    float* memory() override { return memory_->data<float>(); }

    records::Peaks run(records::FluidKernel kernel, const records::FluidTask& task) override {
        check(launch_fluid(kernel, task, peaks_->data<uint>(), stream_), "to step the fluid");
        std::array<float, 2> peaks{};
        if (records::measures(kernel)) {
            read(peaks_->data<float>(), peaks);
            clear(peaks_->data<float>(), peaks.size());
        }
        return {peaks[0], peaks[1]};
    }

    void clear(float* first, std::size_t words) override {
        check(cudaMemsetAsync(first, 0, words * sizeof(float), stream_), "to clear the fluid");
    }

    void read(const float* first, std::span<float> words) override {
        check(cudaMemcpyAsync(words.data(), first, words.size_bytes(), cudaMemcpyDeviceToHost, stream_),
              "to read the fluid");
        check(cudaStreamSynchronize(stream_), "while running");
    }

    void write(float* first, std::span<const std::byte> bytes) override { uploader_.upload(first, bytes); }

private:
    Uploader& uploader_;
    cudaStream_t stream_;
    std::unique_ptr<Block> memory_;
    std::unique_ptr<Block> peaks_;
};

class Backend final : public CudaBackend, private Scratch {
public:
    Backend(BufferMaker make_buffer, void* host_stream, const std::string& unshared)
        : stream_(host_stream), heap_(stream_, std::move(make_buffer)) {
        if (!unshared.empty()) {
            heap_.stop_sharing(unshared);
        }
    }

    [[nodiscard]] BackendStatus status() const override {
        int device = 0;
        int driver = 0;
        cudaDeviceProp properties{};
        check(cudaGetDevice(&device), "to name the GPU");
        check(cudaGetDeviceProperties(&properties, device), "to name the GPU");
        check(cudaDriverGetVersion(&driver), "to name the driver");
        return {BackendKind::cuda, "cuda", properties.name,
                fmt::format("sm_{}{}, driver for CUDA {}.{}{}", properties.major, properties.minor, driver / 1000,
                            driver % 1000 / 10, state_buffer() != 0 ? ", GL interop" : ""),
                heap_.fallback().empty() ? "" : "particles are copied to GL, because " + heap_.fallback()};
    }

    void allocate(const Layout& layout) override {
        state_ = heap_.allocate(layout.entries * sizeof(Entry), Sharing::with_gl);
        packer_.layout = layout;
    }

    void configure(std::span<const std::uint32_t> assets, int registers) override {
        heap_.reserve(assets_, assets.size_bytes(), Sharing::device_only);
        copy(assets_->data<void>(), assets.data(), assets.size_bytes(), cudaMemcpyHostToDevice);
        packer_.assets = assets;
        registers_ = registers;
    }

    std::unique_ptr<FluidDevice> make_fluid_device(std::size_t words) override {
        return std::make_unique<Fluid>(heap_, uploader_, stream_, words);
    }

    // Emitters of one depth and one variant share their launches.
    void run(const Pass& pass) override {
        for (int depth = 0; depth <= pass.jobs.back().depth; ++depth) {
            for (std::size_t variant = 0; variant < std::size(step_variants); ++variant) {
                choose(pass,
                       [&](const Job& job) { return job.depth == depth && step_variant(job.features) == variant; });
                const bool interprets = std::ranges::any_of(
                    chosen_, [](const Job* job) { return (job->features & records::HAS_EXPRESSIONS) != 0; });
                for_each_launch(pass, Purpose::step, [&](const Launch& launch, const AnyTable& table) {
                    check(launch_step(launch, table, variant, interprets ? registers_ : 0, stream_), "to step");
                });
            }
        }
    }

    void move_state(const Pass& pass) override {
        for_each_drawn(pass, [&](const Launch& launch, const AnyTable& table) {
            check(launch_move(launch, table, stream_), "to move the state");
        });
    }

    void read(std::size_t emitter, int stream, std::uint32_t first, std::span<Entry> entries) override {
        copy(entries.data(), entry(emitter, stream, first), entries.size_bytes(), cudaMemcpyDeviceToHost);
    }

    void write(std::size_t emitter, int stream, std::uint32_t first, std::span<const Entry> entries) override {
        copy(entry(emitter, stream, first), entries.data(), entries.size_bytes(), cudaMemcpyHostToDevice);
    }

    void wait() override { check(cudaStreamSynchronize(stream_), "while running"); }

    [[nodiscard]] unsigned state_buffer() const override { return state_ ? state_->buffer() : 0; }

    unsigned splat(const Pass& pass, const records::LensRecord& lens) override {
        const uint count = scalar::splat_stride(lens.width) * (lens.height + 2);
        heap_.reserve(sums_, count * sizeof(std::uint64_t), Sharing::device_only);
        heap_.reserve(overflows_, count * sizeof(std::uint64_t), Sharing::device_only);
        heap_.reserve(picture_, count * sizeof(std::uint64_t), Sharing::with_gl);
        const SplatTarget target{sums_->data<unsigned long long>(), overflows_->data<unsigned long long>()};
        for_each_drawn(pass, [&](const Launch& launch, const AnyTable& table) {
            check(launch_splat(launch, table, lens, target, stream_), "to splat");
        });
        check(launch_resolve(target, count, picture_->data<unsigned long long>(), stream_), "to resolve splats");
        return picture_->buffer();
    }

    void download(SplatImage& image) override {
        image.use_layers(1);
        copy(image.layer(0), picture_->data<void>(), image.pixels() * sizeof(std::uint64_t), cudaMemcpyDeviceToHost);
    }

    unsigned sort(const Pass& pass, const records::LensRecord& lens) override {
        heap_.reserve(keys_, packer_.layout.slots * sizeof(uint), Sharing::device_only);
        heap_.reserve(order_, packer_.layout.slots * sizeof(uint), Sharing::with_gl);
        for_each_drawn(pass, [&](const Launch& launch, const AnyTable& table) {
            check(launch_depths(launch, table, lens, keys_->data<uint>(), order_->data<uint>(), stream_),
                  "to find depths");
        });
        uint slots = 0;
        for (const Job& job : pass.jobs) {
            slots += static_cast<uint>(slot_count(job.window));
        }
        try {
            sort_by_key(keys_->data<uint>(), order_->data<uint>(), slots, *this, stream_);
        } catch (const std::exception& error) {
            throw Error(fmt::format("CUDA failed to sort: {}", error.what()));
        }
        return order_->buffer();
    }

    void release() override { heap_.unmap(); }

private:
    char* borrow(std::size_t block, std::size_t bytes) override {
        heap_.reserve(scratch_[block], bytes, Sharing::device_only);
        return scratch_[block]->data<char>();
    }

    [[nodiscard]] Entry* entry(std::size_t emitter, int stream, std::uint32_t slot) const override {
        return state_->data<Entry>() + packer_.layout.emitters[emitter].stream_offset(stream) + slot;
    }

    void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
        if (bytes != 0) {
            check(cudaMemcpyAsync(to, from, bytes, kind, stream_), "to copy");
            wait();
        }
    }

    template <class Chosen>
    void choose(const Pass& pass, Chosen chosen) {
        chosen_.clear();
        for (const Job& job : pass.jobs) {
            if (chosen(job)) {
                chosen_.push_back(&job);
            }
        }
    }

    // Calls enqueue(launch, table) for each table of the chosen jobs.
    template <class Enqueue>
    void for_each_launch(const Pass& pass, Purpose purpose, Enqueue enqueue) {
        for (const Table& table : packer_.pack(pass, chosen_, purpose)) {
            const Launch launch{state_->data<uint4>(), assets_->data<uint>(), pass.fluid.nodes, pass.fluid.looks,
                                table.ranges_at,       table.range_count,     table.blocks};
            if (table.fits_in_arguments()) {
                std::ranges::copy(table.words, arguments_.words);
                enqueue(launch, AnyTable{&arguments_, {}});
            } else {
                heap_.reserve(table_, std::span(table.words).size_bytes(), Sharing::device_only);
                uploader_.upload(table_->data<uint>(), std::as_bytes(std::span(table.words)));
                enqueue(launch, AnyTable{nullptr, {table_->data<uint>()}});
            }
        }
    }

    template <class Enqueue>
    void for_each_drawn(const Pass& pass, Enqueue enqueue) {
        choose(pass, [](const Job& /*job*/) { return true; });
        for_each_launch(pass, Purpose::draw, enqueue);
    }

    Stream stream_;
    Heap heap_;
    Uploader uploader_{stream_};
    TablePacker packer_;
    std::unique_ptr<Block> state_, assets_, table_, sums_, overflows_, picture_, keys_, order_;
    std::map<std::size_t, std::unique_ptr<Block>> scratch_;
    int registers_ = 0;
    std::vector<const Job*> chosen_;
    InlineTable arguments_{};
};

}  // namespace
}  // namespace cuda

std::unique_ptr<CudaBackend> make_cuda_backend(BufferMaker make_buffer, void* host_stream) {
    const std::string unshared = cuda::choose_device(make_buffer != nullptr);
    return std::make_unique<cuda::Backend>(std::move(make_buffer), host_stream, unshared);
}

}  // namespace mote
