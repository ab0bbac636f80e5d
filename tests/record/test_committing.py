"""A clone gives the verdict of the checkout in which the runs were recorded."""

import pytest

from desk import case


@pytest.fixture(autouse=True)
def repository(project):
    project.commit()


def clone_check(project, tmp_path):
    project.commit()
    project.git("clone", "-q", ".", tmp_path / "clone")
    return project.check("--config", tmp_path / "clone/skills-eval.yaml").status


@pytest.mark.parametrize("line", ["build/", "*.txt", "_*"])
def test_runs_are_committed_whatever_else_git_ignores(desk, project, tmp_path, line):
    project.write(".gitignore", line)
    desk.config(case("build", forbid="shipping"))
    desk.record()
    assert clone_check(project, tmp_path) == 0


@pytest.mark.parametrize("line", ["skill-runs/", "skill-runs/*"])
def test_runs_that_are_all_ignored_stay_so(desk, project, line):
    project.write(".gitignore", line)
    desk.config()
    project.commit()
    desk.record()
    assert project.git("status", "--porcelain") == ""


def test_a_case_whose_runs_are_ignored_on_purpose_stays_so(desk, project):
    project.write(".gitignore", "skill-runs/payroll/")
    desk.config(case("payroll"), case("b"))
    desk.record()
    project.commit()
    assert "payroll/" not in project.git("ls-files")


def test_an_ignored_file_that_the_set_up_itself_names_counts(desk, project):
    project.write(".gitignore", "*.db")
    project.write("prepare.sh", "true")
    project.write("seed.db", "one")
    desk.config(case(setup="sh prepare.sh seed.db"))
    assert "depend on seed.db" in desk.record().output
    project.write("seed.db", "two")
    assert project.check().status == 1


@pytest.mark.parametrize("index", ["--no-split-index", "--split-index"])
def test_without_git_a_tracked_link_to_a_fixture_is_still_an_input(
    desk, project, monkeypatch, index
):
    project.write(".gitignore", "link/")
    project.write("data/orders.csv", "7731")
    project.write("more/notes.txt", "Notes.")
    (project.root / "more/link").symlink_to("../data")
    desk.config(case(files="more"))
    project.commit()
    desk.record()
    project.git("update-index", index)
    monkeypatch.setenv("PATH", "")
    assert project.check().status == 0


@pytest.mark.parametrize("user", ["files", "depends_on", "setup"])
def test_an_ignored_file_in_a_folder_that_the_config_names_is_no_input(
    desk, project, tmp_path, user
):
    project.write(".gitignore", "*.log")
    project.write("data/orders.csv", "7731")
    project.write("data/debug.log", "Local.")
    of_the_case = {"files": {"files": "data"}, "setup": {"setup": "ls data/"}}.get(user, {})
    desk.config(case(**of_the_case), record={} if of_the_case else {user: "data"})
    assert "git ignores" not in desk.record().output
    assert clone_check(project, tmp_path) == 0
    project.write("data/orders.csv", "7732")
    assert project.check().status == 1


def test_an_ignored_file_that_the_config_itself_names_counts_and_is_pointed_out(desk, project):
    project.write(".gitignore", "dist/")
    project.write("dist/agent.js", "one")
    desk.config(record={"depends_on": "dist"})
    assert "depend on dist/agent.js, which git ignores" in desk.record().output
    project.write("dist/agent.js", "two")
    assert project.check().status == 1
