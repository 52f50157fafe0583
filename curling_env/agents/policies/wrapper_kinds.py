"""Every wrapper of Gymnasium, Stable-Baselines3 and sb3-contrib, by what it does to a policy."""

import enum
import functools


class WrapperKind(enum.StrEnum):
    """What is done about a wrapper when its policy is scored. Saved agents store the values."""

    HARMLESS = "harmless"
    """It changes neither observations nor actions."""
    REFUSED = "refused"
    """It needs more than the position: earlier steps, or a picture of the live environment."""
    SINGLE = "single"
    """Its `observation`, `action` and `action_masks` are called for each game."""
    VECTOR = "vector"
    """Its `observations` and `actions` are called for the batch."""
    VECTORIZED = "vectorized"
    """It holds a wrapper of one environment, which is used in its place."""
    RESET = "reset"
    """It changes observations alone, in `reset` as in `step`, so its `reset` is called."""
    CURLING = "curling"
    """One of ours, whose transform is used."""
    CAST = "cast"
    """No wrapper, but a batch of environments, which casts observations to its space's type."""


_CLASSES = {
    WrapperKind.HARMLESS: {
        "gymnasium": """
            Wrapper RewardWrapper Autoreset OrderEnforcing PassiveEnvChecker TimeLimit
            RecordEpisodeStatistics ClipReward NormalizeReward TransformReward
            AddWhiteNoise HumanRendering ObstructView RecordVideo RenderCollection
        """,
        "gymnasium.vector": """
            VectorWrapper VectorRewardWrapper DictInfoToList RecordEpisodeStatistics
            ClipReward NormalizeReward TransformReward VectorizeTransformReward
            HumanRendering RecordVideo
        """,
        "stable_baselines3": """
            VecEnvWrapper ClipRewardEnv Monitor VecCheckNan VecMonitor VecVideoRecorder
        """,
    },
    WrapperKind.REFUSED: {
        "gymnasium": """
            AddRenderObservation AtariPreprocessing DelayObservation FrameStackObservation
            MaxAndSkipObservation RepeatAction StickyAction TimeAwareObservation
        """,
        "stable_baselines3": """
            AtariWrapper EpisodicLifeEnv FireResetEnv MaxAndSkipEnv NoopResetEnv StickyActionEnv
            VecFrameStack
        """,
        "sb3_contrib": "TimeFeatureWrapper",
    },
    WrapperKind.SINGLE: {
        "gymnasium": """
            ActionWrapper ClipAction DiscretizeAction RescaleAction TransformAction
            ObservationWrapper DiscretizeObservation DtypeObservation FilterObservation
            FlattenObservation GrayscaleObservation NormalizeObservation RescaleObservation
            ReshapeObservation ResizeObservation TransformObservation
        """,
        "stable_baselines3": "WarpFrame",
        "sb3_contrib": "ActionMasker",
    },
    WrapperKind.VECTOR: {
        "gymnasium.vector": """
            VectorActionWrapper TransformAction
            VectorObservationWrapper NormalizeObservation TransformObservation
        """,
    },
    WrapperKind.VECTORIZED: {
        "gymnasium.vector": """
            VectorizeTransformAction ClipAction RescaleAction
            VectorizeTransformObservation DtypeObservation FilterObservation FlattenObservation
            GrayscaleObservation RescaleObservation ReshapeObservation ResizeObservation
        """,
    },
    WrapperKind.RESET: {
        "gymnasium": "ArrayConversion JaxToNumpy JaxToTorch NumpyToTorch",
        "gymnasium.vector": "ArrayConversion JaxToNumpy JaxToTorch NumpyToTorch",
        "stable_baselines3": "VecExtractDictObs VecNormalize VecTransposeImage",
    },
}

KINDS = {
    f"{library}:{name}": kind
    for kind, libraries in _CLASSES.items()
    for library, names in libraries.items()
    for name in names.split()
}
"""By `library_name`. Classes are named as text, so that no library has to be imported."""

_STEPPING = {"step", "reset", "step_async", "step_wait"}
_ENVIRONMENTS = (
    *("gymnasium:Env", "gymnasium.vector:VectorEnv", "stable_baselines3:VecEnv"),
    *("gymnasium.vector:SyncVectorEnv", "gymnasium.vector:AsyncVectorEnv"),
    *("stable_baselines3:DummyVecEnv", "stable_baselines3:SubprocVecEnv"),
)


def library_name(module: str, name: str) -> str:
    """Such as `stable_baselines3:VecNormalize`, whichever of its modules the class is in."""
    library, *parts = str(module).split(".")
    return f"{library}{'.vector' * (library == 'gymnasium' and 'vector' in parts)}:{name}"


def ancestry(cls: type) -> tuple[str, ...]:
    """The `library_name` of a class and of each that it derives from, nearest first."""
    return _library_names(cls.__mro__)


@functools.lru_cache(maxsize=1024)
def _library_names(classes: tuple[type, ...]) -> tuple[str, ...]:
    return tuple(library_name(each.__module__, each.__name__) for each in classes)


def is_a(value: object, name: str) -> bool:
    """`isinstance`, for a class given by its `library_name`."""
    return name in ancestry(type(value))


def kind_of(wrapper: object) -> WrapperKind:
    """The kind of the nearest class that is listed, or that of a refused one anywhere above."""
    if hasattr(vars(wrapper).get("transform"), "for_play"):
        return WrapperKind.CURLING
    kinds = [KINDS[name] for name in ancestry(type(wrapper)) if name in KINDS]
    if WrapperKind.REFUSED in kinds:
        return WrapperKind.REFUSED
    kind = next((kind for kind in kinds if kind != WrapperKind.HARMLESS), WrapperKind.HARMLESS)
    masks = is_a(wrapper, "gymnasium:Wrapper") and hasattr(type(wrapper), "action_masks")
    return WrapperKind.SINGLE if masks and kind == WrapperKind.HARMLESS else kind


def steps_its_own_way(env: object) -> bool:
    """Whether a wrapper or an environment has a `step` or `reset` that is not known here."""
    for method in _STEPPING:
        owners = zip(type(env).__mro__, ancestry(type(env)), strict=True)
        owner = next((name for cls, name in owners if method in vars(cls)), "curling_env:")
        known = owner in KINDS or owner in _ENVIRONMENTS or owner.startswith("curling_env:")
        if method in vars(env) or not known:
            return True
    return False
