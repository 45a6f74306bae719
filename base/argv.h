#pragma once

#include <string>
#include <vector>

namespace profdb {

/// Arguments or variables as posix_spawn takes them, ending in a null. They point into `words`.
inline std::vector<char*> argv_of(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace profdb
