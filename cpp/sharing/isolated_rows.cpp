#include "sharing/isolated_rows.h"

#include <algorithm>

#include "base/prefetch.h"

namespace zipfvec {
namespace {

constexpr std::size_t kRowsAhead = 6;

}  // namespace

Round::Round(const Table& matrix, std::size_t shards, std::size_t threads,
             std::span<const WordId> reserved)
    : matrix_(matrix), claims_(matrix.rows, threads, reserved) {
  // Room for every row costs address space alone: pages are taken as copies fill them.
  while (shards_.size() < shards)
    shards_.push_back({matrix.blank_rows(matrix.rows), std::vector<std::vector<Copy>>(threads)});
}

Round::IsolatedRows::IsolatedRows(Round& round) : round_(round), numbers_(round.matrix_.rows) {}

void Round::IsolatedRows::forget() {
  for (const WordId id : seen_) numbers_[id] = 0;
  seen_.clear();
}

void Round::IsolatedRows::begin(std::size_t shard) {
  forget();
  shard_ = shard;
  for (auto& copies : round_.shards_[shard].by_thread) copies.clear();
}

void Round::IsolatedRows::resolve(std::span<const WordId> ids, float** rows) {
  const Table matrix = round_.matrix_;
  Shard& shard = round_.shards_[shard_];
  // The choices in these loops are too random for branches.
  places_.resize(std::max(places_.size(), ids.size()));
  std::size_t contested = 0;
  for (std::uint32_t place = 0; place < ids.size(); ++place) {
    rows[place] = matrix.row(ids[place]);
    places_[contested] = place;
    contested += round_.claims_.is_contested(ids[place]) ? 1 : 0;
  }
  const std::span places(places_.data(), contested);
  for (const std::uint32_t place : places) prefetch_line(&numbers_[ids[place]]);

  const std::size_t known = seen_.size();
  auto count = static_cast<std::uint32_t>(known);
  seen_.resize(known + contested);
  for (const std::uint32_t place : places) {
    const WordId id = ids[place];
    const std::uint32_t fresh = numbers_[id] == 0 ? 1 : 0;
    seen_[count] = id;
    count += fresh;
    numbers_[id] += count * fresh;
    rows[place] = shard.copies.row(numbers_[id] - 1);
  }
  seen_.resize(count);
  for (std::size_t number = known; number < count; ++number) {
    if (number + kRowsAhead < count)
      prefetch_row(matrix.row(seen_[number + kRowsAhead]), matrix.stride);
    const WordId id = seen_[number];
    std::copy_n(matrix.row(id), matrix.stride, shard.copies.row(number));
    shard.by_thread[id % static_cast<WordId>(shard.by_thread.size())].push_back(
        {id, static_cast<std::uint32_t>(number)});
  }
}

void Round::IsolatedRows::merge(std::size_t thread, const Combiner& combiner) {
  forget();
  links_.clear();
  for (const Shard& shard : round_.shards_) {
    for (const auto [id, number] : shard.by_thread[thread]) {
      if (numbers_[id] == 0) seen_.push_back(id);
      links_.push_back({shard.copies.row(number), numbers_[id]});
      numbers_[id] = static_cast<std::uint32_t>(links_.size());
    }
  }
  const Table matrix = round_.matrix_;
  std::vector<const float*> copies;
  for (std::size_t index = 0; index < seen_.size(); ++index) {
    if (index + kRowsAhead < seen_.size()) {
      const WordId ahead = seen_[index + kRowsAhead];
      prefetch_row(matrix.row(ahead), matrix.stride);
      combiner.prefetch(ahead);
      for (auto link = numbers_[ahead]; link != 0; link = links_[link - 1].next)
        prefetch_row(links_[link - 1].copy, matrix.stride);
    }
    copies.clear();
    for (auto link = numbers_[seen_[index]]; link != 0; link = links_[link - 1].next)
      copies.push_back(links_[link - 1].copy);
    float* const row = matrix.row(seen_[index]);
    if (copies.size() == 1) {
      std::copy_n(copies[0], matrix.stride, row);
    } else {
      combiner.merge(seen_[index], row, row, copies, copies.size());
    }
  }
}

}  // namespace zipfvec
