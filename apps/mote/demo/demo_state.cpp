#include "demo/demo_state.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "demo/orbit.hpp"
#include "setup.hpp"

namespace mote::app {
namespace {

void add_mouse_force(Effect& effect, const View& view) {
    if (effect.fluid) {
        effect.fluid->sources.push_back({.position = Vector("pointer"),
                                         .radius = std::max(effect.fluid->size.x, effect.fluid->size.y) / 10,
                                         .ease = Scalar("30 * pointer_down"),
                                         .velocity = Vector("pointer_velocity")});
    } else {
        const double radius = std::min(view_half_height(view), 500.0);
        effect.forces.push_back(
            {.type = Well{Scalar(fmt::format("pointer_down ? {} : 0", radius * radius * radius)), radius / 5},
             .position = Vector("pointer")});
    }
}

}  // namespace

DemoState::DemoState(const Arguments& arguments, const std::vector<Effect>& effects, const Context& context)
    : document(arguments.effects[0].name, read_effect(arguments.effects[0].name), effects[0]),
      scene(with_requested_count(effects, arguments), arguments, context),
      arguments_(arguments),
      context_(context),
      scaled_(effect_to_scale(effects)) {
    for (const Effect& effect : std::span(effects).subspan(1)) {
        others_.push_back({effect, {}});
    }
    watch_files();
}

void DemoState::show_errors_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& failure) {
        report_error(failure);
    }
}

void DemoState::try_action(const std::function<void()>& action) {
    show_errors_of([&] {
        action();
        error.clear();
    });
}

void DemoState::report_error(const Error& failure) {
    if (error != failure.what()) {
        error = failure.what();
        fmt::print(stderr, "mote: {}\n", error);
    }
}

void DemoState::answer(bool yes) {
    const std::optional<Confirmation> pending = std::exchange(confirmation, std::nullopt);
    if (yes) {
        pending->on_confirm();
    }
}

void DemoState::set_running_effect(std::size_t index, const Effect& effect) {
    Effect running = index == scaled_ && arguments_.particles ? scale_effect(effect, *arguments_.particles) : effect;
    if (index == 0 && has_mouse_force_) {
        // The check comes first, because its errors name the key.
        check_effect(running);
        if (!uses_pointer(running)) {
            add_mouse_force(running, scene.first().view());
        }
    }
    scene.set_effect(index, std::move(running));
}

void DemoState::apply_edits() {
    // After an edit the file's line numbers may be wrong, so errors must not cite them.
    document.effect.origin.lines = nullptr;
    watch_files();
    try_action([&] { set_running_effect(0, document.effect); });
}

void DemoState::ensure_mouse_force() {
    if (!has_mouse_force_ && error.empty() && !uses_pointer(scene.first().effect())) {
        has_mouse_force_ = true;
        try_action([&] { set_running_effect(0, document.effect); });
    }
}

void DemoState::confirm_if_edited(const std::string& prompt, const std::function<void()>& action) {
    if (document.has_edits()) {
        confirmation = {fmt::format("{} has unsaved edits. {}", document.name(), prompt), action};
    } else {
        action();
    }
}

void DemoState::open_preset(std::string_view name) {
    confirm_if_edited("Discard them?", [this, preset = std::string(name)] {
        try_action([&] {
            const Effect effect = load_preset(preset);
            Arguments arguments{.effects = {{preset, {}}}, .system = arguments_.system};
            scene = LiveScene({&effect, 1}, arguments, context_);
            document = Document(preset, effect, effect);
            arguments_ = std::move(arguments);
            scaled_ = 0;
            others_.clear();
            failed_reload_.reset();
            has_mouse_force_ = false;
            watch_files();
        });
    });
}

void DemoState::set_particles(std::optional<std::int64_t> count) {
    const std::optional<std::int64_t> before = std::exchange(arguments_.particles, count);
    try_action([&] { set_running_effect(scaled_, scaled_ == 0 ? document.effect : others_[scaled_ - 1].effect); });
    arguments_.particles = error.empty() ? count : before;
}

void DemoState::set_backend(BackendKind kind) {
    try_action([&] {
        SystemOptions options = arguments_.system;
        options.backend = kind;
        std::ranges::for_each(scene.systems(), [&](System* each) { switch_backend(*each, options, context_); });
        arguments_.system = options;
        backend = scene.first().backend();
        notice = backend.note;
    });
}

void DemoState::save(const std::string& path) {
    const auto write = [this, path] {
        check_effect(document.effect);
        document.save(text_path(path));
        failed_reload_.reset();
        notice = "Saved " + path;
    };
    try_action([&] {
        if (path.empty()) {
            throw InputError("there is no file to save to; type its name in the panel's file box");
        }
        // An effect's own file may be replaced, but not one that an effect reads.
        std::vector<Effect> effects{document.effect};
        std::ranges::transform(others_, std::back_inserter(effects), &OtherEffect::effect);
        check_output(text_path(path), input_files({.load = arguments_.load}, effects));
        if (const std::string warning = document.overwrite_warning(text_path(path)); !warning.empty()) {
            confirmation = {warning, [this, write] { try_action(write); }};
        } else {
            write();
        }
    });
}

void DemoState::watch_files() {
    std::vector<std::filesystem::path> files = effect_files(document.effect);
    if (failed_reload_) {
        files.insert(files.end(), failed_reload_->begin(), failed_reload_->end());
    }
    named_files_.watch(files);
    for (std::size_t i = 0; i < others_.size(); ++i) {
        others_[i].files.watch(input_files({.effects = {arguments_.effects[i + 1]}}, {&others_[i].effect, 1}));
    }
}

void DemoState::reload_document() {
    try_action([&] {
        const std::filesystem::path path = text_path(document.name());
        const FileStamp version = stamp_of(path);
        failed_reload_.emplace();
        Effect stored = load_effect(path);
        failed_reload_ = effect_files(stored);
        watch_files();
        Effect shown = with_flag_overrides(stored, arguments_);
        has_mouse_force_ = false;
        set_running_effect(0, shown);
        document.replace(std::move(stored), std::move(shown), version);
        failed_reload_.reset();
        watch_files();
        notice = "Reloaded " + document.name();
    });
}

void DemoState::reload_if_changed() {
    if (confirmation) {
        return;
    }
    for (std::size_t i = 0; i < others_.size(); ++i) {
        if (others_[i].files.poll()) {
            try_action([&] {
                const std::string& name = arguments_.effects[i + 1].name;
                others_[i].effect = with_flag_overrides(read_effect(name), arguments_);
                watch_files();
                set_running_effect(i + 1, others_[i].effect);
                notice = "Reloaded " + name;
            });
        }
    }
    // Setting the effect again loads the files that have changed, and keeps any unsaved edits.
    if (named_files_.poll()) {
        try_action([&] {
            set_running_effect(0, document.effect);
            notice = "Reloaded the files of " + document.name();
        });
        if (failed_reload_ && !document.has_edits()) {
            reload_document();
        }
    }
    if (document.poll_file_change()) {
        confirm_if_edited("Its file has changed: reload it, and discard them?", [this] { reload_document(); });
    }
}

void DemoState::toggle_recording(const RendererOptions& picture) {
    const auto toggle = [this, picture] { show_errors_of([&] { recorder.toggle(picture, context_); }); };
    poll_recording(true);
    if (!recorder.recording() && recorder.has_unsaved_frames()) {
        confirmation = {"The last recording has not been saved. Discard it, and record again?", toggle};
    } else {
        toggle();
    }
}

void DemoState::poll_recording(bool wait) {
    show_errors_of([&] {
        if (const std::optional<std::string> saved = recorder.poll_save(wait)) {
            notice = "Saved " + *saved;
        }
    });
}

void DemoState::ask_to_quit() {
    const auto quit = [this] { quitting = true; };
    poll_recording(true);
    const std::string prompt = recorder.has_unsaved_frames() ? "The recording has not been saved. Quit without saving?"
                                                             : "Quit without saving?";
    if (recorder.has_unsaved_frames() && !document.has_edits()) {
        confirmation = {prompt, quit};
    } else {
        confirm_if_edited(prompt, quit);
    }
}

}  // namespace mote::app
