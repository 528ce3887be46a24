// Widgets that take typed text. Text is applied when the user finishes it, and is refused if it cannot be read.
#pragma once

#include <mote/values.hpp>
#include <optional>
#include <span>
#include <string>

namespace mote::app {

/// The numbers that a widget takes, and how it shows them.
struct NumberRules {
    double low = 0;
    double high = 0;
    const char* format = "%.4g";  ///< For printf. A unit may follow, after a space.
    bool whole = false;
};

// Each widget returns whether it changed its value.

bool input_text(const char* id, std::string& text);
/// Draws a text box for a colour, such as "#ff8800".
bool input_color(const char* id, Color& color);
/// Draws a box for each number, which can be dragged, or typed in after a Ctrl-click or a double click.
bool drag_numbers(std::span<double> numbers, const NumberRules& rules, double speed);
/// Draws a slider that runs from `left` to `right`. After a Ctrl-click, any number within `rules` can be typed.
bool slide_number(const char* id, double& number, const NumberRules& rules, double left, double right,
                  bool logarithmic = false);

/// Takes the keyboard from the text box that has it, which then applies its text when it is next drawn.
void end_typing();
/// Returns why typed text was refused, if any has been since the last call.
std::optional<std::string> take_refusal();

}  // namespace mote::app
