// `mote run`: the interactive window's main loop, and its keyboard and mouse handling.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui.h>

#include "commands.hpp"
#include "demo/orbit.hpp"
#include "demo/panel.hpp"
#include "dropped_births.hpp"
#include "setup.hpp"
#include "signals.hpp"
#include "terminal.hpp"

namespace mote::app {
namespace {

// After a frame slower than this, the next frame waits for its simulation and its drawing separately. That gives the
// true cost of a step on a GPU, which limits how many steps a frame takes.
constexpr double slow_frame_ms = 50;
// After a signal, the window has this long to finish its frame and close in good order.
constexpr std::chrono::milliseconds time_to_close(100);

// Returns the first of NAME.png, NAME-2.png, NAME-3.png and so on that does not exist, where NAME is the effect's stem
// followed by `suffix`. A suffix marks a flipbook, whose .json file must not exist either.
std::string unused_picture_name(const std::string& effect, const std::string& suffix = "") {
    const std::string stem = path_text(text_path(effect).stem()) + suffix;
    std::string name = stem + ".png";
    const auto taken = [&] {
        return std::filesystem::exists(text_path(name)) ||
               (!suffix.empty() && std::filesystem::exists(text_path(name).replace_extension(".json")));
    };
    for (int number = 2; taken(); ++number) {
        name = fmt::format("{}-{}.png", stem, number);
    }
    return name;
}

// Queues key presses as they arrive, so that none is missed however slow a frame is.
class KeyQueue {
public:
    struct Press {
        int key;
        int modifiers;
    };

    explicit KeyQueue(Window& window) {
        glfwSetWindowUserPointer(window.handle(), this);
        glfwSetKeyCallback(window.handle(), [](GLFWwindow* handle, int key, int code, int action, int modifiers) {
            // GLFW's key codes are positions on a US keyboard. Map letters by the user's layout instead.
            if (const char* name = glfwGetKeyName(key, code); name != nullptr && name[0] >= 'a' && name[0] <= 'z') {
                key = GLFW_KEY_A + (name[0] - 'a');
            }
            if (action == GLFW_PRESS || (action == GLFW_REPEAT && key == GLFW_KEY_PERIOD)) {
                static_cast<KeyQueue*>(glfwGetWindowUserPointer(handle))->presses_.push_back({key, modifiers});
            }
        });
    }

    std::vector<Press> take() { return std::exchange(presses_, {}); }

private:
    std::vector<Press> presses_;
};

// Runs the main loop, which connects the window's input to the DemoState and draws the scene and the panel.
class Demo {
public:
    Demo(Window& window, const Arguments& arguments, const std::vector<Effect>& effects)
        : window_(window),
          context_(Context::current()),
          picture_(arguments.picture),
          state_(arguments, effects, context_),
          keys_(window),
          panel_(window) {}

    // Runs until the user quits or a signal comes, and then saves the last picture if `output` names a file.
    void run(std::optional<std::int64_t> max_frames, const std::string& output) {
        const SignalDelay closing(output.empty() ? time_to_close : time_to_save);
        Stopwatch watch;
        double frame_ms = 1000 / scene_.first().effect().step_rate;
        while (!state_.quitting && frames_ != max_frames && !interrupted()) {
            const glm::ivec2 pixels = window_.framebuffer_size();
            const bool minimised = pixels.x == 0 || pixels.y == 0;
            window_.poll(minimised ? 0.1 : 0);
            if (window_.take_close_request()) {
                panel_.after_typing([this] { state_.ask_to_quit(); });
                if (minimised && !state_.quitting) {
                    window_.restore();
                }
            }
            if (!minimised) {
                frame(pixels, frame_ms);
            }
            frame_ms = watch.lap();
            if (!minimised) {
                record_frame_time(frame_ms);
            }
        }
        const SignalDelay saving(time_to_save);
        state_.recorder.poll_save(true);
        if (!output.empty() && has_picture_) {
            save_png(renderer_->image(), text_path(output));
        }
        if (scene_.ready()) {
            report_dropped_births(state_.arguments(), scene_.systems());
        }
        fmt::print("backend {} ({}): {} frames, {:.2f} ms/frame\n", state_.backend.name, state_.backend.device, frames_,
                   total_ms_ / static_cast<double>(std::max<std::int64_t>(frames_, 1)));
        std::fflush(stdout);
    }

private:
    void frame(glm::ivec2 pixels, double last_ms) {
        panel_.update(state_, has_picture_);
        for (const KeyQueue::Press& press : keys_.take()) {
            on_key(press);
        }
        if (!renderer_ || pixels != glm::ivec2(picture_.width, picture_.height)) {
            picture_.width = pixels.x;
            picture_.height = pixels.y;
            renderer_.emplace(picture_, context_);
            has_picture_ = false;
        }
        const double aspect = 1.0 * pixels.x / pixels.y;
        for (System* system : scene_.systems()) {
            system->set_aspect(aspect);
        }
        on_mouse(aspect);

        // Simulate and draw. An error is shown in the window and does not end the program.
        const bool measure = panel_.shows_timing || last_ms > slow_frame_ms;
        Stopwatch watch;
        try {
            scene_.advance(last_ms / 1000, measure);
            panel_.step_times.add(watch.lap());
            if (scene_.ready()) {
                renderer_->draw(scene_.systems(), view());
                has_picture_ = true;
                state_.recorder.capture(scene_.systems(), view());
            }
        } catch (const Error& error) {
            // Until there has been a picture the user has nothing to lose, and bad input ends the program as usual.
            if (frames_ == 0 && !scene_.ready() && !state_.document.has_edits()) {
                throw;
            }
            state_.report_error(error);
        }
        state_.poll_recording(false);
        if (measure && has_picture_) {
            renderer_->wait();
        }
        panel_.draw_times.add(watch.lap());
        if (has_picture_ && std::exchange(panel_.wants_screenshot, false)) {
            state_.try_action([&] {
                const std::string name = unused_picture_name(state_.document.name());
                save_png(renderer_->image(), text_path(name));
                state_.notice = "Saved " + name;
            });
        }
        if (has_picture_) {
            renderer_->present(pixels.x, pixels.y);
        }
        panel_.draw();
        window_.swap_buffers();
    }

    View view() { return orbit_.apply(scene_view(scene_.systems())); }

    void on_key(const KeyQueue::Press& press) {
        if (state_.confirmation) {
            if (press.key == GLFW_KEY_Y || press.key == GLFW_KEY_N || press.key == GLFW_KEY_ESCAPE) {
                state_.answer(press.key == GLFW_KEY_Y);
            }
            return;
        }
        if (press.key == GLFW_KEY_S && (press.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SUPER)) != 0) {
            panel_.after_typing([this] { state_.save(panel_.path()); });
        }
        // The other keys belong to a text box while it has the focus.
        if (panel_.typing()) {
            return;
        }
        switch (press.key) {
            case GLFW_KEY_SPACE: scene_.toggle_pause(); break;
            case GLFW_KEY_PERIOD: scene_.single_step(); break;
            case GLFW_KEY_R: scene_.seek(0); break;
            case GLFW_KEY_C: orbit_ = {}; break;
            case GLFW_KEY_H: panel_.visible = !panel_.visible; break;
            case GLFW_KEY_P: panel_.wants_screenshot = true; break;
            case GLFW_KEY_V: state_.toggle_recording(picture_); break;
            case GLFW_KEY_B:
                state_.try_action([&] {
                    state_.recorder.save(unused_picture_name(state_.document.name(), "-flipbook"),
                                         scene_.first().effect().render.tone_map);
                });
                break;
            case GLFW_KEY_Q:
            case GLFW_KEY_ESCAPE: state_.ask_to_quit(); break;
            default: break;
        }
    }

    // A right drag or a Shift-left drag orbits the camera, the wheel zooms, and the left button presses the pointer.
    void on_mouse(double aspect) {
        const ImGuiIO& io = ImGui::GetIO();
        const bool mouse_in_scene = !io.WantCaptureMouse;
        const bool orbiting = mouse_in_scene && (io.MouseDown[1] || (io.MouseDown[0] && io.KeyShift));
        const bool pressing = mouse_in_scene && io.MouseDown[0] && !orbiting && scene_.ready();
        if (orbiting && was_orbiting_) {
            orbit_.rotate(glm::dvec2(io.MouseDelta.x, io.MouseDelta.y) / double{io.DisplaySize.y});
        }
        was_orbiting_ = orbiting;
        orbit_.zoom(mouse_in_scene ? panel_.wheel : 0);
        if (pressing && !std::exchange(was_pressing_, true)) {
            state_.ensure_mouse_force();
        }
        was_pressing_ = pressing;
        if (ImGui::IsMousePosValid() && mouse_in_scene && !orbiting) {
            pointer_ = {view(), {2 * io.MousePos.x / io.DisplaySize.x - 1, 1 - 2 * io.MousePos.y / io.DisplaySize.y}};
        }
        if (pointer_) {
            scene_.set_pointer(pointer_->first, pointer_->second, aspect, pressing);
        }
    }

    // Adds a frame to the statistics, unless it was spent on a prewarm. A few times a second, it also updates the title
    // and polls the effects' files.
    void record_frame_time(double frame_ms) {
        if (!scene_.prewarm_progress()) {
            ++frames_;
            total_ms_ += frame_ms;
        }
        ++recent_frames_;
        recent_ms_ += frame_ms;
        if (recent_ms_ < 150 && frames_ != 1) {
            return;
        }
        const System& system = scene_.first();
        const std::int64_t dropped = scene_.dropped_births();
        window_.set_title(fmt::format(
            "Mote - {}{} - {} particles - {} - {:.1f} ms/frame{}{}{}{}", state_.document.name(),
            state_.document.has_edits() ? "*" : "", format_count(state_.particle_count()), state_.backend.name,
            std::exchange(recent_ms_, 0) / std::exchange(recent_frames_, 0),
            scene_.prewarm_progress() ? " - prewarming" : "",
            system.paused() ? fmt::format(" - paused at {:.3f} s", system.time()) : "",
            state_.recorder.recording() ? fmt::format(" - recording {} frames", state_.recorder.frames()) : "",
            dropped != 0 ? fmt::format(" - {} births dropped", format_count(dropped)) : ""));
        state_.reload_if_changed();
    }

    Window& window_;
    Context context_;
    RendererOptions picture_;
    DemoState state_;
    LiveScene& scene_ = state_.scene;
    KeyQueue keys_;  // Must be constructed before the panel, because ImGui chains to the key callback set earlier.
    Panel panel_;
    std::optional<Renderer> renderer_;
    bool has_picture_ = false;  // Whether the renderer has drawn since it was made.
    OrbitCamera orbit_;
    std::optional<std::pair<View, glm::dvec2>> pointer_;  // The view and NDC position of the last hover on the scene.
    bool was_orbiting_ = false;
    bool was_pressing_ = false;
    std::int64_t frames_ = 0;
    int recent_frames_ = 0;
    double total_ms_ = 0;
    double recent_ms_ = 0;
};

// Renders one picture to a file, as the fallback for when no window can be opened.
void render_without_window(const Arguments& arguments, const Effect& effect, const char* reason) {
    Arguments render_arguments = arguments;
    render_arguments.output =
        arguments.output.empty() ? unused_picture_name(arguments.effects[0].name) : arguments.output;
    if (arguments.frames) {
        render_arguments.time = arguments.time.value_or(0) + static_cast<double>(*arguments.frames) / effect.step_rate;
    }
    fmt::print(stderr, "mote: {}, so a picture is rendered instead\n", reason);
    render_command(render_arguments);
    fmt::print("Wrote {}\n", render_arguments.output);
}

}  // namespace

void run_command(const Arguments& arguments) {
    const std::vector<Effect> effects = read_effects(arguments);
    if (!arguments.output.empty()) {
        if (extension_of(text_path(arguments.output)) != ".png") {
            throw InputError("'run' can save its last frame only as a .png; use 'render' for other formats");
        }
        check_output(text_path(arguments.output), input_files(arguments, effects));
    }
    std::optional<Window> window;
    try {
        window.emplace(arguments.picture.width, arguments.picture.height, Window::Purpose::demo);
    } catch (const WindowError& error) {
        render_without_window(arguments, effects[0], error.what());
        return;
    }
    Demo(*window, arguments, effects).run(arguments.frames, arguments.output);
}

}  // namespace mote::app
