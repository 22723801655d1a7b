"""The predicate fields of a `PatFrags` record that test a memory access."""

KINDS = ("IsLoad", "IsStore", "IsAtomic")

EXTENSIONS = {
    "IsNonExtLoad": "none",
    "IsAnyExtLoad": "anyext",
    "IsSignExtLoad": "sext",
    "IsZeroExtLoad": "zext",
}
ORDERINGS = {
    "IsAtomicOrderingMonotonic": ("monotonic",),
    "IsAtomicOrderingAcquire": ("acquire",),
    "IsAtomicOrderingRelease": ("release",),
    "IsAtomicOrderingAcquireRelease": ("acq_rel",),
    "IsAtomicOrderingSequentiallyConsistent": ("seq_cst",),
    "IsAtomicOrderingAcquireOrStronger": ("acquire", "acq_rel", "seq_cst"),
    "IsAtomicOrderingReleaseOrStronger": ("release", "acq_rel", "seq_cst"),
}

# Each field, and the kinds of access that it applies to.
ASKED_OF = {
    "IsUnindexed": ("IsLoad", "IsStore"),
    **dict.fromkeys(EXTENSIONS, ("IsLoad", "IsAtomic")),
    "IsTruncStore": ("IsStore",),
    "AddressSpaces": KINDS,
    "MinAlignment": KINDS,
    **dict.fromkeys(ORDERINGS, ("IsAtomic",)),
    "MemoryVT": KINDS,
    "ScalarMemoryVT": ("IsLoad", "IsStore"),
}
