#include "base/os/locale.h"

#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace zipfvec {

std::optional<double> parse_in_c_locale(const std::string& text) {
  static auto* const plain = newlocale(LC_ALL_MASK, "C", nullptr);
  char* stop = nullptr;
  errno = 0;
  const double value = strtod_l(text.c_str(), &stop, plain);
  if (stop != text.c_str() + text.size() || (errno == ERANGE && std::isinf(value)))
    return std::nullopt;
  return value;
}

}  // namespace zipfvec
