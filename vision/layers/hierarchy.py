"""Works out which layer hangs from which, from their overlaps, groups and names."""

import re
from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from .document import ArtLayer
from .joints import CONTAINED, is_level, is_limb_on, joint_fit, pin_between
from .silhouettes import LayerShape, overlaps

_BODY = {"body", "torso", "trunk", "chest"}
_HEAD = {"head", "face"}
# The words in a piece's name, and those of the pieces that it usually hangs from.
_USUAL_PARENTS = (
    ({"hair", "ponytail", "braid", "ear", "hat", "beard", "eye", "nose", "mouth"}, _HEAD),
    ({"hand"}, {"arm", "forearm"}),
    ({"foot", "shoe"}, {"leg", "shin", "calf"}),
    ({"leg", "thigh", "tail"}, _BODY | {"hip", "hips", "pelvis", "leg", "thigh", "tail"}),
)


class LayerTree:
    """A parent and a pin for each layer, found by attaching them one at a time from the root outwards."""

    def __init__(self, layers: Sequence[ArtLayer], shapes: Sequence[LayerShape]) -> None:
        self.parents: dict[int, int | None] = {}
        self.pins: dict[int, complex] = {}
        self._depths: dict[int, int] = {}
        self._layers = layers
        self._shapes = shapes
        self._words = [_words_of(layer.name) for layer in layers]
        self._areas = np.array([shape.area for shape in shapes])
        self._shared = overlaps(shapes)
        self._is_visible = np.array([layer.is_visible for layer in layers])
        # For each pair, whether the first lies wholly on the second.
        self._lies_on = self._shared >= CONTAINED * self._areas[:, None]
        self._lies_on &= self._areas[:, None] < 0.6 * self._areas
        self._is_detail = np.zeros(len(layers), bool)
        self._detail_counts = np.zeros(len(layers), int)
        self._find_details()
        may_hang = self._is_visible | ~self._is_visible[:, None]
        root = max(range(len(layers)), key=self._root_rank)
        self._grow(root, may_hang)
        if any(layer.groups for layer in layers):
            self._grow(root, may_hang & self._within_groups())

    def _find_details(self) -> None:
        """Mark the things that are drawn straight on a layer, as eyes are on a face, and count them."""
        for index in np.flatnonzero(self._is_visible):
            beneath = np.flatnonzero(self._lies_on[index, :index] & self._is_visible[:index])
            if len(beneath) and not is_limb_on(self._shapes[index], self._shapes[beneath[-1]]):
                self._is_detail[index] = True
                self._detail_counts[beneath[-1]] += 1

    def _root_rank(self, index: int) -> tuple[bool, float]:
        """Rank a layer as the body: large, low down, and with limbs and a head on it."""
        shape = self._shapes[index]
        weight = 1.0
        for other in map(int, np.flatnonzero((self._shared[index] > 0) & self._is_visible)):
            part = self._shapes[other]
            if self._lies_on[other, index]:
                weight += is_limb_on(part, shape)
            elif self._detail_counts[other] >= 2 and part.centre.imag < shape.centre.imag:
                weight += 1.5 * (self._shared[index, other] < 0.5 * part.area and not shape.is_elongated)
            elif part.area < shape.area:
                weight += 1 if part.is_elongated else 0.3
        hint = 4 if self._words[index] & _BODY else 0.5 if self._words[index] & _HEAD else 1
        return self._layers[index].is_visible, hint * weight * shape.area**0.5

    def _grow(self, root: int, may_hang: Array) -> None:
        """Attach every layer. `may_hang` says for each pair whether the first may hang from the second."""
        self.parents = {root: None}
        self.pins = {root: self._shapes[root].centre}
        self._depths = {root: 0}
        waiting = set(range(len(self._layers))) - {root}
        turns: dict[int, tuple[float, ...]] = {}  # the lowest is attached first
        offers: dict[int, tuple[float, int]] = {}  # the strength of the best link so far, and its parent
        parent = root
        while waiting:
            for child in map(int, np.flatnonzero(may_hang[:, parent] & (self._shared[parent] > 0))):
                if child in waiting:
                    strength, turn = self._link(child, parent)
                    turns[child] = min(turns.get(child, turn), turn)
                    offers[child] = max(offers.get(child, (strength, parent)), (strength, parent))
            if turns:
                child = min(turns, key=turns.__getitem__)
                del turns[child]
                parent = offers[child][1]
            else:
                child, parent = self._nearest_pair(waiting, may_hang)
            waiting.remove(child)
            self.parents[child] = parent
            self.pins[child] = pin_between(self._shapes[child], self._shapes[parent])
            self._depths[child] = self._depths[parent] + 1
            parent = child

    def _link(self, child: int, parent: int) -> tuple[float, tuple[float, ...]]:
        """Return how strongly a layer belongs on one that it touches, and its turn to be attached."""
        shape = self._shapes[child]
        holder = self._shapes[parent]
        is_hidden = not self._layers[child].is_visible
        is_root = self.parents[parent] is None
        hint = self._name_hint(child, parent)
        fit = 0 if is_root or self._is_twin(child, parent) else joint_fit(shape, holder, self.pins[parent])
        # A leg that a hand happens to reach is not its neighbour in the stack, as the parts of a limb are.
        is_likely = abs(child - parent) <= 2 or shape.area < 0.9 * holder.area or hint > 1
        is_held_already = any(self._shared[child, other] for other in self.parents if other != parent)
        is_mouth = self._is_detail[parent] and is_level(holder)
        if fit and hint >= 1 and not is_mouth and (is_likely or not is_held_already):
            # A limb is followed to its tip at once, before the hip that the hand rests on can take the hand.
            return 100 + fit, (is_hidden, 0, -fit)
        if self._lies_on[child, parent]:
            strength = 10 + (parent / child if parent < child else 0)  # the nearest beneath it
            if not is_limb_on(shape, holder):
                return strength * hint, (is_hidden, 2, -shape.area)
        else:
            strength = self._shared[child, parent] / shape.area
            if is_root:
                strength *= 3 if shape.is_elongated or self._detail_counts[child] >= 2 else 1
            elif holder.is_elongated or holder.area < 0.5 * shape.area:
                strength *= 0.3
        # A face goes before its hair, and a shoulder before the hand that rests lower down.
        is_face = self._detail_counts[child] >= 2 or bool(self._words[child] & _HEAD)
        height = shape.contact(holder).imag.min(initial=np.inf)
        return strength * hint, (is_hidden, 1, self._depths[parent], not is_face, height)

    def _is_twin(self, child: int, other: int) -> bool:
        """Return whether a layer is of another's size and joins the body beside it, as a far leg does."""
        body = self.parents[other]
        if (
            body is None
            or not self._shared[child, body]
            or not 0.7 < self._areas[child] / self._areas[other] < 1.4
        ):
            return False
        shape = self._shapes[child]
        pin = pin_between(shape, self._shapes[body])
        return bool(abs(pin - self.pins[other]) < 0.5 * abs(shape.centre - pin))

    def _name_hint(self, child: int, parent: int) -> float:
        """Return a factor that is over 1 if English names speak for a link, and under 1 if against it."""
        for words, usual in _USUAL_PARENTS:
            if self._words[child] & words:
                if self._words[parent] & usual:
                    return 1.05 if self._lies_on[child, parent] else 5
                # It is only just under 1, which stops a limb from taking the piece but outweighs no overlap.
                return 0.99 if "hand" not in words and any(other & usual for other in self._words) else 1
        return 1

    def _nearest_pair(self, waiting: set[int], may_hang: Array) -> tuple[int, int]:
        """Return the waiting layer and the attached one with the least gap, where none of them touch."""
        children = [index for index in sorted(waiting) if self._is_visible[index]] or sorted(waiting)
        parents = list(self.parents)
        centres = np.array([shape.centre for shape in self._shapes])
        radii = np.sqrt(self._areas / np.pi)
        gaps = np.abs(centres[children, None] - centres[parents]) - radii[children, None] - radii[parents]
        gaps[~may_hang[np.ix_(children, parents)]] = np.inf
        row, column = np.unravel_index(gaps.argmin(), gaps.shape)
        return children[row], parents[column]

    def _within_groups(self) -> Array:
        """Return for each pair whether the groups let the first hang from the second.

        A group's main piece is the one nearest the root in the tree that was grown without groups.
        """
        count = len(self._layers)
        allowed = np.ones((count, count), bool)
        for group in {group for layer in self._layers for group in layer.groups}:
            is_member = np.array([group in layer.groups for layer in self._layers])
            members = [int(index) for index in np.flatnonzero(is_member)]
            main = min(members, key=self._main_rank)
            peers = [index for index in members if self._is_peer(index, main, is_member)]
            carried = [index for index in members if index != main and index not in peers]
            allowed[carried] &= is_member
        return allowed

    def _main_rank(self, index: int) -> tuple[float, ...]:
        is_face = self._detail_counts[index] >= 2
        return not self._is_visible[index], self._depths[index], not is_face, -self._areas[index]

    def _is_peer(self, index: int, main: int, is_member: Array) -> bool:
        """Return whether a member stands beside its group's main piece, as a second leg or eye does."""
        parent = self.parents[index]
        return bool(
            parent is not None
            and parent == self.parents[main]
            and not is_member[parent]
            and self._is_visible[index]
            and self._shared[index, main] == 0
            and 0.6 < self._areas[index] / self._areas[main] < 1 / 0.6
        )


def _words_of(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
