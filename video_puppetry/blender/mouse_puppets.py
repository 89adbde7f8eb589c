"""Performing puppets with the mouse: its gestures become the poses and the controls of a take."""

import math
from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import bpy
import numpy as np

from ...common.arrays import Size
from ...vision.records import PaperPose, TrackedFrame, TrackState
from ..bending.dragging import natural_side
from ..bending.figure import FlatLimb
from ..bending.pin_chains import reaching_turns
from ..film.scene_data import Puppet, Role
from ..film.stage_space import paper_transform
from ..takes.controls import GOAL_X, GOAL_Z, GRABBED, SIDE, Controls, limb_owner, puppet_and_bone
from .film.live_preview import ShownFrame
from .film.takes import performed_puppets
from .puppets.cast import puppets_of
from .puppets.solid_art import SolidArt
from .stage_picking import ShownStage, Target

_TURN_PER_REACH = math.radians(4)  # clockwise, as the pointer goes right by its reach
_GROWTH_PER_REACH = 0.03  # in the logarithm of the size
_EASING = 0.05  # seconds; the half-life with which a notch of the wheel takes effect
_SIZES = (0.02, 50.0)  # the least and the most
_SLIGHT_BEND = 0.6  # radians. A limb that bends less takes its natural side once it is moved
_LONGEST_CHAIN = 3  # pieces, such as a hand, a forearm and an upper arm


class GestureKind(Enum):
    """What the performer does."""

    GRAB = auto()
    MOVE = auto()
    RELEASE = auto()
    LIFT = auto()  # takes a puppet off the stage, or lets a limb go back
    TURN = auto()  # by radians, anticlockwise. An elbow or a knee bends that way instead
    GROW = auto()  # by the logarithm of a factor
    RESTACK = auto()  # to the front, or by a negative amount to the back


class Gesture(NamedTuple):
    """One use of the mouse, or of a key that moves puppets."""

    kind: GestureKind
    point: complex = 0j  # the pointer on the stage, in metres as x + iz
    reach: float = 1.0  # metres that count as the same place
    step: complex = 0j  # how far the pointer has just moved. A move of the view does not count
    amount: float = 0.0
    shift: bool = False
    ctrl: bool = False


@dataclass
class _Paper:
    """A puppet or a pinned piece that the mouse has taken over. It is as in a StageTrack."""

    place: complex
    turn: float  # a pinned piece's counts from what it is pinned to
    size: float
    layer: int
    was_on_stage: bool
    is_on_stage: bool = True
    turn_to_come: float = 0.0  # what the wheel has asked for
    growth_to_come: float = 0.0


@dataclass
class _Chain:
    """The pinned pieces that a drag turns, from the one nearest to the body, as they were at its start."""

    puppet_ids: list[str]
    links: list[complex]  # from each pin to the next and then to the pointer, in the first pin's space
    first_turns: list[float]  # of their papers
    rates: list[float]  # radians of the link for each of its paper
    turns: list[float]  # of the links, since the start


class MousePuppets:
    """Holds the puppets that the mouse has taken over. It holds no Blender data, since undo may free it."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self.gestures: deque[Gesture] = deque()
        self.note = ""  # what the viewport says of the last gesture
        self.dots: list[tuple[complex, bool]] = []  # places to grab, and whether each is in the take
        self.labels: list[tuple[complex, str]] = []  # the names of the puppets that are only dots
        self._papers: dict[str, _Paper] = {}  # by puppet id
        self._limbs: Controls = {}  # the hands and feet that are held
        self._sides: dict[str, float] = {}  # the sign that the bend of each of those is going to
        self._dragged: Target | None = None
        self._chain: _Chain | None = None
        self._chosen = ""  # the puppet that the wheel and the keys turn and size
        self._point = 0j  # of the pointer
        self._offset = 0j  # from there to the wrist or ankle that it drags
        self._performed = performed_puppets(scene)
        self._solid_art = SolidArt()
        for obj in puppets_of(scene).values():  # now, so that no grab has to wait for it
            if obj.video_puppetry.armed and obj.video_puppetry.art:
                self._solid_art.mask_of(obj)

    def step(
        self, scene: bpy.types.Scene, shown: ShownFrame, size: Size, seconds: float, is_recording: bool
    ) -> TrackedFrame:
        """Act on the gestures of the last `seconds`. Return the poses, in a frame of `size` pixels."""
        stage = ShownStage(scene, shown.film)
        self._follow_arming(shown)
        is_new_grab = False
        # What is grabbed rests for one sample, so that the take has it as it was found.
        while self.gestures and not is_new_grab:
            gesture = self.gestures.popleft()
            is_new_grab = gesture.kind == GestureKind.GRAB
            self._handle(stage, shown, gesture, is_recording)
        if not is_new_grab:
            self._reach_for_pointer(stage)
            self._ease(seconds)
        self._mark(stage, shown)
        poses = {
            puppet_id: _pose_of(paper, stage.cast[puppet_id], size)
            for puppet_id, paper in self._papers.items()
            if paper.is_on_stage or not stage.cast[puppet_id].parent
        }
        grabs = {puppet_id: {GRABBED: float(self._papers[puppet_id].was_on_stage)} for puppet_id in poses}
        return TrackedFrame(0, poses, controls=grabs | self._limbs)

    def _follow_arming(self, shown: ShownFrame) -> None:
        """Let go of puppets that are no longer armed, and bring on those that still wait for a first part."""
        armed = shown.armed
        self._papers = {puppet_id: paper for puppet_id, paper in self._papers.items() if puppet_id in armed}
        self._limbs = {
            owner: goal for owner, goal in self._limbs.items() if puppet_and_bone(owner)[0] in armed
        }
        if self._dragged and not armed.issuperset(
            self._chain.puppet_ids if self._chain else [self._dragged.puppet_id]
        ):
            self._dragged = None
        for puppet_id, puppet in shown.film.scene_data.cast.items():
            is_waiting = puppet.was_called and puppet_id not in self._performed
            if is_waiting and puppet_id in armed and puppet.role == Role.ACTOR and not puppet.parent:
                self._take_over(shown, puppet_id)

    def _handle(self, stage: ShownStage, shown: ShownFrame, gesture: Gesture, is_recording: bool) -> None:
        chosen = self._papers.get(self._chosen)
        match gesture.kind:
            case GestureKind.GRAB:
                self._grab(stage, shown, gesture)
            case GestureKind.MOVE:
                self._move(stage, gesture)
            case GestureKind.RELEASE:
                self._move(stage, gesture)
                self._reach_for_pointer(stage)
                self._dragged = None
            case GestureKind.LIFT:
                self._lift(stage, shown, gesture, is_recording)
            case GestureKind.TURN if self._dragged and self._dragged.limb:
                owner = _owner_of(stage, self._dragged.puppet_id, self._dragged.limb)
                self._sides[owner] = math.copysign(1, gesture.amount)
            case GestureKind.TURN if chosen:
                chosen.turn_to_come += gesture.amount
            case GestureKind.GROW if chosen:
                chosen.growth_to_come += gesture.amount
            case GestureKind.RESTACK if chosen:
                layers = self._layers(shown)
                chosen.layer = max(layers) + 1 if gesture.amount > 0 else min(layers) - 1

    def _target_of(self, stage: ShownStage, shown: ShownFrame, gesture: Gesture) -> Target | None:
        """Return what is armed and under the pointer, and note its name, or why there is nothing."""
        target = stage.target_at(gesture.point, gesture.reach, shown.armed, self._solid_art)
        self.note = ""
        if target:
            self.note = stage.cast[target.puppet_id].name
        elif other := stage.target_at(gesture.point, 0, stage.cast, self._solid_art):
            self.note = f'"{stage.cast[other.puppet_id].name}" is not armed'
        return target

    def _grab(self, stage: ShownStage, shown: ShownFrame, gesture: Gesture) -> None:
        """Begin to drag what is under the pointer, from just where it is."""
        target = self._dragged = self._target_of(stage, shown, gesture)
        self._point = gesture.point
        self._chain = None
        if target is None:
            return
        puppet_id = target.puppet_id
        self._chosen = stage.film.lineage(puppet_id)[0]
        if target.limb:
            self._grab_limb(stage, puppet_id, target.limb)
        elif stage.cast[puppet_id].parent:
            self._chain = self._chain_to(stage, shown, puppet_id, 1 if gesture.shift else _LONGEST_CHAIN)
        else:
            self._take_over(shown, puppet_id).is_on_stage = True

    def _grab_limb(self, stage: ShownStage, puppet_id: str, limb: FlatLimb) -> None:
        self._offset = stage.joint_of(puppet_id, limb) - self._point
        side = math.copysign(1, _bend_of(stage, puppet_id, limb))
        owner = _owner_of(stage, puppet_id, limb)
        self._limbs[owner] = {SIDE: side}
        self._sides.pop(owner, None)
        self._reach_for_pointer(stage)

    def _chain_to(self, stage: ShownStage, shown: ShownFrame, puppet_id: str, longest: int) -> _Chain:
        """Take over a pinned piece, and the armed ones that it hangs from as far as the next fork."""
        cast = stage.cast
        puppet_ids = [puppet_id]
        while len(puppet_ids) < longest:
            above = cast[puppet_ids[0]].parent
            is_fork = sum(puppet.parent == above for puppet in cast.values()) > 1
            if is_fork or above not in shown.armed or not cast[above].parent:
                break
            puppet_ids.insert(0, above)
        space = stage.space_around(puppet_ids[0])
        points = [*(stage.space_of(piece_id).place[0] for piece_id in puppet_ids), self._point]
        links = np.diff(space.undo(np.array(points))).tolist()
        first_turns = []
        rates = []
        for piece_id in puppet_ids:
            if piece_id in self._papers and not self._papers[piece_id].is_on_stage:  # it has gone back
                del self._papers[piece_id]
            first_turns.append(self._take_over(shown, piece_id).turn)
            handedness = (stage.space_around(piece_id).handedness * space.handedness)[0]
            rates.append(float(handedness * (cast[piece_id].adjustments.turn_gain or 1)))
        return _Chain(puppet_ids, links, first_turns, rates, [0.0] * len(puppet_ids))

    def _take_over(self, shown: ShownFrame, puppet_id: str) -> _Paper:
        """Return a puppet's paper. If it has none yet, it gets one that leaves it as it is seen."""
        if puppet_id not in self._papers:
            paper = _paper_as_shown(shown, puppet_id)
            if puppet_id not in shown.tracks:
                paper.layer = max(self._layers(shown), default=-1) + 1
            self._papers[puppet_id] = paper
        return self._papers[puppet_id]

    def _layers(self, shown: ShownFrame) -> list[int]:
        """Return the layers of all the puppets that are performed, now or in earlier takes."""
        recorded = (math.floor(track.layer[0]) for track in shown.tracks.values())
        return [*recorded, *(paper.layer for paper in self._papers.values())]

    def _move(self, stage: ShownStage, gesture: Gesture) -> None:
        """Follow the pointer. A whole puppet turns instead with Shift, and changes its size with Ctrl."""
        self._point = gesture.point
        target = self._dragged
        if target is None or self._chain:
            return
        if target.limb:
            if gesture.step and abs(_bend_of(stage, target.puppet_id, target.limb)) < _SLIGHT_BEND:
                side = natural_side(stage.film.bends[target.puppet_id].figure, target.limb)
                self._sides.setdefault(_owner_of(stage, target.puppet_id, target.limb), side)
            return
        paper = self._papers[target.puppet_id]
        reaches = gesture.step / gesture.reach
        if gesture.shift:
            paper.turn -= _TURN_PER_REACH * reaches.real
        if gesture.ctrl:
            _grow(paper, _GROWTH_PER_REACH * (reaches.imag if gesture.shift else reaches.real + reaches.imag))
        if not (gesture.shift or gesture.ctrl):
            paper.place += gesture.step / (stage.cast[target.puppet_id].adjustments.gain or 1)

    def _reach_for_pointer(self, stage: ShownStage) -> None:
        """Have the dragged hand, foot or piece reach for the pointer, from wherever its body is now."""
        if self._dragged is None:
            return
        puppet_id, limb = self._dragged
        if limb:
            figure = stage.film.bends[puppet_id].figure
            pose = stage.pose_of(puppet_id)
            local = stage.space_of(puppet_id).undo(self._point + self._offset)
            goal = complex((figure.unflipped(pose, local) - pose.move)[0])
            owner = _owner_of(stage, puppet_id, limb)
            self._limbs[owner] = self._limbs[owner] | {GOAL_X: goal.real, GOAL_Z: goal.imag}
        elif chain := self._chain:
            first_id = chain.puppet_ids[0]
            from_pin = stage.space_around(first_id).undo(self._point) - stage.film[first_id].place
            chain.turns = reaching_turns(chain.links, chain.turns, complex(from_pin[0]))
            for index, piece_id in enumerate(chain.puppet_ids):
                paper_turn = chain.turns[index] / chain.rates[index]
                self._papers[piece_id].turn = chain.first_turns[index] + paper_turn

    def _lift(self, stage: ShownStage, shown: ShownFrame, gesture: Gesture, is_recording: bool) -> None:
        """Take the puppet under the pointer off the stage, or let a hand, a foot or a piece go back."""
        target = self._dragged or self._target_of(stage, shown, gesture)
        self._dragged = None
        if target is None:
            return
        puppet_id = target.puppet_id
        if target.limb:
            self._limbs.pop(_owner_of(stage, puppet_id, target.limb), None)
        elif stage.cast[puppet_id].parent:
            for piece_id in self._chain_to(stage, shown, puppet_id, _LONGEST_CHAIN).puppet_ids:
                self._papers[piece_id].is_on_stage = False
        else:
            paper = self._take_over(shown, puppet_id)
            paper.is_on_stage = False
            paper.was_on_stage &= is_recording

    def _ease(self, seconds: float) -> None:
        """Let what was asked for in a step, such as a notch of the wheel, come in smoothly."""
        share = 1 - 0.5 ** (seconds / _EASING)
        for paper in self._papers.values():
            paper.turn += share * paper.turn_to_come
            _grow(paper, share * paper.growth_to_come)
            paper.turn_to_come *= 1 - share
            paper.growth_to_come *= 1 - share
        for owner in self._limbs.keys() & self._sides.keys():
            side = self._limbs[owner][SIDE]
            self._limbs[owner] = self._limbs[owner] | {SIDE: side + share * (self._sides[owner] - side)}

    def _mark(self, stage: ShownStage, shown: ShownFrame) -> None:
        """List the dots and the names that the viewport draws."""
        self.dots = []
        self.labels = []
        for (puppet_id, limb), place in stage.dots(shown.armed).items():
            if limb:
                self.dots.append((place, _owner_of(stage, puppet_id, limb) in self._limbs))
            else:
                self.dots.append((place, puppet_id in self._papers and self._papers[puppet_id].is_on_stage))
                if not stage.film.on_stage(puppet_id)[0]:
                    self.labels.append((place, stage.cast[puppet_id].name))


def _owner_of(stage: ShownStage, puppet_id: str, limb: FlatLimb) -> str:
    return limb_owner(puppet_id, stage.film.bends[puppet_id].figure.names[limb.end])


def _bend_of(stage: ShownStage, puppet_id: str, limb: FlatLimb) -> float:
    """Return the radians by which an elbow or a knee is seen bent."""
    drawn = stage.film.bends[puppet_id].figure.drawn_bend(limb)
    return math.remainder(stage.pose_of(puppet_id).turns[0, limb.middle] + drawn, math.tau)


def _grow(paper: _Paper, logarithm: float) -> None:
    if logarithm:
        paper.size = min(max(paper.size * math.exp(logarithm), _SIZES[0]), _SIZES[1])


def _paper_as_shown(shown: ShownFrame, puppet_id: str) -> _Paper:
    """Return the paper that puts a puppet just where it is, once its adjustments have been applied."""
    film = shown.film
    puppet = film.scene_data.cast[puppet_id]
    adjustments = puppet.adjustments
    is_present = bool(film.present(puppet_id)[0])
    track = shown.tracks.get(puppet_id)
    if track is not None and not puppet.parent:
        layer = math.floor(track.layer[0])
        return _Paper(complex(track.place[0]), float(track.turn[0]), float(track.size[0]), layer, is_present)
    place = puppet.rest.place
    own_turn = 0.0
    size = abs(puppet.rest.scale_z)
    if own_keys := shown.own_keys.get(puppet_id):
        place += complex(own_keys.place[0])
        own_turn = float(own_keys.turn[0])
        size *= abs(float(own_keys.scale_z[0]))
    turn_gain = adjustments.turn_gain or 1
    if puppet.parent:
        bend = float(film.limb_bends[puppet_id][0]) if puppet_id in film.limb_bends else 0.0
        on_stage = complex(film.world(puppet_id).place[0])
        return _Paper(on_stage, puppet.rest.turn + bend + own_turn / turn_gain, size, 0, is_present)
    place = (place - adjustments.offset) / (adjustments.gain or 1)
    return _Paper(place, (puppet.rest.turn + own_turn) / turn_gain, size / adjustments.size, 0, is_present)


def _pose_of(paper: _Paper, puppet: Puppet, size: Size) -> PaperPose:
    gain, shift = paper_transform(puppet.mount, size, paper.place, paper.turn, paper.size)
    return PaperPose(TrackState.TRACKED if paper.is_on_stage else TrackState.ABSENT, gain, shift, paper.layer)
