#include "demo/panel.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "demo/editor.hpp"
#include "demo/typed_input.hpp"
#include "demo/widgets.hpp"

namespace mote::app {
namespace {

void set_style(float scale) {
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowRounding = 6;
    style.FrameRounding = style.GrabRounding = 3;
    style.WindowBorderSize = 0;
    style.IndentSpacing = 10;
    style.ItemSpacing = {5, 4};
    const auto set_colors = [&](std::initializer_list<ImGuiCol> parts, ImVec4 color) {
        for (const ImGuiCol part : parts) {
            style.Colors[part] = color;
        }
    };
    set_colors({ImGuiCol_WindowBg}, {0.05F, 0.055F, 0.075F, 0.86F});
    set_colors({ImGuiCol_FrameBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive}, {0.13F, 0.14F, 0.19F, 1});
    set_colors({ImGuiCol_Button, ImGuiCol_Header}, {0.2F, 0.22F, 0.31F, 1});
    set_colors({ImGuiCol_SliderGrab, ImGuiCol_CheckMark, ImGuiCol_PlotLines}, {1, 0.7F, 0.35F, 1});
    style.ScaleAllSizes(scale);
    ImFontConfig font;
    font.SizePixels = std::round(13 * scale);
    ImGui::GetIO().Fonts->AddFontDefault(&font);
}

void show_confirmation(DemoState& state) {
    if (!state.confirmation) {
        return;
    }
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({size.x / 2, size.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowFocus();
    ImGui::Begin("##question", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::TextUnformatted(state.confirmation->text.c_str());
    const bool yes = ImGui::Button("Yes (Y)");
    ImGui::SameLine();
    if (ImGui::Button("No (N)") || yes) {
        state.answer(yes);
    }
    ImGui::End();
}

// Shows text in an overlay of its own at the right, so that it is visible even when the panel is hidden. `edge` is 0
// for the top of the window and 1 for the bottom.
void show_overlay(const char* id, const std::string& text, float edge, ImVec4 color) {
    if (text.empty()) {
        return;
    }
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({size.x - 10, 10 + edge * (size.y - 20)}, ImGuiCond_Always, {1, edge});
    ImGui::Begin(id, nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoInputs |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PushTextWrapPos(size.x * 0.6F);
    ImGui::TextColored(color, "%s", text.c_str());
    ImGui::PopTextWrapPos();
    ImGui::End();
}

template <class Widgets>
void row(const char* label, Widgets widgets) {
    begin_row(label, "");
    widgets();
    ImGui::EndGroup();
}

void show_choices(DemoState& state) {
    row("preset", [&] {
        std::vector<std::string_view> names;
        std::ranges::transform(presets(), std::back_inserter(names), &Preset::name);
        const auto current = std::ranges::find(names, state.document.name());
        if (const int chosen =
                combo_box("##preset", current == names.end() ? -1 : static_cast<int>(current - names.begin()), names);
            chosen >= 0) {
            state.open_preset(names[static_cast<std::size_t>(chosen)]);
        }
    });
    row("backend", [&] {
        if (const int chosen = combo_box("##backend", static_cast<int>(state.backend.kind), backend_names);
            chosen >= 0) {
            state.set_backend(static_cast<BackendKind>(chosen));
        }
    });
    row("particles", [&] {
        // Resizing a system is expensive, so the new count is applied only when the slider is released.
        static std::optional<double> chosen;
        auto count = static_cast<double>(state.particle_count());
        if (slide_number("##particles", count, {.low = 1, .high = 1e9, .format = "%.0f", .whole = true}, 100, 16e6,
                         /*logarithmic=*/true)) {
            chosen = count;
        }
        if (chosen && !ImGui::IsItemActive()) {
            state.set_particles(std::llround(*std::exchange(chosen, std::nullopt)));
        }
    });
}

}  // namespace

Panel::Panel(Window& window) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    set_style(window.content_scale());
    ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Panel::~Panel() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

void Panel::show_playback(DemoState& state) {
    row("time", [&] {
        double time = state.scene.displayed_time();
        if (slide_number("##time", time, {.low = 0, .high = 1e9, .format = "%.2f s"}, 0, time_range_)) {
            state.scene.seek(time);
        }
        time_range_ = ImGui::IsItemActive() ? time_range_ : std::max(10.0, 10 * std::ceil(time / 10 + 0.1));
        if (ImGui::Button(state.scene.first().paused() ? "Play ###pause" : "Pause###pause")) {
            state.scene.toggle_pause();
        }
        ImGui::SameLine();
        if (ImGui::Button("Step")) {
            state.scene.single_step();
        }
        ImGui::SameLine();
        if (ImGui::Button("Restart")) {
            state.scene.seek(0);
        }
    });
}

void Panel::show_timing() {
    for (const auto& [label, history] : {std::pair("step", &step_times), std::pair("draw", &draw_times)}) {
        const auto& samples = history->samples;
        const std::size_t offset = history->next % samples.size();
        const float mean = std::accumulate(samples.begin(), samples.end(), 0.0F) /
                           static_cast<float>(std::clamp<std::size_t>(history->next, 1, samples.size()));
        ImGui::PlotLines(fmt::format("##{}", label).c_str(), samples.data(), static_cast<int>(samples.size()),
                         static_cast<int>(offset), fmt::format("{} {:.2f} ms", label, mean).c_str(), 0, 2.5F * mean,
                         {ImGui::GetContentRegionAvail().x, 2 * ImGui::GetFrameHeight()});
    }
}

void Panel::show_controls(DemoState& state) {
    show_choices(state);
    show_playback(state);
    row("file", [&] {
        input_text("##path", path_);
        if (ImGui::Button("Save")) {
            state.save(path_);
        }
        ImGui::SameLine();
        wants_screenshot = ImGui::Button("Screenshot") || wants_screenshot;
    });
    if (edit_effect(state.document.effect)) {
        state.apply_edits();
    }
    shows_timing = ImGui::CollapsingHeader("Timing");
    if (shows_timing) {
        show_timing();
    }
    ImGui::PushTextWrapPos();
    ImGui::TextDisabled("%s", state.notice.empty() ? "Left mouse acts, right mouse orbits, the wheel zooms. Space "
                                                     "pauses; V records and B saves a flipbook; H hides this."
                                                   : state.notice.c_str());
    ImGui::PopTextWrapPos();
}

bool Panel::typing() const { return ImGui::GetIO().WantTextInput; }

void Panel::after_typing(std::function<void()> action) {
    if (!typing()) {
        action();
    } else if (!refused_) {
        end_typing();
        after_typing_ = std::move(action);
    }
}

void Panel::update(DemoState& state, bool has_picture) {
    if (document_name_ != state.document.name()) {
        document_name_ = state.document.name();
        path_ = state.document.suggested_path();
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    // ImGui ignores characters while Ctrl is down. Any that have come were typed before it, in the same slow frame.
    ImGuiIO& io = ImGui::GetIO();
    io.KeyCtrl = io.KeyCtrl && io.InputQueueCharacters.empty();
    ImGui::NewFrame();
    if (!has_picture) {
        ImGui::GetBackgroundDrawList()->AddRectFilled({0, 0}, io.DisplaySize, IM_COL32_BLACK);
    }
    wheel = io.MouseWheel;
    shows_timing = false;
    if (visible) {
        const float width = ImGui::GetFontSize() * 26;
        ImGui::SetNextWindowPos({10, 10}, ImGuiCond_FirstUseEver);
        ImGui::SetNextWindowSizeConstraints({width, 0}, {width, std::max(ImGui::GetIO().DisplaySize.y - 20, 50.0F)});
        if (ImGui::Begin("Mote", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
            show_controls(state);
        }
        ImGui::End();
    }
    const std::optional<std::string> refusal = take_refusal();
    refusal_ = refusal.value_or(ImGui::IsMouseClicked(ImGuiMouseButton_Left) ? "" : refusal_);
    refused_ = refusal.has_value();
    const std::function<void()> action = std::exchange(after_typing_, {});
    if (refusal) {
        fmt::print(stderr, "mote: {}\n", *refusal);
    } else if (action) {
        action();
    }
    show_confirmation(state);
    show_overlay(
        "##prewarm",
        state.scene.prewarm_progress() ? fmt::format("Prewarming: {:.0f}%", 100 * *state.scene.prewarm_progress()) : "",
        0, {1, 1, 1, 1});
    show_overlay(
        "##error",
        state.error.empty() || refusal_.empty() ? state.error + refusal_ : fmt::format("{}\n{}", state.error, refusal_),
        1, {1, 0.4F, 0.35F, 1});
    ImGui::Render();
}

void Panel::draw() const { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

}  // namespace mote::app
