#include "kernels/dispatch.h"

#include <cstdlib>
#include <string>

#include "base/error.h"

namespace zipfvec {

// clang-format off
namespace baseline { extern const Kernels kKernels; }
namespace avx2 { extern const Kernels kKernels; }
namespace avx512 { extern const Kernels kKernels; }
namespace neon { extern const Kernels kKernels; }
// clang-format on

std::vector<const Kernels*> available_kernels() {
  std::vector<const Kernels*> kernels;
#if defined(__x86_64__)
  [[maybe_unused]] const bool has_avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#ifndef ZIPFVEC_WITHOUT_AVX512
  if (has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw"))
    kernels.push_back(&avx512::kKernels);
#endif
#ifndef ZIPFVEC_WITHOUT_AVX2
  if (has_avx2) kernels.push_back(&avx2::kKernels);
#endif
#elif defined(__aarch64__)
  kernels.push_back(&neon::kKernels);
#endif
  kernels.push_back(&baseline::kKernels);
  return kernels;
}

const Kernels& chosen_kernels() {
  const char* const variable = std::getenv("ZIPFVEC_SIMD");
  const std::string wanted = variable != nullptr ? variable : "";
  std::string choices;
  for (const Kernels* kernels : available_kernels()) {
    if (wanted.empty() || wanted == kernels->name) return *kernels;
    choices.append(choices.empty() ? "" : ", ").append(kernels->name);
  }
  throw Error("ZIPFVEC_SIMD is '", wanted, "', but this CPU offers only ", choices);
}

}  // namespace zipfvec
