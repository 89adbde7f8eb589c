"""Running the two trackers over (seconds, picture) pairs, given the puppets' models by name."""

from puppetry.vision.tracking.live import LiveTracker
from puppetry.vision.tracking.refined import RefinedTracker


def refined(models, frames):
    return RefinedTracker(models).track(frames)


def live(models, frames):
    """Each search is let finish every third frame, so the result does not depend on the machine's speed."""
    samples = []
    with LiveTracker(models) as tracker:
        for index, (at, picture) in enumerate(frames):
            samples.append(tracker.step(picture, at))
            if index % 3 == 2:
                tracker.wait_for_search()
    return samples
