import pytest

from skingate import InputError, open_dataset

UCI = "74\t85\t123\t1\n200\t100\t0\t2\n"


@pytest.fixture
def read(tmp_path):
    def load(content, **options):
        (tmp_path / "README.txt").write_text("About these pixels")
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        dataset = open_dataset(tmp_path, **options)
        assert not dataset.is_pictures and len(dataset) == 1
        return dataset[0].load()

    return load


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (UCI, {}),
        (UCI.replace("\t", "   "), {}),
        (UCI.replace("\n", "\r"), {}),
        (UCI.replace("\n", "\r\n").encode("utf-8-sig"), {}),
        (UCI.encode("utf-16"), {}),
        (
            "Größe 2012;;;\n;;;\nB;G;R;Klasse\n74,0;85,0;123,0;1,0\n;;;\n200;100;0;2".encode(
                "cp1252"
            ),
            {},
        ),
        ('sep=,\n"Red","Green","Blue","Skin"\n"123.0","85","74","TRUE"\n0,100,200,FALSE\n', {}),
        (",label,r,g,b,note\n0,Skin,123,85,74,a\n1,Non-Skin,0,100,200,b\n", {}),
        ("# r g b label\n1.23e+02 8.5e+01 7.4e+01 1.0e+00\n0.0e+00 1e+02 2e+02 0.0e+00\n", {}),
        ("x,y,r,g,b,label\n5,0,123,85,74,1\n6,1,0,100,200,0\n", {}),
        ("id,r,g,b,y\n5,123,85,74,1\n6,0,100,200,0\n", {}),
        ("Skin pixels,,,\n74,85,123,1\n200,100,0,2\n", {}),
        ("R_value,G_value,B_value,class\n123,85,74,1\n0,100,200,2\n", {"columns": "r,g,b,label"}),
        ("123, 85, 74, 1\n0, 100, 200, 0\n", {"columns": "r,g,b,label"}),
        ("7,123,85,74,2\n8,0,100,200,1\n", {"columns": "id,r,g,b,label", "skin_label": 2}),
    ],
)
def test_tables_as_they_are_saved(read, content, options):
    labelled = read(content, **options)
    assert labelled.rgb.tolist() == [[[123, 85, 74], [0, 100, 200]]]
    assert (labelled.skin.tolist(), labelled.counted) == ([[True, False]], None)


def test_an_ignored_label(read):
    assert read(UCI + "1\t2\t3\t9\n", ignore=9).counted.tolist() == [[True, True, False]]


def test_several_labels(read):
    rows = "".join(f"9,8,7,{label}\n" for label in ("face", "hand", "wall", "hair", "void"))
    labelled = read("r,g,b,label\n" + rows, skin_label=["Face", "hand"], ignore=["hair", "void"])
    assert labelled.skin.tolist() == [[True, True, False, False, False]]
    assert labelled.counted.tolist() == [[True, True, True, False, False]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("123,85,74,1\n0,100,200,2\n", {}, "--columns"),  # as B, G, R, its skin is blue
        ("74,85,123,1\n200,100,0,0\n", {}, "--columns"),
        ("Y,Cb,Cr,class\n74,85,123,1\n", {}, "'Y,Cb,Cr,class'.*--columns"),
        ("Y,Cb,Cr,\n74,85,123,1\n", {}, "'Y,Cb,Cr,'.*--columns"),
        ("Pixels\n# H S V class\n74 85 123 1\n", {}, "'H,S,V,class'.*--columns"),
        ("R_value,G_value,B_value,class\n123,85,74,1\n", {}, "'R_value,G_value.*--columns"),
        ("1,74,85,123,1\n", {}, "line 1 has over four values"),
        (UCI + "1\t2\t3\t9\n", {}, "1, 2, 9: give --skin-label"),
        (UCI + "1\t2\t256\t1\n", {}, "line 3: '256'"),
        (UCI + "1\t0.5\t3\t1\n", {}, "line 3: '0.5'"),
        ("1\tx\t3\t1\n" + UCI, {}, "line 1: 'x'"),
        (UCI + "1\t2\t3\n", {}, "line 3 lacks"),
        (UCI + '1\t2\t3\t"1\n' + UCI, {"skin_label": 1}, "unexpected end"),
        (UCI, {"skin_label": "face"}, "no row has the label 'face'"),
        (UCI, {"columns": "r,g,b"}, "once each"),
        (UCI, {"skin_label": [7, 8]}, "no row has the label 7 or 8"),
        (UCI, {"black_is_skin": True}, "--skin-label"),
        ("", {}, "not a pixel table"),
        (bytes(range(256)), {}, "not a pixel table"),
    ],
)
def test_unclear_tables_are_refused(read, content, options, message):
    with pytest.raises(InputError, match=f"t.csv: .*{message}"):
        read(content, **options)
