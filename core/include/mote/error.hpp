#pragma once

#include <stdexcept>

namespace mote {

/// Something failed: a device, memory or a file. The message names the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An effect, a file that it names or an argument is not valid. Nothing was changed.
class InputError : public Error {
public:
    using Error::Error;
};

}  // namespace mote
