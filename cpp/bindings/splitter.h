#pragma once

#include <string>
#include <vector>

#include "bindings/convert.h"

namespace zipfvec {

/// The built-in tokenizer. Python defines it, and is asked once about each piece outside ASCII.
class Splitter {
 public:
  /// `folding` maps each byte to a space, or to what stands for it in a word. `split` gives the
  /// tokens of a piece.
  Splitter(const py::bytes& folding, py::function split);

  /// Appends the tokens of a text without markup, with spaces between them.
  void append(std::string_view text, std::string& tokens);

 private:
  std::string_view tokens_of(std::string_view piece);

  std::string folding_, folded_, latest_;
  py::function split_;
  WordIndex pieces_;
  std::vector<std::string> tokens_;  ///< Of each piece.
};

}  // namespace zipfvec
