from benchmarks.harness import code_version
from tests.bots import write


def test_results_are_kept_apart_for_each_version_of_the_code(tmp_path):
    files = {"constraints.txt": "a==1", "rasa_kbmem/a.py": "", "rasa_kbmem/b.yml": "", "converters/c.py": ""}
    versions = [code_version(write(tmp_path, files))]
    assert (
        code_version(write(tmp_path, {"README.md": "other", "rasa_kbmem/__pycache__/a.pyc": ""}))
        == versions[0]
    )
    versions += [code_version(write(tmp_path, {name: "changed"})) for name in files]
    assert len(set(versions)) == 5
