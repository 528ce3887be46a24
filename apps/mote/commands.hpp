// The subcommands of `mote`, which main() dispatches to. Each reports failure by throwing.
#pragma once

#include "arguments.hpp"

namespace mote::app {

void run_command(const Arguments& arguments);
void benchmark_command(const Arguments& arguments);
void render_command(const Arguments& arguments);
void dump_command(const Arguments& arguments);
void bake_command(const Arguments& arguments);
void check_command(const Arguments& arguments);
void list_command();
void info_command(const Arguments& arguments);

}  // namespace mote::app
