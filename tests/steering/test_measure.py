import json

import msgspec
import pytest

from promptctl.core.errors import Problem
from promptctl.core.record import record_path
from promptctl.run import steer
from tests.support.steering import record_at


def test_crashed_runs_count_and_merges_come_from_git(fleet):
    fleet.play(cost=1.0)
    fleet.play(cost=2.0, summary="Merged and shipped!")
    fleet.claim_and_vanish()
    assert fleet.measures()["in_flight"] == 1
    fleet.clock.advance(hours=5)
    steer.merge(fleet.project, 1)
    allowance = fleet.project.view().settings.limits.usd_per_run
    total = fleet.measures()["total"]
    assert (total["runs"], total["outcomes"]["abandoned"], total["unmeasured_runs"]) == (3, 1, 1)
    assert (total["merged"], total["open"], total["merged_share"]) == (1, 1, 1 / 3)
    assert total["cost_per_merged_usd"] == 3 + allowance
    text = fleet.cli("measure")
    for part in (
        "1 merged (33% of runs)",
        "over 2 measured runs. 1 had no measured cost",
        "5 h, the median of 1",
    ):
        assert part in text


def test_merge_reviews_add_to_the_cost_and_not_to_the_runs(fleet):
    fleet.add_records(cost_usd=1.0, outcome="delivered")
    for seat in "12":
        fleet.add_records(function="merge-review", prompt_version=seat, cost_usd=0.25)
    measures = fleet.measures()
    total = measures["total"]
    assert (total["runs"], total["outcomes"]["noop"], total["merge_reviews"], total["cost_usd"]) == (
        1,
        0,
        2,
        1.5,
    )
    assert list(measures["by_prompt_version"]) == ["product"]
    text = fleet.cli("measure", "--function", "merge-review")
    assert "2 merge reviews" in text and "$0.50 over 2 measured runs" in text


def test_by_function_prompt_version_and_period(fleet):
    fleet.add_records(2, prompt_version="old")
    fleet.clock.advance(days=8)
    fleet.add_records(3, prompt_version="new")
    fleet.add_records(function="review")

    def runs(rows):
        return {name: figures["runs"] for name, figures in rows.items()}

    measures = fleet.measures("--period", "week")
    assert runs(measures["by_function"]) == {"product": 5, "review": 1}
    assert runs(measures["by_prompt_version"]["product"]) == {"old": 2, "new": 3}
    assert runs(measures["by_period"]) == {"2027-03-01": 2, "2027-03-08": 4}
    assert fleet.measures("--days", 2, "--function", "Product")["total"]["runs"] == 3
    assert fleet.measures("--since", "2027-03-02")["total"]["runs"] == 4
    with pytest.raises(Problem, match="Did you mean `product`"):
        fleet.measures("--function", "prodcut")


def test_a_record_file_counts_once_and_stands_in_for_a_run_that_the_journal_lacks(fleet):
    (known,) = fleet.add_records(cost_usd=1.0)
    alone = record_at(fleet.clock(), outcome="delivered", branch="claude/x", cost_usd=2.0)
    for record in msgspec.structs.replace(known, cost_usd=50.0), alone:
        fleet.repo.write(record_path(record.id, record.started), msgspec.json.encode(record))
    fleet.repo.write("prompts/runs/2027/03/01/bad.json", "{")
    fleet.repo.commit()
    for _ in "read", "cached":
        measures = fleet.measures()
        assert [measures["total"][key] for key in ("runs", "merged", "cost_usd")] == [2, 1, 3]
        assert "bad.json" in measures["skipped"][0]


def test_the_cache_follows_new_runs_and_a_broken_one_is_rebuilt(fleet):
    assert "No runs." in fleet.cli("measure")
    for count in 1, 2:
        fleet.add_records()
        assert fleet.measures()["total"]["runs"] == count
    (cache,) = fleet.project.state_folder.glob("digests-*")
    cache.write_bytes(cache.read_bytes()[:20])
    assert fleet.measures()["total"]["runs"] == 2


def test_135_reports_of_one_friction_are_one_group_and_one_claimed_task(fleet):
    fleet.repo.set_tasks()
    wordings = (
        "CLAUDE.md says `npm test`, but the script is `npm run check`.",
        "The script is npm run check, not npm test as CLAUDE.md says",
        "npm test failed in run 4411: CLAUDE.md says so, but the script is npm run check",
    )
    for text in wordings:
        fleet.add_records(45, doc_friction=[text], deviations=["Split the task."])
    fleet.add_records(doc_friction=["The preview port is not written down."])
    measures = fleet.measures()
    assert [theme["count"] for theme in measures["friction"]] == [135, 1]
    assert [theme["count"] for theme in measures["deviations"]] == [135]
    fix = fleet.play()
    assert fix.task.startswith("friction-") and "135 runs reported it" in fleet.prompt
    fleet.add_records(200, doc_friction=["CLAUDE.md wrongly says npm test; the script is now npm run check"])
    assert "1 in an open pull request" in fleet.tick().reason
    steer.merge(fleet.project, fix.pr)
    assert fleet.tick().gate == "idle"
    fleet.add_records(3, doc_friction=[wordings[0]])
    (item,) = json.loads(fleet.cli("inbox", "--json"))["items"]
    assert "#1 was to fix it, and 3 runs reported it since" in item["detail"]
