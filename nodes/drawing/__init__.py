"""Nodes that steer the sampler."""

from .demo import DemoModel
from .handover import CharacterMasks, FramePrompts
from .patches import BoundedAttention, TokenMerge
from .references import CharacterReference, ReferenceFrames
from .regional_layout import RegionalLayout

NODES: tuple[type, ...] = (
    RegionalLayout,
    BoundedAttention,
    TokenMerge,
    ReferenceFrames,
    CharacterReference,
    CharacterMasks,
    FramePrompts,
    DemoModel,
)
