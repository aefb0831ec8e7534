import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_ruff_targets_cython_compatible_syntax_in_every_kernel_module():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    kernel_modules = [
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "ebl_nlg").rglob("*.py")
        if path.read_text().startswith("# cython:")
    ]
    assert kernel_modules
    expected = dict.fromkeys(kernel_modules, "py311")
    assert settings["tool"]["ruff"]["per-file-target-version"] == expected


def test_every_pxd_file_has_a_cimport_stub():
    """Without a stub, mypy cannot check the uses of a cimported class."""
    stub_directory = ROOT / "typings" / "cython" / "cimports"
    expected = {
        path.relative_to(ROOT).with_suffix(".pyi") for path in (ROOT / "ebl_nlg").rglob("*.pxd")
    }
    actual = {
        path.relative_to(stub_directory)
        for path in stub_directory.rglob("*.pyi")
        if path.stem != "__init__"
    }
    assert expected
    assert actual == expected
