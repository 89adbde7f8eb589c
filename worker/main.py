"""The worker's entry point, and the table of its jobs."""

import contextlib
import errno
import importlib
import logging
import os
from pathlib import Path

from ..common.errors import PuppetryError
from ..video_puppetry.live import jobs, messages
from ..video_puppetry.live.messages import Failed, Finished, Logged, Status
from .connection import Connection
from .permissions import require_permission

# Each job's module in this package, and its function, which takes the job and the connection.
# They are named and not imported, so that the jobs without pictures work even if OpenCV does not load.
JOB_FUNCTIONS = {
    jobs.ListCameras: "capture.camera_names",
    jobs.WatchSource: "capture.watch",
    jobs.TrackVideo: "capture.track_video",
    jobs.FilmSample: "capture.film_sample",
    jobs.PerformPuppets: "recording.perform",
    jobs.FollowMarkers: "markers.follow_markers",
    jobs.ListMicrophones: "voice.microphone_names",
    jobs.RecordVoice: "voice.record_voice",
    jobs.WatchDoll: "stereo.watch",
    jobs.CalibrateCameras: "stereo.calibrate_cameras",
    jobs.CalibrateFromFiles: "stereo.calibrate_from_files",
    jobs.MeasureDoll: "stereo.measure_doll",
    jobs.PoseDoll: "stereo.pose_doll",
    jobs.IndexLibrary: "library.index_library",
    jobs.FetchLibrary: "library.fetch_library",
    jobs.FindMouthCues: "lips.job.find_mouth_cues",
    jobs.ExportFilm: "export.job.export_film",
}

_log = logging.getLogger(__name__)


class _LogToBlender(logging.Handler):
    """Passes the worker's records to Blender, which keeps the log."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):  # a full disk must not stop the work that is being logged
            self._connection.event(Logged(record.levelno, f"{record.module}: {self.format(record)}"))


def serve(folder: Path) -> None:
    """Do the job that Blender has left in a folder, and tell Blender how it ended."""
    try:
        connection = Connection(folder)
        logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[_LogToBlender(connection)])
        job = messages.decode((folder / messages.JOB_FILE).read_bytes())
        connection.event(_outcome_of(job, connection))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        os._exit(errno.ENOSPC)  # there is no room even to say so


def _outcome_of(job: jobs.Job, connection: Connection) -> Finished | Failed:
    module, function = JOB_FUNCTIONS[type(job)].rsplit(".", 1)
    try:
        for device in job.devices:
            require_permission(device, lambda note: connection.status(Status(warning=note)))
        if job.uses_opencv:
            from ..vision.tracking.threads import tune_process

            tune_process()
        run = getattr(importlib.import_module(f".{module}", __package__), function)
        return Finished(run(job, connection))
    except PuppetryError as error:
        _log.warning("The job failed", exc_info=True)
        return Failed(str(error))
    except OSError as error:
        _log.warning("The job failed", exc_info=True)
        return Failed(f"{job.file_error}: {error.strerror}")
