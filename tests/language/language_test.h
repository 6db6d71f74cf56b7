#pragma once

#include "support/device_test.h"

#include <fmt/format.h>

namespace weft::test {

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

/// `kernel void run(global int *out)`, which stores `expression`. That is alone on line 2.
inline std::string storing(const std::string &expression) {
  return "kernel void run(global int *out) { *out =\n" + expression + "\n; }\n";
}

/// Programs whose one kernel takes a buffer of zeros, and leaves a number at its start.
class LanguageTest : public DeviceTest {
protected:
  int resultOf(cl_program program) const {
    Kernel kernel;
    check(clCreateKernelsInProgram(program, 1, kernel.out(), nullptr));
    const Buffer out = makeBuffer(std::vector<int>(64));
    run(kernel, {{1}}, out);
    return read<int>(out).front();
  }

  int resultOf(const std::string &source, const std::string &options = "") const {
    return resultOf(built(makeProgram(source), options));
  }

  Program built(Program program, const std::string &options = "") const {
    if (clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr))
      throw std::runtime_error(buildLog(program));
    return program;
  }

  /// The log of a build that must fail.
  std::string refusalOf(cl_program program, const std::string &options = "") const {
    EXPECT_EQ(clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr),
              CL_BUILD_PROGRAM_FAILURE);
    return buildLog(program);
  }

  std::string refusalOf(const std::string &source, const std::string &options = "") const {
    return refusalOf(makeProgram(source), options);
  }

  /// With the lengths of the strings, so that they may hold NULs.
  Program fromStrings(const std::vector<std::string> &strings) const {
    std::vector<const char *> starts;
    std::vector<size_t> lengths;
    for (const std::string &string : strings) {
      starts.push_back(string.data());
      lengths.push_back(string.size());
    }
    return Program(
        create(clCreateProgramWithSource, context, strings.size(), starts.data(), lengths.data()));
  }

  Program fromBinary(const std::string &binary) const {
    const size_t size = binary.size();
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    return Program(create(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr));
  }

  /// `header` is the text of the embedded header `embedded.h`. Throws the log on failure.
  Program compiled(const std::string &source, const std::string &options = "",
                   const std::string &header = " ") const {
    Program program = makeProgram(source);
    const char *name = "embedded.h";
    if (clCompileProgram(program, 1, &device, options.c_str(), 1, fromStrings({header}).address(),
                         &name, nullptr, nullptr))
      throw std::runtime_error(buildLog(program));
    return program;
  }

  /// Throws the log on failure.
  Program linked(const std::vector<cl_program> &inputs, const char *options = "") const {
    cl_int status = CL_SUCCESS;
    Program program(clLinkProgram(context, 1, &device, options, inputs.size(), inputs.data(),
                                  nullptr, nullptr, &status));
    if (status) throw std::runtime_error(program ? buildLog(program) : lastMessage());
    return program;
  }

  /// The log that `step` throws.
  template <class Step> static std::string logThrownBy(Step step) {
    try {
      step();
    } catch (const std::runtime_error &error) {
      return error.what();
    }
    return "nothing has failed";
  }
};

} // namespace weft::test
