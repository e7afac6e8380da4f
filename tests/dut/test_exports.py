"""Our own exports pass as anyone's module would, with the latency that `export` states."""

import pytest

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("detector", "circuit", "more"),
    [
        ("--model ycbcr", "", "--stalls"),
        ("--model box", "--interface axis --lanes 2", "--stalls"),
        ("--model box --stage open:3", "--interface video --max-size 160x120", ""),
        ("--model box --stage erode:3 --stage bbox --size 128x120", "", "--stalls"),
        pytest.param("--model ycbcr", "--interface axis", "--stalls", marks=slow),
        pytest.param("--model ycbcr", "--interface stream --lanes 8", "--stalls", marks=slow),
        pytest.param("--model box", "--interface video --output picture", "", marks=slow),
        pytest.param("--model box --input ycbcr422", "--interface axis", "--stalls", marks=slow),
        pytest.param("--model ellipse", "--input rgb565 --output score --tunable", "", marks=slow),
        pytest.param("--model bayes", "--family ecp5", "", marks=slow),
        pytest.param("--model bayes-small", "--family ice40", "--sim icarus", marks=slow),
        pytest.param(
            "--model box --stage texture --stage close:3",
            "--interface axis --max-size 200x200",
            "--stalls",
            marks=slow,
        ),
        pytest.param(
            "--model box --stage gray-world", "--interface video --max-size 160x120", "", marks=slow
        ),
        pytest.param(
            "--model box --stage regions --stage overlay --timing 640x480p60", "", "", marks=slow
        ),
        pytest.param("--model context-small --size 128x120", "", "", marks=slow),
    ],
)
def test_an_export_passes(cli, portrait, detector, circuit, more):
    from PIL import Image

    Image.fromarray(portrait).save("photo.png")
    exported = cli("export", "--json", *detector.split(), *circuit.split()).json
    ran = cli(
        "compare",
        "photo.png",
        "--dut",
        "out/skingate.v",
        "--json",
        *detector.split(),
        *more.split(),
    )
    assert ran.status == 0, ran.out + ran.err
    found = ran.json
    assert (found["mismatches"], found["diagnosis"], found.get("warnings")) == (0, [], None)
    assert found["pixels"] >= 128 * 120
    if not exported["latency_lines"] or exported["interface"] == "video":
        assert (found["latency_lines"], found["latency"]) == (
            exported["latency_lines"],
            exported["latency"],
        )
