#include "bindings/convert.h"
#include "noise/policy.h"
#include "noise/unigram_table.h"
#include "noise/zipf.h"

namespace zipfvec {
namespace {

py::cpp_function python_policy(NoisePolicy policy) {
  return [policy = std::move(policy)](const WordCounts& words) {
    const Noise noise = policy(words);
    return py::make_tuple(array_of(noise.weights), noise.rate);
  };
}

}  // namespace

void bind_noise(py::module_& module) {
  module.def("parse_noise",
             [](const std::string& spec) { return python_policy(parse_noise(spec)); });
  module.def("listed_noise", [](const py::bytes& text, const std::filesystem::path& name) {
    return python_policy(listed_noise(text, name));
  });
  module.def("noise_probabilities", [](const Array<double>& weights) {
    return array_of(noise_probabilities(span_of(weights)));
  });
  module.def("draw_noise", [](const Array<double>& weights, std::size_t count, std::uint64_t seed) {
    const UnigramTable table(noise_probabilities(span_of(weights)));
    Random random(seed);
    std::vector<WordId> drawn(count);
    table.draw(random, drawn);
    return array_of(drawn);
  });
  module.def("fit_zipf", [](const Array<double>& counts, bool through_top, double shift) {
    const ZipfFit fit = fit_zipf({span_of(counts).begin(), span_of(counts).end()},
                                 through_top ? ZipfMethod::wlse2 : ZipfMethod::wlse1, shift);
    return std::tuple(fit.beta, fit.gamma, fit.critical_count, fit.r_squared);
  });
  module.def("critical_rate", critical_rate);
  module.def("keep_probability", py::vectorize(keep_probability));
}

}  // namespace zipfvec
