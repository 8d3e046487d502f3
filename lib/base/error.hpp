#pragma once

#include <stdexcept>

namespace warpfit {

/// The user's input is wrong: exit status 2, HTTP 400. The message names the file, field and cause.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The input names something that does not exist: exit status 2, HTTP 404.
class NotFound : public InputError {
public:
    using InputError::InputError;
};

/// The input was sound but the job could not be done: exit status 1, HTTP 500.
class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A Failure of the host, the device or its timer, such as a full disk. It says nothing about the
/// job, which may succeed when it is tried again.
class MachineFault : public Failure {
public:
    using Failure::Failure;
};

}  // namespace warpfit
