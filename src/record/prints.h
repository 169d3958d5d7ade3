#pragma once

namespace opvet {

// What a simulated kernel printed: the detail that holds it, and its file in a failure's folder.
inline constexpr const char* kPrintedDetail = "printed";
inline constexpr const char* kPrintedFile = "kernel_prints.txt";

}  // namespace opvet
