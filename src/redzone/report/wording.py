"""The sentences that describe a finding, for every format that has words."""

from redzone.report.finding import Finding, Region

_FREED_BY = {"malloc": "free", "operator new": "delete", "operator new[]": "delete[]"}
_NULL_PAGE = 4096

ADVICE = {
    "heap-buffer-overflow": "Compare the index or length with the size that was allocated.",
    "stack-buffer-overflow": "Compare the index or length with the variable's size.",
    "global-buffer-overflow": "Compare the index or length with the variable's size.",
    "intra-object-overflow": "Compare the index or length with the member's own size.",
    "container-overflow": "No element lives there. Compare the index with size(), not capacity().",
    "use-after-free": "Free the block after its last use, or drop this pointer when it is freed.",
    "stack-use-after-scope": "Its scope has ended. Declare it in one that outlives the pointer.",
    "stack-use-after-return": "Its function has returned. Copy the value, or put it on the heap.",
    "use-after-poison": "The program poisoned this memory itself, and has not unpoisoned it since.",
    "double-free": "Give the block one owner, or clear the pointer when it is freed.",
    "invalid-free": "Only the pointer that an allocation returned may be freed.",
    "alloc-dealloc-mismatch": "malloc goes with free, new with delete, and new[] with delete[].",
    "new-delete-type-mismatch": "It was made as another type. Give the base a virtual destructor.",
    "odr-violation": "Both modules use the first definition. Rename one, or make it static.",
    "param-overlap": "This function needs separate buffers. memmove allows an overlap.",
    "memory-leak": "Nothing points to this memory at exit. Free it before its last pointer goes.",
    "stack-overflow": "Look for recursion that does not end, or for a very large local.",
    "allocation-too-big": "The size may have wrapped around, or come from a negative number.",
}


def what_happened(finding: Finding) -> str:
    address = "an unknown address" if finding.address is None else hex(finding.address)
    if leak := finding.leak:
        indirect = (
            f", {leak.indirect} of them held only by other leaked blocks" if leak.indirect else ""
        )
        return f"{finding.size} byte(s) in {leak.count} block(s) leaked{indirect}"
    if finding.signal:
        action = {"jump": "a jump to", "read": "a READ at", "write": "a WRITE at"}.get(
            finding.access, "an access at"
        )
        return finding.signal + (f" on {action} {address}" if finding.address is not None else "")
    if finding.access == "free":
        stated = [
            f"{name} {value}"
            for name, value in (("size", finding.size), ("alignment", finding.alignment))
            if value
        ]
        return f"{finding.via} of {address}" + (f" with {' and '.join(stated)}" if stated else "")
    if finding.kind == "allocation-too-big":
        size = finding.size or 0
        signed = f" ({size - 2**64} as a signed number)" if size >= 2**63 else ""
        return f"{finding.via} of {size} byte(s){signed} cannot be granted"
    if finding.kind == "odr-violation":
        return f"a second definition, of {finding.size} byte(s), for the variable at {address}"
    sentence = f"{finding.access.upper()} of size {finding.size} at {address}"
    sentence += f" in {finding.via}" if finding.via else ""
    if source := finding.source:
        sentence += f" overlaps its source [{source.address:#x}, {source.address + source.size:#x})"
    return sentence


def where_in_region(finding: Finding, region: Region) -> str:
    address = finding.first_invalid or finding.address or region.begin
    end = region.begin + region.size
    if address < region.begin:
        position = f"{region.begin - address} byte(s) before"
    elif address >= end and (region.size or finding.access != "free"):
        position = f"{address - end} byte(s) after"
    else:
        position = f"{address - region.begin} byte(s) inside"
    return f"{address:#x} is {position} a {region.size}-byte region [{region.begin:#x}, {end:#x})"


def what_variable(region: Region) -> str:
    noun = {"stack": "local", "member": "member"}.get(region.kind, region.kind)
    if region.name:
        return f"the {noun} '{region.name}'"
    return "a literal" if region.kind == "global" else f"an unnamed {noun}"


def advice_for(finding: Finding) -> str:
    region = finding.region
    if finding.kind == "alloc-dealloc-mismatch" and region and region.allocator in _FREED_BY:
        return (
            f"A block from {region.allocator} must be released with {_FREED_BY[region.allocator]}."
        )
    if finding.signal == "SIGFPE":
        return "Look for a division by zero, or of the most negative integer by -1."
    if finding.kind == "deadly-signal" and finding.signal == "SIGSEGV":
        if finding.address is not None and finding.address < _NULL_PAGE:
            return "The address is close to zero, so the pointer is probably null."
        return (
            "The pointer may be uninitialised or overwritten, or its memory read-only or unmapped."
        )
    is_huge = finding.access in ("read", "write") and (finding.size or 0) >= 2**63
    return "The size is a negative number." if is_huge else ADVICE.get(finding.kind, "")
