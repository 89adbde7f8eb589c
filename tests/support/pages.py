"""Simulated photos of drawings on whole pages: ruled, shaded, on a table or held up."""

import cv2
import numpy as np


def stick_figure(side=500, colour=(60, 60, 60), width=4):
    """A figure in a skirt, as BGRA with white inside its outlines."""
    art = np.zeros((500, 400, 4), np.uint8)
    art[..., :3] = 255
    skirt = np.array([(200, 160), (120, 360), (280, 360)])
    pen = (*colour, 255)
    cv2.circle(art, (200, 90), 70, (255,) * 4, -1)
    cv2.fillPoly(art, [skirt], (255,) * 4)
    cv2.circle(art, (200, 90), 70, pen, width)
    cv2.polylines(art, [skirt], True, pen, width)
    cv2.ellipse(art, (200, 100), (35, 28), 0, 20, 160, pen, width)
    for sign in (-1, 1):
        cv2.circle(art, (200 + 25 * sign, 70), 7, pen, -1)
        cv2.line(art, (200 + 25 * sign, 222), (200 + 170 * sign, 215 + 50 * sign), pen, width)
        cv2.line(art, (200 + 30 * sign, 360), (200 + 50 * sign, 485), pen, width)
    return cv2.resize(art, None, fx=side / 500, fy=side / 500, interpolation=cv2.INTER_AREA)


def blank_page(size=(900, 1200), ruling=None, spacing=36, colour=(244, 244, 244)):
    """A page as floats, with no ruling, or "ruled" with a margin, or "squared"."""
    page = np.full((size[1], size[0], 3), colour, np.uint8)
    width = max(1, size[0] // 700)
    if ruling:
        for y in range(spacing, size[1], spacing):
            cv2.line(page, (0, y), (size[0], y), (222, 190, 165), width, cv2.LINE_AA)
    if ruling == "ruled":
        cv2.line(page, (size[0] // 9, 0), (size[0] // 9, size[1]), (160, 150, 230), width, cv2.LINE_AA)
    if ruling == "squared":
        for x in range(spacing, size[0], spacing):
            cv2.line(page, (x, 0), (x, size[1]), (222, 190, 165), width, cv2.LINE_AA)
    return page.astype(np.float32)


def draw_on(page, art, middle, side, is_opaque=False):
    """Ink BGRA art onto a page, `side` pixels long. Return its true matte."""
    zoom = side / max(art.shape[:2])
    art = cv2.resize(art, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    top = middle[1] - art.shape[0] // 2
    left = middle[0] - art.shape[1] // 2
    placed = cv2.warpAffine(art, np.float32([[1, 0, left], [0, 1, top]]), page.shape[1::-1])
    alpha = placed[..., 3:] / 255
    page[:] = page * (1 - alpha) + placed[..., :3] * alpha * (1 if is_opaque else page / 255)
    return placed[..., 3].copy()


def laid_on(scene, page, corners, mattes, bend=0):
    """Put a page into a scene by its corners, clockwise from top left. Return both, with the mattes moved."""
    height, width = page.shape[:2]
    y, x = np.mgrid[:height, :width].astype(np.float32)
    sag = np.float32(bend) * np.sin(np.pi * x / width, dtype=np.float32)
    matrix = cv2.getPerspectiveTransform(
        np.float32([(0, 0), (width, 0), (width, height), (0, height)]), np.float32(corners)
    )
    blur = 0.45 * max(0.5, width / np.hypot(*np.subtract(corners[1], corners[0])))

    def moved(picture):
        bent = cv2.remap(cv2.GaussianBlur(picture, (0, 0), blur), x, y + sag, cv2.INTER_LINEAR)
        return cv2.warpPerspective(bent, matrix, scene.shape[1::-1])

    cover = moved(np.ones_like(page))
    return scene * (1 - cover) + moved(page), [moved(matte) for matte in mattes]


def shaded(picture, corners, darkness=0.5, softness=4):
    """A picture with a hard, bluish shadow, whose corners are in fractions of the picture."""
    shadow = np.zeros(picture.shape[:2], np.float32)
    cv2.fillPoly(shadow, [np.int32(np.array(corners) * picture.shape[1::-1])], 1)
    shadow = cv2.GaussianBlur(shadow, (0, 0), softness * max(picture.shape) / 640)[..., None]
    return picture * (1 - shadow * darkness * np.float32((0.94, 1, 1.04)))


def photographed(picture, light=(0.62, 0.7, 0.78), noise=2.5, quality=80):
    """A picture in dim, warm and uneven light, with grain and JPEG's ripples."""
    falloff = np.linspace(1, 0.82, picture.shape[0], dtype=np.float32)[:, None, None]
    grain = np.random.default_rng(0).standard_normal(picture.shape, np.float32) * noise
    pixels = np.clip(picture * falloff * np.float32(light) + grain, 0, 255).astype(np.uint8)
    return cv2.imdecode(
        cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1], cv2.IMREAD_COLOR
    )


def room(size=(1280, 720), seed=0):
    """A cluttered room as a webcam sees it, with a bright window and a person."""
    rng = np.random.default_rng(seed)
    picture = np.full((size[1], size[0], 3), (150, 165, 175), np.float32)
    for _ in range(90):
        corner = rng.integers(0, size)
        colour = rng.integers(20, 170, 3)
        cv2.rectangle(
            picture, corner.tolist(), (corner + rng.integers(10, 110, 2)).tolist(), colour.tolist(), -1
        )
    cv2.rectangle(picture, (30, 40), (260, 330), (255, 255, 255), -1)
    cv2.line(picture, (145, 40), (145, 330), (60, 60, 70), 9)
    cv2.line(picture, (30, 180), (260, 180), (60, 60, 70), 9)
    cv2.ellipse(picture, (1000, 700), (260, 300), 0, 0, 360, (90, 50, 40), -1)
    cv2.ellipse(picture, (1000, 260), (110, 150), 0, 0, 360, (120, 150, 205), -1)
    return cv2.GaussianBlur(picture, (0, 0), 2)


def held_up(art, seed=0):
    """A page with a drawing, held up to a webcam by a thumb. Return the photo and the true matte."""
    page = blank_page((600, 800))
    truth = draw_on(page, art, (300, 390), 520)
    picture, (truth,) = laid_on(
        room(seed=seed), page, [(420, 90), (830, 70), (870, 640), (400, 660)], [truth]
    )
    cv2.ellipse(picture, (850, 560), (70, 26), 25, 0, 360, (120, 150, 205), -1)
    return photographed(picture, (0.85, 0.85, 0.85), 4), truth


def box_round(matte, margin=0.06):
    """The box that a user would drag round a matte."""
    left, top, width, height = cv2.boundingRect(np.uint8(matte > 127))
    pad = round(margin * max(width, height))
    return left - pad, top - pad, left + width + pad, top + height + pad


def overlap(matte, truth, slack=0):
    """Intersection over union, without the pixels within `slack` of the true outline."""
    one = matte > 127
    other = truth > 127
    counts = cv2.morphologyEx(np.uint8(other), cv2.MORPH_GRADIENT, np.ones((2 * slack + 1,) * 2)) == 0
    return (one & other & counts).sum() / ((one | other) & counts).sum()
