# SPDX-License-Identifier: MIT
"""Each stub changes the image as it should, wherever it is applied, and can be switched off."""

import pytest

from harness import GLES_HOST, SCENE
from images import STUBS, alternate, draw

LOCAL = ["--transport", "none"]
GUESTS = {
    "virgl": ([], {}),
    "llvmpipe": (LOCAL, {}),
    "softpipe": (LOCAL, {"GALLIUM_DRIVER": "softpipe"}),
}
HOSTS = {"host": [], "gles-host": GLES_HOST}
EVERYWHERE = [*GUESTS, *HOSTS]
# Which half of a cell's diagonal belongs to a triangle depends on which way up it is drawn.
TRIANGLE = (28, 36)


def stubbed(profiler, place, stub, scene, images=1):
    """The images of the scene's last frame. On a host, the guest is not wrapped."""
    if place in GUESTS:
        options, env = GUESTS[place]
        options = [*options, "--stub", stub]
    else:
        options, env = ["--bare", "--host-env", f"VIRGLPROF_HOST_STUB={stub}", *HOSTS[place]], {}
    found = draw(profiler, scene, options, env)[1][-images:]
    return found if images > 1 else found[0]


@pytest.mark.parametrize("place", EVERYWHERE)
@pytest.mark.parametrize("stub", STUBS)
def test_a_stub_leaves_mesas_own_clears_and_copies(profiler, place, stub):
    image = stubbed(profiler, place, stub, "two-programs")
    assert image.cell(8) == image.cell(9) == {"yellow": 64}

    cells = [image.cell(0), image.cell(1)]
    if stub == "geometry":
        assert cells[0]["red"] == cells[1]["blue"] in TRIANGLE
    elif stub == "textures":
        assert cells == [{"green": 64}, {"red": 64}]
    elif stub == "fragment":
        assert cells == [{"magenta": 64}] * 2
    elif (
        stub == "viewport"
        or (stub == "draws" and place in GUESTS)
        or (stub == "host-draws" and place in ("virgl", *HOSTS))
    ):
        assert cells == [{}, {}]
    else:
        assert cells == [{"red": 64}, {"blue": 64}]


@pytest.mark.parametrize("place", EVERYWHERE)
def test_stubs_combined_leave_one_pixel_at_the_centre(profiler, place):
    image = stubbed(profiler, place, "geometry,viewport,textures", "one-cell")
    assert image.colors() == {"green": 1}
    assert image.count((x, y) for x in (31, 32) for y in (31, 32)) == {"green": 1}


# softpipe takes a point's size from the shader whatever it is told.
@pytest.mark.parametrize("place", ["virgl", "llvmpipe", "host"])
def test_wide_points_and_lines_stay_in_that_pixel(profiler, place):
    assert stubbed(profiler, place, "viewport", "points").colors() == {"blue": 1}


@pytest.mark.parametrize("place", EVERYWHERE)
def test_geometry_on_indexed_indirect_multiple_and_instanced_draws(profiler, place):
    image = stubbed(profiler, place, "geometry", "draw-kinds")
    assert all(image.cell(number)["blue"] in TRIANGLE for number in range(5))
    assert image.cell(5) == {}


@pytest.mark.parametrize("place", EVERYWHERE)
@pytest.mark.parametrize(
    "stub, color", [("none", "red"), ("textures", "green"), ("fragment", "magenta")]
)
@pytest.mark.slow
def test_every_target_and_class_of_texture(profiler, place, stub, color):
    assert stubbed(profiler, place, stub, "all-textures").colors() == {color: 31 * 64}


@pytest.mark.parametrize("place", EVERYWHERE)
def test_fragment_on_several_targets_some_of_integers(profiler, place):
    images = stubbed(profiler, place, "fragment", "changing-targets", images=4)
    assert [image.colors() for image in images] == [{"magenta": 64}] * 4
    full, one = (255, 0, 255, 255), (1, 0, 1, 1)
    assert [image.pixel(3, 3) for image in images] == [full, one, one, full]


@pytest.mark.parametrize("place", EVERYWHERE)
def test_fragment_keeps_discard_depth_alpha_test_and_two_sources(profiler, place):
    image = stubbed(profiler, place, "fragment", "effects")
    assert [image.cell(number) for number in range(5)] == [
        {"magenta": count} for count in (32, 32, 32, 64, 64)
    ]
    assert image.pixel(31, 0)[3] == 255, "with the test off, alpha is the stub's"


@pytest.mark.parametrize("place", EVERYWHERE)
def test_fragment_on_arrays_with_a_varying_index(profiler, place):
    assert stubbed(profiler, place, "fragment", "arrays").colors() == {"magenta": 64}


@pytest.mark.parametrize("place", GUESTS)
def test_draws_removes_drawpixels_bitmap_and_copypixels(profiler, place):
    assert stubbed(profiler, place, "none", "pixel-cells").colors() == {"white": 128, "yellow": 128}
    image = stubbed(profiler, place, "draws", "pixel-cells")
    assert image.colors() == image.cell(8) == {"yellow": 64}


@pytest.mark.parametrize("place", GUESTS)
def test_lights(profiler, place):
    assert stubbed(profiler, place, "none", "lit").colors() == {"white": 64}
    assert stubbed(profiler, place, "lights", "lit").colors() == {"blue": 64}


@pytest.mark.parametrize("side", ["guest", "host"])
@pytest.mark.parametrize("stub", STUBS[:-1])
@pytest.mark.slow
def test_only_one_program(profiler, side, stub):
    capture, plain = draw(profiler, "two-programs")
    options = ["--stub", stub, "--only-program", capture.scene["first_program"]]
    env = {"VIRGLPROF_STUB_ON_HOST": str(int(side == "host"))}
    capture, images = draw(profiler, "two-programs", options, env)

    assert images[-1].cell(0) != {"red": 64}
    assert [images[-1].cell(n) for n in (1, 8, 9)] == [plain[-1].cell(n) for n in (1, 8, 9)]
    assert f"Stubbed, in the draws of program {options[-1]}: {stub}." in capture.words()


@pytest.mark.parametrize("program, color", [(0, "blue"), (1, "white")])
def test_fixed_function_is_program_0(profiler, program, color):
    _, images = draw(profiler, "lit", ["--stub", "lights", "--only-program", program])
    assert images[-1].colors() == {color: 64}


@pytest.mark.parametrize("place", [*GUESTS, "host"])
@pytest.mark.parametrize("scene", ["one-cell", "two-programs", "effects", "points", "lit"])
def test_switching_off_restores_the_image_bit_for_bit(profiler, place, scene):
    """And each frame has just the stubs that the capture says it has."""
    options, env = GUESTS.get(place, ([], {"VIRGLPROF_STUB_ON_HOST": "1"}))
    env = {**env, **alternate(profiler, "", "", "", *STUBS, "geometry,viewport,textures,fragment")}
    # Until the first swap, the scene's readback would step the schedule too.
    capture, images = draw(profiler, scene, [*options, "--frame-on", "swap"], env, frames=90)
    stubs = [row["stubs"] for row in capture.rows("frame")]

    first = {}
    for frame, (stub, image) in enumerate(zip(stubs, images)):
        assert image == first.setdefault(stub, image), f"frame {frame}, with {stub}"
    assert stubs.count(None) > 15 and stubs[0] is None
    # The lit scene is one quad, which is one primitive already.
    for stub in ["draws", "viewport", "fragment", "lights" if scene == "lit" else "geometry"]:
        assert first[stub] != first[None], stub


def test_frames_next_to_a_switch_are_not_in_the_statistics(profiler):
    capture, _ = draw(profiler, "one-cell", env=alternate(profiler, "", "", "draws"), frames=40)
    stubs = [row["stubs"] for row in capture.rows("frame")]
    calm = [n for n in range(1, 40) if len(set(stubs[n - 1 : n + 2])) == 1]
    # A switch may follow the last frame too.
    assert capture.summary()["frames_timed"] in (len(calm), len(calm) - (39 in calm))
    assert 0 < len(calm) < 30


@pytest.mark.parametrize("stub", ["draws", "host-draws", "geometry,viewport,textures,fragment"])
def test_the_hud_is_never_stubbed(profiler, display, stub):
    options = ["--stub", stub, "--", SCENE, "plain", "--frames", 10**9]
    with display.running(profiler, *options, GALLIUM_HUD="fps"):
        display.wait_for(lambda colors: colors["white"] > 200 and not colors["magenta"])


def test_lights_on_glxgears(profiler, display):
    """Without its light, each gear has one dim colour."""
    with display.running(profiler, "--", "glxgears"):
        display.wait_for(lambda colors: len(colors.shades) > 30)
    with display.running(profiler, "--stub", "lights", "--", "glxgears"):
        shades = display.wait_for(lambda colors: colors.total() > 20000).shades
    assert len(shades) == 3 and max(max(shade) for shade in shades) < 60


def test_a_program_that_is_never_used(profiler):
    capture = profiler.scene("plain", options=["--stub", "draws", "--only-program", 999])
    assert "Nothing was stubbed, because program 999 was never used." in capture.words()


def test_a_host_may_refuse_a_guests_stubs(profiler):
    options = ["--stub", "host-draws", "--host-env", "VIRGLPROF_HOST_ALLOW=times"]
    capture, images = draw(profiler, "one-cell", options)
    assert images[-1].colors() == {"red": 64}
    assert "host-draws needs a host that takes stubs" in capture.words()


def test_the_report_names_the_stubs_of_each_side(profiler):
    options = ["--stub", "viewport,lights", "--host-env", "VIRGLPROF_HOST_STUB=fragment,draws,x"]
    capture = profiler.scene("plain", options=options)
    chosen = capture.summary()["source"]["options"]
    assert (chosen["stub"], chosen["host_stub"]) == ("viewport,lights", "fragment")
    assert "only a guest can stub draws" in capture.process.stderr
    assert "VIRGLPROF_HOST_STUB: 'x' is not host-draws, geometry," in capture.process.stderr


@pytest.mark.parametrize(
    "options, message",
    [
        (
            ["--stub", "draws,texture"],
            "geometry, viewport, textures, fragment or lights, not 'texture'",
        ),
        (["--stub", ""], "or lights, not ''"),
        (["--stub", "draws", "--only-program", "-1"], "--only-program takes a whole number"),
        (["--only-program", "3"], "needs --stub"),
        (["--bare", "--stub", "draws"], "--bare leaves out the wrapper"),
    ],
)
def test_bad_options(profiler, options, message):
    process = profiler.command("run", *options, "--", "true")
    assert process.returncode == 125 and message in process.stderr
