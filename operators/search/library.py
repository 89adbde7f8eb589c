"""The mocap that is searched: folders, the starter motions and the CMU library."""

import textwrap
from functools import partial
from pathlib import Path

import bpy
from bpy.props import IntProperty, StringProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core.folders import user_folder
from ...video_puppetry.blender.search.results import search_results
from ...video_puppetry.live import jobs, messages
from ...video_puppetry.live.ui_state import ActivityView
from ...video_puppetry.live.worker_client import Worker
from ...video_puppetry.search import indexing
from ..activity import Activity, ActivityOperator, Steps
from ..base import ChoosesFile, PuppetryOperator, glob_filter


def look_for_cmu() -> None:
    search_results().has_cmu = (user_folder("cmu") / "CREDIT.md").exists()


def _folders(scene: bpy.types.Scene) -> list[Path]:
    settings = scene.video_puppetry_search
    folders = [Path(bpy.path.abspath(one.name)).resolve() for one in settings.folders]
    look_for_cmu()
    folders += [user_folder("cmu")] * (settings.use_cmu and search_results().has_cmu)
    if settings.use_starter:
        from ...video_puppetry.search.starter import write_starter

        write_starter(starter := user_folder("starter"))
        folders.append(starter)
    return list(dict.fromkeys(folders))


def _describe(subject: str, worker: Worker) -> ActivityView:
    verb = "Opening" if worker.status.phase == messages.Phase.STARTING else worker.status.phase
    return ActivityView(f"{verb} {subject}", progress=round(worker.status.progress, 2))


def open_libraries(activity: Activity) -> Steps:
    """Bring every library's index up to date, into `found`."""
    from ...video_puppetry.search.index import Index, index_path, read_index

    opened = {index.folder: index for index in search_results().indexes}
    indexes = list[Index]()
    folders = _folders(activity.scene)
    missing = [f"There is no folder {folder}" for folder in folders if not folder.is_dir()]
    for folder in filter(Path.is_dir, folders):
        listing = indexing.list_library(folder)
        path = index_path(user_folder("indexes"), folder)
        index = opened.get(folder)
        if index is None or not listing.is_in(index):
            index = read_index(path, folder)
        if not listing.is_in(index):
            yield from activity.run_job(jobs.IndexLibrary(folder, path), partial(_describe, folder.name))
            if activity.was_stopped:
                return
            index = read_index(path, folder)
        indexes.append(index)
    search_results().indexes = indexes
    search_results().skipped = missing + [
        entry.problem for index in indexes for entry in index.entries if entry.problem
    ]
    if not any(len(index.directions) for index in indexes):
        cause = f" ({search_results().skipped[0]})" if search_results().skipped else ""
        raise PuppetryError(
            f"There are no clips to search{cause}. Under Library, add a folder of BVH or AMC files"
        )


def _indexed(activity: Activity, note: str = "") -> Steps:
    yield from open_libraries(activity)
    if not activity.was_stopped:
        clips = sum(entry.poses > 0 for index in search_results().indexes for entry in index.entries)
        activity.outcome = f"{clips} clips can be searched{note}"


def _fetched(activity: Activity, archive: Path | None) -> Steps:
    """Unpack the user's zip of the CMU library, or with none download it, and then index it."""
    from ...video_puppetry.search import download

    descriptions = download.DESCRIPTIONS if bpy.app.online_access else ""
    job = jobs.FetchLibrary(user_folder("cmu"), archive, download.ARCHIVE, descriptions)
    is_described = yield from activity.run_job(job, partial(_describe, "the CMU library"))
    if not activity.was_stopped:
        activity.scene.video_puppetry_search.use_cmu = True
        activity.changed_file = True
        yield from _indexed(activity, "" if is_described else ". Their descriptions could not be fetched")


class VIDEO_PUPPETRY_OT_add_library(ChoosesFile, ActivityOperator):
    bl_idname = "video_puppetry.add_library"
    bl_label = "Add Folder"
    bl_description = "Search a folder of BVH and ASF/AMC files too. Nothing in it is changed"

    directory: StringProperty(name="Folder", description="Where the clips are", subtype="DIR_PATH")

    def steps(self, activity: Activity) -> Steps:
        return _added(activity, self.directory)


def _added(activity: Activity, directory: str) -> Steps:
    folder = Path(bpy.path.abspath(directory))
    folders = activity.scene.video_puppetry_search.folders
    if not (directory and indexing.list_library(folder).clips):
        raise PuppetryError(f"{folder} holds no BVH or AMC files")
    if directory not in folders:
        folders.add().name = directory
        activity.changed_file = True
    yield from _indexed(activity)


class VIDEO_PUPPETRY_OT_remove_library(PuppetryOperator):
    bl_idname = "video_puppetry.remove_library"
    bl_label = "Remove Folder"
    bl_description = "Stop searching this folder. Its files stay"

    index: IntProperty(name="Index", description="Which folder", min=0)

    def act(self, context: bpy.types.Context) -> None:
        context.scene.video_puppetry_search.folders.remove(self.index)


class VIDEO_PUPPETRY_OT_get_cmu(ActivityOperator):
    bl_idname = "video_puppetry.get_cmu"
    bl_label = "Get the CMU Library"
    bl_description = (
        "Download Carnegie Mellon's 2,548 free clips, about 1.08 GB. It goes on from where it was stopped"
    )

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return (
            ""
            if bpy.app.online_access
            else "Turn on Preferences > System > Network > Allow Online Access first"
        )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=420, confirm_text="Download")

    def draw(self, _context: bpy.types.Context) -> None:
        from ...video_puppetry.search.download import CREDIT

        size = "2,548 clips. The download is about 1.08 GB, and they take several GB more once unpacked."
        for text in (size, CREDIT):
            column = self.layout.column(align=True)
            for line in textwrap.wrap(text, 70):
                column.label(text=line)

    def steps(self, activity: Activity) -> Steps:
        return _fetched(activity, None)


class VIDEO_PUPPETRY_OT_unpack_cmu(ChoosesFile, ActivityOperator):
    bl_idname = "video_puppetry.unpack_cmu"
    bl_label = "Use a Zip"
    bl_description = "Unpack a copy of CMU's allasfamc.zip that you have already"

    filepath: StringProperty(name="File", description="The zip", subtype="FILE_PATH")
    filter_glob: glob_filter("*.zip")

    def steps(self, activity: Activity) -> Steps:
        return _fetched(activity, Path(bpy.path.abspath(self.filepath)))


CLASSES = (
    VIDEO_PUPPETRY_OT_add_library,
    VIDEO_PUPPETRY_OT_remove_library,
    VIDEO_PUPPETRY_OT_get_cmu,
    VIDEO_PUPPETRY_OT_unpack_cmu,
)
