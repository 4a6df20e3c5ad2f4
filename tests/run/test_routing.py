"""Which run starts next, and that every loop ends."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

from promptctl.core.settle import forget_settled
from promptctl.core.state import State, TaskState
from promptctl.run import steer
from promptctl.run.begin import Beginning
from promptctl.store.project import Project
from tests.support.runs import WORK, Fleet, refuse_pushes

BIG = "seq 200 > big.txt"


def test_the_draw_follows_the_stage_weights_and_its_seed(make_repo):
    repo = make_repo("saas")
    repo.set_routing(
        stage="grow", weights={"grow": {"marketing": 3, "research": 1, "sales": 0}}, needs_task=[]
    )
    repo.set_tasks()

    def draw(seed):
        return Beginning(Project(repo.root, rng=random.Random(seed))).preview().lease.function

    drawn = [draw(seed) for seed in range(60)]
    assert set(drawn) == {"marketing", "research"}
    assert 36 <= Counter(drawn)["marketing"] <= 54
    assert repo.json("route", "--dry-run", "--seed", 7)["function"] == drawn[7]


def test_a_dry_run_previews_the_working_tree_and_changes_nothing(repo):
    repo.write("prompts/functions/product.md", "Only this.\n")
    refs = repo.git("for-each-ref")
    routed = repo.json("route", "--dry-run", "--function", "product")
    assert (routed["function"], routed["brief"]) == ("product", "Only this.\n")
    assert repo.git("for-each-ref") == refs
    assert "Did you mean `product`" in repo.promptctl("route", "--function", "prodcut", expect=2).stderr


def test_intake_comes_first_and_its_own_pull_request_advances_the_stage(make_repo):
    fleet = Fleet(make_repo("local-service"))
    assert fleet.run("echo plan >> BUSINESS.md").function == "intake"
    assert "intake is in an open pull request" in fleet.tick().reason
    steer.merge(fleet.project, 1)
    assert '"stage": "build"' in fleet.repo.read("prompts/routing.json")
    assert fleet.run(WORK).function != "intake"


def test_tasks_go_by_priority_and_wait_for_their_blockers(fleet):
    fleet.repo.set_tasks(
        a="# Plain\n",
        b="---\npriority: 1\nblocked by: c\n---\n# Blocked\n",
        c="---\npriority: high\n---\n# Blocker\n",
        d="---\nneeds_browser: true\npriority: 1\n---\n# Log in somewhere\n",
    )
    assert fleet.run().task == "c"
    steer.merge(fleet.project, 1)
    assert not (fleet.repo.root / "backlog/c.md").exists()
    assert [fleet.run().task for _ in range(2)] == ["b", "a"]
    assert "1 blocked by tooling" in fleet.tick().reason


def test_plan_picks_one_task_and_releases_the_rest_at_once(fleet):
    state = f"git -C {fleet.repo.root} show claude/journal:state.json > {fleet.outside}/during"
    record = fleet.run(f"./promptctl plan 'The second is best' --task task-2; {state}; {WORK}")
    during = (fleet.outside / "during").read_text()
    assert (record.task, record.plan) == ("task-2", "The second is best")
    assert ("task-2" in during, "task-1" in during) == (True, False)
    assert all(f"Task `task-{number}`" in fleet.prompt for number in (1, 2, 3))


def test_a_task_is_not_offered_while_open_nor_redone_once_rejected(fleet):
    fleet.repo.set_tasks("Only")
    fleet.run()
    assert "1 in an open pull request" in fleet.tick().reason
    steer.reject(fleet.project, 1, "Wrong approach")
    fleet.clock.advance(days=2)
    assert "1 rejected" in fleet.tick().reason
    fleet.repo.set_tasks("Only, but another way")
    assert fleet.run().pr == 2
    assert "Wrong approach" in fleet.prompt


def test_the_owners_sentence_goes_first_and_is_done_once(fleet):
    fleet.run("./promptctl finish --summary Half --outcome partial; " + WORK)
    record = fleet.run(WORK, task="Fix the $(typo)")
    assert (record.function, record.task) == ("product", "Fix the $(typo)")
    assert "already in an open pull request" in fleet.tick(task="Fix the $(typo)").reason


def test_a_noop_cools_its_function_down(make_repo):
    fleet = Fleet(make_repo("saas"), "true")
    fleet.repo.set_routing(stage="grow", weights={"grow": {"research": 1}}, needs_task=[])
    fleet.repo.set_tasks()
    assert fleet.run().outcome == "noop"
    assert fleet.tick().gate == "idle"
    fleet.clock.advance(hours=25)
    assert fleet.run().function == "research"


def test_a_task_that_keeps_coming_to_nothing_is_set_aside(fleet):
    fleet.repo.set_tasks("Vague")
    for _ in range(3):
        assert fleet.run("true").outcome == "noop"
        assert fleet.tick().gate == "idle"
        fleet.clock.advance(hours=25)
    assert "1 stuck" in fleet.tick().reason


def test_a_review_falls_due_by_count_or_by_age_but_only_after_new_runs(fleet):
    fleet.repo.set_routing(review={"every_runs": 2, "every_days": 7})
    fleet.repo.set_limits(max_open_prs=9)
    assert [fleet.run().function for _ in range(4)] == ["product", "product", "review", "product"]
    fleet.clock.advance(days=8)
    assert fleet.tick().gate == "idle"  # one review at a time
    steer.merge(fleet.project, 3)
    assert fleet.run("true").function == "review"
    fleet.clock.advance(days=30)
    assert fleet.tick().gate == "idle"


def test_small_tasks_use_the_extra_slots_only_if_their_diff_is_small(fleet):
    small = "---\nsmall: true\n---\n# Small\n"
    fleet.repo.set_limits(max_open_prs=1, small_extra_prs=2)
    fleet.repo.set_tasks(a="# Large\n", b="# Large\n", c=small, d=small, e=small)
    assert [(record.task, record.pr) for record in (fleet.run(), fleet.run(), fleet.run(BIG))] == [
        ("a", 1),
        ("c", 2),
        ("d", None),
    ]
    assert fleet.tick().gate == "cap"
    steer.merge(fleet.project, 1)
    steer.merge(fleet.project, 2)
    waiting = fleet.state.pull_numbered(3)
    assert (waiting.task.id, "big.txt" in fleet.files_on(waiting.branch)) == ("d", True)
    assert fleet.records[-1].pr == 3


def test_failing_work_is_revised_three_times_at_most(fleet):
    fleet.repo.set_tasks("Only")
    fleet.repo.set_wiring(test="! grep -r bug feature.txt")
    records = [fleet.run("echo bug >> feature.txt") for _ in range(4)]
    assert [(record.function, record.outcome, record.pr) for record in records] == [
        ("product", "partial", 1),
        *[("revise", "partial", 1)] * 3,
    ]
    assert "The tests fail" in fleet.prompt
    assert fleet.tick().gate == "idle"
    assert fleet.run("echo good > feature.txt", function="revise").outcome == "delivered"
    (pull,) = fleet.state.pulls.values()
    assert (pull.failing, pull.tested) == (None, pull.head)


def test_a_comment_is_revised_once_and_its_lesson_reaches_the_next_run(fleet):
    fleet.run()
    steer.revise(fleet.project, 1, "Use British spelling")
    fleet.run("echo colour > a.txt; ./promptctl finish --summary Respelt --lesson 'Spell the British way.'")
    assert "Use British spelling" in fleet.prompt
    assert fleet.run(WORK).function == "product"
    assert "(unreviewed) Spell the British way." in fleet.prompt


def test_a_conflict_goes_to_a_revise_run_with_the_merge_begun(fleet):
    fleet.run("echo theirs > shared.txt")
    fleet.repo.write("shared.txt", "ours\n")
    fleet.repo.commit()
    assert "conflicts" in fleet.repo.promptctl("merge", 1, expect=2).stderr
    assert fleet.run("grep -q '<<<<<<<' shared.txt; echo both > shared.txt").outcome == "delivered"
    steer.merge(fleet.project, 1)
    assert fleet.repo.read("shared.txt") == "both\n"


def test_conflict_markers_left_in_are_not_delivered_as_done(fleet):
    fleet.run("echo theirs > shared.txt")
    fleet.repo.write("shared.txt", "ours\n")
    fleet.repo.commit()
    record = fleet.run("git commit -qam Merge; echo x > x.txt")
    assert (record.outcome, record.errors) == ("partial", ["shared.txt still has conflict markers."])


def test_a_red_default_branch_is_repaired_first_and_beyond_the_cap(fleet):
    fleet.repo.set_limits(max_open_prs=1)
    fleet.repo.write("broken", "")
    fleet.repo.set_wiring(test="if [ -e broken ]; then echo it is broken; exit 1; fi")
    assert fleet.run().outcome == "partial"
    repair = fleet.run("rm broken")
    assert (repair.function, repair.outcome, repair.pr, "it is broken" in fleet.prompt) == (
        "repair",
        "delivered",
        2,
        True,
    )
    steer.merge(fleet.project, 2)
    revision = fleet.run("true")
    assert (revision.function, revision.outcome) == ("revise", "delivered")


def test_a_task_that_waits_on_an_answer_is_skipped(fleet):
    fleet.repo.set_tasks("Only")
    assert fleet.run("./promptctl finish --summary Stuck --ask 'Which colour?'").outcome == "blocked"
    fleet.clock.advance(days=3)
    assert "1 waiting on the owner's answer" in fleet.tick().reason


def test_until_idle_runs_until_a_gate_closes(fleet):
    fleet.repo.set_limits(max_open_prs=2)
    result = fleet.repo.json("run", "--until-idle")
    assert ([record["pr"] for record in result["records"]], result["gate"]) == ([1, 2], "cap")


def test_the_owner_may_name_a_small_task_for_an_extra_slot(fleet):
    fleet.repo.set_limits(max_open_prs=0, small_extra_prs=1)
    fleet.repo.set_tasks(large="# Large\n", small="---\nsmall: true\n---\n# Small\n")
    assert fleet.tick(task="large").gate == "cap"
    assert fleet.run(task="small").pr == 1


def test_a_review_that_is_delivered_after_its_lease_expired_counts(fleet, bare):
    fleet.repo.set_routing(review={"every_runs": 1})
    fleet.run()
    refusing = refuse_pushes(bare, "claude/review-*")
    assert fleet.tick().record is None
    fleet.clock.advance(hours=3)
    steer.tend(fleet.project)
    refusing.unlink()
    result = fleet.tick()
    assert [record.function for record in result.rescued] == ["review"]
    assert fleet.state.unreviewed_runs == 1 and result.record.function == "product"


def test_intake_runs_again_when_the_stage_goes_back_to_it(make_repo):
    fleet = Fleet(make_repo("local-service"))
    assert fleet.run().function == "intake"
    steer.merge(fleet.project, 1)
    fleet.repo.set_routing(stage="intake")
    assert fleet.run().function == "intake"


def test_the_journal_remembers_a_bounded_number_of_merged_tasks():
    now = datetime(2027, 3, 1, tzinfo=UTC)
    merged = {
        f"{age}": TaskState(state="merged", source="backlog", at=now - timedelta(hours=age))
        for age in range(150)
    }
    forget_settled(state := State(tasks=merged), set(), now)
    assert set(state.tasks) == set(map(str, range(100)))
    forget_settled(state, set(), now + timedelta(days=31))
    assert not state.tasks
