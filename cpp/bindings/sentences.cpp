#include "bindings/sentences.h"

#include "base/prefetch.h"
#include "bindings/cells.h"
#include "bindings/splitter.h"
#include "corpus/tokenizer.h"

namespace zipfvec {
namespace {

constexpr std::size_t kBlockIds = std::size_t{1} << 15;

/// Whether `object` is an array, with no mask, of integers that fit 64 signed bits.
bool is_integer_array(py::handle object, int dimensions) {
  if (PyList_Check(object.ptr()) || !py::isinstance<py::array>(object)) return false;
  const auto array = py::reinterpret_borrow<py::array>(object);
  const char kind = array.dtype().kind();
  if (array.ndim() != dimensions || array.size() == 0 || (kind != 'i' && kind != 'u') ||
      py::hasattr(array, "mask"))
    return false;
  return kind == 'i' || array.itemsize() < 8 ||
         array.attr("max")().cast<std::uint64_t>() >> 63 == 0;
}

/// Calls `add(writer, first, end)` for blocks of the numbers up to `count`, on all threads.
template <class Add>
void add_blocks(RawCorpus& corpus, std::size_t count, Add add) {
  const std::size_t blocks = (count + kBlockIds - 1) / kBlockIds;
  const std::size_t first_block = corpus.extend(blocks);
  without_gil([&] {
    corpus.pool().for_each(blocks, [&](std::size_t block, const PoolThread& thread) {
      RawCorpus::Writer& writer = corpus.writer(thread.index);
      add(writer, block * kBlockIds, std::min(count, (block + 1) * kBlockIds));
      corpus.commit(writer, first_block + block);
    });
  });
}

/// Each `length` keys are a sentence.
template <class Integer>
void add_rows(RawCorpus& corpus, const Array<Integer>& rows, std::size_t length) {
  const std::span<const Integer> keys = span_of(rows);
  add_blocks(corpus, keys.size(), [&](RawCorpus::Writer& writer, std::size_t at, std::size_t end) {
    for (std::size_t row_end = at - at % length + length; at < end;
         at = row_end, row_end += length) {
      writer.add_integers(keys.subspan(at, std::min(end, row_end) - at));
      if (row_end <= end) writer.end_line();
    }
  });
}

/// A slab at a time, so that another type or layout needs only a small copy.
void add_matrix(RawCorpus& corpus, const py::array& matrix) {
  const py::ssize_t length = matrix.shape(1), rows = 1 + (py::ssize_t{1} << 21) / length;
  for (py::ssize_t first = 0; first < matrix.shape(0); first += rows) {
    const py::object slab = matrix[py::slice(first, first + rows, 1)];
    if (py::isinstance<Array<std::int32_t>>(slab)) {
      add_rows(corpus, Array<std::int32_t>(slab), static_cast<std::size_t>(length));
    } else {
      add_rows(corpus, Array<std::int64_t>(slab), static_cast<std::size_t>(length));
    }
  }
}

/// Adds sentences on the calling thread.
class SentenceReader {
 public:
  explicit SentenceReader(RawCorpus& corpus) : corpus_(corpus), writer_(corpus.writer(0)) {}

  void add(py::handle sentence) {
    if (is_integer_array(sentence, 1)) {
      add_array(Array<std::int64_t>(py::reinterpret_borrow<py::object>(sentence)));
    } else {
      add_tokens(token_sequence(sentence));
    }
    writer_.end_line();
    commit_if_full();
  }

  /// The tokens have spaces between them. It uses the string up.
  void add_spaced(std::string& tokens) {
    const std::size_t size = tokens.size();
    tokens.resize(size + kTextPadding);
    writer_.add_text({tokens.data(), size});
    tokens.clear();
    commit_if_full();
  }

  void commit() { corpus_.commit(writer_, corpus_.extend(1)); }

 private:
  static constexpr std::size_t kBatch = 128;

  void commit_if_full() {
    if (writer_.pending() < kBlockIds) return;
    commit();
    check_signals();
  }

  void add_array(const Array<std::int64_t>& array) {
    const std::span<const std::int64_t> keys = span_of(array);
    for (std::size_t at = 0; at < keys.size(); at += kBlockIds, commit_if_full())
      writer_.add_integers(keys.subspan(at, std::min(kBlockIds, keys.size() - at)));
  }

  /// Tokens wait in batches while their slots are fetched: first integers, and then others.
  void add_tokens(const py::object& tokens) {
    const auto size = [&] { return PySequence_Fast_GET_SIZE(tokens.ptr()); };
    const auto token = [&](Py_ssize_t at) {
      if (at + 8 < size()) prefetch_line(PySequence_Fast_GET_ITEM(tokens.ptr(), at + 8));
      return PySequence_Fast_GET_ITEM(tokens.ptr(), at);
    };
    for (Py_ssize_t at = 0; at < size(); commit_if_full()) {
      for (; at < size() && integers_.size() < kBatch && PyLong_CheckExact(token(at)); ++at) {
        int overflow = 0;
        const std::int64_t key = PyLong_AsLongLongAndOverflow(token(at), &overflow);
        if (overflow != 0) break;
        integers_.push_back(key);
      }
      if (!integers_.empty()) {
        writer_.add_integers<std::int64_t>(integers_);
        integers_.clear();
        continue;
      }
      for (; at < size() && keys_.size() < kBatch; ++at)
        writer_.prefetch(keys_.emplace_back(key_bytes(token(at), storage_)));
      for (const WordKey& key : keys_) writer_.add_token(key);
      keys_.clear();
      storage_.clear();
    }
  }

  RawCorpus& corpus_;
  RawCorpus::Writer& writer_;
  std::vector<std::int64_t> integers_;
  std::vector<WordKey> keys_;
  std::deque<std::string> storage_;
};

bool may_be_markup(std::string_view text) {
  return text.find('<') != std::string_view::npos || text.find('&') != std::string_view::npos;
}

}  // namespace

void add_texts(RawCorpus& corpus, const py::object& texts, const py::function& without_markup,
               const py::bytes& folding, const py::function& split) {
  SentenceReader reader(corpus);
  Splitter splitter(folding, split);
  std::string tokens;
  const auto add_plain = [&](std::string_view text) {
    splitter.append(text, tokens);
    tokens.push_back('\n');
    if (tokens.size() >= kBlockIds) reader.add_spaced(tokens);
  };
  const auto add_any = [&](py::handle given) {
    const py::object text = without_markup(given);
    if (PyUnicode_Check(text.ptr())) return add_plain(utf8_copy(text));
    reader.add_spaced(tokens);
    reader.add(text);
  };
  for (const py::handle given : texts) {
    if (PyUnicode_CheckExact(given.ptr())) {
      const py::bytes text = utf8_copy(given);
      may_be_markup(text) ? add_any(given) : add_plain(text);
    } else if (py::isinstance<Cells>(given)) {
      const auto& cells = given.cast<const Cells&>();
      for (std::size_t at = 0; at < cells.size(); ++at)
        may_be_markup(cells[at]) ? add_any(text_object(cells[at])) : add_plain(cells[at]);
    } else {
      add_any(given);
    }
  }
  reader.add_spaced(tokens);
  reader.commit();
}

void add_ids(RawCorpus& corpus, const Vocabulary& words, const Array<WordId>& ids) {
  const std::span<const WordId> all = span_of(ids);
  add_blocks(corpus, all.size(), [&](RawCorpus::Writer& writer, std::size_t at, std::size_t end) {
    writer.add_ids(words.words, all.subspan(at, end - at));
  });
}

void add_sentences(RawCorpus& corpus, const py::object& sentences) {
  if (is_integer_array(sentences, 2)) return add_matrix(corpus, sentences);
  SentenceReader reader(corpus);
  for (const py::handle sentence : sentences) reader.add(sentence);
  reader.commit();
}

}  // namespace zipfvec
