#include "base/workers.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <mote/error.hpp>
#include <mote/threads.hpp>
#include <utility>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace mote {
namespace {

#if defined(__x86_64__) || defined(_M_X64)
// These are the flush-to-zero and denormals-are-zero bits of MXCSR.
constexpr std::uint64_t flush_bits = 0x8040;
std::uint64_t float_mode() { return _mm_getcsr(); }
void set_float_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
// This is the flush-to-zero bit of FPCR.
constexpr std::uint64_t flush_bits = 1U << 24U;
std::uint64_t float_mode() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
void set_float_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
constexpr std::uint64_t flush_bits = 0;
std::uint64_t float_mode() { return 0; }
void set_float_mode(std::uint64_t /*mode*/) {}
#endif

// Flushes denormal numbers to zero on this thread for as long as it lives.
class FlushDenormals {
public:
    FlushDenormals() { set_float_mode(saved_mode_ | flush_bits); }
    FlushDenormals(const FlushDenormals&) = delete;
    FlushDenormals& operator=(const FlushDenormals&) = delete;
    ~FlushDenormals() { set_float_mode(saved_mode_); }

private:
    std::uint64_t saved_mode_ = float_mode();
};

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
std::atomic<std::size_t> process_limit = no_limit;
thread_local std::size_t scoped_limit = no_limit;

std::size_t checked_limit(int threads) {
    if (threads < 0) {
        throw InputError(
            fmt::format("the number of threads cannot be {}; give a positive number, or 0 for every core", threads));
    }
    return threads == 0 ? no_limit : static_cast<std::size_t>(threads);
}

std::size_t thread_count(int threads) {
    return std::min(checked_limit(threads), static_cast<std::size_t>(tbb::info::default_concurrency()));
}

}  // namespace

void set_thread_limit(int threads) { process_limit = checked_limit(threads); }

ScopedThreadLimit::ScopedThreadLimit(int threads)
    : outer_(std::exchange(scoped_limit, std::min(scoped_limit, checked_limit(threads)))) {}
ScopedThreadLimit::~ScopedThreadLimit() { scoped_limit = outer_; }

struct Workers::Arena : tbb::task_arena {
    using tbb::task_arena::task_arena;
};

Workers::Workers(int threads)
    : size_(thread_count(threads)), arena_(std::make_unique<Arena>(static_cast<int>(size_))) {}
Workers::~Workers() = default;

void Workers::run(std::size_t tasks, std::size_t max_workers, const void* work, Call call) {
    std::atomic<std::size_t> next = 0;
    const auto run_tasks = [&](std::size_t worker) {
        const FlushDenormals flush;
        for (std::size_t task = next++; task < tasks; task = next++) {
            call(work, task, worker);
        }
    };
    const std::size_t workers = std::min({tasks, max_workers, size_, process_limit.load(), scoped_limit});
    if (workers <= 1) {
        run_tasks(0);
    } else {
        arena_->execute([&] { tbb::parallel_for(std::size_t{0}, workers, run_tasks, tbb::simple_partitioner()); });
    }
}

}  // namespace mote
