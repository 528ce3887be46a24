#pragma once

#include <memory>
#include <mote/effect.hpp>

namespace mote {

class Plan;

/// An effect that has been checked, with its expressions compiled and its files loaded. Systems that are made from it
/// share all of that, so making one reads no file and compiles no expression. While it lives, a Context also keeps the
/// textures that it has uploaded for any of those systems.
///
/// It is a handle: copies share one effect, which never changes. It may be made, used and destroyed on any thread, with
/// no GL context, and its systems may outlive it. System::set_effect() changes only that one system.
class PreparedEffect {
public:
    /// Throws InputError if the effect, or a file that it names, is not valid. Terrain and built-in textures are
    /// generated on at most `threads` threads, or on every core if that is 0.
    explicit PreparedEffect(Effect effect, int threads = 0);

    [[nodiscard]] const Effect& effect() const;
    /// For Mote's own use.
    [[nodiscard]] const std::shared_ptr<const Plan>& plan() const { return plan_; }

private:
    std::shared_ptr<const Plan> plan_;
};

}  // namespace mote
