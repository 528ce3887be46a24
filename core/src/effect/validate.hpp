// Validation of effects, and of the values that a host passes in.
#pragma once

#include <mote/effect.hpp>

namespace mote {

/// The value of an effect file's `version` key.
inline constexpr std::int64_t format_version = 1;

/// Throws InputError at the first value that is out of range or conflicts with another. The effect is not changed; the
/// reference is mutable only because fields_of() needs that. Expressions and files are checked when a Plan is built.
void validate(Effect& effect);

/// Throws InputError unless the effect has a parameter that can take this value.
void check_parameter(const Effect& effect, const std::string& name, const Parameter& value);

/// Throws an InputError that names `what` unless every number is from -1e9 to 1e9.
void check_argument(std::string_view what, double value);
void check_argument(std::string_view what, const Vec3& value);

}  // namespace mote
