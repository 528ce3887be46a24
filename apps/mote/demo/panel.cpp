#include "demo/panel.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <numeric>

#include "demo/editor.hpp"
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

// Shows an error in an overlay of its own, so that the error is visible even when the panel is hidden.
void show_error(const std::string& error) {
    if (error.empty()) {
        return;
    }
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({size.x - 10, size.y - 10}, ImGuiCond_Always, {1, 1});
    ImGui::Begin("##error", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoInputs |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PushTextWrapPos(size.x * 0.6F);
    ImGui::TextColored({1, 0.4F, 0.35F, 1}, "%s", error.c_str());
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
        static std::int64_t dragged = 0;
        constexpr std::int64_t min_count = 100;
        constexpr std::int64_t max_count = 16'000'000;
        std::int64_t count = state.particle_count;
        if (ImGui::SliderScalar("##particles", ImGuiDataType_S64, &count, &min_count, &max_count, nullptr,
                                ImGuiSliderFlags_Logarithmic)) {
            dragged = count;
        }
        if (ImGui::IsItemDeactivatedAfterEdit()) {
            state.set_particles(dragged);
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
        constexpr double zero = 0;
        double time = state.displayed_time();
        if (ImGui::SliderScalar("##time", ImGuiDataType_Double, &time, &zero, &time_range_, "%.2f s",
                                ImGuiSliderFlags_AlwaysClamp)) {
            state.seek(time);
        }
        time_range_ = ImGui::IsItemActive() ? time_range_ : std::max(10.0, 10 * std::ceil(time / 10 + 0.1));
        if (ImGui::Button(state.system.paused() ? "Play ###pause" : "Pause###pause")) {
            state.toggle_pause();
        }
        ImGui::SameLine();
        if (ImGui::Button("Step")) {
            state.single_step();
        }
        ImGui::SameLine();
        if (ImGui::Button("Restart")) {
            state.seek(0);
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

void Panel::update(DemoState& state) {
    if (document_name_ != state.document.name()) {
        document_name_ = state.document.name();
        path_ = state.document.suggested_path();
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    wheel = ImGui::GetIO().MouseWheel;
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
    show_confirmation(state);
    show_error(state.error);
    ImGui::Render();
}

void Panel::draw() const { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

}  // namespace mote::app
