// The built-in effects, whose TOML files are embedded in the library.
#include <fmt/ranges.h>

#include <algorithm>
#include <mote/effect.hpp>

#include "base/diagnostics.hpp"
#include "base/embedded.hpp"

namespace mote {

const std::vector<Preset>& presets() {
    static const std::vector<Preset> all = [] {
        constexpr std::string_view extension = ".toml";
        std::vector<Preset> list;
        for (const EmbeddedFile& file : preset_files()) {
            if (file.name.ends_with(extension)) {
                // A preset's first line is "# " followed by its summary.
                list.push_back({file.name.substr(0, file.name.size() - extension.size()),
                                file.bytes.substr(2, file.bytes.find('\n') - 2), file.bytes});
            }
        }
        return list;
    }();
    return all;
}

const Preset& find_preset(std::string_view name) {
    const auto found = std::ranges::find(presets(), name, &Preset::name);
    if (found == presets().end()) {
        std::vector<std::string_view> names;
        std::ranges::transform(presets(), std::back_inserter(names), &Preset::name);
        const std::string guess = suggestion(name, names);
        throw InputError(
            fmt::format("there is no preset named '{}'{}", name,
                        guess.empty() ? fmt::format("; the presets are {}", fmt::join(names, ", ")) : guess));
    }
    return *found;
}

Effect load_preset(std::string_view name) { return parse_effect(find_preset(name).text, std::string(name)); }

}  // namespace mote
