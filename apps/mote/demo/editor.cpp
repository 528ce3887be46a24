#include "demo/editor.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <mote/fields.hpp>

#include "demo/typed_input.hpp"
#include "demo/widgets.hpp"

namespace mote::app {
namespace {

bool edit_fields(const std::vector<Field>& fields);

// Draws the widgets for one field. There is an overload for each type of value, which returns whether the user changed
// the value.
class FieldEditor {
public:
    explicit FieldEditor(const Field& field) : field_(field), label_(field.key) {}

    bool operator()(bool& value) const { return ImGui::Checkbox("##value", &value); }
    bool operator()(double& value) const { return drag({&value, 1}); }
    bool operator()(std::string& value) const { return input_text("##value", value); }

    bool operator()(std::int64_t& value) const {
        auto number = static_cast<double>(value);
        const NumberRules rules{.low = field_.bounds.min, .high = field_.bounds.max, .format = "%.0f", .whole = true};
        return drag_numbers({&number, 1}, rules, std::max(0.05, number / 200)) && (value = std::llround(number), true);
    }

    bool operator()(Vec3& value) const {
        std::array numbers{value.x, value.y, value.z};
        return drag(numbers) && (value = {numbers[0], numbers[1], numbers[2]}, true);
    }

    // If both ends are equal, dragging the minimum moves both. The ends also move together instead of crossing, or when
    // either is infinite.
    bool operator()(Range& value) const {
        std::array ends{value.min, value.max};
        if (!drag(ends)) {
            return false;
        }
        const bool low_moved = ends[0] != value.min;
        const bool together =
            (low_moved && value.min == value.max) || ends[0] > ends[1] || ends[0] == forever || ends[1] == forever;
        value = together ? Range(low_moved ? ends[0] : ends[1]) : Range(ends[0], ends[1]);
        return true;
    }

    bool operator()(Color& value) const { return edit_color(value); }

    // Edits a field that holds either a constant or an expression. A button switches between the two.
    template <class Animated>
    requires requires(Animated animated) { animated.expression; }
    bool operator()(Animated& value) const {
        const bool toggled =
            prefix_button(value.expression.empty() ? "f" : "#", "Switch between a value and an expression");
        if (toggled) {
            value = value.expression.empty() ? Animated(expression_of(value.value)) : Animated();
        }
        return (value.expression.empty() ? (*this)(value.value) : (*this)(value.expression)) || toggled;
    }

    template <class Value>
    bool operator()(std::optional<Value>& value) const {
        bool present = value.has_value();
        const bool toggled = ImGui::Checkbox("##present", &present);
        if (toggled) {
            value = present ? std::optional(initial_value<Value>()) : std::nullopt;
        }
        if (value) {
            ImGui::SameLine();
            ImGui::SetNextItemWidth(-1);
        }
        return (value && (*this)(*value)) || toggled;
    }

    template <class Value>
    bool operator()(Key<Value>& key) const {
        ImGui::SetNextItemWidth(ImGui::GetFontSize() * 2.8F);
        ImGui::PushID("at");
        const bool moved = drag_numbers({&key.at, 1}, {.low = 0, .high = 1, .format = "%.2f"}, 0.005);
        ImGui::PopID();
        ImGui::SameLine();
        ImGui::SetNextItemWidth(-1);
        return (*this)(key.value) || moved;
    }

    template <class Value>
    bool operator()(Keyed<Value>& curve) const {
        std::vector<Key<Value>>& keys = curve.keys;
        const bool added = prefix_button("+", "Add a key");
        if (keys.size() == 1 && !added) {
            return (*this)(keys[0].value);
        }
        preview(curve);
        if (added) {
            keys.push_back({1, keys.back().value});
        }
        const bool changed = edit_items(keys) || added;
        for (std::size_t i = 1; i < keys.size(); ++i) {
            keys[i].at = std::max(keys[i].at, keys[i - 1].at);
        }
        return changed;
    }

    template <class Item>
    bool operator()(std::vector<Item>& items) const {
        const bool added = ImGui::Button("+");
        if (added) {
            items.emplace_back();
        }
        return edit_items(items) || added;
    }

    bool operator()(const Choice& choice) const {
        const int chosen = combo_box("##value", choice.get(), choice.names);
        return chosen >= 0 && (choice.set(chosen), true);
    }

    // Draws the field's whole row: the key on the left, with its meaning as a tooltip, and the widgets on the right. A
    // group of fields becomes a tree node.
    template <class Value>
    bool row(Value& value) const {
        if constexpr (std::is_same_v<std::remove_const_t<Value>, Group>) {
            const bool open = ImGui::TreeNode(label_.c_str());
            return open && (std::array{edit_fields(value.fields()), (ImGui::TreePop(), false)}[0]);
        } else {
            ImGui::PushID(label_.c_str());
            begin_row(label_, field_.unit.empty() ? std::string(field_.meaning)
                                                  : fmt::format("{} ({})", field_.meaning, field_.unit));
            const bool changed = (*this)(value);
            ImGui::EndGroup();
            ImGui::PopID();
            return changed;
        }
    }

private:
    static std::string expression_of(double value) { return fmt::format("{}", value); }
    static std::string expression_of(const Vec3& v) { return fmt::format("vec3({}, {}, {})", v.x, v.y, v.z); }

    // Returns the value that an optional field gets when the user enables it.
    template <class Value>
    static Value initial_value() {
        if constexpr (std::is_same_v<Value, Vec3>) {
            return {1, 1, 1};
        } else {
            return Value(1);
        }
    }

    // Draws a drag box for each number. The drag speed scales with the value, so that both 0.001 and 1000 can be tuned.
    [[nodiscard]] bool drag(std::span<double> numbers) const {
        double largest = 0;
        for (const double number : numbers) {
            largest = std::max(largest, number == forever ? 0 : std::abs(number));
        }
        const double high = field_.bounds.endless ? forever : field_.bounds.max;
        return drag_numbers(numbers, {.low = field_.bounds.min, .high = high}, largest == 0 ? 0.005 : largest / 200);
    }

    template <class Item>
    bool edit_items(std::vector<Item>& items) const {
        bool changed = false;
        for (std::size_t i = 0; i < items.size(); ++i) {
            ImGui::PushID(static_cast<int>(i));
            const bool removed = prefix_button("x", "Remove");
            changed = (*this)(items[i]) || changed;
            ImGui::PopID();
            if (removed) {
                items.erase(items.begin() + static_cast<std::ptrdiff_t>(i));
                return true;
            }
        }
        return changed;
    }

    const Field& field_;
    std::string label_;
};

bool edit_fields(const std::vector<Field>& fields) {
    bool changed = false;
    for (const Field& field : fields) {
        const FieldEditor editor(field);
        changed = std::visit(
                      [&](const auto& target) {
                          if constexpr (std::is_pointer_v<std::decay_t<decltype(target)>>) {
                              return editor.row(*target);
                          } else {
                              return editor.row(target);
                          }
                      },
                      field.target) ||
                  changed;
        // Changing the type destroys the values that the remaining fields point to.
        if (changed && field.key == "type") {
            break;
        }
    }
    return changed;
}

// Draws a collapsible list of emitters, forces or the like. The Add button appends a copy of `new_item`.
template <class Item>
bool edit_list(const char* title, std::vector<Item>& items, const Item& new_item) {
    if (!ImGui::CollapsingHeader(title)) {
        return false;
    }
    ImGui::PushID(title);
    bool changed = false;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const std::vector<Field> fields = fields_of(items[i]);
        std::string name = format_value(fields.front());
        std::erase(name, '"');
        if (ImGui::TreeNode(std::to_string(i).c_str(), "%zu  %s", i, name.c_str())) {
            changed = edit_fields(fields) || changed;
            if (ImGui::SmallButton("Remove")) {
                items.erase(items.begin() + static_cast<std::ptrdiff_t>(i));
                changed = true;
            }
            ImGui::TreePop();
        }
    }
    if (ImGui::SmallButton("Add")) {
        items.push_back(new_item);
        changed = true;
    }
    ImGui::PopID();
    return changed;
}

}  // namespace

bool edit_effect(Effect& effect) {
    bool changed = false;
    if (!effect.parameters.empty() && ImGui::CollapsingHeader("Parameters", ImGuiTreeNodeFlags_DefaultOpen)) {
        std::vector<Field> fields;
        for (auto& [name, value] : effect.parameters) {
            fields.push_back({name,
                              std::visit([](auto& v) { return Field::Target(&v); }, value),
                              "",
                              {},
                              "A value that expressions use."});
        }
        changed = edit_fields(fields);
    }
    changed = edit_list("Emitters", effect.emitters, {.count = 10'000, .spread = 180, .speed = 0.5}) || changed;
    changed = edit_list("Forces", effect.forces, {.type = Drag{}}) || changed;
    changed = edit_list("Colliders", effect.colliders, {.position = {0, -1, 0}}) || changed;
    if (ImGui::CollapsingHeader("Fluid")) {
        if (bool present = effect.fluid.has_value(); ImGui::Checkbox("present", &present)) {
            effect.fluid = present ? std::optional(Fluid{}) : std::nullopt;
            changed = true;
        }
        ImGui::PushID("fluid");
        changed = (effect.fluid && edit_fields(fields_of(*effect.fluid))) || changed;
        ImGui::PopID();
    }
    changed = (effect.fluid && edit_list("Fluid sources", effect.fluid->sources, {.velocity = {0, 1, 0}})) || changed;
    return (ImGui::CollapsingHeader("Effect") && edit_fields(fields_of(effect))) || changed;
}

}  // namespace mote::app
