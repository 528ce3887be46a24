// What the tests can see of the CUDA double, and do to it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cuda_runtime_api.h"

namespace cuda_double {

/// How often each function has been called; kernel launches count as "launch".
inline std::map<std::string, int> calls;
/// Errors that these functions return instead of working.
inline std::map<std::string, cudaError_t> faults;
inline std::size_t memory_limit = std::size_t{1} << 30U;

/// The rules that have been broken since the last call.
std::vector<std::string> take_violations();
/// Allocations, registrations and streams that exist.
std::size_t live_resources();

}  // namespace cuda_double
