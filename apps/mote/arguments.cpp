#include "arguments.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <locale>
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include "numbers.hpp"
#include "setup.hpp"

namespace mote::app {
namespace {

constexpr std::string_view usage =
    R"(Mote simulates and draws millions of particles. EFFECT is a preset's name or a file's path.

  mote [run] [EFFECT...]                   open a window; the default is wells. EFFECT@x,y,z places one
  mote run EFFECT --benchmark              time frames, with no vsync and one step a frame
  mote render EFFECT --time T -o out.png   draw one frame, as .png or .exr
  mote render EFFECT --duration S -o F     draw a video (.mp4 .mkv .mov .webm .gif) or numbered pictures
  mote dump EFFECT --time T -o out.csv     write the live particles, as .csv, .npy or .ply; -o - prints CSV
  mote bake EFFECT --frames N -o F         write a flipbook, as .png or .exr, and its .json
  mote check EFFECT                        validate, and print capacity and memory
  mote list | show PRESET | info           presets | a preset's file | backends
)";

constexpr std::array<std::string_view, 10> commands{"run",  "render", "dump", "bake", "check",
                                                    "list", "show",   "info", "help", "version"};

// One row of the table of flags, from which both the parser and the help text are built.
struct Flag {
    const char* names;       // The long name, after the one-letter name and a comma if the flag has one.
    const char* value_name;  // The value's placeholder in the help text. It is empty for a switch.
    const char* help;
    std::string_view commands;  // The subcommands that accept the flag, separated by spaces.
};

constexpr std::string_view simulating_commands = "run render dump bake check";
constexpr std::array<Flag, 32> flags{{
    {"n,particles", "N", "Scale the effect to this many particles: 1000, 250k, 1.5M", simulating_commands},
    {"backend", "NAME", "auto, cuda, gl or cpu", simulating_commands},
    {"renderer", "NAME", "auto, splat, points or sprites", simulating_commands},
    {"filter", "NAME", "How splats meet pixels: nearest or bilinear", "run render bake"},
    {"size", "WxH", "The picture's size in pixels (1280x720), or a baked cell's (256x256)", simulating_commands},
    {"seed", "N", "Replace the effect's seed", simulating_commands},
    {"threads", "N", "Use at most this many threads", "run render dump bake check info"},
    {"set", "NAME=VALUE", "Set a parameter to a number or to x,y,z; may be repeated", simulating_commands},
    {"load", "FILE", "Start from the particles in an NPY dump", "run render dump"},
    {"time", "T", "The moment in seconds (2 for a picture, else 0)", "run render dump"},
    {"o,output", "FILE", "Where to write", "run render dump bake"},
    {"duration", "S", "Render this many seconds", "render"},
    {"fps", "N", "Frames per second to render (60) or bake (30): 24, 30000/1001", "render bake"},
    {"transparent", "", "Leave out the background", "render"},
    {"styles", "", "Add each particle's own colour and size to a dump", "dump"},
    {"grid", "", "Dump the fluid's cells, as .npy, and not the particles", "dump"},
    {"frames", "N", "Stop after this many frames, or bake this many (64)", "run bake"},
    {"benchmark", "", "Print the median and 99th-percentile frame time", "run"},
    {"start", "T", "The moment of the first baked frame (0)", "bake"},
    {"columns", "N", "Of the atlas (the squarest full grid)", "bake"},
    {"gutter", "N", "Clear pixels inside each side of a cell (2)", "bake"},
    {"sequence", "", "Write numbered frames, and no atlas", "bake"},
    {"premultiplied", "", "Multiply a PNG's colour by its alpha", "bake"},
    {"supersample", "N", "Draw N x N samples for each pixel (2)", "bake"},
    {"motion-blur", "SHARE", "Open the shutter for this share of a frame (0)", "bake"},
    {"camera", "", "Keep the effect's camera, and do not frame it", "bake"},
    {"loop", "", "Make the last frame lead into the first", "bake"},
    {"tile", "", "Bake one period of water, from above", "bake"},
    {"normals", "", "Write a normal map too", "bake"},
    {"normal-strength", "X", "Multiply its slopes (1)", "bake"},
    {"flip-green", "", "Make its green point down, as Unreal wants", "bake"},
    {"motion", "", "Write motion vectors too", "bake"},
}};

std::string_view long_name(const Flag& flag) {
    const std::string_view names = flag.names;
    return names.substr(names.find(',') + 1);
}

std::string lower_case(std::string text) {
    std::ranges::transform(text, text.begin(), [](char c) { return std::tolower(c, std::locale::classic()); });
    return text;
}

// The text given for one flag. Each parsing method throws an InputError that names the flag if the text is invalid.
struct FlagValue {
    std::string flag;
    std::string text;

    [[noreturn]] void throw_expected(std::string_view what) const {
        throw InputError(fmt::format("--{} needs {}, not '{}'", flag, what, text));
    }

    // Checks that a number was parsed, and that it is in [low, high]. `what` describes a valid value in the error
    // message.
    [[nodiscard]] double checked(std::optional<double> value, double low, double high, std::string_view what) const {
        if (!value || *value < low || *value > high) {
            throw_expected(what);
        }
        return *value;
    }

    [[nodiscard]] double number(std::string_view part, double low, double high, std::string_view what) const {
        return checked(parse_number(part), low, high, what);
    }

    [[nodiscard]] std::int64_t integer(std::string_view part, double low, double high, std::string_view what) const {
        return static_cast<std::int64_t>(checked(parse_whole_number(part), low, high, what));
    }

    // Returns the enumerator whose value is the text's index in `names`. The text may be in any case.
    template <class Enum>
    [[nodiscard]] Enum choice(std::span<const std::string_view> names) const {
        const auto found = std::ranges::find(names, lower_case(text));
        if (found == names.end()) {
            throw_expected(fmt::format("one of {}", fmt::join(names, ", ")));
        }
        return static_cast<Enum>(found - names.begin());
    }

    // Parses "name=number" or "name=x,y,z". Brackets round the value, and spaces round each part, are ignored.
    [[nodiscard]] std::pair<std::string, Parameter> assignment() const {
        constexpr std::string_view what = "name=number or name=x,y,z";
        const std::size_t equals = text.find('=');
        std::vector<double> numbers;
        std::string_view rest = equals == std::string::npos ? "" : trim(std::string_view(text).substr(equals + 1));
        if ((rest.starts_with('[') && rest.ends_with(']')) || (rest.starts_with('(') && rest.ends_with(')'))) {
            rest = rest.substr(1, rest.size() - 2);
        }
        for (std::size_t at = 0, end = 0; at <= rest.size(); at = end + 1) {
            end = std::min(rest.find(',', at), rest.size());
            numbers.push_back(number(rest.substr(at, end - at), -1e9, 1e9, what));
        }
        if (numbers.size() != 1 && numbers.size() != 3) {
            throw_expected(what);
        }
        return {std::string(trim(std::string_view(text).substr(0, equals))),
                numbers.size() == 1 ? Parameter(numbers[0]) : Parameter(Vec3{numbers[0], numbers[1], numbers[2]})};
    }
};

void read_size(const FlagValue& value, Arguments& arguments) {
    constexpr std::string_view what = "a size like 1280x720, at most 16384 a side";
    const std::string_view text = value.text;
    constexpr std::string_view times_sign = "\xc3\x97";
    const std::size_t separator = std::min({text.find_first_of("xX*"), text.find(times_sign), text.size()});
    // In a size, "4K" could mean 4000, 4096 or 3840.
    if (text.find_first_of("kK") != std::string_view::npos) {
        value.throw_expected(what);
    }
    const std::size_t after = separator + (text.substr(separator).starts_with(times_sign) ? times_sign.size() : 1);
    arguments.picture.width = static_cast<int>(value.integer(text.substr(0, separator), 1, 16384, what));
    arguments.picture.height =
        static_cast<int>(value.integer(text.substr(std::min(after, text.size())), 1, 16384, what));
    arguments.bake.width = arguments.picture.width;
    arguments.bake.height = arguments.picture.height;
    arguments.system.aspect = 1.0 * arguments.picture.width / arguments.picture.height;
}

// Returns the option that a switch sets, or null if the flag takes a value.
bool* find_switch(std::string_view flag, Arguments& arguments) {
    BakeOptions& bake = arguments.bake;
    const std::map<std::string_view, bool*> switches{{"transparent", &arguments.picture.transparent},
                                                     {"styles", &arguments.styles},
                                                     {"grid", &arguments.grid},
                                                     {"benchmark", &arguments.benchmark},
                                                     {"sequence", &bake.sequence},
                                                     {"premultiplied", &bake.premultiplied},
                                                     {"camera", &bake.own_camera},
                                                     {"loop", &bake.loop},
                                                     {"tile", &bake.tile},
                                                     {"normals", &bake.normals},
                                                     {"flip-green", &bake.flip_green},
                                                     {"motion", &bake.motion}};
    return switches.contains(flag) ? switches.at(flag) : nullptr;
}

// Stores a numeric flag that only `mote bake` accepts. The library checks the exact ranges.
void apply_bake_flag(const FlagValue& value, BakeOptions& bake) {
    const auto integer = [&] { return static_cast<int>(value.integer(value.text, 0, 1e9, "a whole number")); };
    const auto number = [&] { return value.number(value.text, 0, 1e9, "a number that is not negative"); };
    if (value.flag == "start") {
        bake.start = number();
    } else if (value.flag == "columns") {
        bake.columns = integer();
    } else if (value.flag == "gutter") {
        bake.gutter = integer();
    } else if (value.flag == "supersample") {
        bake.supersample = integer();
    } else {
        (value.flag == "motion-blur" ? bake.motion_blur : bake.normal_strength) = number();
    }
}

void apply_flag(const FlagValue& value, Arguments& arguments) {
    static constexpr std::array<std::string_view, 4> renderers{"auto", "splat", "points", "sprites"};
    static constexpr std::array<std::string_view, 2> filters{"nearest", "bilinear"};
    const std::string& flag = value.flag;
    const std::string& text = value.text;
    if (bool* const on = find_switch(flag, arguments)) {
        *on = text == "true" || (text != "false" && (value.throw_expected("no value"), false));
    } else if (flag == "particles") {
        arguments.particles = value.integer(text, 1, 1e9, "a count from 1 to 1000M, like 1000, 250k or 1.5M");
    } else if (flag == "backend") {
        arguments.system.backend = value.choice<BackendKind>(backend_names);
    } else if (flag == "renderer") {
        arguments.picture.renderer = value.choice<RendererKind>(renderers);
    } else if (flag == "filter") {
        arguments.filter = value.choice<Filter>(filters);
    } else if (flag == "size") {
        read_size(value, arguments);
    } else if (flag == "seed") {
        arguments.seed = value.integer(text, 0, 4294967295.0, "a whole number from 0 to 4294967295");
    } else if (flag == "threads") {
        arguments.picture.threads = arguments.system.threads =
            static_cast<int>(value.integer(text, 0, 4096, "a number of threads, or 0 for all"));
    } else if (flag == "set") {
        arguments.parameters.push_back(value.assignment());
    } else if (flag == "time") {
        arguments.time = value.number(text, 0, 1e9, "a time in seconds, from 0 to 1e9");
    } else if (flag == "duration") {
        arguments.duration = value.number(text, 1e-3, 1e6, "a time in seconds, from 0.001 to 1e6");
    } else if (flag == "fps") {
        arguments.bake.fps = arguments.fps = value.number(text, 0.01, 1000, "a rate from 0.01 to 1000");
    } else if (flag == "frames") {
        arguments.frames = value.integer(text, 1, 1e9, "a whole number from 1 to 1e9");
        arguments.bake.frames = static_cast<int>(*arguments.frames);
    } else if (flag == "load" || flag == "output") {
        (flag == "load" ? arguments.load : arguments.output) =
            text.empty() ? (value.throw_expected("a file's path"), "") : text;
    } else {
        apply_bake_flag(value, arguments.bake);
    }
}

// Splits EFFECT@x,y,z into an effect and a position. The name of an existing file is never split.
PlacedEffect parse_placed_effect(const std::string& word) {
    const std::size_t at = word.rfind('@');
    if (at == std::string::npos || word.find(',', at) == std::string::npos || effect_exists(word)) {
        return {word, {}};
    }
    try {
        return {word.substr(0, at), std::get<Vec3>(FlagValue{"", "=" + word.substr(at + 1)}.assignment().second)};
    } catch (const std::exception&) {
        throw InputError(fmt::format("'{}' is not a file; to position an effect, write EFFECT@x,y,z", word));
    }
}

// Reads the arguments that are not flags: an optional subcommand, followed by the effects.
void read_positionals(std::vector<std::string> words, Arguments& arguments) {
    const bool has_command = !words.empty() && std::ranges::count(commands, words[0]) != 0;
    if (!has_command && words.size() > 1 && !effect_exists(parse_placed_effect(words[0]).name)) {
        throw InputError(fmt::format("unknown command '{}'; the commands are {}", words[0], fmt::join(commands, ", ")));
    }
    arguments.command = has_command ? words[0] : "run";
    words.erase(words.begin(), words.begin() + (has_command ? 1 : 0));
    const std::size_t max_effects = arguments.command == "list" || arguments.command == "info" ? 0 : 1;
    if (words.size() > max_effects && arguments.command != "run" && arguments.command != "render") {
        throw InputError(fmt::format("'{}' does not take the extra argument '{}'; `mote --help` shows the usage",
                                     arguments.command, words.back()));
    }
    if (words.size() < max_effects && arguments.command != "run") {
        throw InputError(fmt::format("'{}' needs an effect; `mote list` shows the presets", arguments.command));
    }
    words.resize(std::max<std::size_t>(words.size(), 1), "wells");
    std::ranges::transform(words, std::back_inserter(arguments.effects), parse_placed_effect);
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
    cxxopts::Options options("", std::string(usage));
    options.custom_help("").set_width(110);
    for (const Flag& flag : flags) {
        options.add_options()(flag.names, flag.help,
                              *flag.value_name != 0 ? cxxopts::value<std::string>() : cxxopts::value<bool>(),
                              flag.value_name);
    }
    options.add_options()("h,help", "Print this")("version", "Print the version");
    try {
        const cxxopts::ParseResult result = options.parse(argc, argv);
        const auto asks_for = [&](const std::string& word) {
            return result.count(word) != 0 || (!result.unmatched().empty() && result.unmatched()[0] == word);
        };
        if (asks_for("help") || asks_for("version")) {
            fmt::print("{}", asks_for("help") ? std::string(usage) + options.help({}, false).substr(usage.size() + 1)
                                              : fmt::format("mote {}\n", version()));
            return std::nullopt;
        }
        Arguments arguments;
        read_positionals(result.unmatched(), arguments);
        for (const cxxopts::KeyValue& given : result.arguments()) {
            const Flag& flag = *std::ranges::find(flags, given.key(), long_name);
            if (flag.commands.find(arguments.command) == std::string_view::npos) {
                throw InputError(fmt::format("--{} does not go with '{}'; the commands that accept it are: {}",
                                             given.key(), arguments.command, flag.commands));
            }
            apply_flag({given.key(), given.value()}, arguments);
        }
        if (!arguments.bake.normals && result.count("flip-green") + result.count("normal-strength") != 0) {
            throw InputError("--flip-green and --normal-strength need --normals");
        }
        return arguments;
    } catch (const cxxopts::exceptions::exception& error) {
        throw InputError(fmt::format("{}; `mote --help` lists the flags", error.what()));
    }
}

}  // namespace mote::app
