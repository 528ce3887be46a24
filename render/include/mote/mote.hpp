// All of Mote.
#pragma once

#include <mote/bake.hpp>
#include <mote/context.hpp>
#include <mote/fields.hpp>
#include <mote/files.hpp>
#include <mote/renderer.hpp>
#include <mote/scene.hpp>
#include <mote/system.hpp>

namespace mote {

/// `automatic` takes CUDA if the system is large and CUDA works, else `gl` if the context runs on a GPU that is
/// not a Mac's, else `cpu`. A
/// backend that is named and cannot run is an Error. `gl` needs a context, and `cuda` shares its buffers with one.
System create_system(Effect effect, const SystemOptions& options = {}, const std::optional<Context>& context = {});
/// Does the same with an effect that is already prepared, which is far quicker.
System create_system(const PreparedEffect& effect, const SystemOptions& options = {},
                     const std::optional<Context>& context = {});

/// Moves a running system, with its particles, to another backend. If that fails it stays where it was.
void switch_backend(System& system, const SystemOptions& options, const std::optional<Context>& context = {});

/// What a backend would run on. Throws Error with the reason if it cannot run.
BackendStatus probe_backend(const SystemOptions& options, const std::optional<Context>& context = {});

}  // namespace mote
