"""Score preset="best" beside zipfvec's own defaults, with paired seeds. Two runs go at once."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from statistics import mean

from records import kept, place
from tasks import TASKS
from zipfvec import FastText, Word2Vec
from zipfvec.io.figures import table

MODELS = {
    "CBOW": (Word2Vec, 0),
    "Skip-gram": (Word2Vec, 1),
    "CBOW, sub-words": (FastText, 0),
    "Skip-gram, sub-words": (FastText, 1),
}
TEXTS = ["english-200k", "english-2m", "english-10m", "german-200k", "german-2m", "german"]


def score(task: str, model: str, preset: str | None, seed: int) -> float:
    (kind, sg), job = MODELS[model], TASKS[task](seed)
    train = partial(kind, job.sentences, preset=preset, sg=sg, seed=seed, workers=1)
    return kept(place([task, model, preset, seed]), lambda: job.score(train().wv))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TEXTS)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13])
    arguments = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        runs = {
            case: [pool.submit(score, *case, seed) for seed in arguments.seeds]
            for case in product(arguments.tasks, arguments.models, (None, "best"))
        }

    def both(task: str, model: str) -> str:
        means = (mean(run.result() for run in runs[task, model, each]) for each in (None, "best"))
        return ", ".join(f"{figure:.1f}" for figure in means)

    rows = [[task, *(both(task, model) for model in arguments.models)] for task in arguments.tasks]
    print(table(["defaults, preset", *arguments.models], rows))


if __name__ == "__main__":
    main()
