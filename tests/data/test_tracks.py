"""Tracks in longitude and latitude."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui.data import attach
from hmmgui.data.segments import decode
from hmmgui.data.summary import summary
from hmmgui.data.tracks import geographic_track
from hmmgui.errors import InputError
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.series.track import Track
from hmmgui.scenario.document import Transform

DEGREE = 111.19508  # km
EAST_THEN_NORTH = [(10, 60), (10.002, 60), (10.004, 60.001)]  # At 60° N, an eighth of a turn to the left.


def table(heading, points):
    return "\n".join([heading, *(",".join(map(str, point)) for point in points)])


@pytest.fixture
def model():
    emission = hmmgui.Independent([hmmgui.Gamma([1, 5], [1, 4]), hmmgui.VonMises([0, 3], [1, 1])])
    return hmmgui.Scenario.of(hmmgui.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], emission))


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    "names",
    [
        "lon,lat",
        "LONG,LAT",
        "lng,lat",
        "location-long,location-lat",
        "Longitude (°),Latitude (°)",
        "decimalLongitude,decimalLatitude",
        "LON_DD,LAT_DD",
        "gpslon,gpslat",
        "经度,纬度",
        "GPS经度（度）,GPS纬度（度）",
    ],
)
def test_headings_say_that_a_track_is_on_the_earth(read, names, swapped):
    x, y = names.split(",")
    rows = [(*point[:: -1 if swapped else 1], depth) for point, depth in zip(EAST_THEN_NORTH, (3.5, 9, 4), strict=True)]
    dataset = read(table(f"{y},{x},depth" if swapped else f"{names},depth", rows), transform="track")
    steps, turns = dataset.pooled().T
    assert steps[:2] == pytest.approx([DEGREE / 1000, DEGREE / 1000 * math.sqrt(2)], rel=1e-4)
    assert turns[1] == pytest.approx(math.pi / 4, abs=1e-4)
    assert dataset.transform.name == "geographic-track"
    assert dataset.sequences[0].coordinates.tolist() == list(map(list, EAST_THEN_NORTH))
    assert f"great-circle steps in km and turns, from longitude “{dataset.transform.columns[0]}”" in summary(dataset)


def test_steps_and_turns_agree_with_vectors_in_space():
    random = np.random.default_rng(0)
    points = random.uniform((-180, -90), (180, 90), (300, 2))
    x, y = np.radians(points.T)
    places = np.column_stack([np.cos(y) * np.cos(x), np.cos(y) * np.sin(x), np.sin(y)])
    poles = np.cross(places[:-1], places[1:])
    turns = np.arctan2(np.vecdot(np.cross(poles[:-1], poles[1:]), places[1:-1]), np.vecdot(poles[:-1], poles[1:]))
    track = geographic_track(points)
    assert track[:-1, 0] == pytest.approx(DEGREE * np.degrees(np.arccos(np.vecdot(places[:-1], places[1:]))))
    assert track[1:-1, 1] == pytest.approx(turns)


def test_the_date_line_a_halt_and_a_gap():
    track = geographic_track(np.array([[179, 0], [180, 0], [-180, 0], [-179, 0], [-179, -1], [np.nan, 0], [0, 0]]))
    nan = np.nan
    assert track[:, 0] == pytest.approx([DEGREE, 0, DEGREE, DEGREE, nan, nan, nan], nan_ok=True)
    assert track[:, 1] == pytest.approx([nan, nan, nan, -math.pi / 2, nan, nan, nan], nan_ok=True)


def test_other_headings_are_plane_coordinates_unless_the_transform_is_named(read):
    text = table("x,y", EAST_THEN_NORTH)
    assert read(text, transform="track").pooled()[0, 0] == pytest.approx(0.002)
    assert read(text, transform="geographic-track").pooled()[0, 0] == pytest.approx(DEGREE / 1000)


@pytest.mark.parametrize(("point", "message"), [((769928, 45), "769928 is no longitude"), ((45, 116), "116 is no lat")])
def test_numbers_that_are_no_degrees_are_refused_with_their_place(read, point, message):
    with pytest.raises(InputError, match=f"position 2: {message}"):
        read(table("lon,lat", [(1, 2), point, (3, 4)]), transform="track")


@pytest.mark.parametrize("option", [None, "track"])
def test_a_saved_model_measures_new_tracks_as_it_did_its_own(read, model, tmp_path, option):
    text, path = table("lon,lat", EAST_THEN_NORTH), tmp_path / "model.json"
    hmmgui.save(attach(model, read(text, transform="track")), path)
    assert json.loads(path.read_text("utf-8"))["transform"] == "geographic-track"
    other = table("Latitude,Longitude", [point[::-1] for point in EAST_THEN_NORTH])
    assert read(other, scenario=hmmgui.load(path), transform=option).pooled()[0, 0] == pytest.approx(DEGREE / 1000)
    planar = read(text, scenario=replace(model, transform=Transform("track", ("lon", "lat"))), transform=option)
    assert planar.pooled()[0, 0] == pytest.approx(0.002)
    assert "on a plane" in summary(planar)


def test_the_map_is_neither_stretched_nor_torn_at_the_date_line(read, model):
    dataset = read(table("lon,lat", [(179, 59), ("NA", 60), (-179, 61), (-178, 60)]), transform="track")
    scenario = attach(model, dataset)
    plot = Track(decode(scenario)[0]).plot(LIGHT)
    assert (plot.x_range, plot.x_unit) == ((179, 182), pytest.approx(0.5))
    assert scenario.sequences[0].coordinates[2, 0] == -179


def test_degrees_are_refused_by_a_model_of_metres(read, model):
    metres = attach(model, read(table("x,y", [(769928, 4992847), (766875, 4997444)]), transform="track"))
    with pytest.raises(InputError, match="fitted to plane coordinates"):
        read(table("lon,lat", EAST_THEN_NORTH), scenario=metres, column=("lon", "lat"))
