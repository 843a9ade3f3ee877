"""The command that judges a model by its residuals."""

import click

from hmmgui.cli.options import json_option, scenario_and_data
from hmmgui.cli.output import print_json, print_lines
from hmmgui.i18n import _
from hmmgui.learning.checking import verdict
from hmmgui.scenario import Scenario


@click.command(help=_("Whether the model describes its sequences, and if not, why and what to do."))
@scenario_and_data()
@json_option
def check(scenario: Scenario, as_json: bool) -> None:
    found = verdict.check(scenario)
    if not as_json:
        print_lines([found.verdict, *(finding.advice for finding in found.findings)])
        return
    findings = [
        {
            "kind": finding.kind,
            "text": finding.text,
            "remedies": [{"label": remedy.label, "options": remedy.options} for remedy in finding.remedies],
        }
        for finding in found.findings
    ]
    sequences = [
        {"name": found.scenario.sequence_name(index), "residuals": residuals}
        for index, residuals in enumerate(found.residuals)
    ]
    print_json({"passed": found.passed, "findings": findings, "sequences": sequences})
