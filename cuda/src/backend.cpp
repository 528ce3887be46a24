// The CUDA implementation of Backend. It owns a system's device buffers, and turns passes and draws into launches.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fluid_kernels.hpp"
#include "portable/scalar.hpp"
#include "scratch_buffer.hpp"
#include "splat_buffers.hpp"
#include "table.hpp"

namespace mote {
namespace cuda {
namespace {

using Sharing = DeviceAllocator::Sharing;
using Purpose = TablePacker::Purpose;

class CudaBackend final : public Backend, private SortStorage {
public:
    explicit CudaBackend(std::shared_ptr<InteropStream> interop) : allocator_(std::move(interop)) {}

    [[nodiscard]] BackendStatus status() const override {
        int driver = 0;
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, device_), "to name the GPU");
        check(cudaDriverGetVersion(&driver), "to name the driver");
        return {BackendKind::cuda, "cuda", properties.name,
                fmt::format("sm_{}{}, driver for CUDA {}.{}{}", properties.major, properties.minor, driver / 1000,
                            driver % 1000 / 10, state_buffer() != 0 ? ", GL interop" : ""),
                allocator_.fallback_reason().empty()
                    ? ""
                    : "particles are copied to GL, because " + allocator_.fallback_reason()};
    }

    [[nodiscard]] Capabilities capabilities() const override {
        const bool shared = state_buffer() != 0;
        return {.gl_streams = shared, .device_streams = true, .splats = true, .sorts = shared};
    }

    void check_usable() const override {
        if (state_buffer() != 0) {
            allocator_.interop->gl.check_current();
        }
    }

    void allocate(const Layout& layout) override {
        const DeviceGuard guard(device_);
        state_ = allocator_.allocate(layout.entries * sizeof(StreamEntry), Sharing::with_gl);
        packer_.layout = layout;
    }

    void configure(std::span<const std::uint32_t> assets, int registers) override {
        const DeviceGuard guard(device_);
        packer_.assets = assets;
        registers_ = registers;
        allocator_.reserve(assets_, assets.size_bytes(), Sharing::device_only);
        copy_and_wait(assets_->data<void>(), assets.data(), assets.size_bytes(), cudaMemcpyHostToDevice, stream_);
    }

    std::unique_ptr<ScratchBuffer> make_scratch_buffer(std::size_t words) override {
        const DeviceGuard guard(device_);
        return cuda::make_scratch_buffer(allocator_, uploader_, words);
    }

    std::unique_ptr<FluidKernels> make_fluid_kernels() override {
        const DeviceGuard guard(device_);
        return cuda::make_fluid_kernels(allocator_);
    }

    void run(const Pass& pass) override {
        const DeviceGuard guard(device_);
        for (const Phase& phase : pass.phases) {
            switch (phase.kernel) {
                case Kernel::step: step(pass, phase.jobs); break;
                case Kernel::move_state: move_state({pass.table, phase.jobs}); break;
            }
        }
    }

    void read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) override {
        const DeviceGuard guard(device_);
        copy_and_wait(entries.data(), entry_address(emitter, stream, first), entries.size_bytes(),
                      cudaMemcpyDeviceToHost, stream_);
    }

    void write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) override {
        const DeviceGuard guard(device_);
        copy_and_wait(entry_address(emitter, stream, first), entries.data(), entries.size_bytes(),
                      cudaMemcpyHostToDevice, stream_);
    }

    void wait() override { check(cudaStreamSynchronize(stream_), "while running"); }

    [[nodiscard]] BufferPlace gl_stream(std::size_t emitter, int stream) const override {
        const EmitterLayout& layout = packer_.layout.emitters[emitter];
        return {layout.has(stream) ? state_buffer() : 0, layout.stream_offset(stream) * sizeof(StreamEntry)};
    }

    unsigned splat(const JobList& list, const records::ViewUniforms& view, SplatImage& /*image*/) override {
        const DeviceGuard guard(device_);
        const SplatTarget target = splats_.begin_frame(allocator_, view);
        launch_for_draw(list, [&](const LaunchParams& launch, const AnyTable& table) {
            check(launch_splat(launch, table, view, target, stream_), "to splat");
        });
        check(launch_resolve(view, target, splats_.resolved->data<unsigned long long>(), stream_), "to resolve splats");
        return splats_.resolved->gl_buffer();
    }

    void read_splats(SplatImage& image) override {
        const DeviceGuard guard(device_);
        image.use_accumulators(1);
        copy_and_wait(image.accumulator(0).pixels(), splats_.resolved->data<void>(),
                      image.pixels() * sizeof(std::uint64_t), cudaMemcpyDeviceToHost, stream_);
    }

    unsigned sort_by_depth(const JobList& list, const records::ViewUniforms& view) override {
        const DeviceGuard guard(device_);
        sort_capacity_ = 0;
        for (const Job& job : list.jobs) {
            sort_capacity_ += packer_.layout.emitters[job.emitter].capacity;
        }
        allocator_.reserve(keys_, sort_capacity_ * sizeof(uint), Sharing::device_only);
        allocator_.reserve(order_, sort_capacity_ * sizeof(uint), Sharing::with_gl);
        launch_for_draw(list, [&](const LaunchParams& launch, const AnyTable& table) {
            check(launch_depths(launch, table, view, keys_->data<uint>(), order_->data<uint>(), stream_),
                  "to find depths");
        });
        try {
            sort_by_key(keys_->data<uint>(), order_->data<uint>(), static_cast<uint>(list.live_slots()), *this,
                        stream_);
        } catch (const std::exception& error) {
            throw Error(fmt::format("CUDA failed to sort: {}", error.what()));
        }
        return order_->gl_buffer();
    }

    double seconds_taken(const std::function<void()>& work) override {
        const DeviceGuard guard(device_);
        const Event start = make_event(cudaEventDefault);
        const Event end = make_event(cudaEventDefault);
        check(cudaEventRecord(start.get(), stream_), "to time kernels");
        work();
        check(cudaEventRecord(end.get(), stream_), "to time kernels");
        wait();
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "to time kernels");
        return milliseconds / 1000.0;
    }

    const StreamEntry* lend_device_stream(std::size_t emitter, int stream) override {
        const DeviceGuard guard(device_);
        StreamEntry* const first = entry_address(emitter, stream, 0);
        allocator_.usage.host_access = InteropUsage::HostAccess::cuda;
        return first;
    }

    void lend_to_gl() override {
        release_to_gl();
        allocator_.usage.host_access = InteropUsage::HostAccess::gl;
    }

    void release_to_gl() override {
        const DeviceGuard guard(device_);
        allocator_.usage.host_access = InteropUsage::HostAccess::none;
        allocator_.interop->unmap();
    }

    void begin_batch() noexcept override { allocator_.interop->mark_used(allocator_.usage); }

private:
    [[nodiscard]] unsigned state_buffer() const { return state_ ? state_->gl_buffer() : 0; }

    // Thrust's first allocation holds a second copy of the keys and values, and a little more. Reserving enough for a
    // full system from the start means that a system that is filling up never waits for a smaller buffer to be freed.
    char* temporary_storage(std::size_t index, std::size_t bytes) override {
        const std::size_t bytes_when_full = index == 0 ? 3 * sizeof(uint) * sort_capacity_ + (256U << 10U) : 0;
        allocator_.reserve(sort_storage_[index], std::max(bytes, bytes_when_full), Sharing::device_only);
        return sort_storage_[index]->data<char>();
    }

    [[nodiscard]] StreamEntry* entry_address(std::size_t emitter, int stream, std::uint32_t slot) const {
        return state_->data<StreamEntry>() + packer_.layout.emitters[emitter].stream_offset(stream) + slot;
    }

    // Launches the step kernel. Jobs that need the same variant of the kernel share launches.
    void step(const Pass& pass, std::span<const Job> jobs) {
        std::ranges::for_each(jobs_by_variant_, [](std::vector<const Job*>& group) { group.clear(); });
        for (const Job& job : jobs) {
            jobs_by_variant_.at(step_variant(job.features)).push_back(&job);
        }
        for (std::size_t variant = 0; variant < jobs_by_variant_.size(); ++variant) {
            const bool has_expressions = std::ranges::any_of(jobs_by_variant_[variant], [](const Job* job) {
                return (job->features & records::HAS_EXPRESSIONS) != 0;
            });
            launch_each(packer_.pack(pass.table, jobs_by_variant_[variant], Purpose::step), pass.fluid,
                        [&](const LaunchParams& launch, const AnyTable& table) {
                            check(launch_step(launch, table, variant, has_expressions ? registers_ : 0, stream_),
                                  "to step");
                        });
        }
    }

    void move_state(const JobList& list) {
        launch_for_draw(list, [&](const LaunchParams& launch, const AnyTable& table) {
            check(launch_move(launch, table, stream_), "to move the state");
        });
    }

    // Calls enqueue(launch, table) for each table. One that is too large for the arguments is uploaded first.
    template <class Enqueue>
    void launch_each(std::span<const Table> tables, const records::FluidNodes& fluid, Enqueue enqueue) {
        for (const Table& table : tables) {
            const LaunchParams launch{state_->data<uint4>(), assets_->data<uint>(), fluid.nodes, fluid.heat_and_light,
                                      table.ranges_at,       table.range_count,     table.blocks};
            if (table.fits_in_arguments()) {
                std::ranges::copy(table.words, arguments_.words);
                enqueue(launch, AnyTable{&arguments_, {}});
            } else {
                allocator_.reserve(table_, std::span(table.words).size_bytes(), Sharing::device_only);
                uploader_.upload(table_->data<uint>(), std::as_bytes(std::span(table.words)));
                enqueue(launch, AnyTable{nullptr, {table_->data<uint>()}});
            }
        }
    }

    // Packs the jobs' live slots into tables without forces or births, and calls enqueue(launch, table) for each.
    template <class Enqueue>
    void launch_for_draw(const JobList& list, Enqueue enqueue) {
        std::vector<const Job*>& all = jobs_by_variant_[0];
        all.clear();
        std::ranges::transform(list.jobs, std::back_inserter(all), [](const Job& job) { return &job; });
        launch_each(packer_.pack(list.table, all, Purpose::draw), {}, enqueue);
    }

    DeviceAllocator allocator_;
    const int device_ = allocator_.interop->device;
    const cudaStream_t stream_ = allocator_.interop->stream;
    Uploader uploader_{stream_};
    TablePacker packer_;
    std::unique_ptr<DeviceBuffer> state_;  // Every emitter's streams.
    std::unique_ptr<DeviceBuffer> assets_;
    std::unique_ptr<DeviceBuffer> table_;  // A table that is too large for a kernel's arguments.
    SplatBuffers splats_;
    std::unique_ptr<DeviceBuffer> keys_, order_;  // The depth sort's keys and values.
    std::map<std::size_t, std::unique_ptr<DeviceBuffer>> sort_storage_;
    std::size_t sort_capacity_ = 0;  // The slots that the sorted emitters have when they are full.
    int registers_ = 0;              // The most expression registers that any of the plan's programs needs.
    // The jobs being launched. The lists are members to avoid allocation, and draws reuse the first.
    std::array<std::vector<const Job*>, std::size(step_variants)> jobs_by_variant_;
    InlineConstants arguments_{};
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend(const GlLink& gl, void* host_stream) {
    return std::make_unique<cuda::CudaBackend>(cuda::InteropStream::find_or_create(gl, host_stream));
}

std::optional<int> current_cuda_device() {
    int device = 0;
    if (cudaGetDevice(&device) != cudaSuccess) {
        cudaGetLastError();
        return std::nullopt;
    }
    return device;
}

}  // namespace mote
