"""Commands run where Roteiro was never set up, as from cron in the wrong folder."""

import pytest


@pytest.mark.one_database
def test_no_command_leaves_a_database_or_a_key_behind(installation):
    installation.remove_data_folder()
    for words in (["sendalerts"], ["backup", "saved.gz"], ["apikey", "list"], ["rehearse"], ["secretkey", "rotate"]):
        done = installation.run(*words, check=False)
        assert done.returncode == 1
        assert f"There is no database at {installation.folder / 'data'}" in done.stderr
    dumped = installation.run("dump")
    assert (dumped.stdout, "There is no database" in dumped.stderr) == ("format: 1\n", True)
    assert "--demo" in installation.run("serve", "--help").stdout
    assert list(installation.folder.iterdir()) == []


def test_a_database_with_no_tables_gets_none_until_a_command_sets_it_up(installation):
    (installation.folder / "data").mkdir(exist_ok=True)
    (installation.folder / "data" / "roteiro.sqlite3").write_bytes(b"")
    assert "The database is empty" in installation.run("sendalerts", check=False).stderr
    assert "The database is empty" in installation.run("backup", "saved.gz", check=False).stderr
    installation.run("apikey", "create", "first")
    assert "Saved" in installation.run("backup", "saved.gz").stdout


@pytest.mark.one_database
def test_tables_that_hold_nothing_are_not_passed_off_as_a_backup(installation):
    done = installation.run("backup", "saved.gz", check=False)
    assert (done.returncode, "The database is empty" in done.stderr) == (1, True)
    assert not (installation.folder / "saved.gz").exists()


@pytest.mark.one_database
def test_a_dump_in_the_wrong_folder_fails_and_prints_no_configuration(installation):
    installation.remove_data_folder()
    del installation.env["ROTEIRO_DATA_DIR"]
    done = installation.run("dump", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Run this in Roteiro's folder" in done.stderr

    (installation.folder / "data").mkdir()
    assert installation.run("dump").stdout == "format: 1\n"
