#include <cuda_gl_interop.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "launch.hpp"
#include "memory.hpp"
#include "portable/scalar.hpp"

namespace mote {
namespace cuda {
namespace {

using Sharing = Heap::Sharing;

// A table of more parcels than this is copied instead.
constexpr std::size_t most_parcels = 8;

Variant variant_of(const Job& job) {
    return (job.features & records::HAS_EXPRESSIONS) != 0  ? Variant::expressions
           : (job.features & ~records::LEAN_FEATURES) != 0 ? Variant::full
                                                           : Variant::lean;
}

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

// A copy from pageable memory is staged before the call returns, so only reading waits.
class Fluid final : public FluidDevice {
public:
    Fluid(Heap& heap, cudaStream_t stream, std::size_t words)
        : stream_(stream),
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

    void write(float* first, std::span<const std::byte> bytes) override {
        check(cudaMemcpyAsync(first, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream_),
              "to write the fluid");
    }

private:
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
        layout_ = layout;
    }

    void configure(std::span<const std::uint32_t> assets, int registers) override {
        heap_.reserve(assets_, assets.size_bytes(), Sharing::device_only);
        copy(assets_->data<void>(), assets.data(), assets.size_bytes(), cudaMemcpyHostToDevice);
        registers_ = registers;
    }

    std::unique_ptr<FluidDevice> make_fluid_device(std::size_t words) override {
        return std::make_unique<Fluid>(heap_, stream_, words);
    }

    // One launch for each depth of sub-emitter and kernel variant, however many emitters there are.
    void run(const Pass& pass) override {
        begin(pass);
        for (int depth = 0; depth <= pass.jobs.back().depth; ++depth) {
            for (const Variant variant : {Variant::lean, Variant::full, Variant::expressions}) {
                const Launch launch = list(pass, &Job::changing, [&](const Job& job) {
                    return job.depth == depth && variant_of(job) == variant;
                });
                if (launch.blocks != 0) {
                    launches_.emplace_back(launch, variant);
                }
            }
        }
        if (launches_.size() == 1 && launches_[0].second == Variant::lean && words_.size() <= Parcel::capacity) {
            check(launch_step(bound(launches_[0].first), parcel(0), stream_), "to step");
            return;
        }
        upload();
        for (const auto& [launch, variant] : launches_) {
            check(launch_step(bound(launch), variant, registers_, stream_), "to step");
        }
    }

    void move_state(const Pass& pass) override {
        const Launch launch = list_all(pass);
        if (words_.size() > Parcel::capacity) {
            throw Error("the floor is measured on effects with few emitters");
        }
        check(launch_move(bound(launch), parcel(0), stream_), "to move the state");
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
        const Launch launch = list_all(pass);
        upload();
        const SplatTarget target{sums_->data<unsigned long long>(), overflows_->data<unsigned long long>()};
        check(launch_splat(bound(launch), lens, target, stream_), "to splat");
        check(launch_resolve(target, count, picture_->data<unsigned long long>(), stream_), "to resolve splats");
        return picture_->buffer();
    }

    void download(SplatImage& image) override {
        image.use_layers(1);
        copy(image.layer(0), picture_->data<void>(), image.pixels() * sizeof(std::uint64_t), cudaMemcpyDeviceToHost);
    }

    unsigned sort(const Pass& pass, const records::LensRecord& lens) override {
        heap_.reserve(keys_, layout_.slots * sizeof(uint), Sharing::device_only);
        heap_.reserve(order_, layout_.slots * sizeof(uint), Sharing::with_gl);
        const Launch launch = list_all(pass);
        upload();
        check(launch_depths(bound(launch), lens, keys_->data<uint>(), order_->data<uint>(), stream_), "to find depths");
        try {
            sort_by_key(keys_->data<uint>(), order_->data<uint>(), listed_slots_, *this, stream_);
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
        return state_->data<Entry>() + layout_.emitters[emitter].stream_offset(stream) + slot;
    }

    void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
        if (bytes != 0) {
            check(cudaMemcpyAsync(to, from, bytes, kind, stream_), "to copy");
            wait();
        }
    }

    void begin(const Pass& pass) {
        words_.assign(pass.table.begin(), pass.table.end());
        launches_.clear();
    }

    // Appends the chosen jobs' ranges to the table.
    template <class Chosen>
    Launch list(const Pass& pass, Window Job::*window, Chosen chosen) {
        const auto place = [&](std::size_t emitter) {
            const EmitterLayout& layout = layout_.emitters[emitter];
            return Place{static_cast<uint>(layout.offset / place_unit), layout.stride, layout.streams};
        };
        Launch launch{
            .nodes = pass.fluid.nodes, .looks = pass.fluid.looks, .ranges_at = static_cast<uint>(words_.size())};
        listed_slots_ = 0;
        for (const Job& job : pass.jobs) {
            for (const SlotRange& slots : job.*window) {
                if (slots.count != 0 && chosen(job)) {
                    const Range range{launch.blocks, slots.first,        slots.count,
                                      listed_slots_, job.base,           job.emitter_at,
                                      job.scene_at,  place(job.emitter), place(layout_.emitters[job.emitter].parent)};
                    const auto words = std::bit_cast<std::array<uint, records::word_count<Range>>>(range);
                    words_.insert(words_.end(), words.begin(), words.end());
                    ++launch.range_count;
                    launch.blocks += (slots.count + block_threads - 1) / block_threads;
                    listed_slots_ += slots.count;
                }
            }
        }
        return launch;
    }

    Launch list_all(const Pass& pass) {
        begin(pass);
        return list(pass, &Job::window, [](const Job& /*job*/) { return true; });
    }

    [[nodiscard]] Launch bound(Launch launch) const {
        launch.state = state_->data<uint4>();
        launch.table = table_ ? table_->data<uint>() : nullptr;
        launch.assets = assets_->data<uint>();
        return launch;
    }

    [[nodiscard]] uint parcel_size(std::size_t first) const {
        return static_cast<uint>(std::min<std::size_t>(Parcel::capacity, words_.size() - first));
    }

    const Parcel& parcel(std::size_t first) {
        std::copy_n(&words_[first], parcel_size(first), parcel_.words);
        return parcel_;
    }

    // Kernel arguments are the one way to the device that never waits for it and needs no buffer kept alive.
    void upload() {
        heap_.reserve(table_, std::max(words_.size(), std::size_t{4} * Parcel::capacity) * sizeof(uint),
                      Sharing::device_only);
        if (words_.size() > most_parcels * Parcel::capacity) {
            check(cudaMemcpyAsync(table_->data<void>(), words_.data(), words_.size() * sizeof(uint),
                                  cudaMemcpyHostToDevice, stream_),
                  "to upload");
            return;
        }
        for (std::size_t first = 0; first < words_.size(); first += Parcel::capacity) {
            check(launch_unpack(parcel(first), parcel_size(first), table_->data<uint>() + first, stream_), "to upload");
        }
    }

    Stream stream_;
    Heap heap_;
    Layout layout_;
    std::unique_ptr<Block> state_, assets_, table_, sums_, overflows_, picture_, keys_, order_;
    std::map<std::size_t, std::unique_ptr<Block>> scratch_;
    int registers_ = 0;
    std::vector<uint> words_;
    std::vector<std::pair<Launch, Variant>> launches_;
    uint listed_slots_ = 0;
    Parcel parcel_{};
};

}  // namespace
}  // namespace cuda

std::unique_ptr<CudaBackend> make_cuda_backend(BufferMaker make_buffer, void* host_stream) {
    const std::string unshared = cuda::choose_device(make_buffer != nullptr);
    return std::make_unique<cuda::Backend>(std::move(make_buffer), host_stream, unshared);
}

}  // namespace mote
