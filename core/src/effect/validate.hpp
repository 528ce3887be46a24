#pragma once

#include <mote/effect.hpp>

namespace mote {

inline constexpr std::int64_t format_version = 1;

/// Throws InputError at the first value that is out of range or at odds with another. It changes nothing; the
/// reference is mutable because field descriptions are. Expressions and files are checked by make_plan().
void validate(Effect& effect);

/// Throws InputError unless the effect has a parameter that can take this value.
void check_parameter(const Effect& effect, const std::string& name, const Parameter& value);

/// Throws InputError unless the number is finite and within what effects allow.
void check_argument(std::string_view what, double value);
void check_argument(std::string_view what, const Vec3& value);

}  // namespace mote
