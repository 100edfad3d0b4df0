"""Helpers for building folders of photos and reading back what an import stored."""

import io
import json
from contextlib import closing

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tests.product import connect

# A flat 8 x 8 image, for tests in which only names and landmarks matter.
TINY = b"P5 8 8 255 " + bytes(64)


def blank(width, height, remark=""):
    """A flat PNG with room for a face's landmarks. Its remark makes it another file."""
    file, info = io.BytesIO(), PngInfo()
    info.add_text("Comment", remark)
    Image.new("L", (width, height)).save(file, "PNG", pnginfo=info)
    return file.getvalue()


def save(path, content=TINY):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def pts(points):
    rows = "".join(f"{x} {y}\n" for x, y in points)
    return f"version: 1\nn_points:  {len(points)}\n{{\n{rows}}}\n"


def rows(path, sql, *values):
    with closing(connect(path)) as database:
        return database.rows(sql, *values)


def column(path, sql, *values):
    return [row[0] for row in rows(path, sql, *values)]


def given_points(path, image):
    sql = """SELECT point.name, x, y FROM face_landmarks AS point
             JOIN face_images AS image ON id = image_id WHERE image.name = ? AND source = 'given'"""
    return {name: (x, y) for name, x, y in rows(path, sql, image)}


def attributes(path, table, name):
    return json.loads(column(path, f"SELECT attributes FROM {table} WHERE name = ?", name)[0])


def yaws(path):
    return dict(rows(path, "SELECT name, yaw FROM face_poses"))


def roles(path, protocol):
    """The numbers of images and of subjects, by fold, split and role."""
    sql = """SELECT fold, split, role, count(*), count(DISTINCT subject) FROM face_protocol_images
             JOIN face_images ON id = image_id WHERE protocol = ? GROUP BY 1, 2, 3"""
    return {row[:3]: row[3:] for row in rows(path, sql, protocol)}


def leaked_subjects(path, protocol):
    """Subjects that one fold has in more than one of its world, dev and eval sets."""
    sql = """SELECT subject FROM face_protocol_images JOIN face_images ON id = image_id
             WHERE protocol = ? GROUP BY fold, subject
             HAVING count(DISTINCT iif(role = 'world', role, split)) > 1"""
    return column(path, sql, protocol)


class Heads:
    """The demo's synthetic photos, by person (0 to 59), yaw (0, ±30, ±60) and shot (0 or 1)."""

    def __init__(self, demo):
        self._heads = {}
        sql = """SELECT image.name, photo, point.name, x, y FROM face_images AS image
                 JOIN face_photos ON face_photos.image_id = id
                 JOIN face_landmarks AS point ON point.image_id = id"""
        for image, photo, name, x, y in rows(demo, sql):
            self._heads.setdefault(image, (photo, {}))[1][name] = (round(x), round(y))

    def get(self, person, yaw=0, shot=0):
        """The photo, and its left eye, right eye and nose tip."""
        nearest = min((0, -30, 30, -60, 60), key=lambda rendered: abs(rendered - yaw))
        photo, points = self._heads[
            f"synthetic/{person % 60 + 1:03}/{nearest:+}_{shot % 2 + 1}.png"
        ]
        return photo, [points[name] for name in ("left_eye", "right_eye", "nose_tip")]

    def save(self, path, *which):
        """Saves the photo, and a .pts file beside it."""
        photo, points = self.get(*which)
        save(path, photo)
        save(path.with_suffix(".pts"), pts(points))
