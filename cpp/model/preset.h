#pragma once

#include <set>
#include <string>
#include <string_view>

#include "model/settings.h"

namespace zipfvec {

/// The names of the settings that a user chose, which a preset leaves alone.
using Given = std::set<std::string, std::less<>>;

Settings with_preset(Settings settings, std::string_view preset, const Given& given);

}  // namespace zipfvec
