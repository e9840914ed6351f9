import subprocess
import sys

import pytest

import sabof_vot
from sabof_vot.cli.main import main
from sabof_vot.core.option_parser import parse_options
from sabof_vot.trackers.presets import PRESETS


def parse_listed_options(capsys, *arguments):
    assert main(["list", *arguments]) == 0
    return parse_options(line.split()[0] for line in capsys.readouterr().out.splitlines()[1:])


def test_list_prints_every_preset_and_option_description(capsys):
    assert main(["list", "--all"]) == 0
    output = capsys.readouterr().out
    for name, preset in PRESETS.items():
        assert f"  {name} " in output
        for schema in preset.config.get_schemas().values():
            assert schema.description in output


@pytest.mark.parametrize("name", PRESETS)
def test_list_all_prints_defaults_that_create_accepts(capsys, name):
    options = parse_listed_options(capsys, name, "--all")
    assert options == PRESETS[name].config.get_options()
    assert sabof_vot.create(name, **options).config == PRESETS[name].config


def test_list_omits_component_options_by_default(capsys):
    assert not any("." in name for name in parse_listed_options(capsys, "fusion"))


def test_version_flag_prints_package_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"sabof-vot {sabof_vot.__version__}\n"


def test_help_imports_no_slow_library():
    program = "from sabof_vot.cli.main import main; main(['track', '--help'])"
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program], capture_output=True, text=True
    )
    assert "--box" in result.stdout
    assert not {"av", "cv2", "numba", "numpy"} & {line.split()[-1] for line in result.stderr.splitlines()}
