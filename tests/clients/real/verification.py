"""Reads what WEFT_VERIFY has written, with WEFT_LOG=info, in any number of processes."""

import re

TOTALS = re.compile(r"launches: (\d+) verified, (\d+) skipped, (\d+) differing")
REPORT = re.compile(r"weft: (?:error|note): kernel .*")


def summarise(client: str, log: str) -> bool:
    """Prints the totals and reports. Returns whether launches were verified and none differed."""
    totals = [[int(count) for count in counts] for counts in TOTALS.findall(log)]
    verified, skipped, differing = map(sum, zip((0, 0, 0), *totals, strict=True))
    print(f"{client}: {verified} launches verified, {skipped} skipped, {differing} differing")
    reports = dict.fromkeys(REPORT.findall(log))
    for report in reports:
        print(f"  {report}")
    return verified > 0 and not any(report.startswith("weft: error") for report in reports)
