// Measures the processor's peak rate of SIMD arithmetic.
#include <benchmark/benchmark.h>

#include "arithmetic.hpp"
#include "base/workers.hpp"
#include "timing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/peak.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mote::bench::HWY_NAMESPACE {

// Runs twelve independent chains of operations, so that latency is not the limit. Returns the number of scalar
// operations.
double run_arithmetic_chains(float one) {
    namespace hn = hwy::HWY_NAMESPACE;
    constexpr int rounds = 200'000;
    const hn::CappedTag<float, 16> tag;
    const auto x = hn::Set(tag, one);
    const auto start = [&](int i) HWY_ATTR { return hn::Iota(tag, static_cast<float>(i)); };
    auto a = start(1), b = start(2), c = start(3), d = start(4), e = start(5), f = start(6), g = start(7), h = start(8),
         i = start(9), j = start(10), k = start(11), l = start(12);
    for (int round = 0; round < rounds; ++round) {
        a = hn::Mul(a, x), b = hn::Mul(b, x), c = hn::Mul(c, x), d = hn::Mul(d, x), e = hn::Mul(e, x),
        f = hn::Mul(f, x);
        g = hn::Add(g, x), h = hn::Add(h, x), i = hn::Add(i, x), j = hn::Add(j, x), k = hn::Add(k, x),
        l = hn::Add(l, x);
    }
    float sum = 0;
    for (const auto& chain : {a, b, c, d, e, f, g, h, i, j, k, l}) {
        sum += hn::GetLane(hn::SumOfLanes(tag, chain));
    }
    benchmark::DoNotOptimize(sum);
    return 12.0 * rounds * static_cast<double>(hn::Lanes(tag));
}

}  // namespace mote::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote::bench {

HWY_EXPORT(run_arithmetic_chains);

double peak_operations(int threads) {
    Workers workers(threads);
    const volatile float one = 1;
    const double each = HWY_DYNAMIC_DISPATCH(run_arithmetic_chains)(one);
    const std::size_t tasks = 40 * workers.size();
    return each * static_cast<double>(tasks) / measure_seconds([&] {
               workers.run(tasks, tasks, [&](std::size_t /*task*/, std::size_t /*worker*/) {
                   HWY_DYNAMIC_DISPATCH(run_arithmetic_chains)(one);
               });
           });
}

}  // namespace mote::bench
#endif
