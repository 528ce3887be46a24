#include "demo/widgets.hpp"

#include <imgui.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "demo/typed_input.hpp"

namespace mote::app {
namespace {

ImVec4 to_srgb(const Color& color) {
    const auto encode = [](double x) { return static_cast<float>(srgb_from_linear(x)); };
    return {encode(color.r), encode(color.g), encode(color.b), 1};
}

// Reserves the rest of the line as a drawing area. Returns a function that maps coordinates in the area, from 0 to 1
// with y up, to screen positions.
auto reserve_canvas() {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight());
    ImGui::Dummy(size);
    return [=](double x, double y) {
        return ImVec2(corner.x + size.x * static_cast<float>(x), corner.y + size.y * static_cast<float>(1 - y));
    };
}

// Calls draw(from, to) for each segment of a curve, including the flat ones before the first key and after the last.
template <class Value, class Draw>
void for_each_segment(const Keyed<Value>& curve, Draw draw) {
    Key<Value> last{0, curve.keys.front().value};
    for (const Key<Value>& key : curve.keys) {
        draw(std::exchange(last, key), key);
    }
    draw(last, Key<Value>{1, last.value});
}

}  // namespace

void begin_row(const std::string& label, const std::string& tooltip) {
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(label.c_str());
    if (!tooltip.empty() && ImGui::IsItemHovered()) {
        ImGui::SetTooltip("%s", tooltip.c_str());
    }
    ImGui::SameLine();
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() * 0.38F));
    ImGui::BeginGroup();
    ImGui::SetNextItemWidth(-1);
}

bool prefix_button(const char* label, const char* tooltip) {
    const bool pressed = ImGui::Button(label);
    if (ImGui::IsItemHovered()) {
        ImGui::SetTooltip("%s", tooltip);
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
    return pressed;
}

int combo_box(const char* id, int current, std::span<const std::string_view> names) {
    int chosen = -1;
    if (ImGui::BeginCombo(id, current < 0 ? "" : std::string(names[static_cast<std::size_t>(current)]).c_str(),
                          ImGuiComboFlags_HeightLarge)) {
        for (int i = 0; i < std::ssize(names); ++i) {
            if (ImGui::Selectable(std::string(names[static_cast<std::size_t>(i)]).c_str(), i == current) &&
                i != current) {
                chosen = i;
            }
        }
        ImGui::EndCombo();
    }
    return chosen;
}

// Edited colours are rounded to 8-bit sRGB levels, so that they are saved as "#rrggbb".
bool edit_color(Color& color) {
    const ImVec4 before = to_srgb(color);
    std::array channels{before.x, before.y, before.z};
    ImGui::SetNextItemWidth(ImGui::CalcItemWidth() - ImGui::GetFrameHeightWithSpacing());
    const bool typed = input_color("##hex", color);
    ImGui::SameLine();
    if (ImGui::ColorButton("##swatch", before)) {
        ImGui::OpenPopup("picker");
    }
    bool picked = false;
    if (ImGui::BeginPopup("picker")) {
        picked = ImGui::ColorPicker3("##picker", channels.data(), ImGuiColorEditFlags_NoInputs);
        ImGui::EndPopup();
    }
    if (!picked) {
        return typed;
    }
    const auto decode = [](float x) { return linear_from_srgb(std::round(x * 255) / 255.0); };
    color = {decode(channels[0]), decode(channels[1]), decode(channels[2])};
    return true;
}

void preview(const Curve& curve) {
    double low = 0;
    double high = 1e-12;
    for (const Key<Range>& key : curve.keys) {
        low = std::min(low, key.value.min);
        high = std::max(high, key.value.max);
    }
    const auto at = reserve_canvas();
    ImDrawList* list = ImGui::GetWindowDrawList();
    list->AddRectFilled(at(0, 1), at(1, 0), ImGui::GetColorU32(ImGuiCol_FrameBg));
    for_each_segment(curve, [&](const Key<Range>& from, const Key<Range>& to) {
        for (const auto end : {&Range::min, &Range::max}) {
            list->AddLine(at(from.at, (from.value.*end - low) / (high - low)),
                          at(to.at, (to.value.*end - low) / (high - low)), ImGui::GetColorU32(ImGuiCol_PlotHistogram));
        }
    });
}

void preview(const Gradient& gradient) {
    const auto at = reserve_canvas();
    for_each_segment(gradient, [&](const Key<Color>& from, const Key<Color>& to) {
        const ImU32 left = ImGui::GetColorU32(to_srgb(from.value));
        const ImU32 right = ImGui::GetColorU32(to_srgb(to.value));
        ImGui::GetWindowDrawList()->AddRectFilledMultiColor(at(from.at, 1), at(to.at, 0), left, right, right, left);
    });
}

}  // namespace mote::app
