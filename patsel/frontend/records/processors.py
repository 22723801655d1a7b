"""Reads the processors, with the subtarget fields that their features set."""

from collections.abc import Iterable

from patsel.frontend.records import fields
from patsel.frontend.records.encodings import feature_query, has_encodings
from patsel.tablegen import Record, Records


def read_processors(records: Records) -> dict[str, dict[str, str]]:
    """Return each processor's fields. With encodings, each `feature_query` is included, as "0" or "1"."""
    features = {
        fields.text(each, "Name"): _implied(fields.records(each, "Features", "SubtargetFeature"))
        for each in records.derived("Processor")
    }
    asked = {each: None for own in features.values() for each in own} if has_encodings(records) else {}
    return {
        name: _settings(own) | {feature_query(each.name): str(int(each in own)) for each in asked}
        for name, own in features.items()
    }


def read_features(records: Records) -> dict[str, dict[str, str]]:
    """Return the fields that each feature sets. With encodings, those alone say who has an instruction."""
    features = () if has_encodings(records) else records.derived("SubtargetFeature")
    return {fields.text(each, "Name"): _settings(_implied([each])) for each in features}


def _implied(listed: Iterable[Record]) -> dict[Record, None]:
    features: dict[Record, None] = {}
    waiting = list(listed)
    while waiting:
        if (feature := waiting.pop()) not in features:
            features[feature] = None
            waiting += fields.records(feature, "Implies", "SubtargetFeature")
    return features


def field_of(feature: Record) -> str:
    return fields.text(feature, "FieldName" if feature.has("FieldName") else "Attribute")


def _settings(features: Iterable[Record]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for feature in features:
        field, value = field_of(feature), fields.text(feature, "Value")
        # Where two features set one number, LLVM keeps the greater.
        settings[field] = max(value, settings.get(field, ""), key=lambda text: (len(text), text))
    return settings
