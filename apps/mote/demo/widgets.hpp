// Small widgets that the panel and the editor share.
#pragma once

#include <mote/values.hpp>
#include <span>
#include <string_view>

namespace mote::app {

/// A label, then an open group that takes the rest of the line. Close it with ImGui::EndGroup().
void begin_row(const std::string& label, const std::string& tooltip);
/// A small button, leaving the rest of the line to the next widget.
bool prefix_button(const char* label, const char* tooltip);
/// True when the user has finished changing the text.
bool input_text(const char* id, std::string& text);
/// The index that the user has just picked, or -1.
int combo_box(const char* id, int current, std::span<const std::string_view> names);
bool edit_color(Color& color);
void preview(const Curve& curve);
void preview(const Gradient& gradient);

}  // namespace mote::app
