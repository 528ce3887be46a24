#include "dropped_births.hpp"

#include <fmt/format.h>

#include "setup.hpp"

namespace mote::app {

void report_dropped_births(const std::string& name, const Effect& effect, std::span<const std::uint64_t> dropped) {
    for (std::size_t i = 0; i < dropped.size(); ++i) {
        if (const std::string& emitter = effect.emitters.at(i).name; dropped[i] != 0) {
            fmt::print(stderr, "mote: {}: emitter {} was full, and dropped {} birth{}; raise its capacity\n", name,
                       emitter.empty() ? std::to_string(i) : fmt::format("'{}'", emitter),
                       format_count(static_cast<std::int64_t>(dropped[i])), dropped[i] == 1 ? "" : "s");
        }
    }
}

void report_dropped_births(const Arguments& arguments, std::span<System* const> scene) {
    for (std::size_t i = 0; i < scene.size(); ++i) {
        std::vector<std::uint64_t> dropped;
        for (const EmitterStatistics& emitter : scene[i]->statistics()) {
            dropped.push_back(emitter.dropped);
        }
        report_dropped_births(arguments.effects.at(i).name, scene[i]->effect(), dropped);
    }
}

}  // namespace mote::app
