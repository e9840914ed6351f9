import subprocess
import sys

import numpy as np
import pytest
from vot.region.io import encode_mask

from sabof_vot.clips.annotations import read_boxes, read_integers

BOXES = [[10, 20, 30.5, 40], [-1, 2, 3, 4]]
TRACK_HEADER = "frame,object,x,y,w,h,confidence,lost\n"


@pytest.fixture
def parse_text(tmp_path):
    def parse(text, encoding="utf-8", read_file=read_boxes):
        path = tmp_path / "groundtruth.txt"
        path.write_bytes(text.encode(encoding))
        return read_file(path)

    return parse


@pytest.mark.parametrize(
    "text",
    [
        "10,20,30.5,40\n-1,2,3,4",
        "10\t20\t30.5\t40\n-1\t2\t3\t4\n",
        "  10  20 30.5 40 \n-1, 2, 3, 4\n",
        "\ufeff10,20,30.5,40\r\n-1,2,3,4\r\n\r\n \r\n",
        "10,20,30.5,40\r-1,2,3,4\r",
        "# exported\n10,20,30.5,40\n-1,2,3,4\n,,,\n,,,\n",
        "# shopping center, width 640, height 480\n10,20,30.5,40\n-1,2,3,4\n",
        "# boxes are x y w h in pixels\n10,20,30.5,40\n-1,2,3,4\n",
        "10;20;30,5;40\n-1;2;3;4\n",
        "sep=;\n10;20;30,5;40\n-1;2;3;4\n",
        '"10","20","30.5","40",\n"-1","2","3","4",\n',
        "[10, 20, 30.5, 40]\n[-1, 2, 3, 4]\n",
        "10,20,40.5,20,40.5,60,10,60\n0,2,2,4,1,6,-1,3\n",
    ],
)
def test_read_boxes_ignores_separators_line_endings_and_comments(parse_text, text):
    assert parse_text(text).tolist() == BOXES


@pytest.mark.parametrize(
    "text",
    [
        "X,Y,Width,Height\n1e1,20,3.05E+01,40\n-1,2,3,4\n",
        "Boxes of run 3\n\nx,y,w,h\n10,20,30.5,40\nx,y,w,h\n-1,2,3,4\n",
        "# x1 y1 x2 y2\n10 20 40.5 60\n-1 2 2 6\n",
        "#x0,y0,x1,y1\n10,20,40.5,60\n-1,2,2,6\n",
        "% format: left top right bottom\n10,20,40.5,60\n-1,2,2,6\n",
        "ymin\txmin\tymax\txmax\n20\t10\t60\t40,5\n2\t-1\t6\t2\n",
        "# cx cy w h\n25.25,40,30.5,40\n0.5,4,3,4\n",
        "Center X (px);Center Y (px);W (px);H (px)\n25,25;40;30,5;40\n0,5;4;3;4\n",
        ",x,y,w,h\n0,10,20,30.5,40\n1,-1,2,3,4\n",
        'file,label,w,h,x,y,note\n9.jpg,"car, red",30.5,40,10,20,\n10.jpg,car,3,4,-1,2,blurred; dark\n',
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf\n1,7,10,20,30.5,40,1\n2,7,-1,2,3,4,1\n",
        "x1,y1,x2,y2,x3,y3,x4,y4\n10,20,40.5,20,40.5,60,10,60\n0,2,2,4,1,6,-1,3\n",
        TRACK_HEADER + "0,0,10.00,20.00,30.50,40.00,1.000,0\n1,0,-1.00,2.00,3.00,4.00,0.100,1\n",
    ],
)
def test_read_boxes_uses_the_columns_of_the_header(parse_text, text):
    assert parse_text(text).tolist() == BOXES


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("# xyxy\n10,20,40,60\n", "line 1: cannot interpret the format"),
        ("# x y w h (box center)\n10,20,40,60\n", "line 1: cannot interpret the format"),
        ("# box center: x y w h\n10,20,40,60\n", "line 1: cannot interpret the format"),
        ("10,20,40,60\n# these are x1 y1 x2 y2 in pixels\n", "line 2: cannot interpret the format"),
        ("# x1 y1 x2 y2\nx,y,w,h\n10,20,40,60\n", "line 1: the comment .* contradicts the header"),
        ("a,b,c,d\n10,20,40,60\n", "line 1: expected x,y,w,h"),
        ("cx,cy,w,h,angle\n10,20,40,60,5\n", "column 'angle' is not supported"),
        ("x,y,w,h,visible\n10,20,40,60,0\n", "column 'visible' is not supported"),
        ("gt_x,pred_x,y,w,h\n9,10,20,40,60\n", "column 'gt_x' is one of several"),
        ("x,y,w,h\n10,5,20,5,40,5,60,5\n", "line 2: expected the header's 4 columns"),
        ("frame,x,y,w,h\n10,20,40,60\n", "line 2: expected the header's 5 columns"),
        ('x,y,w,h\n"1,234",20,40,60\n', "line 2: expected the header's 4 columns"),
        ("frame,x,y,w,h\n2,10,20,40,60\n1,10,20,40,60\n", "line 3: frame 1 follows frame 2"),
        (TRACK_HEADER + "0,0,10,20,30,40,1,0\n0,1,10,20,30,40,1,0\n", "contains 2 objects"),
    ],
)
def test_read_boxes_rejects_an_unsupported_or_violated_header(parse_text, text, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        parse_text(text)


@pytest.mark.parametrize(
    ("row", "format_name"),
    [
        ("1,1,205,151,17,50,1,-1,-1,-1", "MOTChallenge"),
        ("1,1,205.5,151,17,50,57.3,-1,-1,-1", "MOTChallenge"),
        ("1,1,88,99,61.08,218.56,1,4.4852,5.5016,0", "MOTChallenge"),
        ("1,1,205,151,17,50,1,1,0.8", "MOTChallenge"),
        ("1 1 205 151 17 50", "MOTChallenge"),
        ("1,0,205,151,17,50,1,4,0,1", "VisDrone"),
        ("684,8,273,116,1,4,0,1", "VisDrone"),
        ("0,0,205.00,151.00,17.00,50.00,0.930,0", "sabof-vot track"),
        ("0 0.51 0.48 0.1 0.2", "YOLO"),
        ("3 0.51 0.48 0.1 0.2 0.93", "YOLO"),
        ("0.51 0.48 0.1 0.2", "YOLO"),
    ],
)
def test_read_boxes_rejects_other_formats_by_name(parse_text, row, format_name):
    with pytest.raises(ValueError, match=format_name):
        parse_text(f"{row}\n{row}\n")


def test_read_boxes_reads_a_polygon_on_the_frame_border_as_a_polygon(parse_text):
    assert parse_text("0,1,30,1,30,41,0,41\n1,1,31,1,31,41,1,41\n").tolist() == [
        [0, 1, 30, 40],
        [1, 1, 30, 40],
    ]


@pytest.mark.parametrize("header", ["", "x,y,w,h\n"])
@pytest.mark.parametrize("row", ["0,0,0,0", "NaN,NaN,NaN,NaN", "5,5,0,9", "-1,-1,-1,-1", "0", ",,,"])
def test_read_boxes_returns_nan_for_an_empty_or_unknown_box(parse_text, header, row):
    boxes = parse_text(f"{header}1,2,3,4\n{row}\n5,6,7,8\n")
    np.testing.assert_array_equal(boxes, [[1, 2, 3, 4], [np.nan] * 4, [5, 6, 7, 8]])


@pytest.mark.parametrize("row", ["nan " * 8, "m0,0,0,0,0", "m3,3,2,2,4"])
def test_read_boxes_returns_nan_for_an_unknown_polygon_or_an_empty_mask(parse_text, row):
    np.testing.assert_array_equal(parse_text(f"1,2,3,4\n{row}\n")[1], [np.nan] * 4)


@pytest.mark.parametrize(
    "row",
    [
        "1,2,3",
        "1,2,3,4,5",
        "1,,3,4",
        "1,,3,4,5",
        "1;;3;4;5",
        "(1),2,3,4",
        "#DIV/0!,2,3,4",
        "#N/A,2,3,4",
        "a,b,c,d",
        "1,5\t2,5\t3,5\t4,5",
        '"1,5","2,5","3,5","4,5"',
        "7,1,10,20,30,40",
        "m1,2",
        "m0,0,2,2,1,9",
        "m0,0,2,2,-9,9",
        "m0,0,99999999,99999999,0,1",
    ],
)
def test_read_boxes_rejects_an_invalid_row_with_its_line_number(parse_text, row):
    with pytest.raises(ValueError, match=r"groundtruth.txt, line 2: .* got"):
        parse_text(f"1,2,3,4\n{row}\n")


def test_read_boxes_rejects_utf16(parse_text):
    with pytest.raises(ValueError, match="UTF-8"):
        parse_text("1,2,3,4\n", "utf-16")


@pytest.mark.parametrize("density", [0.02, 0.5, 1.0])
def test_read_boxes_returns_the_bounding_box_of_a_toolkit_mask(parse_text, density):
    mask = np.zeros((40, 50), np.uint8)
    mask[5:30, 8:41] = np.random.default_rng(0).random((25, 33)) < density
    bounds, run_lengths = encode_mask(mask)
    rows, columns = np.nonzero(mask)
    expected = [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
    assert parse_text("m" + ",".join(map(str, [*bounds, *run_lengths]))).tolist() == [expected]


def test_read_boxes_excludes_the_empty_margin_of_a_mask(parse_text):
    assert parse_text("m100,200,10,10,23,2,8,3,64").tolist() == [[103, 202, 3, 2]]


@pytest.mark.parametrize("text", ["0,1,8", "0;1;8", "# cover\r\n0\r\n1\r\n8\r\n\r\n", "0.0e+00\n1.0\n8\n"])
def test_read_integers_accepts_rows_columns_and_float_notation(parse_text, text):
    assert parse_text(text, read_file=read_integers) == [0, 1, 8]


@pytest.mark.parametrize("field", ["0.5", "nan", "inf", "yes"])
def test_read_integers_rejects_another_value_with_its_line_number(parse_text, field):
    with pytest.raises(ValueError, match=f"line 2: expected an integer; got '{field}'"):
        parse_text(f"0\n{field}\n", read_file=read_integers)


def test_reading_a_clip_with_boxes_imports_no_toolkit(otb_dataset):
    script = f"""
import pathlib, sys
import sabof_vot.video.pipeline
from sabof_vot.clips.frames import read_frame
from sabof_vot.clips.layouts import find_clips
read_frame(find_clips(pathlib.Path({str(otb_dataset)!r}))[0].frames[0])
print([name for name in ("vot", "got10k", "tifffile", "matplotlib") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
