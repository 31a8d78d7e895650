#pragma once

#include <doctest.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <vector>

#include "base/error.h"
#include "base/random.h"

namespace zipfvec {

inline std::string mutated(std::string bytes, Random& random) {
  const std::array<std::string_view, 9> pieces{
      " ", "\n", "\r", "-", "e99", "nan", "99999999999999", "\xFF\xFF\xFF\xFF", "."};
  for (auto edits = 1 + random.below(3); edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random.below(bytes.size());
    switch (random.below(4)) {
      case 0:
        bytes[at] = static_cast<char>(random.below(256));
        break;
      case 1:
        bytes.erase(at, 1 + random.below(20));
        break;
      case 2:
        bytes.insert(at, pieces[random.below(pieces.size())]);
        break;
      default:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.below(8)));
    }
  }
  return bytes;
}

/// Each mutant must be read, or refused with an Error. ZIPFVEC_FUZZ_RUNS asks for a longer run.
inline void fuzz(const std::string& seed, const std::function<void(std::string_view)>& read) {
  const char* const asked = std::getenv("ZIPFVEC_FUZZ_RUNS");
  const long runs = asked != nullptr ? std::atol(asked) : 1500;
  Random random(7);
  long refused = 0;
  read(seed);
  for (long run = 0; run < runs; ++run) {
    const std::string mutant = mutated(seed, random);
    const std::vector<char> exact(mutant.begin(),
                                  mutant.end());  // No slack for an overrun to hide in.
    try {
      read({exact.data(), exact.size()});
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > runs / 20);
}

}  // namespace zipfvec
