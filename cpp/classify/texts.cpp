#include "classify/texts.h"

#include "model/damping.h"

namespace zipfvec::classify {

TrainingTexts::TrainingTexts(RawCorpus& raw)
    : count(raw.line_ends()),
      vocabulary(raw.count(1)),
      corpus(raw.encode(vocabulary.words, {.keep_blank_lines = true})) {}

// A piece has texts from all over the corpus, so those that are sorted by label still mix.
Cut TrainingTexts::cut(std::size_t workers) const {
  const std::size_t text_length = 1 + corpus.size() / (count + 1);
  const std::size_t in_piece =
      std::clamp<std::size_t>(count / (damping::kPiecesForWorker * workers), 32, 256);
  constexpr std::size_t kMostIdsInPiece = 1 << 14;
  return {.chunk_length = text_length,
          .chunks_in_piece = std::clamp<std::size_t>(kMostIdsInPiece / text_length, 1, in_piece),
          .pieces_per_worker = damping::kFewestPiecesForWorker};
}

void TrainingTexts::for_each(
    const std::function<void(std::uint64_t, std::span<const WordId>)>& visit,
    const ThreadPool& pool) const {
  if (corpus.size() == 0) return;
  const Pieces pieces(corpus, {1024}, Random(0), 1);
  std::vector<WordId> buffer;
  ThreadPool{1, pool.poll}.for_each(pieces.count(), [&](std::size_t piece, const PoolThread&) {
    pieces.for_texts(piece, buffer, visit);
  });
}

std::vector<std::uint64_t> TrainingTexts::digests(const ThreadPool& pool) const {
  std::vector<std::uint64_t> hashes(vocabulary.size()), digests(count);
  for (std::size_t id = 0; id < hashes.size(); ++id)
    hashes[id] = hash_of(vocabulary.words.word(id));
  const auto digest = [&](std::uint64_t number, std::span<const WordId> words) {
    for (const WordId id : words) digests[number] = mix(digests[number] ^ hashes[id], kGolden);
  };
  for_each(digest, pool);
  return digests;
}

void add_texts(RawCorpus& raw, std::span<const Text> texts,
               const std::function<void(Text, RawCorpus::Writer&, int)>& add_words) {
  constexpr std::size_t kTextsInBlock = 1024;
  const std::size_t blocks = (texts.size() + kTextsInBlock - 1) / kTextsInBlock;
  const std::size_t first_block = raw.extend(blocks);
  raw.pool().for_each(blocks, [&](std::size_t block, const PoolThread& thread) {
    RawCorpus::Writer& writer = raw.writer(thread.index);
    const std::span rest = texts.subspan(block * kTextsInBlock);
    for (const Text& text : rest.first(std::min(rest.size(), kTextsInBlock))) {
      add_words(text, writer, thread.index);
      writer.end_line();
    }
    raw.commit(writer, first_block + block);
  });
}

void add_texts(RawCorpus& raw, const Alphabet& alphabet, std::span<const Text> texts) {
  add_texts(raw, texts, [&](Text text, RawCorpus::Writer& writer, int /*thread*/) {
    alphabet.split(text, [&](std::span<const Token> tokens) {
      for (const Token& token : tokens) writer.add_token(WordKey::padded(token.text()));
    });
  });
}

void add_made_up(RawCorpus& raw, std::span<const FeatureKey> keys, std::size_t length) {
  RawCorpus::Writer& writer = raw.writer(0);
  std::array<char, 1 + sizeof(FeatureKey)> spelling{kKeyMark};
  for (std::size_t done = 0; const FeatureKey key : keys) {
    std::memcpy(&spelling[1], &key, sizeof key);
    writer.add_token(WordKey({spelling.data(), spelling.size()}));
    if (++done % std::max<std::size_t>(length, 1) == 0) writer.end_line();
  }
  raw.commit(writer, raw.extend(1));
}

Bag TextWeigher::weigh(std::span<const WordId> text) {
  words_.clear();
  ids_.assign(text.begin(), text.end());
  for (WordId& id : ids_) {
    if (id >= common_.size()) id = words_.add(spellings_.word(id));
  }
  return weigher_.weigh(words_, ids_);
}

Words common_words(const TrainingTexts& texts, const Features& features) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 27;
  Words words(features);
  while (words.size() < texts.vocabulary.size() && words.bytes() < kMostBytes)
    words.add(texts.vocabulary.words.word(words.size()));
  return words;
}

}  // namespace zipfvec::classify
