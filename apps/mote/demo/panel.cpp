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
    const auto paint = [&](std::initializer_list<ImGuiCol> parts, ImVec4 color) {
        for (const ImGuiCol part : parts) {
            style.Colors[part] = color;
        }
    };
    paint({ImGuiCol_WindowBg}, {0.05F, 0.055F, 0.075F, 0.86F});
    paint({ImGuiCol_FrameBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive}, {0.13F, 0.14F, 0.19F, 1});
    paint({ImGuiCol_Button, ImGuiCol_Header}, {0.2F, 0.22F, 0.31F, 1});
    paint({ImGuiCol_SliderGrab, ImGuiCol_CheckMark, ImGuiCol_PlotLines}, {1, 0.7F, 0.35F, 1});
    style.ScaleAllSizes(scale);
    ImFontConfig font;
    font.SizePixels = std::round(13 * scale);
    ImGui::GetIO().Fonts->AddFontDefault(&font);
}

void show_question(Workbench& bench) {
    if (!bench.question) {
        return;
    }
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({size.x / 2, size.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowFocus();
    ImGui::Begin("##question", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::TextUnformatted(bench.question->text.c_str());
    const bool yes = ImGui::Button("Yes (Y)");
    ImGui::SameLine();
    if (ImGui::Button("No (N)") || yes) {
        bench.answer(yes);
    }
    ImGui::End();
}

// An error shows whether or not the panel does.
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

void show_choices(Workbench& bench) {
    row("preset", [&] {
        std::vector<std::string_view> names;
        std::ranges::transform(presets(), std::back_inserter(names), &Preset::name);
        const auto current = std::ranges::find(names, bench.document.name());
        if (const int chosen =
                choose("##preset", current == names.end() ? -1 : static_cast<int>(current - names.begin()), names);
            chosen >= 0) {
            bench.open_preset(names[static_cast<std::size_t>(chosen)]);
        }
    });
    row("backend", [&] {
        if (const int chosen = choose("##backend", static_cast<int>(bench.backend.kind), backend_names); chosen >= 0) {
            bench.set_backend(static_cast<BackendKind>(chosen));
        }
    });
    row("particles", [&] {
        // Resizing is not free, so it waits for the slider to be let go.
        static std::int64_t dragged = 0;
        constexpr std::int64_t fewest = 100;
        constexpr std::int64_t most = 16'000'000;
        std::int64_t count = bench.population;
        if (ImGui::SliderScalar("##particles", ImGuiDataType_S64, &count, &fewest, &most, nullptr,
                                ImGuiSliderFlags_Logarithmic)) {
            dragged = count;
        }
        if (ImGui::IsItemDeactivatedAfterEdit()) {
            bench.set_particles(dragged);
        }
    });
}

}  // namespace

Panel::Panel(Window& window) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    set_style(window.scale());
    ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Panel::~Panel() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

void Panel::show_clock(Workbench& bench) {
    row("time", [&] {
        constexpr double zero = 0;
        double time = bench.shown_time();
        if (ImGui::SliderScalar("##time", ImGuiDataType_Double, &time, &zero, &time_range_, "%.2f s",
                                ImGuiSliderFlags_AlwaysClamp)) {
            bench.seek(time);
        }
        time_range_ = ImGui::IsItemActive() ? time_range_ : std::max(10.0, 10 * std::ceil(time / 10 + 0.1));
        if (ImGui::Button(bench.system.paused() ? "Play ###pause" : "Pause###pause")) {
            bench.toggle_pause();
        }
        ImGui::SameLine();
        if (ImGui::Button("Step")) {
            bench.single_step();
        }
        ImGui::SameLine();
        if (ImGui::Button("Restart")) {
            bench.seek(0);
        }
    });
}

void Panel::show_timing() {
    for (const auto& [label, timeline] : {std::pair("step", &step_times), std::pair("draw", &draw_times)}) {
        const auto& samples = timeline->samples;
        const std::size_t offset = timeline->next % samples.size();
        const float mean = std::accumulate(samples.begin(), samples.end(), 0.0F) /
                           static_cast<float>(std::clamp<std::size_t>(timeline->next, 1, samples.size()));
        ImGui::PlotLines(fmt::format("##{}", label).c_str(), samples.data(), static_cast<int>(samples.size()),
                         static_cast<int>(offset), fmt::format("{} {:.2f} ms", label, mean).c_str(), 0, 2.5F * mean,
                         {ImGui::GetContentRegionAvail().x, 2 * ImGui::GetFrameHeight()});
    }
}

void Panel::show_controls(Workbench& bench) {
    show_choices(bench);
    show_clock(bench);
    row("file", [&] {
        input_text("##path", path_);
        if (ImGui::Button("Save")) {
            bench.save(path_);
        }
        ImGui::SameLine();
        wants_screenshot = ImGui::Button("Screenshot") || wants_screenshot;
    });
    if (edit_effect(bench.document.effect)) {
        bench.apply_edits();
    }
    shows_timing = ImGui::CollapsingHeader("Timing");
    if (shows_timing) {
        show_timing();
    }
    ImGui::PushTextWrapPos();
    ImGui::TextDisabled("%s", bench.notice.empty() ? "Left mouse acts, right mouse orbits, the wheel zooms. Space "
                                                     "pauses; V records and B saves a flipbook; H hides this."
                                                   : bench.notice.c_str());
    ImGui::PopTextWrapPos();
}

void Panel::update(Workbench& bench) {
    if (document_name_ != bench.document.name()) {
        document_name_ = bench.document.name();
        path_ = bench.document.suggested_path();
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
            show_controls(bench);
        }
        ImGui::End();
    }
    show_question(bench);
    show_error(bench.error);
    ImGui::Render();
}

void Panel::draw() const {
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}  // NOLINT(readability-convert-member-functions-to-static)

}  // namespace mote::app
