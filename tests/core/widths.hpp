#pragma once

#include <hwy/targets.h>

#include "support/support.hpp"

namespace mote::test {

/// Expects `holds` to return true with each SIMD instruction set that the processor has.
inline void at_every_width(const std::function<bool()>& holds) {
    const std::int64_t supported = hwy::SupportedTargets();
    for (const std::int64_t target : {HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_NEON, HWY_STATIC_TARGET}) {
        if ((supported & target) != 0) {
            hwy::SetSupportedTargetsForTest(target);
            EXPECT_TRUE(holds()) << hwy::TargetName(target);
        }
    }
    hwy::SetSupportedTargetsForTest(0);
}

}  // namespace mote::test
