#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace zipfvec {

/// Calls `row(word, number)` for each `word number` line of `text`, skipping blank lines. An Error
/// from `row` is rethrown with the file's name and the line.
void read_word_table(std::string_view text, const std::string& name,
                     const std::function<void(std::string_view, std::string_view)>& row);

}  // namespace zipfvec
