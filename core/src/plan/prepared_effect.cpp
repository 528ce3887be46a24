#include <mote/prepared_effect.hpp>

#include "base/workers.hpp"
#include "plan/plan.hpp"

namespace mote {

PreparedEffect::PreparedEffect(Effect effect, int threads) {
    const ScopedThreadLimit limit(threads);
    plan_ = std::make_shared<const Plan>(std::move(effect));
}

const Effect& PreparedEffect::effect() const { return plan_->effect; }

}  // namespace mote
