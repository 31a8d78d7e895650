"""Measure the Recommender on the logs in ZIPFVEC_DATA. Each session's last item is the answer."""

import argparse
import os
import resource
import time
from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from experiments import run_experiments
from records import folder
from tasks import data
from zipfvec import Corpus, Recommender, evaluation
from zipfvec.io.figures import table

Sessions = list[list[str]]


def sessions_of(log: str) -> Sessions:
    lines = data(f"sessions/{log}.txt").read_text().splitlines()
    return [items for items in map(str.split, lines) if len(items) > 2]


def beauty_tags() -> dict[str, list[str]]:
    lines = data("sessions/beauty-tags.txt").read_text().splitlines()
    return {item: tags for item, *tags in map(str.split, lines)}


def percent(shop: Recommender, sessions: Sessions) -> str:
    return f"{100 * evaluation.next_item(shop, sessions).hit_rate:.2f}"


def doubled(sessions: Sessions, share: float) -> Sessions:
    """With this share of the rows twice, as a faulty export has them."""
    random = np.random.default_rng(0)
    return [np.repeat(each, 1 + (random.random(len(each)) < share)).tolist() for each in sessions]


def accuracy(arguments: argparse.Namespace) -> str:
    rows = []
    for log in arguments.logs:
        sessions, runs = sessions_of(log.removesuffix("+tags")), []
        tags, histories = (
            beauty_tags() if log.endswith("+tags") else None,
            doubled([s[:-1] for s in sessions], arguments.doubled),
        )
        asked = [[*past, s[-1]] for past, s in zip(histories, sessions, strict=True)]
        for seed in range(1, 1 + arguments.seeds):
            start = time.process_time()
            shop = Recommender(histories, tags, seed=seed, workers=arguments.workers)
            seconds, start = time.process_time() - start, time.perf_counter()
            result = evaluation.next_item(shop, asked)
            speed = len(sessions) / (time.perf_counter() - start)
            runs.append((100 * result.hit_rate, 100 * result.ndcg, seconds, speed))
        rows.append([log, *(f"{mean:.2f}" for mean in np.mean(runs, axis=0))])
    return table(["log", "hit rate", "NDCG", "CPU seconds", "histories a second"], rows)


def new_items(arguments: argparse.Namespace) -> str:
    """A tenth of the items are known only by their tags, and are the only candidates."""
    sessions, tags = sessions_of("beauty"), beauty_tags()
    new = set(
        np.random.default_rng(0).choice(sorted(tags), len(tags) // 10, replace=False).tolist()
    )
    histories = [[item for item in each[:-1] if item not in new] for each in sessions]
    old_tags = {item: own for item, own in tags.items() if item not in new}
    shop = Recommender(histories, old_tags, workers=arguments.workers)
    shop.add_items({item: tags[item] for item in sorted(new)})
    asked = [(past, s[-1]) for past, s in zip(histories, sessions, strict=True) if s[-1] in new]
    rows = []
    for name, blend in {"recommender": shop.blend, "tags' cosine": {"tags recent": 1}}.items():
        shop.blend = blend
        lists = shop.recommend_batch([past for past, _ in asked], candidates=new)
        hits = [last in dict(best) for (_, last), best in zip(asked, lists, strict=True)]
        rows.append([name, f"{100 * np.mean(hits):.2f}"])
    return table(["new items", "hit rate"], rows)


def similar(arguments: argparse.Namespace) -> str:
    """Whether the last item is among the ten neighbours of the one before it."""
    rows = []
    for log in arguments.logs:
        sessions = sessions_of(log)
        shop = Recommender([s[:-1] for s in sessions], workers=arguments.workers)
        index = shop.wv.key_to_index
        cells = [(n, index[item]) for n, s in enumerate(sessions) for item in set(s[:-1])]
        bought = sparse.csc_array((np.ones(len(cells), np.float32), tuple(np.transpose(cells))))
        cosines = cosine_similarity(bought.T) - 9 * np.eye(len(index), dtype=np.float32)
        asked, last = np.array([(index[s[-2]], index.get(s[-1], -2)) for s in sessions]).T
        tens = shop.neighbours(index)[0], np.argsort(-cosines)[:, :10], shop.wv.neighbours()[0]
        rows.append([log, *(f"{100 * (last == ten[asked].T).any(0).mean():.2f}" for ten in tens)])
    return table(["log", "similar_items", "cosine of buyers", "cosine of vectors"], rows)


def updates(arguments: argparse.Namespace) -> str:
    """Half of the customers come in ten updates, each from a freshly loaded file."""
    rows, path = [], folder("") / f"shop-{os.getpid()}.zipfvec"
    for log, seed in product(arguments.logs, range(1, 1 + arguments.seeds)):
        sessions, settings = sessions_of(log), {"seed": seed, "workers": arguments.workers}
        histories = [
            sessions[n][:-1] for n in np.random.default_rng(seed).permutation(len(sessions))
        ]
        half = Recommender(histories[::2], **settings)
        rows.append(
            [log, percent(Recommender(histories, **settings), sessions), percent(half, sessions)]
        )
        for gives_log in (False, True):
            half.save(path)
            earlier, start = histories[::2], time.process_time()
            for day in (histories[1::2][n::10] for n in range(10)):
                (shop := Recommender.load(path)).update(day, earlier if gives_log else None)
                shop.save(path)
                earlier = earlier + day
            rows[-1] += [f"{(time.process_time() - start) / 10:.1f}", percent(shop, sessions)]
    header = ["log", "afresh", "half", "seconds", "by walks", "seconds", "with the earlier log"]
    return table(header, rows)


def generated(events: int, items: int) -> Iterator[np.ndarray]:
    """Sessions of 20 items, which lie near each other in the catalogue."""
    random = np.random.default_rng(0)
    for _ in range(events // 200_000):
        firsts = (items * random.random((10_000, 1)) ** 2).astype(int)
        yield from (firsts + random.integers(1, 6, (10_000, 20)).cumsum(axis=1)) % items


def scale(arguments: argparse.Namespace) -> str:
    start = time.perf_counter()
    corpus = Corpus.read(generated(arguments.events, arguments.items), min_count=1)
    shop = Recommender(corpus, ordered=True, workers=arguments.workers, progress=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return (
        f"{corpus.tokens:,} events, {len(shop.wv):,} items: {time.perf_counter() - start:.0f} s, "
        f"{peak:.1f} GB; held out: {shop.held_out}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", nargs="+", default=["beauty", "retail"], help="Or beauty+tags")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--doubled", type=float, default=0, help="The share of rows that come twice"
    )
    parser.add_argument("--workers", type=int)
    parser.add_argument("--events", type=int, default=50_000_000)
    parser.add_argument("--items", type=int, default=1_000_000)
    run_experiments(parser, "recommend", accuracy, new_items, similar, updates, scale)


if __name__ == "__main__":
    main()
