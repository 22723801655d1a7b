"""Each processor's values for the encoding queries of `frontend/records/encodings.py`."""

from collections.abc import Mapping

from patsel.frontend.records.encodings import family_query, feature_query
from patsel.semantics.features import FeatureFields

# For each encoding family: the generations that decode it, and a feature that they need as well.
_FAMILIES = {
    "SI": (("SOUTHERN_ISLANDS", "SEA_ISLANDS"), ""),
    "VI": (("VOLCANIC_ISLANDS", "GFX9"), ""),
    "SDWA": (("VOLCANIC_ISLANDS",), ""),
    "GFX80": (("VOLCANIC_ISLANDS",), ""),
    "GFX9": (("GFX9",), ""),
    "SDWA9": (("GFX9",), ""),
    "GFX90A": (("GFX9",), "FeatureGFX90AInsts"),
    "GFX940": (("GFX9",), "FeatureGFX940Insts"),
    "GFX10": (("GFX10",), ""),
    "SDWA10": (("GFX10",), ""),
    "GFX11": (("GFX11",), ""),
    "GFX1170": (("GFX11",), "FeatureGFX11_7Insts"),
    "GFX12": (("GFX12",), ""),
    "GFX1250": (("GFX12",), "FeatureGFX1250Insts"),
    "GFX13": (("GFX13",), ""),
}


def answers(fields: FeatureFields) -> Mapping[str, int]:
    """Empty for files that define no encodings."""
    found = {query: int(value) for query, value in fields.items() if query.startswith("hasFeature(")}
    if found:
        generation = fields.get("Gen", "").rpartition("::")[2]
        for family, (generations, feature) in _FAMILIES.items():
            has_feature = not feature or found.get(feature_query(feature), 0)
            found[family_query(family)] = int(generation in generations and has_feature)
    return found


def wave_answers(fields: FeatureFields, wave_size: int) -> dict[str, int]:
    """Empty for files that define no encodings."""
    sizes = (32, 64) if any(query.startswith("hasFeature(") for query in fields) else ()
    return {feature_query(f"FeatureWavefrontSize{size}"): int(size == wave_size) for size in sizes}
