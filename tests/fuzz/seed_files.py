"""Small, valid examples of the files that the loaders read, for seeds.py."""

import gzip
import io
import struct
from typing import Any

import numpy as np

PGM = "P2 2 2 9\n1 2 3 4\n"
GRAY, COLOUR = "00001fa010_930831", "00002_930831_fb_a"
FACE = '<Subject><Application><Face><Wearing glasses="No"/><LeftEye x="9" y="5"/>'


def archive(files: dict[str, str | bytes]) -> bytes:
    """In the form that folder.h unpacks."""
    return b"".join(
        f"\n>>> {name}\n".encode() + (text.encode() if isinstance(text, str) else text)
        for name, text in files.items()
    )


def openbr(kind: str, values: bytes) -> bytes:
    return f"S2\ngallery\nprobes\n{kind} 2 2 ".encode() + b"\x78\x56\x34\x12\n" + values


def npy(values: object) -> bytes:
    file = io.BytesIO()
    np.save(file, np.asarray(values))
    return file.getvalue()


def npz(**arrays: Any) -> bytes:
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


MANIFEST = (
    "path,subject,pose,yaw,pitch,left_eye_x,left_eye_y,right_eye_x,right_eye_y,age\n"
    'a.pgm,007,front,0,0,1.5,2,3,2,41\n"b, c.pgm","A ""B""",left,-30,,,,,,\n'
)
TABLES: list[dict[str, str | bytes]] = [
    {"manifest.csv": MANIFEST, "a.pgm": PGM},
    {"manifest.csv": MANIFEST.encode("utf-16")},
    {"manifest.csv": "\ufeffMy photos\r\n\r\nPath;Subject;Yaw\r\nx\\a.pgm;é;1,5\r\n"},
    {"roles.tsv": "protocol\tfold\tsplit\trole\tpath\np\t1\tdev\tworld\ta\np\t1\t\tprobe\tb\n"},
    {"pairs.csv": "protocol,fold,gallery,probe\np,1,a.pgm,b.pgm\n"},
    {"pairs.txt": "a/1.jpg a/2.jpg 1\na/1.jpg b/1.jpg 0\n"},
    {"pairs.csv": "name,imagenum1,imagenum2,\nAnn,1,2,\nAnn,1,Bob,1.0\n"},
    {"manifest.csv": 'path,subject,vector\na.pgm,Zoe\u0308,"[1, 2e-1]"\n'},
    {"t.csv": "role,template,path,media\ngallery,g,a,\nprobe,p,b,v\nworld,,c,\n"},
    {"t.txt": "1.jpg 1 7\n2.jpg 2 8\n", "z.txt": "1 2 1\n2 1 0\n"},
]

DATASETS: list[dict[str, str | bytes]] = [
    {
        f"{GRAY}.pgm": PGM,
        f"{GRAY}.gnd": "left_eye_coords=9 5\nright_eye_coords=3 5\nglasses=No\n",
        "coords.3368": f"{GRAY} 3 5 9 5 6 8 6 9\n",
        "gallery.names": f"{GRAY}.tif\n",
        "probe_fafb_expression.names": "00001fb010_930831.tif\n",
        "training_cd/all_basenames.txt": f"{GRAY}\n",
        "gray_to_color_feret.map": f"pgm/{GRAY}.pgm images/{COLOUR}.ppm\n",
    },
    {
        f"{COLOUR}.ppm": PGM,
        f"{COLOUR}.xml": f"<Recording>{FACE}</Face></Application></Subject></Recording>",
        "subjects.xml": '<Subject id="cfrS00002"><YOB value="1970"/></Subject>',
        "fa.xml": f'<set><signature><presentation file-name="{COLOUR}.ppm"/></signature></set>',
        "fb.txt": f"00002 {COLOUR}.ppm\n",
    },
    {
        "000/000_1_1.ppm": PGM,
        "000/000_1_1.pts": "version: 1\nn_points: 3\n{\n3 5\n9 5\n6 8\n}\n",
        "000/000_1_2.ppm": PGM,
        "000/000_1_2.pos": "3 5 9 5\n",
        "000/000_1_2.eye": "#LX LY RX RY\n9 5 3 5\n",
        "000/000_2_1.ppm": PGM,
        "000/000_2_1.asf": "# points\n2\n0 0 0.2 0.4 0 1 1\n0 0 0.7 0.4 1 0 0\n",
    },
    {
        "04000/illum/27_11.ppm": PGM,
        "04000/expression/N_W_05.ppm": PGM,
        "pie_illum_c27.csv": "04000,3,5,9,5\n",
        "001_01_01_051_07.png": PGM,
        "subject_list.txt": "001 1970 Male 1 0 0 0\n",
    },
    {"Ann/Ann_0001.jpg": PGM, "pairs.txt": "1\t1\nAnn\t1\t2\nAnn\t1\tBob\t1\n"},
    {
        "001/frontal/01.jpg": PGM,
        "Pair_list_F.txt": "1 ../001/frontal/01.jpg\n",
        "Pair_list_P.txt": "1 ../001/profile/01.jpg\n",
        "FP/01/same.txt": "1,1\n",
    },
]

SCORE_FILES: list[dict[str, str | bytes]] = [
    {"scores-dev": "a a p1 0.9\na b p2 -1e-3\n", "scores-eval": "a m a p1 nan\na m b p2 0.1\n"},
    {"two.txt": "1 0.9\n-1 0.25\n"},
    {"two.txt.gz": gzip.compress(b"0,1\n" + b"1,0.9\n0,0.25\n" * 3, mtime=0)},
    {"matrix.csv": ",a/1,b/1\na/2,0.9,0.1\nb/2,,0.8\n"},
    {"bare.txt": "1 2 3 4 5 6\n" * 6},
    {"decided.csv": "label,score,is_match\n1,0.9,True\n0,0.6,True\n"},
    {"scores.csv": "probe_subject_id,bio_ref_subject_id,probe_gender,score\na,a,f,2\nb,a,m,1\n"},
    {"scores.csv": "score;genuine;pose;fold\n0,5;true;left;1\n0,1;false;left;1\n"},
    {"exp_true.txt": "0.9\n0.7\n", "exp_false.txt": "x 0.1\ny 0.2\n"},
    {"trials": "a b target\na c nontarget\n", "scores": "a b 0.9\na c 0.1\n"},
    {
        "run.mtx": openbr("MF", struct.pack("<4f", 0.9, 0.1, 0.2, 0.8)),
        "run.mask": openbr("MB", b"\xff\x7f\x00\xff"),
    },
]

RUNS = bytes([0, 3, 1, 2, 3, 0, 1, 9, 0, 0, 0, 2, 1, 0, 2, 7, 0, 1])
PHOTOS = [
    PGM.encode(),
    b"P3\n# comment\n1 2 255\n1 2 3 4 5 6\n",
    b"P5 2 1 65535\n\x01\x02\x03\x04",
    b"P6 1 1 255\nabc",
    b"BM" + struct.pack("<4I4H", 0, 0, 32, 12, 2, 1, 1, 1) + b"\0\0\0abc\x80\0\0\0",
    b"BM" + struct.pack("<6I2HI", 0, 0, 58, 40, 4, 2, 1, 8, 1) + bytes(24) + RUNS,
    b"BM"
    + struct.pack("<6I2HI20x4I", 0, 0, 70, 56, 1, 1, 1, 16, 3, 15, 240, 3840, 61440)
    + b"abcd",
    b"GIF89a\1\0\1\0\x80\0\0abcdef!\xf9\4\1\0\0\1\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
]

NPY_HEADER = b"{'descr': '>f8', 'fortran_order': False, 'shape': (1, 2), }\n"
VECTORS = [
    b"\x93NUMPY\1\0" + struct.pack("<H", len(NPY_HEADER)) + NPY_HEADER + struct.pack(">2d", 1, 2),
    b"[[0.5, -1e-3]]",
    *(struct.pack(f"<40{code}", *(i / 7 for i in range(40))) for code in "efd"),
]

ROWS = [[0.5, 1, 2], [3, 4, 5]]
VECTOR_FILES: list[dict[str, str | bytes]] = [
    {"v.npy": npy(np.asfortranarray(ROWS)), "z.npy": npy(["a/1", "é/2"])},
    {"v.npy": npy(np.array(ROWS, "f2")), "z.csv": "path,label\na,1\nb,2\n"},
    {"v.npz": npz(x=ROWS, names=[b"a/1", b"b/1"], labels=[1, 2])},
    {"v.npz": npz(a=ROWS[0], b=ROWS[1])},
    {"v.csv": ",0,1\na/1,0.5,1\nb/1,,2\n"},
    {"v.csv": 'name,vector\na/1,"[1, 2]"\n'},
    {"v.txt": "a/1 ada 1 2 3\n"},
]

CORPORA = {
    "table": [archive(files) for files in TABLES],
    "dataset": [archive(files) for files in DATASETS],
    "score_file": [archive(files) for files in SCORE_FILES],
    "photo": PHOTOS,
    "vector": VECTORS,
    "vector_file": [archive(files) for files in VECTOR_FILES],
}
