"""Figures as people read them."""


def duration(seconds: float) -> str:
    for unit, size in ("s", 1.0), ("ms", 1e-3), ("µs", 1e-6):
        if seconds >= size:
            break
    amount = seconds / size
    return f"{amount:.{int(amount < 9.95)}f} {unit}"


def memory(kib: int) -> str:
    return f"{kib / 1024:.0f} MiB"
