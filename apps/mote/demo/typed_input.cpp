#include "demo/typed_input.hpp"

#include <fmt/printf.h>
#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <map>
#include <mote/error.hpp>
#include <mote/fields.hpp>

#include "numbers.hpp"

namespace mote::app {
namespace {

std::optional<std::string> refusal;

std::optional<double> read_number(const std::string& text, const NumberRules& rules) {
    const std::optional<double> number = rules.whole ? parse_whole_number(text) : parse_number(text);
    if (!number) {
        refusal = fmt::format("'{}' is not {}", text,
                              rules.whole ? "a whole number, like 35 or 250k" : "a number, like 3.5 or 1/3");
    } else if (*number < rules.low || *number > rules.high) {
        refusal = fmt::format("'{}' is out of range: it must be from {} to {}", text, rules.low, rules.high);
    } else {
        return number;
    }
    return std::nullopt;
}

// Draws a drag box or a slider with `widget`, until the user starts typing in it. ImGui's own text box would then drop
// the characters that it does not expect, and read "3,5" as 35, so a plain one with the same id takes its place.
template <class Widget>
bool edit_number(const char* id, double& number, const NumberRules& rules, const Widget& widget) {
    static std::map<ImGuiID, std::string> initial_texts;
    const ImGuiID key = ImGui::GetID(id);
    if (!initial_texts.contains(key)) {
        double moved = number;
        const bool changed = widget(moved);
        if (ImGui::TempInputIsActive(key)) {
            const std::string shown = fmt::sprintf(rules.format, number);
            initial_texts[key] = shown.substr(0, shown.find(' '));
            return false;
        }
        number = changed && !std::isnan(moved) ? std::clamp(moved, rules.low, rules.high) : number;
        return changed;
    }
    // The initial text is rounded, so it is not applied. Escape brings it back.
    std::string text = initial_texts[key];
    const bool finished = input_text(id, text) && text != initial_texts[key];
    if (!ImGui::IsItemActive()) {
        initial_texts.erase(key);
    }
    const std::optional<double> typed = finished ? read_number(text, rules) : std::nullopt;
    number = typed.value_or(number);
    return typed.has_value();
}

}  // namespace

// Half-typed text is seldom a valid expression or name, so it is kept as a draft until the box loses the focus.
bool input_text(const char* id, std::string& text) {
    static std::map<ImGuiID, std::string> drafts;
    const ImGuiID key = ImGui::GetID(id);
    std::string buffer = drafts.contains(key) ? drafts[key] : text;
    buffer.resize(buffer.size() + 4096);
    if (ImGui::InputText(id, buffer.data(), buffer.size())) {
        drafts[key] = buffer.substr(0, buffer.find('\0'));
    }
    if (ImGui::IsItemActive() || !drafts.contains(key)) {
        return false;
    }
    text = std::move(drafts.extract(key).mapped());
    return true;
}

// The text goes through the effect reader, so that the box takes exactly the colours that a file does.
bool input_color(const char* id, Color& color) {
    const auto level = [](double x) { return std::lround(255 * srgb_from_linear(std::clamp(x, 0.0, 1.0))); };
    const std::string shown = fmt::format("#{:02x}{:02x}{:02x}", level(color.r), level(color.g), level(color.b));
    std::string text = shown;
    if (!input_text(id, text) || text == shown) {
        return false;
    }
    std::string hex = fmt::format("{}{}", trim(text).starts_with('#') ? "" : "#", trim(text));
    try {
        const std::string toml =
            fmt::format("emitter = [{{ count = 1 }}]\nrender.background = {}", format_value({.target = &hex}));
        color = parse_effect(toml).render.background;
        return true;
    } catch (const InputError&) {
        refusal = fmt::format("'{}' is not a colour, like #ff8800 or #f80", text);
        return false;
    }
}

bool drag_numbers(std::span<double> numbers, const NumberRules& rules, double speed) {
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    const float width = (ImGui::CalcItemWidth() + gap) / static_cast<float>(numbers.size()) - gap;
    bool changed = false;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        ImGui::PushID(static_cast<int>(i));
        if (i != 0) {
            ImGui::SameLine(0, gap);
        }
        ImGui::SetNextItemWidth(width);
        const auto drag = [&](double& value) {
            return ImGui::DragScalar("##number", ImGuiDataType_Double, &value, static_cast<float>(speed), nullptr,
                                     nullptr, rules.format);
        };
        changed = edit_number("##number", numbers[i], rules, drag) || changed;
        ImGui::PopID();
    }
    return changed;
}

bool slide_number(const char* id, double& number, const NumberRules& rules, double left, double right,
                  bool logarithmic) {
    return edit_number(id, number, rules, [&](double& value) {
        return ImGui::SliderScalar(id, ImGuiDataType_Double, &value, &left, &right, rules.format,
                                   logarithmic ? ImGuiSliderFlags_Logarithmic : ImGuiSliderFlags_None);
    });
}

void end_typing() { ImGui::ClearActiveID(); }

std::optional<std::string> take_refusal() { return std::exchange(refusal, std::nullopt); }

}  // namespace mote::app
