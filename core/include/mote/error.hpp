// The exceptions that Mote throws.
#pragma once

#include <stdexcept>

namespace mote {

/// A device, memory or a file failed. The message names the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An effect, a file that it names, or an argument is not valid. The call that throws this has changed nothing.
class InputError : public Error {
public:
    using Error::Error;
};

}  // namespace mote
