"""`sabof-vot list`: print the trackers and their options."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sabof_vot.core.config import Config


def add_parser(subparsers: Any) -> None:
    """Register the subcommand."""
    summary = "print the trackers, and their options with defaults and descriptions"
    parser = subparsers.add_parser("list", help=summary, description=summary.capitalize() + ".")
    parser.add_argument("names", nargs="*", metavar="NAME", help="print only the options of these trackers")
    parser.add_argument("--all", action="store_true", help="include the options named component.name")
    parser.set_defaults(run=run_command)


def run_command(arguments: argparse.Namespace) -> int:
    """Print the list, and return the exit status."""
    from sabof_vot.trackers.presets import ALL_PRESETS, BASELINES, PRESETS
    from sabof_vot.trackers.references import list_plugins
    from sabof_vot.trackers.registry import get_preset

    if arguments.names:
        sections = [
            f"{name}: {preset.summary}\n{_format_options(preset.config, include_components=arguments.all)}"
            for name, preset in zip(arguments.names, map(get_preset, arguments.names), strict=True)
        ]
        print("\n\n".join(sections))
        return 0

    plugins = {name: reference for name, reference in list_plugins().items() if name not in ALL_PRESETS}
    width = max(map(len, [*ALL_PRESETS, *plugins]))
    for title, presets in (("Trackers", PRESETS), ("\nBaselines from other libraries", BASELINES)):
        print(title, *(f"  {name:{width}}  {preset.summary}" for name, preset in presets.items()), sep="\n")
    if plugins:
        print("\nPlugins", *(f"  {name:{width}}  {plugins[name]}" for name in plugins), sep="\n")

    names_by_config_class: dict[type, list[str]] = {}
    for name, preset in PRESETS.items():
        names_by_config_class.setdefault(type(preset.config), []).append(name)
    for base_name, *variant_names in names_by_config_class.values():
        base_config = PRESETS[base_name].config
        print(f"\nOptions of {base_name}, with their defaults")
        print(_format_options(base_config, include_components=arguments.all))
        for name in variant_names:
            changes = PRESETS[name].config.get_changed_options(base_config)
            print(f"  {name} has the same options, with", *(f"{key}={changes[key]}" for key in changes))
    return 0


def _format_options(config: "Config", *, include_components: bool) -> str:
    values = config.get_options()
    schemas = {
        f"{name}={values[name]}": schema
        for name, schema in config.get_schemas().items()
        if include_components or "." not in name
    }
    width = max(map(len, schemas), default=0)
    return "\n".join(
        f"  {setting:{width}}  {schema.description} ({schema.describe_values()})"
        for setting, schema in schemas.items()
    )
