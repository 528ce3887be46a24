// Includes all of Mote's C++ interface, and declares the functions that choose among the CPU and GPU backends.
#pragma once

#include <mote/bake.hpp>
#include <mote/context.hpp>
#include <mote/fields.hpp>
#include <mote/files.hpp>
#include <mote/memory.hpp>
#include <mote/renderer.hpp>
#include <mote/scene.hpp>
#include <mote/system.hpp>
#include <mote/threads.hpp>

namespace mote {

/// Makes a system on the backend that `options` names. `automatic` takes `cuda` if the effect's capacity is at least
/// SystemOptions::cuda_from and CUDA works; otherwise `gl` if there is a context on a GPU, except on macOS; and
/// otherwise `cpu`.
/// The `gl` backend needs `context`, and `cuda` uses it, if given, to share its buffers with GL. The context must be
/// current, and a system on either backend keeps a reference to it.
/// Throws InputError if the effect or the options are invalid, and Error if a backend that was named cannot run.
System create_system(Effect effect, const SystemOptions& options = {}, const std::optional<Context>& context = {});
/// Makes a system in the same way from a prepared effect, which is far quicker. The system shares the effect's data,
/// and may outlive `effect`.
System create_system(const PreparedEffect& effect, const SystemOptions& options = {},
                     const std::optional<Context>& context = {});

/// Moves a running system, with its particles and fluid, to the backend that create_system() would choose. Of the
/// options, only `backend`, `threads`, `cuda_from` and `cuda_stream` are used. Buffers, pointers and arrays that were
/// taken from the system become invalid. If this throws, the system stays on its old backend.
void switch_backend(System& system, const SystemOptions& options, const std::optional<Context>& context = {});

/// Starts a backend briefly, and reports what it would run on. `automatic` chooses as it would for a large system.
/// Throws Error, with the reason, if the backend cannot run.
BackendStatus probe_backend(const SystemOptions& options, const std::optional<Context>& context = {});

}  // namespace mote
