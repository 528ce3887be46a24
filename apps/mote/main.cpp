// The entry point of `mote`. The exit status is 0 for success, 2 for bad usage or input, and 1 for any other failure.
#include <fmt/format.h>

#include <mote/threads.hpp>

#include "commands.hpp"
#include "signals.hpp"
#include "terminal.hpp"

#ifdef _WIN32
// This export asks a laptop with two GPUs to run OpenGL on the NVIDIA one, where CUDA runs.
extern "C" {
__declspec(dllexport) unsigned long NvOptimusEnablement = 1;
}
#endif

namespace {

void dispatch(const mote::app::Arguments& arguments) {
    using namespace mote::app;  // NOLINT(google-build-using-namespace)
    const std::string& command = arguments.command;
    if (command == "run") {
        arguments.benchmark ? benchmark_command(arguments) : run_command(arguments);
    } else if (command == "render") {
        render_command(arguments);
    } else if (command == "dump") {
        dump_command(arguments);
    } else if (command == "bake") {
        bake_command(arguments);
    } else if (command == "check") {
        check_command(arguments);
    } else if (command == "list") {
        list_command();
    } else if (command == "show") {
        fmt::print("{}", mote::find_preset(arguments.effects[0].name).text);
    } else {
        info_command(arguments);
    }
}

// A failure that follows a signal is only a result of it, such as an encoder that has stopped, so it is not printed.
int fail(const char* message, int status) {
    mote::app::end_if_interrupted();
    std::fprintf(stderr, "mote: %s\n", message);
    return status;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        mote::app::prepare_terminal();
        mote::app::handle_signals();
        if (const auto arguments = mote::app::parse_arguments(argc, argv)) {
            mote::set_thread_limit(arguments->system.threads);
            dispatch(*arguments);
        }
        if (std::fflush(stdout) != 0) {
            return fail("cannot write to the standard output", 1);
        }
        mote::app::end_if_interrupted();
        return 0;
    } catch (const mote::InputError& error) {
        return fail(error.what(), 2);
    } catch (const std::bad_alloc&) {
        return fail("out of memory; try fewer particles (-n) or a smaller --size", 1);
    } catch (const std::exception& error) {
        return fail(error.what(), 1);
    }
}
