"""What is on screen, and the document behind it. They differ at a lesson's stop, which has its own model and data."""

from dataclasses import replace
from typing import NamedTuple

from hmmgui.scenario import Scenario


def scene_of(scenario: Scenario) -> Scenario:
    """What a stop holds."""
    return replace(scenario, lesson=(), models=(), notation="")


def with_scene(scenario: Scenario, scene: Scenario) -> Scenario:
    return replace(
        scene,
        title=scenario.title,
        description=scenario.description,
        lesson=scenario.lesson,
        models=scenario.models,
        notation=scenario.notation,
    )


def same_scene(first: Scenario, second: Scenario) -> bool:
    return with_scene(second, first) == second


class Visit(NamedTuple):
    stop: int
    own_scene: Scenario  # The document's model and data, which the stop's are hiding.


class Snapshot(NamedTuple):
    scenario: Scenario
    sequence: int = 0
    visit: Visit | None = None

    @classmethod
    def at_stop(cls, document: Scenario, index: int) -> "Snapshot":
        stop = document.lesson[index]
        return cls(with_scene(document, stop.scenario), stop.sequence, Visit(index, scene_of(document)))

    @property
    def document(self) -> Scenario:
        """An edit at a stop belongs to that stop, and to the document's own scene too if the stop was showing that."""
        shown, visit = self.scenario, self.visit
        if visit is None:
            return shown
        stops, stop = list(shown.lesson), shown.lesson[visit.stop]
        if same_scene(shown, stop.scenario):
            return with_scene(shown, visit.own_scene)
        stops[visit.stop] = replace(stop, scenario=scene_of(shown))
        shown = replace(shown, lesson=tuple(stops))
        return shown if same_scene(visit.own_scene, stop.scenario) else with_scene(shown, visit.own_scene)
