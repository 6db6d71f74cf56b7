#pragma once

#include "runtime/command.h"

/// What WEFT_TRACE and WEFT_STATS record. Trouble with either never fails a call.
namespace weft::timeline {

bool isOn();

/// A number for a new queue, or zero if nothing is recorded.
unsigned numberQueue();

/// A command that has run, between two times of `nanoseconds`. `command` may be null.
void addCommand(unsigned queue, const Device &device, cl_command_type type, const Command *command,
                cl_int status, cl_ulong queued, cl_ulong started, cl_ulong ended) noexcept;

/// A build, compilation or link that has just ended.
void addBuild(const Device &device, const BuildResult &result, cl_ulong started) noexcept;

/// For `CompilerSettings::onGenerated`.
void addCode(const KernelInfo &kernel, driver::Clock::time_point start, bool fromCache) noexcept;

/// A sentence to follow the table of WEFT_STATS.
void addRemark(std::string_view sentence);

/// For `Command::range`.
std::string describeRange(const driver::Launch &launch);

} // namespace weft::timeline
