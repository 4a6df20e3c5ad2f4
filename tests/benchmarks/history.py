"""Gives a generated repository seeded branches and tasks."""

import subprocess

from tests.benchmarks.simulated import sentence


def add_tasks(repo, count, rng):
    def task(number):
        keys = f"---\npriority: {rng.randint(1, 4)}\nfunction: {rng.choice(('product', 'test'))}\n---\n"
        return (keys if rng.random() < 0.7 else "") + f"# {sentence(rng, 6)}\n\n{sentence(rng, 60)}\n"

    repo.set_tasks(**{f"task-{number}": task(number) for number in range(count)})


def add_branches(repo, count, rng):
    """Of one to three commits each. Half are then squashed onto the default branch; the rest are stranded."""
    stream, base, squashed = [], repo.git("rev-parse", "HEAD"), []

    def commit(branch, parent, files):
        stream.append(
            f"commit refs/heads/{branch}\ncommitter A <a@example.com> {1_790_000_000 + len(stream)} +0000\n"
        )
        stream.append("data 5\nWork\n" + (f"from {parent}\n" if parent else ""))
        stream.extend(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())

    for number in range(count):
        files = {
            f"src/{number % 40}/{number}-{part}.txt": sentence(rng, 40) for part in range(rng.randint(1, 3))
        }
        for position, (path, text) in enumerate(files.items()):
            commit(f"work/{number}", None if position else base, {path: text})
        if rng.random() < 0.5:
            squashed.append(files)
    for position, files in enumerate(squashed):
        commit("squashed", None if position else base, files)
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=repo.root, input="".join(stream).encode(), check=True
    )
    repo.git("merge", "--quiet", "--ff-only", "squashed")
    repo.git("branch", "-D", "squashed")
