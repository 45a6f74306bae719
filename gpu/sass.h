#pragma once

// The text of one machine instruction, such as "@P0 LDG.E R2, [R4.64+0x10]".

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace profdb::gpu {

/// With its modifiers: "LDG.E".
std::string_view opcode_of(std::string_view sass);

/// Without what any edit shifts: register numbers, branch targets and places in constant memory.
/// The example above is "@P LDG.E R, [R.64+0x10]".
std::string without_places(std::string_view sass);

/// The address at the end of a branch or call; empty for any other instruction.
std::optional<std::uint64_t> branch_target(std::string_view sass);

// These take an opcode with its modifiers.

/// "HFMA2.MMA" is an ordinary multiply-add.
bool is_tensor_opcode(std::string_view opcode);
/// Arithmetic on doubles outside the tensor cores, or a conversion to or from one.
bool is_fp64_opcode(std::string_view opcode);
/// What a load or store moves for each thread.
std::uint64_t bytes_moved_by(std::string_view opcode);

}  // namespace profdb::gpu
