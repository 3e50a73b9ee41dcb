import time

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from landloom import Execution, Project
from landloom.errors import LabelError, LegendError, ProjectError, StaleError
from landloom.project import tables
from landloom.project.advice import advice_for, mistakes, questions
from landloom.project.history import BULK, DRAWN, NONE, SUGGESTED
from landloom.project.jobs import Jobs
from landloom.project.labelling import accept, history_of, label, step
from landloom.project.layouts import layouts_of, plan_layout, read_frame, remove_layout, run_layout
from landloom.project.merging import merge, plan_merge
from landloom.project.selections import Filter, Outline, Selection, resolve
from landloom.project.spot_checks import draw_spot_check, latest_spot_check

CROP, FOREST, WATER = 1, 2, 3
TRUTH = np.arange(108) % 12 // 4 + 1


@pytest.fixture
def root(project):
    return project.find_branch()


def give(branch, rows, answer, **more):
    return label(branch, Selection(rows=list(rows), **more), answer)


def classes(branch, count=6):
    return branch.history.state().classes[:count].tolist()


def merge_all(branch, conflicts=False):
    plan = plan_merge(branch)
    chosen = [
        place for place, change in enumerate(plan.changes) if conflicts or not change.conflict
    ]
    return merge(branch, (plan.branch_version, plan.parent_version), chosen)


def teach(branch):
    for row in (0, 4, 8, 13, 17, 21):
        give(branch, [row], int(TRUTH[row]))
    return Filter(advice=branch.history.version)


STEPS = st.sampled_from(["undo", "redo"]) | st.tuples(
    st.sets(st.integers(0, 5), min_size=1), st.sampled_from([1, 2, 3, "clear"])
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(STEPS, max_size=14))
def test_any_run_of_labels_undos_and_redos_matches_a_plain_stack_also_when_reopened(project, steps):
    branch = project.make_branch(project.find_branch(), np.arange(6), f"b{time.monotonic_ns()}")
    done, undone = [[0] * 6], []
    for action in steps:
        if action in ("undo", "redo"):
            step(branch, action)
            if action == "undo" and done[1:]:
                undone.append(done.pop())
            elif action == "redo" and undone:
                done.append(undone.pop())
        elif give(branch, *action):
            answer = 0 if action[1] == "clear" else action[1]
            done, undone = (
                [*done, [answer if row in action[0] else old for row, old in enumerate(done[-1])]],
                [],
            )
        assert classes(branch) == done[-1]
    with Project(project.folder) as again:
        assert classes(again.branch(branch.id)) == done[-1]


def test_history_keeps_every_label_with_its_origin_through_edits_of_the_legend(project, root):
    give(root, [0, 1], CROP)
    give(root, [0], FOREST)
    give(root, [0], "cannot-tell")
    step(root, "undo")
    project.classes.save("Woodland", class_id=FOREST, code=584)
    seen = [(g.answer, g.class_id, g.how, g.person, g.undone) for g in history_of(root, 0)]
    assert seen == [
        ("class", CROP, "bulk", "owner", False),
        ("class", FOREST, "drawn", "owner", False),
        ("cannot-tell", None, "drawn", "owner", True),
    ]
    assert project.labels().loc[0, ["code", "class", "origin"]].tolist() == [
        584,
        "Woodland",
        "drawn",
    ]


def test_a_failed_write_leaves_no_trace(project, root):
    def fail():
        with project.store.writing():
            give(root, [0, 1], CROP)
            assert classes(root, 2) == [CROP, CROP]
            raise LabelError("late")

    with pytest.raises(LabelError):
        fail()
    give(root, [2], WATER)
    assert classes(root, 3) == [0, 0, WATER]


def test_hidden_patches_are_never_labelled_and_a_stale_view_is_refused(root):
    give(root, [0, 1], CROP)
    assert give(root, range(4), WATER, filter=Filter(classes=[CROP]), expected=(2, 5)) == 2
    assert give(root, range(6), FOREST, filter=Filter(origins=[BULK])) == 2
    assert label(root, Selection(filter=Filter(sources=[0])), FOREST) == 0
    with pytest.raises(StaleError):
        give(root, range(8), CROP, filter=Filter(classes=[WATER]), expected=(8, 28))
    with pytest.raises(StaleError):
        step(root, "undo", version=1)
    assert classes(root, 7) == [CROP, CROP, WATER, WATER, FOREST, FOREST, 0]


def test_a_class_in_use_stays_and_a_removed_one_returns_with_its_labels(project, root):
    give(root, [0], CROP)
    with pytest.raises(LegendError, match="still labels 1 patch"):
        project.remove_class(CROP)
    step(root, "undo")
    project.remove_class(CROP)
    project.classes.save("Crop", code=1)
    step(root, "redo")
    assert project.labels().loc[0, "class"] == "crop (1)"
    with pytest.raises(LegendError, match="names both"):
        project.classes.save(" WATER ")
    with pytest.raises(LegendError, match="circle"):
        project.classes.save("water", class_id=WATER, parent_id=WATER)


def test_a_merge_shows_changes_and_conflicts_takes_those_chosen_and_can_be_undone(project, root):
    give(root, [1, 2], CROP)
    branch = project.make_branch(root, np.arange(1, 6), "sandbox")
    give(branch, [0], "clear")
    give(branch, [1, 2, 3], FOREST)
    give(root, [2, 5], WATER)
    give(root, [4], FOREST)
    plan = plan_merge(branch)
    assert [(c.before, c.after, c.conflict, c.count) for c in plan.changes] == [
        (WATER, FOREST, True, 1),
        (CROP, 0, False, 1),
        (0, FOREST, False, 1),
    ]
    assert merge_all(branch) == 2
    assert classes(root) == [0, 0, WATER, FOREST, FOREST, WATER]
    with pytest.raises(StaleError):
        merge(branch, (plan.branch_version, plan.parent_version), [0])
    step(root, "undo")
    assert classes(root) == [0, CROP, WATER, 0, FOREST, WATER]
    assert merge_all(branch, conflicts=True) == 3
    give(root, [3], CROP)
    assert plan_merge(branch).changes == []  # what was merged is not offered again


def test_nested_branches_carry_who_gave_a_label_and_how(project, root):
    outer = project.make_branch(root, np.arange(10, 50), "outer")
    inner = project.make_branch(outer, np.array([2, 5]), "inner")
    give(inner, [1], WATER)
    assert (merge_all(inner), classes(root, 108).count(WATER), merge_all(outer)) == (1, 0, 1)
    state = root.history.state()
    assert (state.classes[15], state.origins[15], state.given_in[15]) == (
        WATER,
        DRAWN,
        inner.history.version,
    )
    with pytest.raises(ProjectError, match="inside it first"):
        project.remove_branch(outer)
    project.remove_branch(inner)
    assert [record.name for record in project.branch_records(root.dataset.id)] == ["scene", "outer"]


def test_suggestions_stay_apart_until_accepted_and_never_teach_the_guide(root):
    shown = teach(root)
    advice = advice_for(root, shown.advice)
    assert (advice.classes == TRUTH).all()
    assert np.count_nonzero(root.history.state().classes) == 6
    assert (
        accept(
            root,
            Selection(suggested=[WATER], filter=Filter(advice=shown.advice, confidence=(100, 100))),
        )
        == 0
    )
    assert accept(root, Selection(suggested=[WATER], filter=shown)) == 34
    assert np.bincount(root.history.state().origins)[[NONE, DRAWN, SUGGESTED]].tolist() == [
        68,
        6,
        34,
    ]
    assert (advice_for(root, root.history.version).confidence == advice.confidence).all()
    assert not {0, 4, 8} & set(questions(root, np.arange(108), 102))


def test_a_likely_mistake_goes_once_it_is_confirmed(root):
    for kind in (CROP, FOREST, WATER):
        give(root, np.flatnonzero(kind == TRUTH), kind)
    give(root, [5], WATER)
    assert [part.tolist() for part in mistakes(root)] == [[5], [FOREST]]
    give(root, [5], WATER)
    assert not len(mistakes(root)[0])


def test_a_spot_check_scores_what_was_suggested_and_skipping_cannot_flatter(root):
    shown = teach(root)
    draw_spot_check(root, Selection(filter=shown), "open", 20)
    accept(root, Selection(filter=shown))
    rows = latest_spot_check(root).waiting
    assert len(rows) == 20
    for row in rows[:18]:
        give(root, [row], int(TRUTH[row]))
    give(root, rows[18:19], int(TRUTH[rows[18]] % 3 + 1))
    give(root, rows[19:], "cannot-tell")
    check = latest_spot_check(root)
    assert (check.population, check.answered, check.right, check.waiting) == (102, 19, 18, [])
    assert (check.low, check.high) == pytest.approx((0.6830, 0.9987), abs=1e-4)  # 18 and 19 of 20


def test_layouts_are_kept_frame_by_frame_and_select_by_outline(root):
    layout = plan_layout(root, "tsne", iterations=200)
    run_layout(root, layout, Execution())
    assert (layouts_of(root)[0].frames, layout.iterations[-1]) == (101, 200)
    (left, top), (right, bottom) = (
        extreme(read_frame(root, layout.id, 100)[TRUTH == WATER], axis=0).tolist()
        for extreme in (np.min, np.max)
    )
    corners = [(left, top), (right + 1, top), (right + 1, bottom + 1), (left, bottom + 1)]
    assert (
        resolve(root, Selection(Outline(layout.id, 100, corners))) == np.flatnonzero(TRUTH == WATER)
    ).all()
    remove_layout(root, layout.id)
    assert layouts_of(root) == []


def test_a_layout_by_labels_parts_classes_that_the_vectors_mix(root):
    from synthetic import neighbour_agreement

    with pytest.raises(LabelError, match="two classes"):
        plan_layout(root, "umap", by_labels=True)
    halves = np.arange(108) // 54 + 1
    give(root, range(54), CROP)
    give(root, range(54, 108), FOREST)
    for by_labels in (False, True):
        run_layout(root, layout := plan_layout(root, "tsne", by_labels=by_labels), Execution())
        assert (neighbour_agreement(read_frame(root, layout.id, 100), halves) > 0.95) == by_labels


def test_jobs_report_fail_cancel_and_do_not_outlive_their_server(project):
    def forever(execution):
        while True:
            execution.reach("Spinning", 1, 2)
            time.sleep(0.01)

    def failing(_):
        raise LabelError("No good.")

    project.store.add(tables.jobs, kind="add", title="old", state="running", outcome={})
    jobs = Jobs(project.store)
    spinning = jobs.start("layout", "a", forever, 7)
    jobs.start("add", "b", failing)
    while spinning.stage != "Spinning" or jobs.recent()[-1].state == "running":
        time.sleep(0.01)
    jobs.stop("layout", 7)
    jobs.close()
    assert [job.state for job in jobs.recent()] == ["failed", "cancelled", "failed"]
    assert jobs.recent()[-1].outcome.message == "No good."
