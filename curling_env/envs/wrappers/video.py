"""Videos in which the stones slide."""

import contextlib
import inspect
from pathlib import Path
from typing import Any

import gymnasium as gym

from curling_env.envs.screen import FPS, Scene, slide_frames
from curling_env.support.errors import InputError
from curling_env.support.files import atomic


class RecordVideo(gym.wrappers.RecordVideo):
    """Gymnasium's `RecordVideo`, which keeps one frame a step, with every throw shown in full.

    It takes the same arguments, and `video_length` still counts steps. Frames are drawn as the
    file is written, so a long game takes no memory.
    """

    def __init__(self, env: gym.Env, video_folder: str, *args: Any, **settings: Any) -> None:
        self.recorded_frames = []  # The base class looks here when it is collected.
        if not (isinstance(env, gym.Env) and hasattr(env.unwrapped, "scene")):
            raise InputError(
                "This RecordVideo wraps one curling environment; for a batch use Gymnasium's."
            )
        super().__init__(env, video_folder, *args, **settings)
        # The base class's default is the slow pace of one frame a step.
        given = inspect.signature(super().__init__).bind(env, video_folder, *args, **settings)
        self.frames_per_sec = given.arguments.get("fps") or FPS

    def _capture_frame(self) -> None:
        self.recorded_frames.append(self.unwrapped.scene())  # type: ignore[attr-defined]

    def render(self) -> Any:
        """Whatever the environment renders. It adds nothing to the video."""
        return self.env.render()

    def stop_recording(self) -> None:
        """Write the video."""
        from moviepy.video.io.ffmpeg_writer import FFMPEG_VideoWriter

        scenes: list[Scene] = self.recorded_frames  # type: ignore[assignment]
        self.recorded_frames = []
        self.recording = False
        if not scenes:
            return
        path = Path(self.video_folder, f"{self._video_name}.mp4")
        fps = self.frames_per_sec
        with atomic(path) as partial, contextlib.ExitStack() as writers:
            writer = None
            for frame in (frame for scene in scenes for frame in slide_frames(scene, fps)):
                if writer is None:
                    height, width, _ = frame.shape
                    writer = FFMPEG_VideoWriter(str(partial), (width, height), fps)
                    writers.enter_context(writer)
                writer.write_frame(frame)
