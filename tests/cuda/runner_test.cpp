// Tests the PTX interpreter: it must run the kernels in samples.cu correctly, and catch the faults planted in them.
#include <gmock/gmock.h>

#include <numeric>

#include "double/control.hpp"
#include "samples.hpp"

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class PtxRunner : public ::testing::Test {
protected:
    static constexpr unsigned size = 256;

    void SetUp() override {
        cudaStreamCreateWithFlags(&stream, 0);
        cudaMalloc(&memory, size * sizeof(unsigned));
    }

    void TearDown() override {
        cudaFree(memory);
        cudaStreamDestroy(stream);
    }

    // Runs a sample kernel on an array that holds 0, 1, 2 and so on, and returns the array. If `pointer` is not null,
    // the kernel receives it in place of the array.
    std::vector<unsigned> run(const char* kernel, int fault = 0, const ptx::LaunchShape& shape = {2, 128, 512},
                              void* pointer = nullptr) {
        std::vector<unsigned> words(size);
        std::iota(words.begin(), words.end(), 0U);
        cuda_double::activity = {};
        cudaMemcpyAsync(memory, words.data(), size * sizeof(unsigned), cudaMemcpyHostToDevice, stream);
        cudaLaunchAttribute attribute{.id = cudaLaunchAttributeCooperative};
        attribute.val.cooperative = shape.cooperative ? 1 : 0;
        const cudaLaunchConfig_t config{shape.blocks, shape.threads, shape.shared_bytes, stream, &attribute, 1};
        std::array<void*, 2> arguments{pointer != nullptr ? &pointer : &memory, &fault};
        cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(samples::find(kernel)), arguments.data());
        cudaMemcpyAsync(words.data(), memory, size * sizeof(unsigned), cudaMemcpyDeviceToHost, stream);
        cudaStreamSynchronize(stream);
        cudaGetLastError();
        return words;
    }

    // Runs a sample kernel, and returns the violations that were reported.
    template <class... Arguments>
    std::vector<std::string> faults_in(const char* kernel, int fault, const ptx::LaunchShape& shape = {2, 128, 512},
                                       Arguments... rest) {
        run(kernel, fault, shape, rest...);
        return cuda_double::take_violations();
    }

    cudaStream_t stream = nullptr;
    void* memory = nullptr;
};

std::vector<unsigned> subrange(const std::vector<unsigned>& words, int first, int count) {
    return {words.begin() + first, words.begin() + first + count};
}

auto one_fault_with(const char* text) { return ElementsAre(HasSubstr(text)); }

TEST_F(PtxRunner, BlocksShareMemoryAcrossBarriersAndShuffles) {
    const std::vector<unsigned> words = run("sum_blocks");
    EXPECT_EQ(words[0], 127 * 128 / 2);
    EXPECT_EQ(words[128], 255 * 256 / 2 - words[0]);
    EXPECT_THAT(faults_in("sum_blocks", 1), one_fault_with("a race with thread"));
    EXPECT_THAT(faults_in("sum_blocks", 2), one_fault_with("a deadlock"));
}

TEST_F(PtxRunner, LanesOfAWarpAreNotAssumedToRunInLockstep) {
    EXPECT_THAT(subrange(run("swap_pairs"), 130, 2), ElementsAre(131, 130));
    EXPECT_THAT(faults_in("swap_pairs", 1), one_fault_with("a race with thread"));
    EXPECT_THAT(faults_in("swap_pairs", 0, {2, 128, 508}), one_fault_with("beyond shared memory"));
}

TEST_F(PtxRunner, OnlyAGridBarrierOrdersBlocks) {
    const ptx::LaunchShape cooperative_shape{2, 128, 0, true};
    EXPECT_THAT(subrange(run("rotate_blocks", 0, cooperative_shape), 127, 2), ElementsAre(255, 0));
    EXPECT_EQ(cuda_double::activity.kernels["rotate_blocks"].grid_barriers, 1);
    EXPECT_THAT(faults_in("rotate_blocks", 1, cooperative_shape), one_fault_with("a race with thread"));
    EXPECT_THAT(faults_in("rotate_blocks", 2, cooperative_shape), one_fault_with("a deadlock"));
    EXPECT_THAT(faults_in("rotate_blocks", 0), one_fault_with("a trap"));
    EXPECT_THAT(faults_in("rotate_blocks", 0, {8, 32, 0, true}), one_fault_with("must fit on the device"));
}

TEST_F(PtxRunner, AtomicsRaceOnlyWithPlainAccesses) {
    EXPECT_EQ(run("count", 0, {3, 50})[0], 150);
    EXPECT_THAT(faults_in("count", 1), one_fault_with("a race with thread"));
    EXPECT_THAT(faults_in("count", 2), one_fault_with("a race with thread"));
}

TEST_F(PtxRunner, EveryAccessIsAlignedAndInLiveDeviceMemory) {
    EXPECT_THAT(subrange(run("copy_vector"), 3, 6), ElementsAre(3, 0, 1, 2, 3, 8));
    EXPECT_THAT(faults_in("copy_vector", 4), one_fault_with("misaligned access of 16 bytes"));
    std::array<uint4, 2> on_host{};
    void* freed = nullptr;
    cudaMalloc(&freed, 64);
    cudaFree(freed);
    void* on_other_device = nullptr;
    cudaSetDevice(1);
    cudaMalloc(&on_other_device, 64);
    cudaSetDevice(0);
    for (const auto& [offset, pointer] :
         {std::pair(1024, memory), {-16, memory}, {0, on_host.data()}, {0, freed}, {0, on_other_device}}) {
        EXPECT_THAT(faults_in("copy_vector", offset, {1, 1}, pointer), one_fault_with("not allocated or mapped"));
    }
    cudaFree(on_other_device);
}

// The lanes count the Collatz steps of the numbers 1 to 32. The results are the mask of those that take more than ten
// steps, the number of those, the mask of those that take as many steps as 3, the steps of 27, and whether all take
// fewer than 111. The sixth word is untouched.
TEST_F(PtxRunner, DivergedLanesReconvergeToVote) {
    const std::vector<unsigned> words = run("vote", 0, {1, 32});
    EXPECT_THAT(subrange(words, 0, 6), ElementsAre(0x7d676540, 16, 0x180004, 111, 0, 5));
}

TEST_F(PtxRunner, ApproximateInstructionsAreOffByAnUlp) {
    const auto one = std::bit_cast<unsigned>(1.0F);
    EXPECT_THAT(run("divide"), ::testing::Each(one));
    const std::vector<unsigned> approximate = run("divide", 1);
    EXPECT_THAT(approximate, ::testing::Each(::testing::AllOf(::testing::Ge(one - 3), ::testing::Le(one + 2))));
    EXPECT_LT(std::ranges::min(approximate), one);
    EXPECT_GT(std::ranges::max(approximate), one);
}

TEST_F(PtxRunner, AKernelThatNeverEndsIsAFault) {
    EXPECT_THAT(faults_in("spin", 0, {1, 1}), one_fault_with("it does not end"));
}

TEST_F(PtxRunner, CountsMemoryAccessesAndAtomicWaits) {
    for (const int chained : {0, 1}) {
        run("add_twice", chained, {2, 50});
        const ptx::Counts& counts = cuda_double::activity.kernels["add_twice"];
        EXPECT_EQ(counts.launches, 1);
        EXPECT_EQ(counts.global_loads, 0);
        EXPECT_EQ(counts.global_stores, 100);
        EXPECT_EQ(counts.global_atomics, 200);
        EXPECT_EQ(counts.max_atomics_per_thread, 2);
        EXPECT_EQ(counts.atomic_waits, chained != 0 ? 200 : 100);
        EXPECT_EQ(cuda_double::activity.host_copies, 2);
        EXPECT_EQ(cuda_double::activity.host_waits, 3);
    }
}

TEST(Ptx, InstructionsAreCountedForEachThreadThatRunsThem) {
    ptx::Library library;
    library.add(R"(.entry k() { .reg .pred %p<2>; .reg .b32 %r<2>;
        mov.u32 %r1, %tid.x; setp.lt.u32 %p1, %r1, 10; @%p1 bra END; add.s32 %r1, %r1, 1;
        END: ret; })");
    ptx::GlobalMemory memory(1 << 20);
    EXPECT_EQ(ptx::launch(library.kernel("k"), {1, 40}, {}, memory).instructions, 4 * 40 + 30);
}

TEST(Ptx, UnknownInstructionsAndOperandsAreErrors) {
    for (const char* statement :
         {"tanh.approx.f32 %r1, %r1", "add.rz.f32 %r1, %r1, %r1", "add.f64 %r1, %r1, %r1", "add.cc.u32 %r1, %r1, 1",
          "ld.local.u32 %r1, [%r1]", "mov.u32 %r1, %clock", ".local .b8 stack[16]", "bar.arrive 0, 32",
          "redux.sync.add.s32 %r1, %r1, -1", "atom.global.add.f32 %r1, [%r1], %r1"}) {
        ptx::Library library;
        library.add(std::string(".entry k() { .reg .b32 %r<2>; ") + statement + "; }");
        EXPECT_THAT([&] { library.kernel("k"); }, ::testing::ThrowsMessage<ptx::Fault>(HasSubstr("unknown")))
            << statement;
    }
}

}  // namespace
