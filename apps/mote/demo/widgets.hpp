// Small widgets that the panel and the editor share.
#pragma once

#include <mote/values.hpp>
#include <span>
#include <string_view>

namespace mote::app {

/// Draws a label and opens a group that fills the rest of the line. Close the group with ImGui::EndGroup().
void begin_row(const std::string& label, const std::string& tooltip);
/// Draws a button and leaves the rest of the line to the next widget. Returns whether the button was pressed.
bool prefix_button(const char* label, const char* tooltip);
/// Draws a drop-down list. Returns the index that the user has just picked, or -1 if the selection has not changed.
int combo_box(const char* id, int current, std::span<const std::string_view> names);
/// Draws an sRGB colour picker for a linear colour. Returns whether the colour changed.
bool edit_color(Color& color);
/// Plots a curve or a gradient in the rest of the line.
void preview(const Curve& curve);
void preview(const Gradient& gradient);

}  // namespace mote::app
