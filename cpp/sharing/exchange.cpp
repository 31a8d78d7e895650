#include "sharing/exchange.h"

#include <algorithm>

#include "base/error.h"
#include "base/prefetch.h"

namespace zipfvec {
namespace {

/// A change waits until it is this share of its row's length.
constexpr float kTolerance = 0.01F;

/// Fetches the row that follows a little after `place`.
void prefetch_ahead(const Parcel& parcel, std::size_t place, const MatrixView& table) {
  if (place + 2 >= parcel.rows.size()) return;
  prefetch_row(table.row(parcel.rows[place + 2]), table.stride);
}

}  // namespace

struct Exchange::Scratch {
  explicit Scratch(std::size_t columns) : rows(3, columns) {}

  [[nodiscard]] const float* zeros() const { return rows.row(0); }
  [[nodiscard]] float* cleared_sum() const {
    std::fill_n(rows.row(1), rows.stride, 0);
    return rows.row(1);
  }

  /// A row as floats.
  [[nodiscard]] float* read(const Table& table, WordId id) const {
    table.read(id, rows.row(2));
    return rows.row(2);
  }

  Matrix rows;
};

Exchange::Exchange(const Replica& replica, std::size_t rank, std::size_t ranks, std::size_t rounds,
                   ThreadPool pool)
    : replica_(replica),
      kernels_(replica.plan().kernels),
      rank_(rank),
      ranks_(ranks),
      pool_(std::move(pool)),
      parcels_(make_parcels(replica.plan(), rounds)),
      remainders_(parcels_.size()),
      efforts_(parcels_.size()) {
  if (rank >= ranks) throw Error("there is no rank ", rank, " among ", ranks);
  for (std::size_t table = 0; table < replica.agreed().size(); ++table)
    combiners_.emplace_back(replica.plan(), replica.agreed(), table, damping::kRoundShareOfBound);
}

std::size_t Exchange::stride(std::size_t parcel) const {
  return replica_.agreed()[parcels_[parcel].table].stride;
}

void Exchange::for_each(std::size_t count,
                        const std::function<void(std::size_t, Scratch&)>& task) const {
  const std::size_t columns = std::ranges::max(replica_.live(), {}, &Table::columns).columns;
  const std::size_t grain = 1 + count / (8 * static_cast<std::size_t>(pool_.threads));
  pool_.for_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    Scratch scratch(columns);
    for (std::size_t place = begin; place < end; ++place) task(place, scratch);
  });
}

void Exchange::write(Message& message, Indices parcels,
                     const std::function<void(std::size_t, PacketWriter&, Scratch&)>& fill) {
  std::vector<std::size_t> starts{0};
  for (const std::size_t parcel : parcels)
    starts.push_back(starts.back() + packet_size(parcels_[parcel].rows.size(), stride(parcel)));
  staging_.resize(std::max(staging_.size(), starts.back()));
  std::vector<std::span<const Cell>> packets(parcels.size());
  for_each(parcels.size(), [&](std::size_t place, Scratch& scratch) {
    PacketWriter writer(kernels_, &staging_[starts[place]], stride(parcels[place]));
    fill(place, writer, scratch);
    packets[place] = writer.finish();
  });

  for (std::size_t place = 0; place < packets.size(); ++place)
    starts[place + 1] = starts[place] + packets[place].size();
  message.storage.resize(std::max(message.storage.size(), starts.back()));
  message.cells = std::span(message.storage).first(starts.back());
  for_each(packets.size(), [&](std::size_t place, Scratch&) {
    std::ranges::copy(packets[place], &message.storage[starts[place]]);
  });
}

std::vector<const Cell*> Exchange::split(std::span<const Cell> cells, Indices parcels,
                                         std::size_t senders) const {
  std::vector<const Cell*> packets;
  std::size_t at = 0;
  while (packets.size() < senders * parcels.size() && at + packet_size(0, 0) <= cells.size()) {
    const std::size_t parcel = parcels[packets.size() % parcels.size()];
    at += PacketReader(kernels_, packets.emplace_back(&cells[at]), stride(parcel)).size();
  }
  if (packets.size() < senders * parcels.size() || at != cells.size())
    throw Error("the ranks do not have the same model: give each the same settings");
  return packets;
}

std::vector<std::size_t> Exchange::pack(double effort, double rate, bool is_last) {
  is_last_ = is_last;
  for (double& waited : efforts_) waited += effort;
  for (std::size_t table = 0; table < combiners_.size(); ++table)
    combiners_[table].prepare(1, replica_.curvature(table));
  // Rows move with the rate, so the clock runs fast at first and slowly at the end.
  const auto last_tick = static_cast<std::size_t>(clock_);
  const double first_rate = replica_.plan().settings.first_rate();
  clock_ += rate < first_rate ? std::max(2 * rate / first_rate, 0.5) : 2;
  const auto tick = static_cast<std::size_t>(clock_);
  due_.clear();
  for (std::size_t owner = 0; owner < ranks_; ++owner) {
    for (std::size_t parcel = owner; parcel < parcels_.size(); parcel += ranks_) {
      if (is_last || parcels_[parcel].is_due(last_tick, tick)) due_.push_back(parcel);
    }
  }
  const auto owner_of = [&](std::size_t parcel) { return parcel % ranks_; };
  own_ = {std::ranges::lower_bound(due_, rank_, {}, owner_of),
          std::ranges::upper_bound(due_, rank_, {}, owner_of)};

  write(message_, due_, [&](std::size_t place, PacketWriter& writer, Scratch& scratch) {
    const Parcel& parcel = parcels_[due_[place]];
    const Table &live = replica_.live()[parcel.table], &agreed = replica_.agreed()[parcel.table];
    for (std::size_t at = 0; at < parcel.rows.size(); ++at) {
      for (const Table* table : {&live, &agreed}) prefetch_ahead(parcel, at, *table);
      writer.add(at, scratch.read(live, parcel.rows[at]), agreed.row(parcel.rows[at]),
                 is_last ? 0 : kTolerance);
    }
  });
  std::vector<std::size_t> sizes(ranks_);
  for (std::size_t place = 0; const Cell* const packet : split(message_.cells, due_)) {
    const std::size_t parcel = due_[place++];
    sizes[owner_of(parcel)] += PacketReader(kernels_, packet, stride(parcel)).size();
  }
  return sizes;
}

void Exchange::combine(std::span<const Cell> received) {
  const std::vector<const Cell*> packets = split(received, own_, ranks_);
  write(result_, own_, [&](std::size_t place, PacketWriter& writer, Scratch& scratch) {
    const std::size_t index = own_[place];
    const Parcel& parcel = parcels_[index];
    Matrix& remainder = remainders_[index];
    if (remainder.rows == 0) remainder = {parcel.rows.size(), stride(index)};
    std::vector<PacketReader> senders;
    senders.reserve(ranks_);
    for (std::size_t rank = 0; rank < ranks_; ++rank)
      senders.emplace_back(kernels_, packets[rank * own_.size() + place], stride(index));

    for (std::size_t at = 0; at < parcel.rows.size(); ++at) {
      float* const sum = scratch.cleared_sum();
      std::size_t workers = 0;
      for (PacketReader& sender : senders) {
        if (!sender.has(at)) continue;
        sender.add_to(sum);
        sender.advance();
        ++workers;
      }
      if (workers == 0) continue;
      combiners_[parcel.table].merge(parcel.rows[at], remainder.row(at), scratch.zeros(), {&sum, 1},
                                     workers, static_cast<float>(efforts_[index]));
      writer.move(at, remainder.row(at), scratch.zeros());
    }
  });
}

void Exchange::apply(std::span<const Cell> results, double effort) {
  const std::vector<const Cell*> agreements = split(results, due_);
  const std::vector<const Cell*> sent = split(message_.cells, due_);
  for_each(due_.size(), [&](std::size_t place, Scratch& scratch) {
    const std::size_t index = due_[place];
    const Parcel& parcel = parcels_[index];
    const Table &live = replica_.live()[parcel.table], &agreed = replica_.agreed()[parcel.table];
    PacketReader agreement(kernels_, agreements[place], agreed.stride);
    PacketReader own(kernels_, sent[place], agreed.stride);
    for (std::size_t at = 0; at < parcel.rows.size(); ++at) {
      for (const Table* table : {&live, &agreed}) prefetch_ahead(parcel, at, *table);
      const WordId row = parcel.rows[at];
      if (agreement.has(at) || own.has(at)) {
        // The agreed change takes the place of this rank's own.
        float* const correction = scratch.cleared_sum();
        if (agreement.has(at)) {
          agreement.add_to(agreed.row(row));
          agreement.add_to(correction);
          agreement.advance();
        }
        if (own.has(at)) {
          own.add_to(correction, -1);
          own.advance();
        }
        float* const floats = scratch.read(live, row);
        combiners_[parcel.table].add_late(row, floats, correction, scratch.zeros(),
                                          static_cast<float>(effort));
        live.write(row, floats);
      }
      if (is_last_) live.write(row, agreed.row(row));
    }
    efforts_[index] = 0;
  });
}

}  // namespace zipfvec
