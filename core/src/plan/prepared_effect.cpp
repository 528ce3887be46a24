#include <mote/prepared_effect.hpp>

#include "plan/plan.hpp"

namespace mote {

PreparedEffect::PreparedEffect(Effect effect) : plan_(std::make_shared<const Plan>(std::move(effect))) {}

const Effect& PreparedEffect::effect() const { return plan_->effect; }

}  // namespace mote
